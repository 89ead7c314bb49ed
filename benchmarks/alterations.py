"""Changing one report's age or weekday, and the plain diff that is the control for finding it."""

import random
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ..text_sentences import Span

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SPOTS = {"age": re.compile(r"\b\d\d?(?=-year-old)"), "weekday": re.compile("|".join(_WEEKDAYS))}
_FIGURE = re.compile(rf"\b\d+\b|{'|'.join(_WEEKDAYS)}")


class Alteration(NamedTuple):
    """The `text` of one report once it is changed, and where the change lies `before` and `after`."""

    kind: str
    report: int
    text: str
    before: list[Span]
    after: list[Span]


def alterations(documents: Sequence[str], rng: random.Random) -> Iterator[Alteration]:
    """For each kind, change a value that two other reports give too, in its first place or in all."""
    for kind, pattern in _SPOTS.items():
        values = [dict.fromkeys(pattern.findall(document)) for document in documents]
        shared = [
            (n, value) for n, own in enumerate(values) for value in own if sum(value in v for v in values) > 2
        ]
        if not shared:
            continue
        report, old = rng.choice(shared)
        if kind == "age":
            new = str(int(old) + rng.randint(2, 9))
        else:
            new = rng.choice([day for day in _WEEKDAYS if day != old])
        text = documents[report]
        before = [match.span() for match in pattern.finditer(text) if match[0] == old][
            : rng.choice((1, None))
        ]
        for start, end in reversed(before):
            text = text[:start] + new + text[end:]
        starts = [start + place * (len(new) - len(old)) for place, (start, _) in enumerate(before)]
        yield Alteration(kind, report, text, before, [(start, start + len(new)) for start in starts])


def plain_diff(documents: Sequence[str], report: int) -> list[Span]:
    """The figures and weekdays of one report that `difflib` replaces, to make them another report's."""
    own, marked = list(_FIGURE.finditer(documents[report])), set()
    for other in (*documents[:report], *documents[report + 1 :]):
        matcher = SequenceMatcher(None, [match[0] for match in own], _FIGURE.findall(other), autojunk=False)
        for change, first, last, _, _ in matcher.get_opcodes():
            if change == "replace":
                marked |= {match.span() for match in own[first:last]}
    return sorted(marked)


def touches(marks: Sequence[Span], spots: Sequence[Span]) -> bool:
    return any(start < high and low < end for start, end in marks for low, high in spots)
