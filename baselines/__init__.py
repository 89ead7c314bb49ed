"""What a model has to beat. Each baseline's `predict(events, documents)` gives records, as a model's does.

`nli.ZeroShotNLI` is not imported here, for it needs torch. The fine-tuned [CLS] classifier is a recipe:
recipes/baselines/cls.yaml.
"""

from .rules import CueRule, Majority

__all__ = ["CueRule", "Majority"]
