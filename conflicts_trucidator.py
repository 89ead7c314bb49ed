"""The details that a cluster's reports dispute, and how many witnesses stand on each side."""

import datetime
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .alignment_trucidator import Clash, align
from .reports_trucidator import Report

PANEL = 24
"""In a larger cluster, each report is compared with this many and with its own copies, not with all."""

_COPIES = 3  # how many versions of one story its copies are compared with
_DESPITE_BOTH = 0.15  # the margin that a clash needs, if a third report gives both values
_ALONE_AMONG = 2
_CHANGING = ("count", "money", "percent")
_BIRTHDAY = datetime.timedelta(days=30)
_UPDATES = re.compile(
    r"\b(?:r[io]sen? to|rises to|(?:climb|increas|rais|lower)\w+ (?:\w+ ){0,3}to|revis\w+|updated"
    r"|now stands)\b|升至|增至|上升到|上[调調]|下[调調]",
    re.IGNORECASE,
)
_CORRECTS = re.compile(
    r"\b(?:correct(?:ed|ion|s)|earlier (?:version|report\w*)|mistakenly)\b|更正|[订訂]正", re.IGNORECASE
)


class Place(NamedTuple):
    """A detail, by its report's number in the cluster and its own number in that report."""

    report: int
    detail: int


class Standing(NamedTuple):
    """The features of a disputed detail's node. Those that compare are above 0 when they speak against it.

    Attributes:
        outnumbered: The log of the witnesses against it over those for it.
        odd_copy: The same, among the copies of its own story.
        outvouched: How the two reports fare with third parties, over all that they dispute.
        overruled: 1 if a trusted report gives another value, and -1 if one gives this.
        corrected: 1 if a later report corrects it, and -1 if it is the correction.
        in_copy: Whether the rival stands in a copy of this report.
        crowded: The log of how many details the two reports dispute.
    """

    outnumbered: float
    odd_copy: float
    outvouched: float
    overruled: float
    corrected: float
    in_copy: float
    crowded: float
    fit: float


@dataclass
class Dispute:
    """A detail of one report that others give differently.

    Attributes:
        chance: That the rivals speak of the same thing.
        update: 1 if it updates the rivals' figure, -1 if they update it, and else 0.
    """

    detail: int
    rivals: list[Place]
    allies: list[Place]
    chance: float
    update: int
    standing: Standing


