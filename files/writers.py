"""A writer for each output format. All of them stream."""

import csv
import json
import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import HSANError
from ..records import Record
from .limits import MAX_SHEET_CELL_CHARS, MAX_SHEET_ROWS
from .rows import SheetCell
from .shapes import Shape, arrow_schema, as_columns, flat_columns, flatten
from .terminal import inert, say

Writer = Callable[[Path, Iterable[Record], Shape], None]

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")
_PARQUET_ROWS = 1024
_CUT = " [cut]"


def json_line(record: Record) -> bytes:
    return f"{inert(json.dumps(record, ensure_ascii=False))}\n".encode()


def write_jsonl(path: Path, records: Iterable[Record], shape: Shape) -> None:
    with path.open("wb") as file:
        file.writelines(map(json_line, records))


def write_json(path: Path, records: Iterable[Record], shape: Shape) -> None:
    with path.open("wb") as file:
        file.write(b"[")
        for index, record in enumerate(records):
            file.write((b",\n" if index else b"\n") + json_line(record).rstrip())
        file.write(b"\n]\n")


def write_delimited(path: Path, records: Iterable[Record], shape: Shape, delimiter: str) -> None:
    # Without a byte-order mark, Excel reads UTF-8 as the local code page.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(flat_columns(shape))
        for record in records:
            writer.writerow(guard_formula(value) for _, value in flatten(record, shape))


def guard_formula(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run."""
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def unguard_formula(value: Any) -> Any:
    return value.removeprefix("'") if isinstance(value, str) and _FORMULA.match(value) else value


def write_excel(path: Path, records: Iterable[Record], shape: Shape) -> None:
    import xlsxwriter

    book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    sheet = book.add_worksheet("hsan")
    sheet.write_row(0, 0, flat_columns(shape), book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    formats = cache(lambda pattern: book.add_format({"num_format": pattern}))
    cut = 0
    for row, record in enumerate(records, 1):
        if row >= MAX_SHEET_ROWS:
            raise HSANError("the records do not fit in an Excel sheet. Write .csv, .jsonl or .parquet")
        for column, (_, value) in enumerate(flatten(record, shape)):
            if isinstance(value, SheetCell):
                sheet.write(row, column, value.value, formats(value.number_format))
            elif isinstance(value, str):
                if len(value) > MAX_SHEET_CELL_CHARS:
                    value, cut = value[: MAX_SHEET_CELL_CHARS - len(_CUT)] + _CUT, cut + 1
                sheet.write_string(row, column, value)  # `write` would make formulas and links
            elif value is not None:
                sheet.write(row, column, value)
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError that it wraps
    if cut:
        say(
            f"{cut:,} cells were too long for Excel, and end in {_CUT.strip()}. Other formats keep them whole"
        )


def write_parquet(path: Path, records: Iterable[Record], shape: Shape) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    rest, schema = iter(records), arrow_schema(shape)
    with pq.ParquetWriter(path, schema) as writer:
        while group := list(islice(rest, _PARQUET_ROWS)):
            writer.write_table(pa.table(as_columns(group, shape), schema))


WRITERS: dict[str, Writer] = {
    ".jsonl": write_jsonl,
    ".ndjson": write_jsonl,
    ".json": write_json,
    ".csv": partial(write_delimited, delimiter=","),
    ".tsv": partial(write_delimited, delimiter="\t"),
    ".parquet": write_parquet,
    ".xlsx": write_excel,
}

FLAT = (".csv", ".tsv", ".xlsx")

NEEDS = {".parquet": "pyarrow", ".xlsx": "xlsxwriter"}
"""The module that a writer imports."""
