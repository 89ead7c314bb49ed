"""A command's inputs as rows: a table, or documents and folders of them, and the events to look for."""

import csv
import os
import pickle
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from ..errors import HSANError
from .documents import read_document
from .folders import TABLE_SUFFIXES, suffix_of, walk
from .header import Header
from .rows import BadRow, Columns, Row
from .sources import as_file, naming, source_name
from .table import ReadOptions, is_table, open_table
from .terminal import inert, say
from .text import NOT_VALID_TEXT, is_valid_text

Rows = Iterable[Row | BadRow]

REPORT_MARK = b'<meta name="generator" content="hsan'
"""Near the start of our own reports, which are no articles."""

_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,3}[.)])\s+")


@contextmanager
def open_rows(
    sources: Sequence[str | Path],
    columns: Columns | None = None,
    options: ReadOptions | None = None,
    *,
    required: Collection[str] = ("document",),
    optional: Collection[str] = ("id", "source", "date", "title"),
    skip: Collection[Path] = (),
) -> Iterator[Rows]:
    """Give the rows of one table, or a row for each document, to be streamed any number of times.

    A document's id is its path. Its cells are `document`, `outlet`, `date`, `title` and `path`. Files in
    `skip` are left out of folders.
    """
    options = options or ReadOptions()
    with ExitStack() as stack:
        paths = [_rereadable(source, stack) for source in sources]
        has_columns = (columns or Columns()).document != "document" or options.delimiter
        if len(sources) == 1 and (has_columns or is_table(sources[0], paths[0])):
            yield stack.enter_context(
                open_table(paths[0], columns, options, required=required, optional=optional, name=sources[0])
            )
        else:
            rows = _documents(zip(sources, paths, strict=True), options.encoding, skip)
            yield _Spooled(rows, stack.enter_context(tempfile.TemporaryFile(prefix="hsan-")))


def is_report(path: Path) -> bool:
    if path.suffix.lower() not in (".html", ".htm") or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return REPORT_MARK in file.read(4096)
    except OSError:
        return False


def _rereadable(source: str | Path, stack: ExitStack) -> Path:
    path = Path(source)
    if source == "":
        raise HSANError("the input's name is empty")
    if str(source) != "-" and (path.is_file() or path.is_dir() or not path.exists()):
        return path
    with naming(source):
        return stack.enter_context(as_file(source))


def _documents(
    sources: Iterable[tuple[str | Path, Path]], encoding: str | None, skip: Collection[Path]
) -> Iterator[Row | BadRow]:
    skipped, number = {path.resolve() for path in skip}, 0
    for source, path in sources:
        if not path.is_dir():
            yield _document(str(source), path, number := number + 1, encoding)
            continue
        before = number
        for file in walk(path):
            if not (skipped and Path(os.path.realpath(file)) in skipped) and not is_report(file):
                yield _document(str(file), file, number := number + 1, encoding)
        if number == before:
            raise HSANError(f"{source}: the folder has no documents")


def _document(name: str, path: Path, number: int, encoding: str | None) -> Row | BadRow:
    id, place = inert(name), inert(source_name(name))
    cells = {"path": id, **dict.fromkeys(("document", "outlet", "source", "date", "title"))}
    try:
        if re.match("https?:/", name) and not path.exists():
            raise HSANError(f"{place}: nothing is fetched from the web. Save the page, and name its file")
        if suffix_of(path) in TABLE_SUFFIXES:
            raise HSANError(f"{place}: this is a table, not a document. Give it as the only input")
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise HSANError(f"{place}: this is not a regular file")
        text, title, outlet, date, pages = read_document(path, encoding, name)
    except HSANError as error:
        for note in getattr(error, "__notes__", ()):
            say(f"{place}: {note}")
        return BadRow(id, inert(str(error)), cells=cells, number=number)
    except OSError as error:
        return BadRow(id, f"{place}: {error.strerror or error}", cells=cells, number=number)
    cells |= {"document": text, "outlet": outlet, "source": outlet, "date": date, "title": title}
    return Row(
        id,
        place,
        document=text,
        cells=cells,
        number=number,
        source=outlet,
        date=date,
        title=title,
        pages=pages,
    )


class _Spooled:
    """Keeps rows in a temporary file as they come, so that each document is read once, and none is held."""

    def __init__(self, rows: Iterator[Row | BadRow], file: IO[bytes]) -> None:
        self._rows, self._file = rows, file

    def __iter__(self) -> Iterator[Row | BadRow]:
        offset = 0
        while True:
            if offset < self._file.seek(0, os.SEEK_END):
                self._file.seek(offset)
                row = pickle.load(self._file)
            elif row := next(self._rows, None):
                pickle.dump(row, self._file)
            else:
                return
            offset = self._file.tell()
            yield row


def read_events(source: str | Path, column: str = "event") -> list[Row]:
    """Read a watch-list: a table, or a document with an event on each line."""
    with ExitStack() as stack:
        path, suffix = _rereadable(source, stack), suffix_of(source)
        if column == "event" and (suffix not in TABLE_SUFFIXES or suffix in (".csv", ".tsv")):
            lines = read_document(path, name=str(source)).text.splitlines()
            if events := _listed_events(lines, is_csv=suffix == ".csv"):
                return as_events(events)
        table = open_table(path, Columns(event=column), required=("event",), optional=(), name=source)
        rows = list(stack.enter_context(table))
    if error := next((row.error for row in rows if isinstance(row, BadRow)), None):
        raise HSANError(f"{source_name(source)}: {error}")
    return [row for row in rows if isinstance(row, Row)]


def _listed_events(lines: list[str], is_csv: bool) -> list[str]:
    """Return the events of a plain list, and none if the lines are a table."""
    lines = [_BULLET.sub("", line).strip() for line in lines if line.strip() and not line.startswith("# ")]
    if not lines or "\t" in lines[0] or lines[0].startswith(("{", "[{")):
        return []
    header = Header.of(None, ("event",), ())
    if not header.missing_from(re.split("[,;|]", lines[0].replace('"', ""))):
        return lines[1:] if lines[0].isalpha() and not is_csv else []
    if is_csv:  # one column of a sheet, saved without a header
        rows = list(csv.reader(lines))
        return [row[0] for row in rows] if all(len(row) == 1 and ";" not in row[0] for row in rows) else []
    return lines[lines[0].casefold().rstrip(":") == "events" :]


def as_events(events: Iterable[str]) -> list[Row]:
    return [Row(number, f"event {number}", event.strip()) for number, event in enumerate(events, 1)]


@dataclass(frozen=True)
class Pairs:
    """A row for each event in each document. With several events, ids end in "#1", "#2" and so on."""

    events: Sequence[Row]
    documents: Rows

    def __iter__(self) -> Iterator[Row | BadRow]:
        for row in self.documents:
            for number, event in enumerate(self.events, 1):
                name = f"{row.id}#{number}" if len(self.events) > 1 else row.id
                cells = {**event.cells, **row.cells}
                if isinstance(row, BadRow) or (event.event and is_valid_text(event.event)):
                    yield replace(row, id=name, event=event.event, cells=cells)
                else:
                    fault = NOT_VALID_TEXT if event.event else "is blank"
                    yield BadRow(name, f"{row.place}: the event {fault}", cells=cells, number=row.number)
