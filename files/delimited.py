"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import clevercsv

from .header import GridRow, Header, name_cells
from .limits import MAX_ROW_CHARS, MAX_TITLE_ROWS, ROW_TOO_LONG
from .rows import RawRow
from .text import numbered_lines, open_text

_DELIMITERS = ",;\t|"
_MAX_HEADER_CHARS = 20_000


class Dialect(NamedTuple):
    delimiter: str
    padded: bool = False
    """A space follows each delimiter."""


def read_delimited(path: Path, encoding: str, header: Header, delimiter: str | None) -> Iterator[RawRow]:
    csv.field_size_limit(MAX_ROW_CHARS)
    with open_text(path, encoding) as file:
        default = Dialect(delimiter or ("\t" if path.suffix.lower() == ".tsv" else ","))
        dialect = _dialect_of_header(file, header, delimiter or _DELIMITERS) or default
        file.seek(0)
        lines, numbers = _Lines(file), count(1)
        names = header.find(_grid(lines, numbers, dialect))
        width = max((number for number, name in enumerate(names, 1) if name.strip()), default=0)
        rows = _grid(lines, numbers, dialect, len(names))
        yield from name_cells((_within(width, row) for row in rows), names)


def _dialect_of_header(file: TextIO, header: Header, delimiters: str) -> Dialect | None:
    """Sniff the header's line alone: the prose in the rows below it misleads a sniffer."""
    lines = filter(str.strip, iter(lambda: file.readline(_MAX_HEADER_CHARS), ""))
    missing: dict[Dialect, int] = {}
    for line in islice(lines, MAX_TITLE_ROWS + 1):
        sample = re.sub("[\0\udcff]", "", line[:1000])  # the sniffer fails on bytes that did not decode
        sniffed = clevercsv.Detector().detect(sample, delimiters=delimiters)
        if not sniffed or not sniffed.delimiter:
            continue
        padded = line.count(sniffed.delimiter) == line.count(f"{sniffed.delimiter} ")
        dialect = Dialect(sniffed.delimiter, padded)
        absent = len(header.missing_from(next(csv.reader([line], **_settings(dialect)))))
        if absent == 0:
            return dialect
        missing[dialect] = min(absent, missing.get(dialect, absent))
    # Without a header, the nearest miss makes the best message.
    nearest = min(missing, key=missing.__getitem__, default=None)
    return nearest if nearest and missing[nearest] < len(header.missing_from(())) else None


def _settings(dialect: Dialect) -> dict[str, Any]:
    return {"delimiter": dialect.delimiter, "skipinitialspace": dialect.padded}


def _grid(lines: "_Lines", numbers: Iterator[int], dialect: Dialect, width: int = 0) -> Iterator[GridRow]:
    """Parse strictly, and go on at the next line after a fault: a stray quote must not swallow rows."""
    for number in numbers:
        lines.start_row()
        try:
            cells = next(csv.reader(lines, strict=True, **_settings(dialect)), None)
        except csv.Error:
            yield _faulty(number, *lines.keep_first(), dialect)
            continue
        if cells is None:
            return
        if len(lines.taken) > 1 and _are_rows([line or "" for _, line in lines.taken], dialect, width):
            yield _faulty(number, *lines.keep_first(), dialect)
        else:
            yield GridRow(f"line {lines.taken[0][0]}", number, cells)


def _are_rows(lines: list[str], dialect: Dialect, width: int) -> bool:
    """Whether the lines of a quoted cell are whole rows, which two stray quotes would swallow."""
    lines = [line.rstrip("\r\n") for line in lines if line.strip()]
    if dialect.delimiter == "\t":
        rows = [line.split("\t") for line in lines]
        return all(len(row) == width and sum(bool(cell.strip(' "')) for cell in row) > 1 for row in rows)
    # Prose has commas too, but with a space after them, in a number, or in Chinese.
    bare = re.compile(rf"(?<=[!-~]){re.escape(dialect.delimiter)}(?=[^\s\d])")
    return width > 1 and all(len(bare.findall(line)) == width - 1 and line.count(" ") > 2 for line in lines)


def _faulty(number: int, line_number: int, line: str | None, dialect: Dialect) -> GridRow:
    place = f"line {line_number}"
    if line is None:
        return GridRow(place, number, [], ROW_TOO_LONG)
    if dialect.delimiter == "\t":  # many programs write TSV without quoting, so the quote is text
        return GridRow(place, number, line.rstrip("\r\n").split("\t"))
    error = 'a quote is not closed, or text follows it. Inside quotes, write a quote as ""'
    return GridRow(place, number, next(csv.reader([line], **_settings(dialect))), error)


def _within(width: int, row: GridRow) -> GridRow:
    if row.error or not any(cell.strip() for cell in row.cells[width:]):
        return row
    error = f"{len(row.cells)} cells under {width} columns. Put quotes around text that holds the delimiter"
    return row._replace(error=error)


class _Lines:
    """Feeds lines to `csv.reader`, and can take back those of the current row."""

    def __init__(self, file: TextIO) -> None:
        self._fresh = numbered_lines(file)
        self._returned: deque[tuple[int, str | None]] = deque()
        self.start_row()

    def start_row(self) -> None:
        self.taken: list[tuple[int, str | None]] = []
        self._size = 0

    def keep_first(self) -> tuple[int, str | None]:
        self._returned.extendleft(reversed(self.taken[1:]))
        return self.taken[0]

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        number, line = self._returned.popleft() if self._returned else next(self._fresh)
        self.taken.append((number, line))
        self._size += len(line or "")
        if line is None or self._size > MAX_ROW_CHARS:
            raise csv.Error(ROW_TOO_LONG)
        return line
