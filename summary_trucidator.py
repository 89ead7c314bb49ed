"""What the records of one cluster come to, for people to read. It needs no torch."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from .labels import LABELS, OPPOSITE, SIDES
from .records import OtherSpan, Record

_SURE = 0.75  # below this, the reports do not settle a dispute
_VERDICTS = {
    "CT+": "It happened",
    "CT-": "It did not happen",
    "PS+": "It may have happened, but is not confirmed",
    "PS-": "It is doubted, but not ruled out",
}


@dataclass
class Disagreement:
    """Words that cannot all be right. Each side holds the spans that say one thing."""

    kind: str
    sides: list[list[OtherSpan]]


@dataclass
class Summary:
    """A cluster's verdict on its event, and its records by what each document states of that event.

    Attributes:
        verdict: The label, as a sentence.
        hedged: Those that say "may" or "may not".
        conflicts: Each disagreement once. An `unsupported` one has a single side.
    """

    cluster: str
    event: str
    label: str
    scores: dict[str, float]
    verdict: str
    disputed: bool
    yes: list[Record]
    no: list[Record]
    hedged: list[Record]
    silent: list[Record]
    conflicts: list[Disagreement]
    note: str | None

    @property
    def records(self) -> list[Record]:
        return [*self.yes, *self.no, *self.hedged, *self.silent]


def summarise(records: Iterable[Record]) -> list[Summary]:
    """A summary for each event of each cluster, in the order of their first records. Errors are skipped."""
    events = defaultdict(list)
    for record in records:
        if "error" not in record:
            events[str(record["cluster"]), record.get("main_event", record["event"])].append(record)
    return [_summary(cluster, event, own) for (cluster, event), own in events.items()]


def _summary(cluster: str, event: str, records: list[Record]) -> Summary:
    def turned(record: Record, label: str) -> str:
        return OPPOSITE[label] if record.get("negated") else label

    def stating(*labels: str) -> list[Record]:
        return [record for record in records if turned(record, record["stated"]["label"]) in labels]

    scores = {
        label: sum(record["scores"][turned(record, label)] for record in records) / len(records)
        for label in LABELS
    }
    label = max(LABELS, key=scores.__getitem__)
    disputed = any(record.get("disputed") for record in records)
    return Summary(
        cluster=cluster,
        event=event,
        label=label,
        scores=scores,
        verdict=_verdict(label, scores, disputed),
        disputed=disputed,
        yes=stating("CT+"),
        no=stating("CT-"),
        hedged=stating("PS+", "PS-"),
        silent=stating("Uu"),
        conflicts=_disagreements(records),
        note=next((record["note"] for record in records if record.get("note")), None),
    )


def _verdict(label: str, scores: dict[str, float], disputed: bool) -> str:
    if label == "Uu":
        return "No report says whether it happened."
    if not disputed:
        return f"{_VERDICTS[label]}, by these reports."
    if sum(score for other, score in scores.items() if SIDES[other] == SIDES[label]) < _SURE:
        return "The reports disagree, and do not settle it."
    return f"{_VERDICTS[label]}, on balance: the reports disagree."


def _disagreements(records: list[Record]) -> list[Disagreement]:
    """Both documents of a conflict record it. Here it stands once, with all who take either side."""
    found: list[Disagreement] = []
    places: dict[tuple, tuple[Disagreement, int]] = {}

    def key(kind: str, span: OtherSpan) -> tuple:
        return kind, str(span["id"]), span["start"], span["end"]

    for record in records:
        for conflict in record.get("conflicts") or ():
            kind, others = conflict["kind"], conflict.get("others") or []
            own: OtherSpan = {
                "id": record["id"],
                "start": conflict["start"],
                "end": conflict["end"],
                "text": conflict["text"],
            }
            known = [
                (*places[key(kind, span)], span is own)
                for span in (own, *others)
                if key(kind, span) in places
            ]
            if known:
                disagreement, side, is_own = known[0]
                side = side if is_own else 1 - side
            else:
                disagreement, side = Disagreement(kind, [[], []]), 0
                found.append(disagreement)
            for span, place in ((own, side), *((other, 1 - side) for other in others)):
                if key(kind, span) not in places:
                    places[key(kind, span)] = disagreement, place
                    disagreement.sides[place].append(span)
    return [Disagreement(each.kind, [side for side in each.sides if side]) for each in found]
