"""Lining up the details of two reports: which agree, and which give different values for one thing."""

import math
from difflib import SequenceMatcher
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .reports_trucidator import MAX_DETAILS, Report, hashed
from .text_details import KINDS, PLACE_WORDS, Detail

_THRESHOLDS = {
    "age": 0.55,
    "weekday": 0.4,
    "count": 0.55,
    "money": 0.5,
    "percent": 0.55,
    "ordinal": 0.65,
    "month": 0.5,
    "day": 0.5,
    "year": 0.55,
    "time": 0.5,
    "name": 0.72,
    "place": 0.62,
}
"""How well two contexts must fit. A story has few ages and weekdays, and many names."""

_WEIGHTS = (0.3, 0.3, 0.25, 0.15)  # of the fields of `Contexts`
_SAME_UNIT, _OTHER_UNIT = 0.12, -0.15
_BY_NAME = 2.5  # how much more it tells, if the units of two ages are people's names
_KNOWN = 0.08  # for each of the two values that the other report gives somewhere as well
_BETTER_ALLY = 0.7
_ANOTHER_WEEK = 0.15
_NOT_IN_SOURCE = 0.2  # a value that a trusted source lacks is suspect already
_SHARPNESS = 6
_LEEWAY = {"age": 0.25, "weekday": 0.3, "count": 0.06, "money": 0.1, "percent": 0.1, "place": 0.05}
"""How far below its threshold a clash is still kept, for the rest of the cluster to confirm."""

_TYPES = {type: number for number, type in enumerate(KINDS)} | {"place": list(KINDS).index("name")}


class Clash(NamedTuple):
    """Detail `own` of one report against detail `other` of another.

    Attributes:
        fit: How alike their contexts are: about 1 in a copy.
        margin: Above 0, the contexts alone show that both mean one thing. Below, they only suggest it.
    """

    own: int
    other: int
    fit: float
    margin: float

    @property
    def chance(self) -> float:
        return 1 / (1 + math.exp(-_SHARPNESS * self.margin - 1.5))


class Alignment(NamedTuple):
    """`allies` has, for each detail of one report, the other's that best agrees with it, or -1."""

    allies: np.ndarray
    clashes: list[Clash]


class _Columns:
    """A report's details as arrays, so that all pairs are compared at once."""

    def __init__(self, details: list[Detail]) -> None:
        self.type = np.array([_TYPES[detail.type] for detail in details])
        self.is_name = self.type == _TYPES["name"]
        self.threshold = np.array([_THRESHOLDS[detail.type] for detail in details])
        self.leeway = np.array([_LEEWAY.get(detail.type, 0) for detail in details])
        self.unit_is_name = np.array([detail.unit.istitle() for detail in details])
        self.low, self.high = np.array([(detail.low, detail.high) for detail in details]).T
        self.value = np.array([0 if isinstance(detail.value, str) else detail.value for detail in details])
        self.unit = np.array([hashed(detail.unit.removesuffix("s")[:5]) for detail in details])
        self.main, self.rest, self.latin = np.array([_name_keys(detail) for detail in details]).T


_COLUMNS: WeakKeyDictionary[Report, _Columns] = WeakKeyDictionary()
_ALIGNMENTS: WeakKeyDictionary[Report, WeakKeyDictionary[Report, Alignment]] = WeakKeyDictionary()


def align(one: Report, other: Report) -> Alignment:
    """`one` against `other`. It is worked out once for each pair, and kept for as long as both are."""
    known = _ALIGNMENTS.setdefault(one, WeakKeyDictionary())
    if other not in known:
        known[other], _ALIGNMENTS.setdefault(other, WeakKeyDictionary())[one] = _align(one, other)
    return known[other]


