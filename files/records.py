"""Files of results: checking where they go, writing them, and reading them back."""

import importlib
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, cast

from ..disk import replacing
from ..errors import HSANError
from ..labels import ROLES
from ..records import Record
from .limits import MAX_SHEET_ROWS
from .rows import BadRow, Row, column_key
from .shapes import PREDICTION, Shape, unflatten
from .sources import STDIN
from .table import read_table
from .writers import NEEDS, WRITERS, unguard_formula


def is_stream(path: Path) -> bool:
    """A device or a named pipe can be written to, but not replaced."""
    return path.is_char_device() or path.is_fifo()


def check_output(
    path: Path, inputs: Iterable[str | Path] = (), rows: int = 0, suffixes: Collection[str] = WRITERS
) -> None:
    """Refuse, before any work is done, an output that cannot be written or that would replace an input."""
    if is_stream(path):
        return
    suffix, folder = path.suffix.lower(), path.resolve().parent
    if path.is_dir():
        raise HSANError(f"{path} is a folder. Name a file, such as {path / 'out.jsonl'}")
    if any(_would_replace(path, source) for source in inputs):
        raise HSANError(f"the output {path} would replace the input. Choose another name")
    if suffix not in suffixes:
        raise HSANError(f"the output {path} must end in one of {', '.join(suffixes)}")
    if not folder.is_dir():
        raise HSANError(f"cannot write {path}: there is no folder {folder}")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise HSANError(f"cannot write {path}: permission denied")
    if suffix == ".xlsx" and rows >= MAX_SHEET_ROWS:
        raise HSANError(f"{rows:,} rows do not fit in an Excel sheet. Write .csv, .jsonl or .parquet")
    if suffix in NEEDS:
        importlib.import_module(NEEDS[suffix])


def _would_replace(output: Path, source: str | Path) -> bool:
    if not output.exists():
        return False
    if str(source) == STDIN:
        return os.path.samestat(output.stat(), os.fstat(0))
    if Path(source).is_dir():
        return output.resolve().is_relative_to(Path(source).resolve())
    return Path(source).exists() and output.samefile(source)


def write_records(path: Path, records: Iterable[Record], shape: Shape, scratch: Path | None = None) -> None:
    """Write records in the format of the suffix. The file appears whole or not at all; see `replacing`."""
    with replacing(path, scratch) as draft:
        WRITERS[path.suffix.lower()](draft, records, shape)


def read_records(source: str | Path, shape: Shape = PREDICTION) -> Iterator[Record]:
    """Read back what `write_records` wrote. Only JSON keeps an id that is a number from becoming text."""
    guarded = Path(source).suffix.lower() in (".csv", ".tsv")
    for row in read_table(source, required=("id",), optional=()):
        yield _as_record(row, shape, guarded)


def _as_record(row: Row | BadRow, shape: Shape, guarded: bool) -> Record:
    if isinstance(row, BadRow):
        return {"id": row.id, "error": row.error}

    def cell(column: str) -> Any:
        return unguard_formula(row.get(column)) if guarded else row.get(column)

    try:
        record = unflatten(cell, shape)
    except ValueError:
        return {"id": row.id, "error": f"{row.place}: a cell that should hold a number or JSON does not"}
    # A null cue is an answer, but a file from before there were cues has no such column.
    for prefix, part in (("", record), ("stated.", record.get("stated", {}))):
        nested = row.get("stated") if prefix else row.cells
        for role in ROLES if "label" in part else ():
            written = {*map(column_key, nested or ()), *row.cells}
            if {column_key(role), column_key(f"{prefix}{role}.text")} & written:
                part.setdefault(role, None)
    return cast(Record, record)
