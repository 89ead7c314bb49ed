"""Scores of a model's records against labelled rows: F1 with intervals, calibration and evidence."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..disk import digest
from ..errors import HSANError
from ..labels import LABELS
from .bootstrap import bootstrap, interval, number_clusters
from .evaluate_defi import confusion_cells, confusion_matrix, f1_scores

Rows = Sequence[Mapping[str, Any]]
Scores = dict[str, Any]

UNJUDGED = "unjudged"
BINS = 10


def score(rows: Rows, records: Rows) -> Scores:
    """Score one record per row. docs/evaluation.md lists the keys; what cannot be measured is None.

    A row has `label`, and may have `event`, `document`, `cluster` and `evidence`. A record is what `predict`
    gives, of which `label` is enough. One without a label counts as wrong.
    """
    if not rows or len(rows) != len(records):
        raise HSANError(
            f"got {len(rows):,} rows and {len(records):,} records: expected equal numbers, above 0"
        )
    matrix = confusion_matrix(_cells(rows, records))
    clusters = int(_clusters(rows).max()) + 1
    resampled = resampled_f1(rows, records) if clusters > 1 else {}
    return {
        **f1_scores(matrix),
        "accuracy": float(matrix.trace() / len(rows)),
        "rows": len(rows),
        "clusters": clusters,
        "unjudged": int(matrix[:, -1].sum()),
        "intervals": {name: interval(values) for name, values in resampled.items()},
        "confusion": {
            gold: dict(zip((*LABELS, UNJUDGED), counts, strict=True))
            for gold, counts in zip(LABELS, matrix.tolist(), strict=True)
        },
        **_calibration(rows, records),
        **_evidence(rows, records),
    }


def resampled_f1(rows: Rows, records: Rows) -> dict[str, np.ndarray]:
    """Each of the metric's values on every resample. The data fixes the resamples, so models are paired."""
    cells = _cells(rows, records)
    values = bootstrap(
        cells,
        _clusters(rows),
        lambda drawn: list(f1_scores(confusion_matrix(drawn)).values()),
        seed=int(data_digest(rows)[:8], 16),
    )
    return dict(zip(f1_scores(confusion_matrix(cells)), values.T, strict=True))


def data_digest(rows: Rows) -> str:
    """SHA-256 of the events, documents, labels and grouping, in order. Ids and file formats do not count."""
    return digest(
        json.dumps([row.get("event", "").strip(), row.get("document", ""), row["label"], cluster])
        for row, cluster in zip(rows, _clusters(rows).tolist(), strict=True)
    )


def _cells(rows: Rows, records: Rows) -> np.ndarray:
    return confusion_cells([record.get("label") for record in records], [row["label"] for row in rows])


def _clusters(rows: Rows) -> np.ndarray:
    return number_clusters(row.get("cluster") for row in rows)


def _calibration(rows: Rows, records: Rows) -> Scores:
    """Calibration over the judged rows. It is not measured unless each has a score for its label."""
    judged = [(row, record) for row, record in zip(rows, records, strict=True) if record.get("label")]
    stated = [(record.get("scores") or {}).get(record["label"]) for _, record in judged]
    if not stated or None in stated:
        return dict.fromkeys(("ece", "confident_half_accuracy", "reliability"))
    confidence = np.array(stated, dtype=float)
    right = np.array([record["label"] == row["label"] for row, record in judged])
    places = np.minimum((confidence * BINS).astype(int), BINS - 1)
    bins = [
        {
            "rows": int(held.sum()),
            "confidence": float(confidence[held].mean()),
            "accuracy": float(right[held].mean()),
        }
        for held in (places == place for place in np.unique(places))
    ]
    return {
        "ece": sum(part["rows"] * abs(part["accuracy"] - part["confidence"]) for part in bins) / len(right),
        "confident_half_accuracy": _confident_half(confidence, right),
        "reliability": bins,
    }


def _confident_half(confidence: np.ndarray, right: np.ndarray) -> float:
    """Accuracy on the more confident half. Ties at the median are averaged, so row order does not matter."""
    places = (len(right) + 1) // 2
    cut = np.sort(confidence)[-places]
    above, tied = right[confidence > cut], right[confidence == cut]
    return float(above.sum() + (places - len(above)) * tied.mean()) / places


def _evidence(rows: Rows, records: Rows) -> Scores:
    hits = [
        any(
            found["start"] < gold["end"] and gold["start"] < found["end"]
            for found in (record.get("evidence") or [])[:1]
            for gold in row["evidence"]
        )
        for row, record in zip(rows, records, strict=True)
        if row.get("evidence")
    ]
    measurable = hits and any(record.get("evidence") for record in records)
    return {"evidence_overlap": sum(hits) / len(hits) if measurable else None, "evidence_rows": len(hits)}
