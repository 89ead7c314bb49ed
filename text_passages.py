"""Choosing the sentences of a document that the model reads for an event."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from .text_cues import BACK_REFERENCE, HEDGE, NEGATION, THE_REPORT, VERDICT
from .text_document import Document as SplitDocument
from .text_languages import HAN
from .text_sentences import tidy

_WORD = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+")
_FUNCTION_WORD = re.compile(
    "an?|the|of|to|in|on|at|by|for|from|with|and|or|is|are|was|were|be|been|has|have|had|will|do|does|did"
    "|its?|that|as|not|s"
)
_IS_HAN = re.compile(f"[{HAN}]")
_REPORTING = re.compile("report|claim|rumo|alleg|accus|specul|[报報][道導]|消息|[传傳]|指控")

# A sentence's priority is its relevance as a share of the best sentence's, plus what these add.
_KEEP = 0.45  # the priority that a sentence needs to be read
_CUE_GAIN = 1.2  # a mention that carries a cue matters more than a plain one
_VERDICT_BONUS = 0.75  # for a verdict after a mention
_NEIGHBOUR_BONUS = 0.5  # for a cue just after a mention, or a sentence that a reference ties to it
_LEAD_BONUS, _LEAD_SHARE = 0.5, 0.35  # for the first two sentences this relevant: news says most at once
_FADE = 0.96  # of a bonus, with each sentence in between; far quicker before the mention
_ANCHORS, _NEIGHBOURS, _SEQUEL = 3, 3, 6  # in sentences: the mentions that give bonuses, and their reach


class Document(SplitDocument):
    """A document that chooses its own passages."""

    def __init__(self, text: str, count_tokens: Callable[[str], int]) -> None:
        super().__init__(text, count_tokens)
        self._relevances: dict[str, np.ndarray] = {}

    def relevance(self, event: str) -> np.ndarray:
        """For each sentence, the share of the event's wording that it holds; rare wording counts more."""
        if event in self._relevances:
            return self._relevances[event]
        grams = event_grams(event)
        held, total = np.zeros(len(self)), 0.0
        for gram, weight in grams.items():
            found = np.fromiter((gram in sentence for sentence in self._folded), bool, len(self))
            rarity = weight / np.sqrt(max(1, found.sum()))
            held += rarity * found
            total += rarity
        return self._relevances.setdefault(event, held / total if grams else held)

    def select(self, relevance: np.ndarray, budget: int, required: Iterable[int] = ()) -> list[int]:
        """The sentences to read, in document order: all if they fit `budget` tokens, else those that matter.

        The `required` sentences, and the most relevant one, are read whatever their size.
        """
        if self.fits(budget):
            return list(range(len(self)))
        chosen = {*required, int(relevance.argmax())}
        priorities = self._priorities(relevance)
        for index in np.argsort(-priorities, kind="stable")[: budget // 8].tolist():
            if priorities[index] >= _KEEP and sum(map(self.size, chosen | {index})) <= budget:
                chosen.add(index)
        return sorted(chosen)

    def _priorities(self, relevance: np.ndarray) -> np.ndarray:
        share = relevance / max(relevance.max(), 1e-9)
        anchors = [index for index in np.argsort(-share, kind="stable")[:_ANCHORS] if share[index] >= _KEEP]
        bonus = np.max([np.zeros(len(self)), *(share[a] * self._bonus_around(a) for a in anchors)], axis=0)
        bonus[np.flatnonzero(share >= _LEAD_SHARE)[:2]] += _LEAD_BONUS
        for index in np.flatnonzero(share * _CUE_GAIN + bonus >= _KEEP).tolist():
            if self._has_cue(index):
                share[index] *= _CUE_GAIN
        priorities = share + bonus

        # What follows a report may settle it in any words, so it gets whatever room is left.
        sequel = priorities[relevance.argmax() + 1 :][:_SEQUEL]
        sequel[:] = np.maximum(sequel, _KEEP)
        return priorities

    def _bonus_around(self, mention: int) -> np.ndarray:
        distance = np.arange(len(self)) - mention
        fade = _FADE ** np.where(distance > 0, distance - 1, -12 * distance)
        bonus = _VERDICT_BONUS * self._verdicts
        for index in range(mention + 1, min(mention + 1 + _NEIGHBOURS, len(self))):
            if self._has_cue(index) or (index == mention + 1 and self._leans_back(index)):
                bonus[index] = max(bonus[index], _NEIGHBOUR_BONUS)
        bonus *= fade
        for index in [index for index in self._orphans if index > mention][:1]:
            bonus[index] = _VERDICT_BONUS
        if mention > 0 and self._leans_back(mention):
            bonus[mention - 1] = _NEIGHBOUR_BONUS
        return bonus

    def _has_cue(self, index: int) -> bool:
        return any(cue.search(self._folded[index]) for cue in (NEGATION, HEDGE))

    def _leans_back(self, index: int) -> bool:
        return BACK_REFERENCE.match(self._folded[index]) is not None

    @cached_property
    def _verdicts(self) -> np.ndarray:
        return np.array([VERDICT.search(sentence) is not None for sentence in self._folded])

    @cached_property
    def _orphans(self) -> list[int]:
        """Verdicts on "the report" with no report shortly before them. They reach back any distance."""
        return [
            index
            for index in np.flatnonzero(self._verdicts).tolist()
            if THE_REPORT.search(sentence := self._folded[index])
            and len(VERDICT.findall(sentence)) > 1
            and not any(
                self._verdicts[before] or _REPORTING.search(self._folded[before])
                for before in range(max(0, index - _SEQUEL), index)
            )
        ]

    @cached_property
    def _folded(self) -> list[str]:
        return [fold(self.sentence(index)) for index in range(len(self))]


def event_grams(event: str) -> dict[str, float]:
    """The pieces by which an event's words are matched, with weights that sum to about 1 for each word.

    English words give their 4-grams, so that "resigns" meets "resignation"; Chinese gives 1- and 2-grams.
    """
    grams: dict[str, float] = {}
    for word in fold(tidy(event)).split():
        if _IS_HAN.match(word):
            grams |= dict.fromkeys(word, 0.2)
            grams |= dict.fromkeys((word[i : i + 2] for i in range(len(word) - 1)), 0.3)
        elif not _FUNCTION_WORD.fullmatch(word):
            padded = f" {word} " if len(word) < 3 else f" {word}"
            pieces = [padded[i : i + 4] for i in range(max(1, len(padded) - 3))]
            grams |= dict.fromkeys(pieces, 1 / len(pieces))
    return grams


def fold(text: str) -> str:
    words = _WORD.findall(
        unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("n't", " not")
    )
    return f" {' '.join(words)} "
