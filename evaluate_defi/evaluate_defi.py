"""The metric of document-level event factuality identification.

`evaluate.load` copies this file alone, so it imports nothing from the package.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import datasets
import evaluate

LABELS = ("CT+", "CT-", "PS+", "PS-", "Uu")
SCORED_LABELS = LABELS[:3]

Label = str | int

_DESCRIPTION = """F1 for each factuality label. MacF is the mean F1 of CT+, CT- and PS+; MicF pools those three
labels' counts, so it is not accuracy once PS- or Uu occur."""
_INPUTS = """
Args:
    predictions, references: Labels, as names (CT+, CT-, PS+, PS-, Uu) or as ids (0 to 4, in that order).
Returns:
    macro_f1, micro_f1, and f1_CT+ and so on for all five labels, each from 0 to 1.
"""


def defi_scores(predictions: Sequence[Label | None], references: Sequence[Label]) -> dict[str, float]:
    """The metric itself. A prediction of None, for a row that was not judged, counts as wrong."""
    predicted = [None if label is None else _name(label) for label in predictions]
    gold = [_name(label) for label in references]
    right = Counter(label for label, truth in zip(predicted, gold, strict=True) if label == truth)
    seen = Counter(predicted) + Counter(gold)

    def f1(labels: Sequence[str]) -> float:
        total = sum(seen[label] for label in labels)
        return 2 * sum(right[label] for label in labels) / total if total else 0.0

    return {
        "macro_f1": sum(f1([label]) for label in SCORED_LABELS) / len(SCORED_LABELS),
        "micro_f1": f1(SCORED_LABELS),
        **{f"f1_{label}": f1([label]) for label in LABELS},
    }


def _name(label: Label) -> str:
    if str(label) in LABELS:
        return str(label)
    if str(label) in map(str, range(len(LABELS))):
        return LABELS[int(label)]
    raise ValueError(f"unknown label {label!r}: expected one of {', '.join(LABELS)}, or an id from 0 to 4")


class EvaluateDefi(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features({"predictions": text, "references": text}),
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None) -> None:
        names = (
            [_name(label if isinstance(label, str) else int(label)) for label in side]
            for side in (predictions, references)
        )
        super().add_batch(**dict(zip(("predictions", "references"), names, strict=True)))

    def add(self, *, prediction: Any = None, reference: Any = None) -> None:
        self.add_batch(predictions=[prediction], references=[reference])

    def _compute(self, predictions: list[str], references: list[str]) -> dict[str, float]:
        return defi_scores(predictions, references)
