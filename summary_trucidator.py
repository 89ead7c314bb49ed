"""What the records of a cluster come to: its verdict, who says what, and where they disagree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .labels import LABELS, OPPOSITE, SIDES
from .records import OtherSpan, Record
from .text_details import find_details

_SETTLED = 0.75  # what one side must score, for a dispute to have a verdict
_VERDICTS = {
    "CT+": "it happened",
    "CT-": "it did not happen",
    "PS+": "it may have happened",
    "PS-": "it probably did not happen",
    "Uu": "it is left open",
}


class Disagreement(NamedTuple):
    """One detail on which documents differ. A side holds the spans that give the same version."""

    kind: str
    sides: list[list[OtherSpan]]


@dataclass(frozen=True)
class Summary:
    """The records of one event in one cluster."""

    records: Sequence[Record]

    @property
    def event(self) -> str:
        return _main_event(self.records[0])

    @cached_property
    def scores(self) -> dict[str, float]:
        count = len(self.records)
        return {
            label: sum(record["scores"][_turned(record, label)] for record in self.records) / count
            for label in LABELS
        }

    @property
    def label(self) -> str:
        return max(LABELS, key=self.scores.__getitem__)

    @property
    def disputed(self) -> bool:
        return any(record.get("disputed") for record in self.records)

    @property
    def note(self) -> str | None:
        """Why there was nothing to compare, if so."""
        return self.records[0].get("note")

    @property
    def verdict(self) -> str:
        """A sentence for people."""
        if not self.disputed:
            return f"By these reports, {_VERDICTS[self.label]}."
        side = SIDES[self.label]
        if sum(score for label, score in self.scores.items() if SIDES[label] == side) < _SETTLED:
            return "The reports disagree, and do not settle it."
        return f"The reports disagree. On balance, {_VERDICTS[self.label]}."

    def stating(self, *labels: str) -> list[Record]:
        """The records of the documents that, by themselves, give `event` one of the labels."""
        return [record for record in self.records if _stance(record) in labels]

    @cached_property
    def disagreements(self) -> list[Disagreement]:
        """Each record lists its own conflicts, so one detail appears in several. Here it appears once."""
        found = []
        for kind, spans in _linked_spans(self.records):
            sides = defaultdict(list)
            for span, is_opposite in spans:
                sides[is_opposite if kind == "stance" else _meaning(span["text"])].append(span)
            found.append(Disagreement(kind, list(sides.values())))
        return found


def summarise(records: Iterable[Record]) -> list[Summary]:
    """Summarise the records of `crosscheck`, cluster by cluster. Errors are skipped."""
    groups = defaultdict(list)
    for record in records:
        if "error" not in record:
            groups[str(record["cluster"]), _main_event(record)].append(record)
    return [Summary(group) for group in groups.values()]


def _main_event(record: Record) -> str:
    return record.get("main_event") or record["event"]


def _turned(record: Record, label: str) -> str:
    """From a label of the record's own event to the main event's, or back."""
    return OPPOSITE[label] if record.get("negated") else label


def _stance(record: Record) -> str:
    return _turned(record, record["stated"]["label"])


def _meaning(words: str) -> object:
    return tuple(detail.value for detail in find_details(words)) or words.casefold()


def _linked_spans(records: Iterable[Record]) -> Iterator[tuple[str, list[tuple[OtherSpan, bool]]]]:
    """Yield the connected components of the graph whose edges are conflicts, each with its kind.

    With each span comes whether it is an odd number of conflicts away from the first.
    """
    spans: dict[tuple, OtherSpan] = {}
    links = defaultdict(list)
    for record in records:
        for conflict in record.get("conflicts", ()):
            start, end, text = conflict["start"], conflict["end"], conflict["text"]
            own: OtherSpan = {"id": record["id"], "start": start, "end": end, "text": text}
            keys = []
            for span in (own, *conflict["others"]):
                keys.append((conflict["kind"], span["id"], span["start"], span["end"]))
                spans[keys[-1]] = span
                links[keys[0]].append(keys[-1])
                links[keys[-1]].append(keys[0])
    is_opposite: dict[tuple, bool] = {}
    for first in spans:
        if first not in is_opposite:
            is_opposite[first], component = False, [first]
            for key in component:
                new = [other for other in dict.fromkeys(links[key]) if other not in is_opposite]
                is_opposite |= dict.fromkeys(new, not is_opposite[key])
                component += new
            yield first[0], [(spans[key], is_opposite[key]) for key in component]
