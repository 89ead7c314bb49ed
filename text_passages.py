"""Which sentences of a document are read for an event, once the chooser has ranked them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from .text_features import Index

MAX_STRETCH = 2
"""A passage that needs it may take this many times the usual budget."""

_SENTENCE_COST = 8  # in tokens, beside a sentence's own: without it, every scrap of a menu is a bargain
_LIKELY_VERDICT = 0.25  # low, since a verdict read without its story would pass for this one's
_STEEPNESS = 4  # the price rises with this power of the passage's length
_VERDICT_LOSS = 8  # to miss a verdict flips the label, where to miss one mention among several seldom does


@dataclass
class Ranking:
    """What the chooser makes of an event and a document.

    Attributes:
        presence: The probability that the document speaks of the event, from even odds.
        likeness: For each sentence, how much of the event it holds, in any words, from 0 to 1.
        mention: For each sentence, the probability that it is the one that names the event. They sum to 1.
        deciding: The same, that it is the one that decides the label.
        evidence: For each sentence, the probability that it is evidence at all.
    """

    index: Index
    presence: float
    likeness: np.ndarray
    mention: np.ndarray
    deciding: np.ndarray
    evidence: np.ndarray

    def passage(
        self, price: float, limit: int, size: Callable[[int], int], required: Iterable[int] = ()
    ) -> list[int]:
        """The sentences whose chance of mattering, per token, is worth their price, in document order.

        The price rises as the passage grows, and reaches `price` when it is full.
        They take at most `limit` tokens by `size`, but the `required` ones and the likeliest are always read.
        """
        chosen = {*required, int(self.deciding.argmax())}
        room = limit - sum(map(size, chosen))

        def add(sentence: int) -> bool:
            nonlocal room
            if sentence not in chosen and size(sentence) <= room:
                chosen.add(sentence)
                room -= size(sentence)
            return sentence in chosen

        lengths = self.index.tokens.lengths
        loss = self.deciding * (1 + _VERDICT_LOSS * self.index.verdicts) + self.evidence
        worth = self.presence * loss / (lengths + _SENTENCE_COST)
        order = np.argsort(-worth, kind="stable")[: limit // _SENTENCE_COST]
        wanted = order[worth[order] >= price * (lengths[order].cumsum() / limit) ** _STEEPNESS]
        for sentence in (*sorted(chosen), int(self.mention.argmax()), *wanted.tolist()):
            if add(sentence):
                for companion in self._companions(sentence):
                    add(companion)
        return sorted(chosen)

    def _companions(self, sentence: int) -> list[int]:
        """The sentences without which this one may be misread."""
        index, best = self.index, int(self.mention.argmax())
        names_event = self.mention[sentence] > self.mention[best] / 2
        companions = []
        if names_event and index.questions[sentence] and sentence + 1 < len(index):
            companions.append(sentence + 1)  # its reply
        if not names_event and sentence > 0:
            is_verdict = index.verdicts[sentence] > _LIKELY_VERDICT
            if is_verdict or index.questions[sentence - 1]:
                companions.append(sentence - 1)
            if is_verdict:  # on the nearest report, which may be another story's
                reports = best + 1 + np.flatnonzero(index.reports[best + 1 : sentence] > 0.5)
                companions += reports[-1:].tolist()
        return companions
