"""The rows of a table, whatever format they came in."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from ..errors import HSANError
from ..labels import parse_label
from .text import NOT_VALID_TEXT, is_valid_text

_MAX_ERROR_CHARS = 700  # an error may quote a cell, and a cell may be a book


@dataclass(frozen=True)
class Columns:
    """What a table calls each field. Case, spaces, hyphens and underscores do not matter."""

    id: str = "id"
    event: str = "event"
    document: str = "document"
    label: str = "label"
    cluster: str = "cluster"


@dataclass(frozen=True)
class Row:
    """A row that has every required field. A field that was not asked for keeps its default."""

    id: str | int
    """As typed. A row that has none gets its number among the rows, from 1."""
    place: str
    """Where a person finds the row, such as "line 7"."""
    event: str = ""
    document: str = ""
    label: str | None = None
    cluster: str | None = None
    cells: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)

    def get(self, column: str) -> Any:
        """Return any column's value as the file has it, or None."""
        return self.cells.get(column_key(column))


@dataclass(frozen=True)
class BadRow:
    """A row that cannot be used. `error` names its place and the cause."""

    id: str | int
    error: str


class RawRow(NamedTuple):
    """What a format's reader yields: cells by their columns' names, and why they are unusable, if so."""

    place: str
    cells: Mapping[str, Any]
    error: str | None = None


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """Return what all spellings of a column's name share: " Event ID" and "event_id" give "eventid"."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name)).casefold()


def is_blank(value: Any) -> bool:
    if isinstance(value, float):
        return math.isnan(value)  # how pandas writes an empty cell
    return value is None or (isinstance(value, str) and not value.strip())


def parse_row(
    raw: RawRow, number: int, columns: Mapping[str, str], required: Collection[str]
) -> Row | BadRow:
    """Type the cells of the `number`th row. `columns` maps the wanted fields to their columns' names."""
    cells = {column_key(name): value for name, value in raw.cells.items()}
    fields: dict[str, Any] = {"id": number}
    errors = [raw.error] if raw.error else []
    for name, column in columns.items():
        key = column_key(column)
        try:
            if sum(column_key(other) == key for other in raw.cells) > 1:
                raise HSANError(f"more than one field is called {column!r}")
            if not is_blank(cells.get(key)):
                fields[name] = _parse_field(name, cells[key])
            elif name in required:
                raise HSANError(f"the {name} is blank" if key in cells else _missing(name, column, raw.cells))
        except HSANError as error:
            errors.append(str(error))
    if errors:
        return BadRow(fields["id"], f"{raw.place}: {errors[0][:_MAX_ERROR_CHARS]}")
    return Row(place=raw.place, cells=cells, **fields)


def listing(names: Iterable[str]) -> str:
    """Quote the first few names, for a message."""
    return ", ".join(repr(name[:40]) for name in islice(names, 12)) or "nothing"


def _missing(name: str, column: str, found: Iterable[str]) -> str:
    return f"no {column!r} among the fields {listing(found)}. Name the field with --{name}-column"


def _parse_field(name: str, value: Any) -> str | int:
    if isinstance(value, list | dict | bytes | bool):
        raise HSANError(f"the {name} must be text, not {type(value).__name__}")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if name == "id" and isinstance(value, int):
        return value
    if not is_valid_text(str(value)):
        raise HSANError(f"the {name} {NOT_VALID_TEXT}")
    if name == "label":
        return parse_label(str(value))
    if name == "document":
        return str(value)  # untouched, for offsets count from its first character
    return str(value).strip()
