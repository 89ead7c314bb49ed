"""Baselines. Each has `predict(events, documents)`, which gives records as a model's does.

Those that need torch are not imported here: `nli.ZeroShotNLI`, and `model.BaselineModel`, which runs any of
the papers' systems in `networks.NETWORKS`.
"""

from .rules import CueRule, Majority

__all__ = ["CueRule", "Majority"]
