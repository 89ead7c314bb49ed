"""Results gathered as a page shows them: tallied by event, and then in sections."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from markupsafe import Markup

from ...records import Record
from ..results import Result
from ..rows import Row
from ..shapes import Shape
from .cards import Card, CardMaker, Source
from .marking import marks_of
from .timeline import Dated, Timeline


@dataclass
class Event:
    """A row of the summary."""

    text: str
    anchor: str
    note: str = ""
    counts: Counter[str] = field(default_factory=Counter)
    dated: Dated = field(default_factory=Counter)

    def count(self, label: str, day: date | None) -> None:
        self.counts[label] += 1
        if day and label != "Uu":
            self.dated[day, label] += 1

    @property
    def mentions(self) -> int:
        return self.counts.total() - self.counts["Uu"]


@dataclass
class Section:
    anchor: str
    title: str
    details: tuple[str, ...] = ()
    cards: list[Card] = field(default_factory=list)
    silent: list[Card | Source] = field(default_factory=list)
    whole: Markup | None = None


class View:
    """What every command's page has. A subclass reads the results in `_gather`."""

    template: str

    def __init__(self, results: Iterable[Result], shape: Shape) -> None:
        self.events: list[Event] = []
        self.errors: Counter[str] = Counter()
        """A document that cannot be read fails with each of its events, and is listed once."""
        self.documents = 0
        self._maker = CardMaker(shape)
        self._gather(self._judged(results))

    @cached_property
    def timeline(self) -> Timeline | None:
        return Timeline.of(event.dated for event in self.events)

    def _gather(self, results: Iterable[tuple[Row, list[Record]]]) -> None:
        raise NotImplementedError

    def _judged(self, results: Iterable[Result]) -> Iterator[tuple[Row, list[Record]]]:
        for row, records in results:
            self.errors.update(record["error"] for record in records if "error" in record)
            judged = [record for record in records if "error" not in record]
            if isinstance(row, Row) and (judged or not records):
                yield row, judged


class PredictionView(View):
    """A section for each event, with the newest documents first."""

    template = "predict.html"

    def _gather(self, results: Iterable[tuple[Row, list[Record]]]) -> None:
        found: dict[str, tuple[Event, Section]] = {}
        times_seen: Counter[tuple[int, str]] = Counter()
        for row, [record] in results:
            key = _wording(record["event"])
            if key not in found:
                anchor = f"event-{len(found) + 1}"
                found[key] = Event(record["event"], anchor), Section(anchor, record["event"])
            (event, section), source = found[key], Source.of(row)
            event.count(record["label"], source.day)
            times_seen[hash(row.document), key] += 1
            if record["label"] != "Uu":
                section.cards.append(self._maker.card(row, record))
            else:  # a cue here is "no comment" or the like, which is worth showing
                section.silent.append(self._maker.card(row, record) if record.get("cue") else source)

        copies: dict[int, int] = {}  # a text that meets one event twice is two documents
        for (text, _), times in times_seen.items():
            copies[text] = max(times, copies.get(text, 0))
        self.documents = sum(copies.values())
        ranked = sorted(found.values(), key=lambda pair: -pair[0].mentions)
        self.events, self.sections = [event for event, _ in ranked], [section for _, section in ranked]
        for section in self.sections:
            section.cards.sort(key=lambda card: card.source.day or date.min, reverse=True)


class ScanView(View):
    """A section for each document. The summary starts with events that recur, and then those in doubt."""

    template = "scan.html"

    def _gather(self, results: Iterable[tuple[Row, list[Record]]]) -> None:
        found: dict[str, Event] = {}
        self.sections: list[Section] = []
        self.silent: list[Source] = []
        self.total = Event("All events", "")
        for row, records in results:
            self.documents += 1
            source = Source.of(row)
            if not records:
                self.silent.append(source)
                continue
            section = Section(f"document-{self.documents}", source.name, source.details)
            self.sections.append(section)
            words = [mark for record in records for mark in marks_of(record) if mark.is_words]
            section.whole = self._maker.whole(row.document, words)
            for record in records:
                event = found.setdefault(_wording(record["event"]), Event(record["event"], section.anchor))
                for tally in (event, self.total):
                    tally.count(record["label"], source.day)
                section.cards.append(self._maker.card(row, record, context=0, opens=False))
        self.events = sorted(
            found.values(), key=lambda event: (-event.counts.total(), event.counts["CT+"] - event.mentions)
        )

    @cached_property
    def timeline(self) -> Timeline | None:
        return Timeline.of([self.total.dated])


def _wording(event: str) -> str:
    return " ".join(event.casefold().split()).rstrip(".。")
