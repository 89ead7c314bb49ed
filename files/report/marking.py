"""A document's text as HTML, with spans marked in it.

The text is cut here and not in the browser, since offsets count code points and JavaScript's strings do not.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from markupsafe import Markup, escape

from ...records import Record, TextSpan
from ..terminal import inert

# Sentences are highlighted, and words are marked within or beside them. Where two overlap, the first wins.
_SENTENCES = {"best": "the deciding sentence", "evidence": "other evidence"}
_WORDS = {"conflict": "others disagree", "cue": "cue", "speaker": "speaker", "event": "event"}

_SHORTEST_CUT = 80
_LONGEST_WORD = 40
_BREAK = re.compile(r"\s|[。，、；：！？]")
_SPACES = str.maketrans({"\r": "", "\f": "\n", "\v": "\n"})


class Mark(NamedTuple):
    start: int
    end: int
    kind: str

    @property
    def is_words(self) -> bool:
        return self.kind in _WORDS


def as_text(value: object) -> Markup:
    """Users' text as a page may hold it."""
    return escape(inert(str(value).translate(_SPACES)))


def marks_of(record: Record) -> list[Mark]:
    stated = record.get("stated", record)
    spans: list[tuple[TextSpan | None, str]] = [
        *((span, "evidence" if rank else "best") for rank, span in enumerate(stated["evidence"])),
        *((span, "event") for span in record.get("mentions", ())),
        *((span, "conflict") for span in record.get("conflicts", ())),
        (stated.get("cue"), "cue"),
        (stated.get("said_by"), "speaker"),
    ]
    return [Mark(span["start"], span["end"], kind) for span, kind in spans if span]


def marked(document: str, marks: Iterable[Mark], start: int = 0, end: int | None = None) -> Markup:
    """Return `document[start:end]` with its marks."""
    parts = []
    runs = _runs(marks, start, len(document) if end is None else end)
    for sentence, inside in groupby(runs, lambda run: run[0]):
        words = (_wrap("span", word, as_text(document[where])) for _, word, where in inside)
        parts.append(_wrap("mark", sentence, "".join(words)))
    return Markup("".join(parts))


def excerpt_ranges(document: str, marks: Sequence[Mark], context: int) -> list[tuple[int, int]]:
    """The stretches that hold the marks, with about `context` characters around each. No word is cut."""
    ranges: list[tuple[int, int]] = []
    for mark in sorted(marks) or [Mark(0, 0, "")]:
        start, end = _word_start(document, mark.start - context), _word_end(document, mark.end + context)
        if ranges and start < ranges[-1][1] + _SHORTEST_CUT:
            start, end = ranges[-1][0], max(end, ranges.pop()[1])
        ranges.append((start, end))
    shortest = min(context, _SHORTEST_CUT)
    if ranges[0][0] <= shortest:
        ranges[0] = 0, ranges[0][1]
    if len(document) - ranges[-1][1] <= shortest:
        ranges[-1] = ranges[-1][0], len(document)
    return ranges


def excerpt(document: str, marks: Sequence[Mark], context: int) -> Markup:
    ranges = excerpt_ranges(document, marks, context)
    parts = [marked(document, marks, *stretch).strip() for stretch in ranges]
    before, after = [""] * (ranges[0][0] > 0), [""] * (ranges[-1][1] < len(document))
    return Markup(' <span class="gap">…</span> ').join([*before, *parts, *after]).strip()


def _runs(marks: Iterable[Mark], start: int, end: int) -> Iterator[tuple[str | None, str | None, slice]]:
    """Cut at every mark's edges, and yield each stretch with its kind of sentence and its kind of word."""
    changes: dict[int, Counter[str]] = defaultdict(Counter)
    for mark in marks:
        if mark.start < end and mark.end > start:
            changes[max(mark.start, start)][mark.kind] += 1
            changes[min(mark.end, end)][mark.kind] -= 1
    depth: Counter[str] = Counter()
    for left, right in pairwise(sorted({start, end, *changes})):
        depth.update(changes[left])
        sentence, word = (
            next((kind for kind in kinds if depth[kind]), None) for kinds in (_SENTENCES, _WORDS)
        )
        yield sentence, word, slice(left, right)


def _wrap(tag: str, kind: str | None, html: str) -> str:
    if kind is None:
        return html
    return f'<{tag} class="{kind}" title="{_SENTENCES.get(kind) or _WORDS[kind]}">{html}</{tag}>'


def _word_start(document: str, at: int) -> int:
    if at <= 0:
        return 0
    breaks = list(_BREAK.finditer(document, max(0, at - _LONGEST_WORD), at))
    return breaks[-1].end() if breaks else 0 if at <= _LONGEST_WORD else at


def _word_end(document: str, at: int) -> int:
    if found := _BREAK.search(document, at - 1, at + _LONGEST_WORD):
        return found.start() if found[0].isspace() and found.start() >= at else found.end()
    return len(document) if len(document) - at <= _LONGEST_WORD else at
