"""Uploaded files as rows: one table, or any number of documents."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import HSANError
from ..files import (
    BadRow,
    Columns,
    MissingColumnsError,
    ReadOptions,
    Row,
    SeveralSheetsError,
    open_rows,
    open_table,
    read_events,
)
from ..files.header import Header
from ..files.table import is_table
from .service import TASKS, within_limits

DOCUMENTS = "text, Markdown, HTML, PDF or Word (.docx)"
TABLES = "CSV, TSV, Excel (.xlsx), JSON or Parquet"

_FIELDS = ("event", "document")
_SHEETS_TRIED = 10


@dataclass(frozen=True)
class Layout:
    """What a user may choose in a table, and what is chosen."""

    sheets: Sequence[str] = ()
    sheet: str | None = None
    columns: Sequence[str] = ()
    chosen: dict[str, str] = field(default_factory=dict)
    """The column of the event and of the document, where they are known."""


def is_one_table(uploads: Sequence[str]) -> bool:
    return len(_files(uploads)) == 1 and is_table(uploads[0])


def table_layout(upload: str, sheet: str | None = None) -> Layout:
    """Without a `sheet`, take the one that has most of our columns."""
    with _reading([upload]):
        sheets = _sheets(upload)
        tried = [sheet] if sheet or not sheets else sheets[:_SHEETS_TRIED]
        layouts = []
        for name in tried:
            columns = _columns(upload, name)
            layouts.append(Layout(sheets, name, columns, Header.of(None, _FIELDS, ()).match(columns)))
    return max(layouts, key=lambda layout: len(layout.chosen))


def table_rows(upload: str, task: str, layout: Layout, with_events: bool) -> list[Row | BadRow]:
    """`with_events` says whether the table's own events are wanted."""
    required, optional, _ = TASKS[task]
    if not with_events:
        required, optional = ("document",), tuple(set(optional) - {"event", "start", "end"})
    columns, options = Columns(**layout.chosen), ReadOptions(sheet=layout.sheet)
    with _reading([upload]):
        try:
            with open_table(upload, columns, options, required=required, optional=optional) as rows:
                return within_limits(rows)
        except MissingColumnsError as error:
            wanted = " and the ".join(error.missing)
            raise HSANError(f"choose the column that holds the {wanted}") from None


def document_text(upload: str) -> str:
    [row] = document_rows([upload])
    assert isinstance(row, Row), "a file that cannot be read is refused"
    return row.document


def document_rows(uploads: Sequence[str]) -> list[Row | BadRow]:
    """A row for each file, under the name that its owner knows."""
    names = _distinct([path.name for path in _files(uploads)])
    if is_one_table(uploads):
        raise HSANError(f"{names[0]} is a table: give it to the Files tab")
    with _reading(uploads), open_rows(uploads) as found:
        rows = within_limits(
            replace(row, id=name, place=name)
            if isinstance(row, Row)
            else replace(row, id=name, error=row.error.replace(upload, name))
            for row, upload, name in zip(found, uploads, names, strict=True)
        )
    if isinstance(rows[0], BadRow) and not any(isinstance(row, Row) for row in rows):
        raise HSANError(
            f"{rows[0].error}. This page reads documents in {DOCUMENTS}, or one table in {TABLES}"
        )
    return rows


def listed_events(upload: str) -> list[str]:
    with _reading([upload]):
        return [row.event for row in within_limits(read_events(upload))]


def _files(uploads: Sequence[str]) -> list[Path]:
    paths = [Path(upload) for upload in uploads]
    if not (paths and all(path.is_file() for path in paths)):  # anything else would be taken for a dataset
        raise HSANError("upload a table or some documents first. Uploads are kept for an hour")
    return paths


@contextmanager
def _reading(uploads: Sequence[str]) -> Iterator[None]:
    """Keep the server's folders out of messages."""
    paths = _files(uploads)
    try:
        yield
    except HSANError as error:
        for path in paths:
            error.args = (str(error).replace(str(path), path.name),)
        raise


def _sheets(upload: str) -> Sequence[str]:
    """With no column required, every sheet that is not empty fits."""
    with open_table(upload, required=(), optional=()) as rows:
        try:
            next(iter(rows))
        except SeveralSheetsError as error:
            return error.sheets
    return ()


def _columns(upload: str, sheet: str | None) -> Sequence[str]:
    with open_table(upload, options=ReadOptions(sheet=sheet), required=_FIELDS, optional=()) as rows:
        try:
            next((row for row in rows if rows.names), None)
        except MissingColumnsError as error:
            return error.found
        return [name for name in rows.names if name.strip()]


def _distinct(names: Sequence[str]) -> list[str]:
    return [name if name not in names[:at] else f"{name} ({at + 1})" for at, name in enumerate(names)]
