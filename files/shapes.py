"""Nested records, and the flat rows that stand for them in a spreadsheet.

A shape says what a record may hold, so that a writer knows its columns before the first record:

    {"id": str, "scores": {"CT+": float}, "evidence": [{"start": int, "text": str}], "error": str}

Flat, its columns are `id`, `scores.CT+`, `evidence.text` (of the first item), `evidence` (JSON) and `error`.
The type `object` stands for a cell of the user's own, which is written as it came.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..labels import LABELS

if TYPE_CHECKING:
    import datasets
    import pyarrow as pa

Shape = Mapping[str, Any]

SCORES: Shape = dict.fromkeys(LABELS, float)
SPAN: Shape = {"start": int, "end": int, "text": str}
EVIDENCE = [{**SPAN, "score": float}]
_STATED: Shape = {
    "id": str,
    "event": str,
    "label": str,
    "scores": SCORES,
    "evidence": EVIDENCE,
    "cue": SPAN,
    "said_by": SPAN,
}
PREDICTION: Shape = {**_STATED, "error": str}
_ADDED: Shape = {key: kind for key, kind in PREDICTION.items() if key not in ("id", "event")}
SCAN: Shape = {**_STATED, "mentions": [{**SPAN, "said_by": SPAN}], "error": str}
CROSSCHECK: Shape = {
    "id": str,
    "event": str,
    "cluster": str,
    "label": str,
    "scores": SCORES,
    "hallucination": float,
    "disputed": bool,
    "conflicts": [{**SPAN, "kind": str, "others": [{"id": str, **SPAN}]}],
    "stated": _STATED,
    "against": [{"id": str, "evidence": EVIDENCE}],
    "note": str,
    "main_event": str,
    "negated": bool,
    "error": str,
}


def with_pages(shape: Any) -> Any:
    """Return the shape with room for a `page` in all its evidence."""
    if shape == EVIDENCE:
        return [{**EVIDENCE[0], "page": int}]
    if isinstance(shape, list):
        return [with_pages(shape[0])]
    return {key: with_pages(kind) for key, kind in shape.items()} if isinstance(shape, Mapping) else shape


def flat_columns(shape: Shape) -> list[str]:
    return [name for name, _ in flatten({}, shape)]


def flatten(record: Mapping[str, Any], shape: Shape, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield every column of the shape with its value, which is None where the record has none."""
    for key, kind in shape.items():
        name, value = prefix + key, record.get(key)
        if isinstance(kind, Mapping):
            yield from flatten(value or {}, kind, f"{name}.")
        elif isinstance(kind, list):
            for part in ("text", "page"):
                if isinstance(kind[0], Mapping) and part in kind[0]:
                    yield f"{name}.{part}", value[0].get(part) if value else None
            yield name, None if value is None else json.dumps(value, ensure_ascii=False)
        else:
            yield name, _as_cell(value) if value is None or kind is object else kind(value)


def unflatten(cell: Callable[[str], Any], shape: Shape, prefix: str = "") -> dict[str, Any]:
    """Rebuild a record from `cell(column)`. The cells may be flat, or nested already."""
    record = {}
    for key, kind in shape.items():
        value = cell(prefix + key)
        if isinstance(value, Mapping) and isinstance(kind, Mapping):
            value = unflatten(value.get, kind)
        elif isinstance(kind, Mapping):
            value = unflatten(cell, kind, f"{prefix}{key}.") or None
        elif isinstance(value, str) and kind not in (str, object):
            value = json.loads(value.lower() if kind is bool else value) if value else None
        if value is not None and value != "":
            record[key] = value
    return record


def as_columns(records: Sequence[Mapping[str, Any]], shape: Shape = _ADDED) -> dict[str, list[Any]]:
    """Return records as columns, with None for what one lacks. By default, those that `predict` adds."""
    return {key: [_conform(record.get(key), kind) for record in records] for key, kind in shape.items()}


def arrow_schema(shape: Shape = _ADDED) -> "pa.Schema":
    """Return the types of `as_columns`, which cannot be inferred from a batch of errors."""
    import pyarrow as pa

    def arrow_type(kind: Any) -> pa.DataType:
        if isinstance(kind, Mapping):
            return pa.struct({name: arrow_type(inner) for name, inner in kind.items()})
        if isinstance(kind, list):
            return pa.list_(arrow_type(kind[0]))
        return {int: pa.int64(), float: pa.float64(), bool: pa.bool_()}.get(kind, pa.string())

    return pa.schema(arrow_type(shape))


def with_record_features(features: "datasets.Features", shape: Shape = _ADDED) -> "datasets.Features":
    """Return the `features=` for a `datasets.map` that adds `as_columns` to a dataset with `features`."""
    import datasets

    return datasets.Features({**features, **datasets.Features.from_arrow_schema(arrow_schema(shape))})


def _conform(value: Any, kind: Any) -> Any:
    """Give a value its shape's types. An id, for one, may be a number in one row and text in the next."""
    if value is None:
        return None
    if isinstance(kind, Mapping):
        return {name: _conform(value.get(name), inner) for name, inner in kind.items()}
    if isinstance(kind, list):
        return [_conform(item, kind[0]) for item in value]
    return str(_as_cell(value)) if kind is object else kind(value)


def _as_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
