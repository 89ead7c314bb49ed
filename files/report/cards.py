"""What a page shows of one record. A card keeps no more of its document than it shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from markupsafe import Markup

from ...records import Record
from ..rows import Row
from ..shapes import Shape
from .marking import Mark, excerpt, excerpt_ranges, marked, marks_of
from .timeline import parse_day

WHOLE_TEXT_CHARS = 5_000_000
"""How much of whole documents a page holds behind its excerpts, so that it can still be mailed."""

_CONTEXT_CHARS = 110
_NOTE_CHARS = 200
_EVENT_NUMBER = re.compile(r"#\d+$")  # which a watch-list adds to a document's id


@dataclass(frozen=True, slots=True)
class Source:
    """How a document is named."""

    name: str
    details: tuple[str, ...]
    day: date | None

    @classmethod
    def of(cls, row: Row) -> "Source":
        as_given = row.id in (row.place, row.get("id"))
        name = document_name(row.id if as_given else _EVENT_NUMBER.sub("", str(row.id)))
        day = parse_day(row.date)
        details = (row.source, str(day) if day else row.date, row.title and name, row.trusted and "trusted")
        return cls(row.title or name, tuple(filter(None, details)), day)  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True)
class Card:
    source: Source
    record: Record
    excerpt: Markup
    whole: Markup | None
    """None if the excerpt is the whole document, or if the page has no room for it."""
    kept: tuple[tuple[str, str], ...]

    @property
    def stated(self) -> Record:
        """What the document says by itself."""
        return self.record.get("stated", self.record)


class CardMaker:
    """Makes the cards of one page."""

    def __init__(self, shape: Shape) -> None:
        self._kept = [name for name, kind in shape.items() if kind is object]
        self._room = WHOLE_TEXT_CHARS

    def card(self, row: Row, record: Record, *, context: int = _CONTEXT_CHARS, opens: bool = True) -> Card:
        text, marks = row.document, marks_of(record)
        is_cut = excerpt_ranges(text, marks, context) != [(0, len(text))]
        whole = self.whole(text, marks) if opens and is_cut else None
        return Card(Source.of(row), record, excerpt(text, marks, context), whole, self._notes(row, record))

    def whole(self, document: str, marks: Sequence[Mark]) -> Markup | None:
        if len(document) > self._room:
            return None
        self._room -= len(document)
        return marked(document, marks)

    def _notes(self, row: Row, record: Any) -> tuple[tuple[str, str], ...]:
        """The columns of `--keep`, less those that the card shows anyway."""
        shown = (None, "", row.document, row.source, row.date, row.title, row.place)
        values = ((name, str(record[name])) for name in self._kept if record.get(name) not in shown)
        return tuple((name, excerpt(value, [], _NOTE_CHARS)) for name, value in values)


def document_name(id: str | int) -> str:
    """A bare number would read as a count."""
    return f"Document {id}" if str(id).isdecimal() else str(id)
