"""Grouping documents by story without comparing every pair."""

import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise
from typing import Any

import numpy as np

from .reports_trucidator import hashed
from .text_chooser import Chooser
from .text_cleaning import clean
from .text_details import COMMON_WORDS
from .text_embeddings import is_chinese
from .text_languages import script_of, word_set

_ANY_STORY = COMMON_WORDS | word_set(
    "monday tuesday wednesday thursday friday saturday sunday today yesterday night morning police officials"
)
_SAMPLE_CHARS = 3000
_TERMS = 96  # kept for each document
_KEYS = 12  # its weightiest terms, by which it is looked up
_NEIGHBOURS = 6  # the latest documents under each key, with which it is compared
_BANDS, _BITS = 16, 6
_LEAD_WORDS = 60
_NAME = 2.5  # two stories of one kind differ mostly in their names
_CAPITALISED, _LOWER_CASE = re.compile(r"\b[A-Z]\w+"), re.compile(r"\b[a-z]\w+")
_MEANING = 0.1  # the share of a likeness that comes from the sentence vectors
_SAME_STORY = 0.29
_STRAY = 0.17  # enough for one or two documents that are left over
_ACROSS_SCRIPTS = 0.45  # of the vectors' cosine, where two texts can share no word


@dataclass
class Sketch:
    """What grouping keeps of a document: about 10 kB, whatever its length."""

    terms: dict[int, float]
    vector: np.ndarray
    script: str

    @classmethod
    def of(cls, text: str, chooser: Chooser) -> "Sketch":
        """A term weighs more if it is rare in the language, is repeated, or comes early."""
        text = clean(text[: 20 * _SAMPLE_CHARS]).text[:_SAMPLE_CHARS]
        embeddings, counts = chooser.embeddings, Counter[str]()
        words = [
            term
            for word in embeddings.vocabulary.words(text)
            for term in (map("".join, pairwise(word)) if is_chinese(word) else [word])
            if term not in _ANY_STORY
        ]
        names = {word.lower() for word in _CAPITALISED.findall(text)} - set(_LOWER_CASE.findall(text))
        terms: dict[int, float] = defaultdict(float)
        for place, word in enumerate(words):
            counts[word] += 2 if place < _LEAD_WORDS else 1
        for word, count in counts.items():
            rarity = embeddings.weights[list(embeddings.vocabulary.rows_of(word))].max(initial=0)
            terms[hashed(word[:6])] += (
                math.sqrt(rarity) * (1 + math.log(count)) * (_NAME if word in names else 1)
            )
        kept = dict(nlargest(_TERMS, terms.items(), key=lambda item: item[1]))
        return cls(kept, chooser.embed([text[: _SAMPLE_CHARS // 3]])[0], script_of(text))


class _Story:
    """The sums of its documents' unit vectors by script, which give their mean likeness to another's."""

    def __init__(self, number: int, terms: dict[int, float], sketch: Sketch) -> None:
        self.members, self.terms = [number], Counter(terms)
        self.vectors = {sketch.script: sketch.vector}

    def likeness(self, other: "_Story") -> float:
        few, many = sorted((self.terms, other.terms), key=len)
        wording = sum(few[term] * many[term] for term in few.keys() & many.keys())
        meaning = sum(
            (_MEANING if script == theirs else _ACROSS_SCRIPTS) * float(vector @ their_vector)
            for script, vector in self.vectors.items()
            for theirs, their_vector in other.vectors.items()
        )
        return ((1 - _MEANING) * wording + meaning) / (len(self.members) * len(other.members))

    def take(self, other: "_Story") -> None:
        self.members += other.members
        self.terms.update(other.terms)
        for script, vector in other.vectors.items():
            self.vectors[script] = self.vectors.get(script, 0) + vector


def group_by_story(sketches: Sequence[Sketch], sources: Sequence[int] = ()) -> list[int]:
    """For each document, the number of the first one in its story.

    Likely pairs are merged from the likest down, as long as two stories stay alike on average. If `sources`
    numbers some documents, every story that has none of them joins the closest one.
    """
    frequency = Counter(term for sketch in sketches for term in sketch.terms)
    stories = []
    for number, sketch in enumerate(sketches):
        terms = {
            term: weight * math.log(1 + (len(sketches) + 50) / (frequency[term] + 5))
            for term, weight in sketch.terms.items()
        }
        length = math.hypot(*terms.values()) or 1
        stories.append(_Story(number, {term: weight / length for term, weight in terms.items()}, sketch))

    scored = ((stories[a].likeness(stories[b]), a, b) for a, b in _likely_pairs(stories, sketches))
    pairs = sorted((pair for pair in scored if pair[0] >= _STRAY), reverse=True)
    for needed, largest in (_SAME_STORY, len(stories)), (_STRAY, 2):
        for likeness, a, b in pairs:
            one, other = stories[a], stories[b]
            may_join = one is not other and min(len(one.members), len(other.members)) <= largest
            if may_join and likeness >= needed and one.likeness(other) >= needed:
                _merge(stories, a, b)
    if sourced := {id(stories[number]): number for number in sources}:
        loose = {id(story): number for number, story in enumerate(stories) if id(story) not in sourced}
        closest = [
            (number, max(sourced.values(), key=lambda source: stories[number].likeness(stories[source])))
            for number in loose.values()
        ]
        for pair in closest:
            _merge(stories, *pair)
    firsts: dict[int, int] = {}
    return [firsts.setdefault(id(story), number) for number, story in enumerate(stories)]


def _merge(stories: list[_Story], a: int, b: int) -> None:
    small, large = sorted((stories[a], stories[b]), key=lambda story: len(story.members))
    large.take(small)
    for member in small.members:
        stories[member] = large


def _likely_pairs(stories: Sequence[_Story], sketches: Sequence[Sketch]) -> Iterator[tuple[int, int]]:
    """Documents that share a weighty term, or whose vectors fall on the same sides of some random planes."""
    if not sketches:
        return
    planes = np.random.RandomState(0).randn(_BANDS, _BITS, len(sketches[0].vector))
    frequency = Counter(term for story in stories for term in story.terms)
    latest: dict[object, deque[int]] = defaultdict(lambda: deque(maxlen=_NEIGHBOURS))
    scripts = {sketch.script for sketch in sketches}
    for number, (story, sketch) in enumerate(zip(stories, sketches, strict=True)):
        terms: list[Any] = nlargest(
            _KEYS, (t for t in story.terms if frequency[t] > 1), key=story.terms.__getitem__
        )
        bands = list(enumerate(map(bytes, planes @ sketch.vector > 0))) if len(scripts) > 1 else []
        sought = terms + [(script, band) for script in scripts - {sketch.script} for band in bands]
        yield from ((other, number) for other in {other for key in sought for other in latest.get(key, ())})
        for key in terms + [(sketch.script, band) for band in bands]:
            latest[key].append(number)
