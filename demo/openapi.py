"""What /openapi.json says of the three tasks. The records' schemas come from their shapes."""

from collections.abc import Mapping
from typing import Any

from ..labels import LABELS, MEANINGS, ROLES
from .service import MAX_BODY_BYTES, MAX_CHARS, MAX_ROWS, MB, TASKS

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_NAME = {"type": ["string", "integer"]}
_FIELDS = {
    "id": _NAME | {"description": "Comes back in the records. By default, the row's number from 1."},
    "event": {"type": "string", "description": "A short sentence, such as 'The port reopened'."},
    "document": {"type": "string", "description": "Plain text. Offsets count its Unicode code points."},
    "start": {"type": "integer", "description": "With `end`, the event's words, in place of `event`."},
    "end": {"type": "integer"},
    "cluster": _NAME | {"description": "Rows with the same cluster are held against each other."},
    "source": {"type": "string", "description": "The outlet."},
    "date": {"type": "string", "description": "Year first, such as 2024-05-31."},
    "title": {"type": "string"},
    "trusted": {"type": "boolean", "description": "A trusted document outranks the others."},
}
_EVENT = "The port reopened"
_REPORTS = ("The port reopened on Monday.", "The port has not reopened, the harbour master said.")
_EXAMPLES = {
    "predict": [{"event": _EVENT, "document": _REPORTS[1]}],
    "scan": [{"document": _REPORTS[1]}],
    "crosscheck": [{"event": _EVENT, "document": report} for report in _REPORTS],
}
_REFUSALS = {
    400: "The body is not JSON.",
    408: "The body stopped arriving.",
    413: f"Over {MAX_BODY_BYTES // MB} MB, {MAX_ROWS:,} rows or {MAX_CHARS:,} characters.",
    415: "The body is compressed.",
    422: "The body is not a list, a parameter is wrong, or this model cannot do the task.",
    503: "The queue is full. `Retry-After` says when to try again.",
}


def describe(task: str) -> dict[str, Any]:
    """Return the arguments of `app.post` that document a task."""
    required, optional, shape = TASKS[task]
    row = {
        "type": "object",
        "properties": {field: _FIELDS[field] for field in (*required, *optional)},
        "required": [field for field in required if field != "event" or "start" not in optional],
    }
    body = _json({"type": "array", "items": row, "maxItems": MAX_ROWS}, example=_EXAMPLES[task])
    detail = _json(_schema({"detail": str}))
    return {
        "operation_id": task,
        "openapi_extra": {"requestBody": {"required": True, **body}},
        "responses": {
            200: {
                "description": "Records in the order of the rows. A bad row gives one with `error`.",
                **_json(_schema([shape])),
            },
            **{status: {"description": cause, **detail} for status, cause in _REFUSALS.items()},
        },
    }


def _json(schema: dict[str, Any], **more: Any) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema, **more}}}


def _schema(kind: Any, name: str = "") -> dict[str, Any]:
    if isinstance(kind, list):
        return {"type": "array", "items": _schema(kind[0])}
    if isinstance(kind, Mapping):
        properties = {key: _schema(inner, key) for key, inner in kind.items()}
        return {"type": ["object", "null"] if name in ROLES else "object", "properties": properties}
    if name == "label":
        meanings = ", ".join(f"{label} {meaning}" for label, meaning in MEANINGS.items())
        return {"type": "string", "enum": list(LABELS), "description": meanings}
    return _NAME if name in ("id", "cluster") else {"type": _TYPES[kind]}
