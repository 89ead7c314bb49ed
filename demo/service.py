"""What the page and the API ask of a model, within limits that keep one visitor from holding it for long."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..errors import HSANError
from ..files import BadRow, Record, Row, open_table, parse_rows
from ..jobs import Job, judge_rows, predict_job
from ..jobs.crosscheck import crosscheck_job

MAX_UPLOAD_BYTES = 10_000_000
MAX_ROWS = 1_000
MAX_CHARS = 5_000_000
"""Of all the documents in one request. A document counts once for each of its events."""

Rows = list[Row | BadRow]


def typed_rows(items: object, clusters: bool = False) -> Rows:
    """Rows that were typed or sent as JSON, parsed as a file's would be."""
    if not (isinstance(items, list) and all(isinstance(item, Mapping) for item in items)):
        raise HSANError('expected a list of rows, each like {"event": "...", "document": "..."}')
    return _within_limits(parse_rows(items, optional=_optional(clusters)))


def uploaded_rows(upload: str | None, clusters: bool = False) -> Rows:
    if not (upload and Path(upload).is_file()):  # `open_table` would take anything else for a dataset
        raise HSANError("upload a table first")
    path = Path(upload)
    try:
        with open_table(path, optional=_optional(clusters)) as rows:
            return _within_limits(rows)
    except HSANError as error:
        raise HSANError(str(error).replace(str(path), path.name)) from error


def predict(model: Any, rows: Rows, read_all: bool = False) -> list[Record]:
    """The records of `hsan predict`, by the same code."""
    return _records(predict_job(lambda: model, read_all), rows)


def crosscheck(model: Any, rows: Rows) -> list[Record]:
    """The records of `hsan crosscheck`, by the same code."""
    if not hasattr(model, "crosscheck"):
        raise HSANError("this model cannot cross-check: start the demo with a Trucidator, or with no --model")
    return _records(crosscheck_job(lambda: model), rows)


def _records(job: Job, rows: Rows) -> list[Record]:
    return [record for result in judge_rows(job, rows) for record in result.records]


def _optional(clusters: bool) -> tuple[str, ...]:
    return ("id", "cluster") if clusters else ("id",)


def _within_limits(rows: Iterable[Row | BadRow]) -> Rows:
    kept: Rows = []
    chars = 0
    for row in rows:
        kept.append(row)
        chars += len(row.document) if isinstance(row, Row) else 0
        if len(kept) > MAX_ROWS or chars > MAX_CHARS:
            raise HSANError(
                f"the demo takes at most {MAX_ROWS:,} rows and {MAX_CHARS:,} characters at once. "
                "For more, use the command line"
            )
    if not kept:
        raise HSANError("there are no rows")
    return kept
