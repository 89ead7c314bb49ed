"""A study's score, and the intervals by which it judges a claim."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...dataset_scripts.features import CorpusRow
from ...evaluate_defi.bootstrap import RESAMPLES, bootstrap, interval
from ...evaluate_defi.evaluate_defi import Label, confusion_cells, confusion_matrix, f1_scores
from .plan import Claim


def mean_f1(predictions: Sequence[Label], gold: Sequence[str]) -> float:
    """The mean F1 of the labels that `gold` has. Where those are CT+, CT- and PS+, it is MacF."""
    return _mean_f1(confusion_cells(predictions, gold), sorted(set(gold)))


def _mean_f1(cells: np.ndarray, labels: Sequence[str]) -> float:
    scores = f1_scores(confusion_matrix(cells))
    return sum(scores[f"f1_{label}"] for label in labels) / len(labels)


class Lead(NamedTuple):
    """A difference of mean scores, with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        return "held" if self.low > 0 else "reversed" if self.high < 0 else "not shown"


class Scores:
    """The test scores of systems on the same rows, from each one's predictions under each seed.

    A resample draws both the test clusters and the seeds, the same ones for every system.
    """

    def __init__(self, rows: Sequence[CorpusRow], predictions: Mapping[str, Sequence[str]]) -> None:
        gold, clusters = [row["label"] for row in rows], [row.get("cluster") for row in rows]
        labels = sorted(set(gold))
        self.by_seed: dict[str, list[float]] = {}
        self._resampled: dict[str, np.ndarray] = {}
        for name, seeds in predictions.items():
            cells = np.stack([confusion_cells(own, gold) for own in seeds], 1)
            self.by_seed[name] = [_mean_f1(own, labels) for own in cells.T]
            scores = bootstrap(cells, clusters, lambda drawn: [_mean_f1(own, labels) for own in drawn.T])
            draws = np.random.RandomState(1).randint(len(seeds), size=(RESAMPLES, len(seeds)))
            self._resampled[name] = np.take_along_axis(scores, draws, 1).mean(1)

    def lead(self, ahead: Sequence[str], behind: Sequence[str]) -> Lead:
        def gap(scores: Mapping, axis: int | None) -> np.ndarray:
            first, second = (np.mean([scores[name] for name in side], axis) for side in (ahead, behind))
            return first - second

        return Lead(float(gap(self.by_seed, None)), *interval(gap(self._resampled, 0)))

    def judge(self, claim: Claim) -> tuple[Lead, str | None] | None:
        """The claim's lead, if its systems ran. Against `each`, the least sure one, with its rival."""
        if not {*claim.ahead, *claim.behind} <= self.by_seed.keys():
            return None
        if not claim.each:
            return self.lead(claim.ahead, claim.behind), None
        leads = [(self.lead(claim.ahead, [name]), name) for name in claim.behind]
        refuted = [pair for pair in leads if pair[0].verdict == "reversed"]
        return min(refuted or leads, key=lambda pair: pair[0].low)