class Comparison:
    """A cluster's reports, aligned in time linear in their number.

    Args:
        copies, witnesses: For each report, a number that it shares with its copies, and one that it shares
            with all that are not independent of it.
    """

    def __init__(self, reports: Sequence[Report], copies: Sequence[int], witnesses: Sequence[int]) -> None:
        self.reports, self.copies, self.witnesses = reports, copies, witnesses
        self.peers = self._peers()
        self._backers: dict[Place, dict[int, int]] = defaultdict(dict)
        clashes = {}
        for one, peers in enumerate(self.peers):
            for other in peers:
                allies, clashes[one, other] = align(reports[one], reports[other])
                for detail in np.flatnonzero(allies >= 0).tolist():
                    self._backers[Place(one, detail)][other] = int(allies[detail])
        self._clashes = {
            pair: [clash for clash in own if self._holds(*pair, clash)]
            for pair, own in clashes.items()
            if own
        }

    def disputes(self, one: int) -> list[Dispute]:
        """Those of one report, in the order of its text."""
        against: dict[int, dict[int, Clash]] = defaultdict(dict)
        for other in self.peers[one]:
            for clash in sorted(self._clashes.get((one, other), ()), key=lambda clash: clash.chance):
                against[clash.own][other] = clash
        leans = {other: self._lean(one, other) for clashes in against.values() for other in clashes}
        return [self._dispute(Place(one, detail), against[detail], leans) for detail in sorted(against)]

    def unbacked(self, one: int) -> list[int]:
        """The details of a report that no independent one gives."""
        return [
            detail
            for detail in range(len(self.reports[one].details))
            if self._voices(self._backers.get(Place(one, detail), ())) <= {self.witnesses[one]}
        ]

    def _peers(self) -> list[list[int]]:
        reports = self.reports
        order = sorted(range(len(reports)), key=lambda n: (reports[n].signature, reports[n].document.text))
        if len(order) <= PANEL:
            return [[other for other in order if other != one] for one in range(len(reports))]
        versions: dict[int, dict[frozenset, list[int]]] = defaultdict(lambda: defaultdict(list))
        for one in order:
            versions[self.copies[one]][reports[one].values].append(one)
        leading = {  # two of the commonest version, so that it shows as the commonest
            story: [one for same in sorted(own.values(), key=len, reverse=True) for one in same[:2]][:_COPIES]
            for story, own in versions.items()
        }
        panel = [one for one in order if reports[one].trusted] + [own[0] for own in leading.values()]
        peers = [dict.fromkeys([*panel[:PANEL], *leading[story]]) for story in self.copies]
        for one in order:  # whoever is contradicted must hear of it
            for other in list(peers[one]):
                if (
                    other != one
                    and len(peers[other]) < 4 * PANEL
                    and align(reports[one], reports[other]).clashes
                ):
                    peers[other][one] = None
        return [[other for other in own if other != one] for one, own in enumerate(peers)]

    def _holds(self, one: int, other: int, clash: Clash) -> bool:
        """Whether the rest of the cluster bears out that two values are of one thing."""
        if self.reports[one].trusted or self.reports[other].trusted:
            return clash.margin > 0
        own, theirs = (
            self._backers.get(place, {}).keys()
            for place in (Place(one, clash.own), Place(other, clash.other))
        )
        if clash.margin > 0:
            return clash.margin > _DESPITE_BOTH or not own & theirs
        # A weak clash is marked only on a value that stands alone against several.
        return bool(theirs - own - {one}) and len(own) <= len(theirs - {one}) // _ALONE_AMONG

    def _voices(self, reports: Iterable[int]) -> set[int]:
        return {self.witnesses[report] for report in reports}

    def _lean(self, one: int, other: int) -> float:
        """From -1 to 1: whether third parties side with `other`, on the details that the two dispute."""
        pair, votes = self._voices((one, other)), []
        for clash in self._clashes[one, other]:
            own, theirs = (
                bool(self._voices(self._backers.get(place, ())) - pair)
                for place in (Place(one, clash.own), Place(other, clash.other))
            )
            votes.append(theirs - own)
        return sum(votes) / (1 + sum(map(abs, votes)))

    def _dispute(self, place: Place, clashes: dict[int, Clash], leans: dict[int, float]) -> Dispute:
        one, reports = place.report, self.reports
        ranked = sorted(clashes, key=lambda other: (not reports[other].trusted, -clashes[other].chance))
        rivals = [Place(other, clashes[other].other) for other in ranked]
        allies = [Place(*ally) for ally in self._backers.get(place, {}).items() if ally[0] not in clashes]
        own = {one, *(ally.report for ally in allies)}
        theirs = {*clashes, *(other for rival in rivals for other in self._backers.get(rival, ()))} - own
        own_copies, their_copies = (
            sum(self.copies[n] == self.copies[one] for n in side) for side in (own, theirs)
        )
        later = self._later(own, theirs)
        standing = Standing(
            outnumbered=math.log(len(self._voices(theirs)) / len(self._voices(own))),
            odd_copy=float(np.clip(math.log(their_copies / own_copies), -1.5, 1.5)) if their_copies else 0.0,
            outvouched=max(leans[other] for other in clashes),
            overruled=any(reports[n].trusted for n in clashes) - any(reports[n].trusted for n in own),
            corrected=(later <= 0 and self._says(_CORRECTS, rivals))
            - (later >= 0 and self._says(_CORRECTS, [place])),
            in_copy=their_copies > 0,
            crowded=math.log(max(len(self._clashes[one, other]) for other in clashes)),
            fit=max(clash.fit for clash in clashes.values()),
        )
        chance = max(clash.chance for clash in clashes.values())
        return Dispute(place.detail, rivals, allies, chance, self._update(place, rivals, later), standing)

    def _later(self, own: set[int], theirs: set[int]) -> int:
        """1 if all of `own` were published after all of `theirs`, -1 if before, and else 0."""
        first, second = ([self.reports[n].date for n in side] for side in (own, theirs))
        return order_in_time(first, second)

    def _update(self, place: Place, rivals: list[Place], later: int) -> int:
        detail, date = (
            self.reports[place.report].details[place.detail].detail,
            self.reports[place.report].date,
        )
        if detail.type in _CHANGING:
            return later or self._says(_UPDATES, [place]) - self._says(_UPDATES, rivals)
        other = self.reports[rivals[0].report]
        if detail.type == "age" and date and other.date and abs(date - other.date) > _BIRTHDAY:
            years = float(detail.value) - float(other.details[rivals[0].detail].detail.value)
            return later if abs(years - (date - other.date).days / 365) < 1 else 0
        return 0

    def _says(self, words: re.Pattern[str], places: Sequence[Place]) -> bool:
        reports = [(self.reports[report], detail) for report, detail in places]
        return any(
            words.search(own.document.sentence(own.details[detail].sentence)) for own, detail in reports
        )


def order_in_time(
    first: Sequence[datetime.datetime | None], second: Sequence[datetime.datetime | None]
) -> int:
    """1 if all of `first` are after all of `second`, -1 if before, and 0 if neither or a date is unknown."""
    own, theirs = ([date for date in dates if date] for dates in (first, second))
    if not own or not theirs or len(own) + len(theirs) < len(first) + len(second):
        return 0
    return (min(own) > max(theirs)) - (max(own) < min(theirs))
