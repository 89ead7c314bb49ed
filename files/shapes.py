"""Nested records, and the flat rows that stand for them in a spreadsheet.

A shape says what a record may hold, so that a writer knows its columns before the first record:

    {"id": str, "scores": {"CT+": float}, "evidence": [{"start": int, "text": str}], "error": str}

Flat, its columns are `id`, `scores.CT+`, `evidence.text` (of the first item), `evidence` (JSON) and `error`.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..labels import LABELS

Record = dict[str, Any]
Shape = Mapping[str, Any]

SCORES: Shape = dict.fromkeys(LABELS, float)
EVIDENCE = [{"start": int, "end": int, "text": str, "score": float}]
PREDICTION: Shape = {
    "id": str,
    "event": str,
    "label": str,
    "scores": SCORES,
    "evidence": EVIDENCE,
    "error": str,
}
CROSSCHECK: Shape = {
    "id": str,
    "event": str,
    "cluster": str,
    "label": str,
    "scores": SCORES,
    "hallucination": float,
    "stated": {key: kind for key, kind in PREDICTION.items() if key != "error"},
    "against": [{"id": str, "evidence": EVIDENCE}],
    "note": str,
    "error": str,
}


def flat_columns(shape: Shape) -> list[str]:
    return [name for name, _ in flatten({}, shape)]


def flatten(record: Mapping[str, Any], shape: Shape, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield every column of the shape with its value, which is None where the record has none."""
    for key, kind in shape.items():
        name, value = prefix + key, record.get(key)
        if isinstance(kind, Mapping):
            yield from flatten(value or {}, kind, f"{name}.")
        elif isinstance(kind, list):
            if isinstance(kind[0], Mapping) and "text" in kind[0]:
                yield f"{name}.text", value[0]["text"] if value else None
            yield name, None if value is None else json.dumps(value, ensure_ascii=False)
        else:
            yield name, None if value is None else kind(value)


def unflatten(cell: Callable[[str], Any], shape: Shape, prefix: str = "") -> Record:
    """Rebuild a record from `cell(column)`. The cells may be flat, or nested already."""
    record = {}
    for key, kind in shape.items():
        value = cell(prefix + key)
        if isinstance(value, Mapping) and isinstance(kind, Mapping):
            value = unflatten(value.get, kind)
        elif isinstance(kind, Mapping):
            value = unflatten(cell, kind, f"{prefix}{key}.") or None
        elif isinstance(value, str) and kind is not str:
            value = json.loads(value.lower() if kind is bool else value) if value else None
        if value is not None and value != "":
            record[key] = value
    return record
