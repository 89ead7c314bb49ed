"""Turning a scored run into a result."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from ..labels import LABELS
from .results import METRICS, SCALE, Data, Model, Result
from .scoring import Rows, Scores, data_digest, resampled_f1

_KEPT = (*METRICS, "accuracy", "ece", "confident_half_accuracy", "evidence_overlap")
_LIBRARIES = ("hsan", "numpy", "onnxruntime", "torch", "transformers")
_DIGITS = 6


def make_result(model: Model, origin: Mapping[str, Any], rows: Rows, records: Rows, scores: Scores) -> Result:
    """`scores` are those of `score(rows, records)`. `origin` has the fields of `Data` that name the rows."""
    labels = (record.get("label") for record in records)
    return Result(
        format_version=1,
        model=model,
        data=Data(**origin, rows=len(rows), clusters=scores["clusters"], digest=data_digest(rows)),
        versions={name: version(name) for name in _LIBRARIES},
        scores={name: round(scores[name], _DIGITS) for name in _KEPT if scores[name] is not None},
        intervals={
            name: (round(low, _DIGITS), round(high, _DIGITS))
            for name, (low, high) in scores["intervals"].items()
        },
        unjudged=scores["unjudged"],
        predictions="".join(str(LABELS.index(label)) if label else "-" for label in labels),
        resamples=[round(value * SCALE) for value in resampled_f1(rows, records)["macro_f1"].tolist()],
    )