def _align(one: Report, other: Report) -> tuple[Alignment, Alignment]:
    """A detail clashes with the one that best fits its place, if neither has a better match that agrees."""
    if not 0 < len(one.details) * len(other.details) <= MAX_DETAILS**2:  # only a trusted one is longer
        return Alignment(np.full(len(one.details), -1), []), Alignment(np.full(len(other.details), -1), [])
    a, b = _columns(one), _columns(other)
    comparable = (a.type[:, None] == b.type) & (a.latin[:, None] == b.latin)
    agree, fit = comparable & _same_value(a, b), _fit(one, other)
    units = np.where(a.unit[:, None] == b.unit, _SAME_UNIT, _OTHER_UNIT) * (
        (a.unit[:, None] > 0) & (b.unit > 0)
    )
    by_name = a.unit_is_name[:, None].astype(int) + b.unit_is_name
    units *= np.array([1, 0, _BY_NAME])[by_name]
    is_money = a.type == _TYPES["money"]
    comparable &= ~is_money[:, None] | (units > 0)  # a sum may have been converted
    fit = fit + units * ~is_money[:, None]

    allied = np.where(agree, fit, -1)
    allies = allied.max(1)[:, None], allied.max(0)[None, :]
    margin = fit - np.minimum(a.threshold[:, None], b.threshold)
    for ally in allies:
        margin -= (ally > -1) * (_KNOWN + _BETTER_ALLY * np.maximum(0, ally - fit + 0.05))
    if one.trusted != other.trusted:
        margin += _NOT_IN_SOURCE * (allies[one.trusted] == -1)
    # Where both reports give both values, only a clearly better fit shows that they are swapped.
    margin -= (allies[0] > -1) * (allies[1] > -1) * (fit < np.maximum(*allies) + 0.15)
    if one.date and other.date and abs(one.date - other.date).days > 6:
        margin -= _ANOTHER_WEEK * (a.type == _TYPES["weekday"])[:, None]
    margin[~comparable | agree] = -1

    best_for = margin == margin.max(1, keepdims=True), margin == margin.max(0)
    best = best_for[one.trusted] if one.trusted != other.trusted else best_for[0] | best_for[1]
    clashes = [
        Clash(own, theirs, float(fit[own, theirs]), float(margin[own, theirs]))
        for own, theirs in np.argwhere(best & (margin > -a.leeway[:, None])).tolist()
        if not _same_name(one, own, other, theirs, fit[own, theirs])
    ]
    return (
        Alignment(np.where(agree.any(1), allied.argmax(1), -1), clashes),
        Alignment(
            np.where(agree.any(0), allied.argmax(0), -1), [Clash(b, a, *rest) for a, b, *rest in clashes]
        ),
    )


def _columns(report: Report) -> _Columns:
    if (columns := _COLUMNS.get(report)) is None:
        columns = _COLUMNS[report] = _Columns([detail for detail, _ in report.details])
    return columns


def _name_keys(detail: Detail) -> tuple[int, int, bool]:
    """The word that tells a name from others, its other end, and whether it is in the Latin script."""
    if not isinstance(detail.value, str):
        return 0, 0, True
    words = [word for word in detail.value.split() if word not in PLACE_WORDS] or [detail.value]
    return hashed(words[-1]), hashed(words[0]), detail.value[0] < "\u0370"


def _same_value(a: _Columns, b: _Columns) -> np.ndarray:
    """Numbers agree if either is within the other's range, and names if one may be short for the other."""
    within = ((a.low[:, None] <= b.value) & (b.value <= a.high[:, None])) | (
        (b.low <= a.value[:, None]) & (a.value[:, None] <= b.high)
    )
    is_time = (a.type == _TYPES["time"])[:, None]
    within |= is_time & (np.abs(a.value[:, None] - b.value) >= 690)  # either side of twelve o'clock
    one_word = (a.main == a.rest)[:, None] | (b.main == b.rest)
    named = (a.main[:, None] == b.main) | (one_word & (a.rest[:, None] == b.rest))
    return np.where(a.is_name[:, None], named, within)


def _fit(one: Report, other: Report) -> np.ndarray:
    *vectors, (frames, other_frames) = zip(one.contexts, other.contexts, strict=True)
    likeness = [*(own @ theirs.T for own, theirs in vectors), (frames[:, None] == other_frames).mean(-1)]
    return np.tensordot(_WEIGHTS, likeness, 1)


def _same_name(one: Report, own: int, other: Report, theirs: int, fit: float) -> bool:
    """Whether two names are spellings of one, or both are known to both reports in some other form."""
    first, second = one.details[own].detail.value, other.details[theirs].detail.value
    if not isinstance(first, str) or not isinstance(second, str):
        return False
    if first in second or second in first or SequenceMatcher(None, first, second).ratio() >= 0.8:
        return True
    initials = ["".join(word[0] for word in name.split()) for name in (first, second)]
    if any(
        len(own) > 1 and name.startswith(own) for name, own in zip((second, first), initials, strict=True)
    ):
        return True
    return fit < 0.85 and (one.trusted or other.mentions(first)) and (other.trusted or one.mentions(second))
