"""Wording that an event shares with sentences, letter for letter, in English and Chinese."""

import re
from collections.abc import Sequence

import numpy as np

from .text_duplicates import fold
from .text_embeddings import is_chinese
from .text_sentences import tidy

_FUNCTION_WORD = re.compile(
    "an?|the|of|to|in|on|at|by|for|from|with|and|or|is|are|was|were|be|been|has|have|had|will|do|does|did"
    "|its?|that|as|not|s"
)


def shared_wording(event: str, sentences: Sequence[str]) -> np.ndarray:
    """For each sentence, the share of the event's wording that it holds; rare wording counts more."""
    folded = [fold(sentence) for sentence in sentences]
    held, total = np.zeros(len(folded)), 0.0
    for gram, weight in _grams(event).items():
        found = np.array([gram in sentence for sentence in folded], bool)
        rarity = weight / np.sqrt(max(1, found.sum()))
        held += rarity * found
        total += rarity
    return held / (total or 1)


def _grams(event: str) -> dict[str, float]:
    """English words give their 4-grams, and Chinese its 1- and 2-grams. A word's weights sum to about 1."""
    grams: dict[str, float] = {}
    for word in fold(tidy(event)).split():
        if is_chinese(word):
            grams |= dict.fromkeys(word, 0.2)
            grams |= dict.fromkeys((word[i : i + 2] for i in range(len(word) - 1)), 0.3)
        elif not _FUNCTION_WORD.fullmatch(word):
            padded = f" {word} " if len(word) < 3 else f" {word}"
            pieces = [padded[i : i + 4] for i in range(max(1, len(padded) - 3))]
            grams |= dict.fromkeys(pieces, 1 / len(pieces))
    return grams
