"""The rows of an input, whatever format they came in."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from ..errors import HSANError
from ..labels import parse_label
from .text import NOT_VALID_TEXT, is_valid_text

_SPREADSHEET_ERROR = re.compile(
    r"\s*#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|FIELD|ERROR)!|NAME\?|NV|WERT!|BEZUG!)\s*"
)
_YES = ("true", "yes", "y", "1", "x", "是")
_NO = ("false", "no", "n", "0", "否")
_YEAR_LAST = re.compile(r"(?:[A-Za-z]{3,9}, )?(.{3,14}\d{4})(?!\d)")
_YEAR_FIRST = re.compile(r"(\d{4})\s?[-/.年]\s?(\d\d?)\s?[-/.月]\s?(\d\d?)(?!\d)(.*)")


@dataclass(frozen=True)
class Columns:
    """What a table calls each field. Case, spaces, hyphens and underscores do not matter."""

    id: str = "id"
    event: str = "event"
    document: str = "document"
    label: str = "label"
    cluster: str = "cluster"
    start: str = "start"
    end: str = "end"
    source: str = "source"
    date: str = "date"
    title: str = "title"
    trusted: str = "trusted"


@dataclass(frozen=True)
class Row:
    """A row that has every required field. A field that was not asked for keeps its default."""

    id: str | int
    """As typed. A row that has none gets its number among the rows, from 1."""
    place: str
    """Where a person finds the row, such as "line 7" or a file's name."""
    event: str = ""
    document: str = ""
    label: str | None = None
    cluster: str | None = None
    cells: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    number: int | None = None
    """As a spreadsheet or an editor shows it, where the header and blank rows count."""
    start: int | None = None
    end: int | None = None
    """The offsets of the event's words, in a row that has no `event`."""
    source: str | None = None
    """The outlet."""
    date: str | None = None
    """In ISO 8601 if it can mean only one day, and else as typed: 01/02/2024 is never guessed."""
    title: str | None = None
    trusted: bool = False
    pages: tuple[int, ...] = ()
    """The offset at which each page of a PDF starts."""

    def get(self, column: str) -> Any:
        """Return any column's value as the file has it, or None."""
        return self.cells.get(column_key(column))


@dataclass(frozen=True)
class BadRow:
    """A row that cannot be used. `error` names its place and the cause."""

    id: str | int
    error: str
    event: str = field(default="", compare=False)
    cells: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    number: int | None = field(default=None, compare=False)


class SheetCell(str):
    """A workbook's number, date or flag as Excel shows it, which goes back into a workbook as what it was."""

    value: Any
    number_format: str


class RawRow(NamedTuple):
    """What a format's reader yields: cells by their columns' names, and why they are unusable, if so."""

    place: str
    number: int
    cells: Mapping[str, Any]
    error: str | None = None


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """Return what all spellings of a column's name share: " Event ID" and "event_id" give "eventid"."""
    name = name.removeprefix("ï»¿")  # a byte-order mark, as Windows-1252 shows it
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name)).casefold()


def is_blank(value: Any) -> bool:
    if isinstance(value, float):
        return math.isnan(value)  # how pandas writes an empty cell
    return value is None or (isinstance(value, str) and not value.strip())


def listing(names: Iterable[str]) -> str:
    """Quote the first few names, for a message."""
    return ", ".join(repr(name[:40]) for name in islice(names, 12)) or "nothing"


def parse_field(name: str, value: Any) -> Any:
    """Type a cell that is not blank, as the field `name` of a `Row`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if name == "trusted":
        return _parse_flag(name, str(value))
    if name in ("source", "date", "title"):
        return _parse_metadata(name, value)
    if isinstance(value, list | dict | bytes | bool):
        raise HSANError(f"the {name} must be text, not {type(value).__name__}")
    if name == "id" and isinstance(value, int):
        return value
    text = str(value)
    if not is_valid_text(text):
        raise HSANError(f"the {name} {NOT_VALID_TEXT}")
    if name != "id" and _SPREADSHEET_ERROR.fullmatch(text):
        raise HSANError(f"the {name} is the spreadsheet error {text.strip()}. Mend its formula")
    if name in ("start", "end"):
        return _parse_offset(name, text)
    if name == "label":
        return parse_label(text)
    return text if name == "document" else text.strip()  # offsets count from a document's first character


def _parse_flag(name: str, text: str) -> bool:
    if (word := text.strip().casefold()) not in (*_YES, *_NO):
        raise HSANError(f"{name} must be true or false, not {text!r}")
    return word in _YES


def _parse_offset(name: str, text: str) -> int:
    # pandas writes 25 as 25.0 in a column with gaps.
    if not (match := re.fullmatch(r"\s*(\d{1,12})(?:[.,]0{1,2})?\s*", text)):
        raise HSANError(f"the {name} must be an offset in characters, a whole number from 0, not {text!r}")
    return int(match[1])


def _parse_metadata(name: str, value: Any) -> str | None:
    """A column of this name may mean something else, so it never spoils its row."""
    if isinstance(value, dict):
        value = value.get("name")  # news APIs give {"id": ..., "name": ...} as the source
    if (
        value is None
        or isinstance(value, list | dict | bytes)
        or not is_valid_text(text := str(value).strip())
    ):
        return None
    if _SPREADSHEET_ERROR.fullmatch(text):
        return None
    return _parse_date(text) if name == "date" else text


def _parse_date(text: str) -> str:
    """Return ISO 8601 if the text can mean only one day, and else the text."""
    if match := _YEAR_FIRST.fullmatch(text):
        with suppress(ValueError):
            day = datetime.date(*map(int, match.groups()[:3]))
            time = re.sub(r"^\s?日\s*", " ", match[4]).removesuffix(" 00:00:00")
            return (day.isoformat() + time).rstrip()
    days = set()
    if match := _YEAR_LAST.match(text):
        for pattern in ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
            with suppress(ValueError):
                days.add(
                    datetime.datetime.strptime(match[1].replace(",", "").replace("-", " "), pattern).date()
                )
    return days.pop().isoformat() if len(days) == 1 else text
