"""The metric of document-level event factuality identification.

`evaluate.load` copies this file alone, so it imports nothing from the package.
"""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
import numpy as np

LABELS = ("CT+", "CT-", "PS+", "PS-", "Uu")
_SCORED = slice(3)  # the labels of MacF and MicF
_COLUMNS = len(LABELS) + 1
_IDS = {spelling: index for index, label in enumerate(LABELS) for spelling in (label, str(index))}

Label = str | int

_DESCRIPTION = """F1 for each factuality label. MacF is the mean F1 of CT+, CT- and PS+; MicF pools those
three labels' counts, so it is not accuracy once PS- or Uu occur."""
_INPUTS = """
Args:
    predictions, references: Labels, as names (CT+, CT-, PS+, PS-, Uu) or as ids (0 to 4, in that order).
Returns:
    macro_f1, micro_f1, and f1_CT+ and so on for all five labels, each from 0 to 1.
"""


def defi_scores(predictions: Sequence[Label | None], references: Sequence[Label]) -> dict[str, float]:
    """The metric itself. A prediction of None, for a row that was not judged, counts as wrong."""
    return f1_scores(confusion_matrix(confusion_cells(predictions, references)))


def confusion_cells(predictions: Sequence[Label | None], references: Sequence[Label]) -> np.ndarray:
    """Each row's place in the flattened confusion matrix."""
    return np.array(
        [
            _id(gold) * _COLUMNS + (len(LABELS) if label is None else _id(label))
            for label, gold in zip(predictions, references, strict=True)
        ],
        dtype=np.int64,
    )


def confusion_matrix(cells: np.ndarray) -> np.ndarray:
    """Counts by gold label (rows) and predicted label (columns). A last column counts rows not judged."""
    return np.bincount(cells, minlength=len(LABELS) * _COLUMNS).reshape(len(LABELS), _COLUMNS)


def f1_scores(matrix: np.ndarray) -> dict[str, float]:
    """The metric's values for a confusion matrix. A label that neither side has scores 0."""
    hits, seen = 2 * matrix.diagonal(), matrix.sum(1) + matrix.sum(0)[:-1]
    f1 = hits / np.maximum(seen, 1)
    return {
        "macro_f1": float(f1[_SCORED].mean()),
        "micro_f1": float(hits[_SCORED].sum() / max(seen[_SCORED].sum(), 1)),
        **{f"f1_{label}": float(value) for label, value in zip(LABELS, f1, strict=True)},
    }


def _id(label: Label) -> int:
    spelling = str(label.item() if hasattr(label, "item") else label)  # an element of an array or a tensor
    if spelling not in _IDS:
        raise ValueError(
            f"unknown label {label!r}: expected one of {', '.join(LABELS)}, or an id from 0 to 4"
        )
    return _IDS[spelling]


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
        """Add labels, as names or ids."""
        super().add_batch(
            predictions=[LABELS[_id(label)] for label in predictions],
            references=[LABELS[_id(label)] for label in references],
        )

    def add(self, *, prediction: Any = None, reference: Any = None) -> None:
        """Add one label, as a name or an id."""
        self.add_batch(predictions=[prediction], references=[reference])

    def _compute(self, predictions: list[str], references: list[str]) -> dict[str, float]:
        return defi_scores(predictions, references)
