"""The reader of tables."""

import csv
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from .rows import BadRow, Columns, RawRow, Row, parse_row


@dataclass(frozen=True)
class ReadOptions:
    """What a file may leave open."""

    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    split: str | None = None


def read_table(
    source: str | Path,
    columns: Columns | None = None,
    options: ReadOptions | None = None,
    *,
    required: Collection[str] = ("event", "document"),
    optional: Collection[str] = ("id", "label", "cluster"),
) -> Iterator[Row | BadRow]:
    """Stream the rows of a file, a dataset, or standard input ("-").

    A fault in one row gives a `BadRow` in its place. A fault in the whole table raises `HSANError`.
    """
    names = {name: getattr(columns or Columns(), name) for name in (*required, *optional)}
    with Path(source).open(encoding="utf-8-sig", newline="") as file:
        rows = map(json.loads, file) if str(source).endswith(".jsonl") else csv.DictReader(file)
        for number, cells in enumerate(rows, 1):
            yield parse_row(RawRow(f"row {number}", cells), number, names, required)
