"""A document as the model reads it: its sentences, their sizes, and where they lie in the caller's text."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from .text_cleaning import clean
from .text_sentences import Span, detokenise, detokenise_with_offsets, original_spans, split_clean


class Document:
    """A text split into sentences once, for any number of events.

    Attributes:
        text: The caller's string.
        spans: Where each sentence lies in it. There are none in a text that is only markup or a URL.
    """

    def __init__(self, text: str, count_tokens: Callable[[str], int]) -> None:
        self.text = text
        self._clean = clean(text)
        self._clean_spans = split_clean(self._clean.text)
        self.spans = original_spans(self._clean, self._clean_spans)
        self._count_tokens = count_tokens
        self._sentences: dict[int, str] = {}
        self._sizes: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.spans)

    def sentence(self, index: int) -> str:
        """A sentence as the model reads it."""
        if index not in self._sentences:
            self._sentences[index] = detokenise(self._clean.text[slice(*self._clean_spans[index])])
        return self._sentences[index]

    @cached_property
    def sentences(self) -> list[str]:
        """Every sentence as the model reads it."""
        return [self.sentence(index) for index in range(len(self))]

    def offsets(self, index: int) -> np.ndarray:
        """For each character of `sentence(index)`, its offset in `text`. They never decrease."""
        start, end = self._clean_spans[index]
        sentence = detokenise_with_offsets(self._clean.text[start:end])
        return self._clean.starts(start + sentence.starts(np.arange(len(sentence.text))))

    def locate(self, index: int, start: int, end: int) -> Span:
        """Where `sentence(index)[start:end]` lies in `text`, with the whole of an entity at either end."""
        shift, stop = self._clean_spans[index]
        sentence = detokenise_with_offsets(self._clean.text[shift:stop])
        first, last = shift + sentence.starts(start), shift + sentence.ends(end - 1) - 1
        return int(self._clean.starts(first)), int(self._clean.ends(last))

    def size(self, index: int) -> int:
        """A sentence's length in tokens."""
        if index not in self._sizes:
            self._sizes[index] = self._count_tokens(self.sentence(index))
        return self._sizes[index]

    def overlapping(self, start: int, end: int) -> list[int]:
        """The sentences that share a character with text[start:end]."""
        return [index for index, span in enumerate(self.spans) if span[0] < end and start < span[1]]

    def fits(self, budget: int) -> bool:
        """Whether the whole document is within `budget` tokens."""
        if len(self) > 1 and self._spaces > budget:  # each starts a token, so nothing need be tokenized
            return False
        return len(next(self.windows(budget))) == len(self)

    @cached_property
    def _spaces(self) -> int:
        return sum(sentence.count(" ") for sentence in self.sentences)

    def windows(self, budget: int) -> Iterator[list[int]]:
        """Every sentence, in runs of at most `budget` tokens. Runs share a sentence where there is room."""
        window: list[int] = []
        for index in range(len(self)):
            if window and sum(map(self.size, window)) + self.size(index) > budget:
                yield window
                window = window[-1:] if self.size(window[-1]) + self.size(index) <= budget else []
            window.append(index)
        yield window
