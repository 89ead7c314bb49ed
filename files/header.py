"""Finding the header of a table, and which of its columns holds each field."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from ..errors import HSANError
from .limits import MAX_TITLE_ROWS
from .rows import BadRow, Columns, RawRow, Row, column_key, is_blank, listing, parse_field

OBVIOUS_COLUMNS = {
    "event": ("claim", "statement", "事件", "说法", "說法"),
    "document": ("text", "article", "body", "content", "正文", "文章", "内容", "內容", "文本", "文档"),
    "source": ("outlet", "publisher", "来源", "來源"),
    "date": ("published", "publishedat", "日期"),
    "title": ("headline", "标题", "標題"),
}
"""What else a field's column may be called. It is used if it is the only one."""

_MAX_ERROR_CHARS = 700  # an error may quote a cell, and a cell may be a book


class MissingColumnsError(HSANError):
    """The source has no column for the fields in `missing`, and may be no table at all."""

    missing: Sequence[str] = ()
    found: Sequence[str] = ()


class SeveralSheetsError(HSANError):
    """More than one sheet of a workbook has the columns."""

    sheets: Sequence[str] = ()


class GridRow(NamedTuple):
    """A row of a sheet or a delimited file, before its cells have names."""

    place: str
    number: int
    cells: Sequence[str]
    error: str | None = None


@dataclass(frozen=True)
class Header:
    """The fields to read from a table. If `start` and `end` are among them, they can stand in for `event`."""

    columns: Mapping[str, str]
    """The name of each field's column."""
    required: Collection[str]

    @classmethod
    def of(cls, columns: Columns | None, required: Collection[str], optional: Collection[str]) -> "Header":
        return cls(
            {field: getattr(columns or Columns(), field) for field in (*required, *optional)}, required
        )

    def match(self, names: Iterable[str]) -> dict[str, str]:
        """Return the column among `names` for each field that has one."""
        by_key = {column_key(name[:200]): name for name in names}
        found = {field: by_key.get(column_key(column)) for field, column in self.columns.items()}
        for field, others in OBVIOUS_COLUMNS.items():
            if self.columns.get(field) == field and found[field] is None:
                free = [by_key[key] for key in others if key in by_key and by_key[key] not in found.values()]
                found[field] = free[0] if len(free) == 1 else None
        if (
            self.columns.get("event") != "event"
            or found["event"]
            or not (found.get("start") and found.get("end"))
        ):
            found["start"] = found["end"] = None  # they are about something else
        return {field: name for field, name in found.items() if name is not None}

    def missing_from(self, names: Iterable[str]) -> list[str]:
        """An optional column that the user has named is expected as well."""
        found = self.match(names)
        return [
            field
            for field, column in self.columns.items()
            if (field in self.required or column != field)
            and field not in found
            and not (field == "event" and "start" in found)
        ]

    def guessed(self, names: Iterable[str]) -> dict[str, str]:
        """Return the event's and the document's columns, where they go by another name."""
        return {
            field: name
            for field, name in self.match(names).items()
            if field in ("event", "document") and column_key(name) != column_key(self.columns[field])
        }

    def check(self, names: Sequence[str]) -> None:
        if missing := self.missing_from(names):
            wanted = " or ".join(repr(self.columns[field]) for field in missing)
            found = [name for name in names if name.strip()]
            error = MissingColumnsError(f"no column {wanted}: found {listing(found)}")
            error.missing, error.found = missing, found
            error.add_note(naming_advice(missing))
            raise error
        keys = [column_key(name) for name in names]
        for field, name in self.match(names).items():
            if field in self.required and keys.count(column_key(name)) > 1:
                raise HSANError(f"more than one column is called {column_key(name)!r}. Rename the others")

    def find(self, rows: Iterator[GridRow]) -> Sequence[str]:
        """Advance `rows` past any title and the header, and return the header."""
        nearest: tuple[tuple[int, bool], Sequence[str]] | None = None
        widest = 0
        for row in islice(filter(_is_filled, rows), MAX_TITLE_ROWS + 1):
            width = sum(bool(cell.strip()) for cell in row.cells)
            if width <= widest and self.guessed(row.cells) and len(self.required) < 2:
                continue  # a row of data with a cell such as "article"
            widest = max(widest, width)
            distance = (len(self.missing_from(row.cells)), len(row.cells) < 2)
            if nearest is None or distance < nearest[0]:
                nearest = distance, row.cells
            if distance[0] == 0:
                break
        if nearest is None:
            raise HSANError("there are no rows")
        self.check(nearest[1])
        return nearest[1]

    def parse(self, raw: RawRow, count: int) -> Row | BadRow:
        """Type the cells of a table's `count`th row."""
        cells = {column_key(name): value for name, value in raw.cells.items()}
        found = self.match(raw.cells)
        required = {*self.required, "start", "end"} - {"event"} if "start" in found else self.required
        fields: dict[str, Any] = {"id": count}
        errors = [raw.error] if raw.error else []
        for field, column in self.columns.items():
            try:
                if field in found:
                    cells.setdefault(field, value := raw.cells[found[field]])
                    if _is_ambiguous(field, found[field], raw):
                        raise HSANError(f"more than one field is called {column!r}")
                    if not is_blank(value):
                        fields[field] = parse_field(field, value)
                    elif field in required:
                        raise HSANError(f"the {field} is blank")
                elif field in required:
                    raise HSANError(f"no {column!r} among the fields {listing(raw.cells)}")
            except HSANError as error:
                errors.append(str(error))
        if errors:
            message = f"{raw.place}: {errors[0][:_MAX_ERROR_CHARS]}"
            return BadRow(fields["id"], message, fields.get("event", ""), cells, raw.number)
        return Row(place=raw.place, number=raw.number, cells=cells, **fields)


def naming_advice(fields: Iterable[str]) -> str:
    return f"name the right column with {' and '.join(f'--{field}-column' for field in fields)}"


def _is_ambiguous(field: str, name: str, raw: RawRow) -> bool:
    if field in ("source", "date", "title"):
        return False
    return sum(column_key(other) == column_key(name) for other in raw.cells) > 1


def name_cells(rows: Iterator[GridRow], names: Sequence[str]) -> Iterator[RawRow]:
    """Yield the rows below a header, less empty ones and repeats of the header."""
    for row in filter(_is_filled, rows):
        if row.cells != names:
            pairs = zip_longest(names, row.cells[: len(names)], fillvalue="")
            cells: dict[str, str] = {}
            for name, cell in pairs:
                # A trailing space keeps a second column of one name, so that using it is an error.
                cells[f"{name} " if name in cells else name] = cell
            yield RawRow(row.place, row.number, cells, row.error)


def _is_filled(row: GridRow) -> bool:
    return row.error is not None or any(cell.strip() for cell in row.cells)
