"""Writing a command's results: each row's records, with the row that they came from."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..disk import replacing
from ..labels import MEANINGS
from ..records import Record
from .rows import BadRow, Row, column_key
from .shapes import Shape
from .text import is_valid_text
from .writers import FLAT, WRITERS


class Result(NamedTuple):
    row: Row | BadRow
    records: list[Record]
    """One for `predict`, and any number for `scan`. A `BadRow` has one error record."""


def write_results(path: Path, results: Iterable[Result], shape: Shape, scratch: Path | None = None) -> None:
    """Write results in the format of the suffix. The file appears whole or not at all."""
    with replacing(path, scratch) as draft:
        RESULT_WRITERS[path.suffix.lower()](draft, results, shape)


def keep_columns(
    results: Iterable[Result], shape: Shape, columns: Sequence[str]
) -> tuple[Iterator[Result], Shape]:
    """Carry input columns into the records. One named like a field of ours gets "input." before it."""
    # Writers add the first two, and look for the others in any command's records.
    taken = {"row", "meaning", "stated", "mentions", "conflicts", *map(column_key, shape)}
    names = {column: f"input.{column}" if column_key(column) in taken else column for column in columns}

    def keep(row: Row | BadRow, records: list[Any]) -> Result:
        kept = {name: _plain(row.cells.get(column_key(column))) for column, name in names.items()}
        return Result(row, [record | kept for record in records])

    return (keep(*result) for result in results), {**shape, **dict.fromkeys(names.values(), object)}


def _plain(cell: Any) -> Any:
    """Return a cell as JSON can hold it."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    if isinstance(cell, str) and not is_valid_text(cell):
        return cell.encode(errors="replace").decode()
    if isinstance(cell, Mapping):
        return {str(key): _plain(value) for key, value in cell.items()}
    if isinstance(cell, list | tuple):
        return [_plain(item) for item in cell]
    return cell if cell is None or isinstance(cell, str | int | float) else str(cell)


def _write_records(suffix: str, path: Path, results: Iterable[Result], shape: Shape) -> None:
    if suffix not in FLAT:
        WRITERS[suffix](path, (record for result in results for record in result.records), shape)
        return
    records = (_with_meaning(record) | {"row": row.number} for row, own in results for record in own)
    WRITERS[suffix](path, records, {"id": str, "row": int, **_with_meaning_column(shape)})


def _with_meaning(record: Any) -> Any:
    stated = {"stated": _with_meaning(record["stated"])} if "stated" in record else {}
    return record | stated | {"meaning": MEANINGS.get(record.get("label"))}


def _with_meaning_column(shape: Shape) -> Shape:
    columns: dict[str, Any] = {}
    for key, kind in shape.items():
        columns[key] = _with_meaning_column(kind) if key == "stated" else kind
        if key == "label":
            columns["meaning"] = str
    return columns


def _write_report(path: Path, results: Iterable[Result], shape: Shape) -> None:
    from .report import write_report

    write_report(path, results, shape)


RESULT_WRITERS: dict[str, Callable[[Path, Iterable[Result], Shape], None]] = {
    **{suffix: partial(_write_records, suffix) for suffix in WRITERS},
    ".html": _write_report,
}
"""Each sees every result once, in input order, whether it was judged in this run or an earlier one."""
