"""Baselines. Each has `predict(events, documents)`, which gives records as a model's does.

`nli.ZeroShotNLI` is not imported here, because it needs torch. The fine-tuned [CLS] classifier is a recipe:
recipes/baselines/cls.yaml.
"""

from .rules import CueRule, Majority

__all__ = ["CueRule", "Majority"]
