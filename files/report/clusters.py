"""The page of `crosscheck`: a summary of each cluster, and then its documents."""

import pickle
from collections.abc import Iterable
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from markupsafe import Markup

from ...labels import LABELS
from ...records import OtherSpan, Record
from ...summary_trucidator import Summary, summarise
from ..rows import Row
from .cards import Card, document_name
from .marking import Mark, as_text, excerpt, marked, marks_of
from .views import Event, View

_SIDES = {"Says yes": ("CT+",), "Says no": ("CT-",), "Hedges": ("PS+", "PS-")}
_QUOTED = 3
_CONTEXT_CHARS = 60


class Side(NamedTuple):
    """The documents that take one stance. The first few are quoted."""

    title: str
    label: str
    quotes: list[tuple[str, Markup]]
    others: list[str]


class Version(NamedTuple):
    """One way in which a detail is given, as the first of the documents in `names` has it."""

    names: list[str]
    quote: Markup


@dataclass
class Cluster:
    anchor: str
    summary: Summary
    sides: list[Side]
    disagreements: list[tuple[str, list[Version]]]
    cards: list[Card]
    silent: list[Card]
    names: dict[str | int, str]

    def opponents(self, card: Card) -> list[str]:
        return [self.names.get(other["id"]) or document_name(other["id"]) for other in card.record["against"]]


class CrosscheckView(View):
    template = "crosscheck.html"

    def _gather(self, results: Iterable[tuple[Row, list[Record]]]) -> None:
        # A summary quotes documents from anywhere in the input, so they wait on disk.
        with TemporaryFile(prefix="hsan-") as spool:
            cards: dict[int, tuple[Card, int]] = {}
            for row, records in results:
                self.documents += 1
                for record in records:
                    cards[id(record)] = self._maker.card(row, record), spool.tell()
                pickle.dump(row.document, spool)
            self.clusters = [
                self._cluster(summary, [cards[id(record)] for record in summary.records], spool)
                for summary in summarise(card.record for card, _ in cards.values())
            ]

    def _cluster(self, summary: Summary, members: list[tuple[Card, int]], spool: IO[bytes]) -> Cluster:
        cards = [card for card, _ in members]
        self.events.append(
            event := Event(summary.event, f"cluster-{len(self.events) + 1}", note=summary.verdict)
        )
        # A report may word the event as its negation, so its stance is not always its own label.
        stances = {id(record): label for label in LABELS for record in summary.stating(label)}
        for card in cards:
            event.count(stances[id(card.record)], card.source.day)
        names = {card.record["id"]: card.source.name for card in cards}
        offsets = {card.record["id"]: offset for card, offset in members}

        def read(offset: int) -> str:
            spool.seek(offset)
            return pickle.load(spool)

        def side(title: str, labels: tuple[str, ...]) -> Side:
            own = [(card, offset) for card, offset in members if stances[id(card.record)] in labels]
            own.sort(key=lambda member: -max(member[0].stated["scores"].values()))
            quotes = [
                (card.source.name, _deciding(read(offset), card.stated)) for card, offset in own[:_QUOTED]
            ]
            return Side(title, labels[0], quotes, [card.source.name for card, _ in own[_QUOTED:]])

        def version(spans: list[OtherSpan]) -> Version:
            first = spans[0]
            ids = dict.fromkeys(span["id"] for span in spans)
            document = read(offsets[first["id"]]) if first["id"] in offsets else ""
            return Version([names.get(id) or document_name(id) for id in ids], _in_context(document, first))

        opposed = summary.stating("CT+") and summary.stating("CT-")  # which the sides show already
        return Cluster(
            event.anchor,
            summary,
            [side(*item) for item in _SIDES.items()],
            [
                (kind, list(map(version, sides)))
                for kind, sides in summary.disagreements
                if not (kind == "stance" and opposed)
            ],
            [card for card in cards if not _is_silent(card)],
            list(filter(_is_silent, cards)),
            names,
        )


def _is_silent(card: Card) -> bool:
    return card.stated["label"] == "Uu" and not card.record.get("conflicts")


def _deciding(document: str, stated: Record) -> Markup:
    if not stated["evidence"]:
        return Markup()
    start, end = stated["evidence"][0]["start"], stated["evidence"][0]["end"]
    return marked(document, [mark for mark in marks_of(stated) if mark.is_words], start, end)


def _in_context(document: str, span: OtherSpan) -> Markup:
    if document[span["start"] : span["end"]] != span["text"]:  # two documents have one id
        return as_text(span["text"])
    return excerpt(document, [Mark(span["start"], span["end"], "conflict")], _CONTEXT_CHARS)
