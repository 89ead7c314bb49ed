"""A document as the model reads it: its sentences, their sizes, and where they lie in the caller's text."""

from collections.abc import Callable, Iterator

import numpy as np

from .text_sentences import split_sentences, tidy, tidy_offsets


class Document:
    """A text split into sentences once, for any number of events."""

    def __init__(self, text: str, count_tokens: Callable[[str], int]) -> None:
        self.text = text
        self.spans = split_sentences(text)
        self._count_tokens = count_tokens
        self._sentences: dict[int, str] = {}
        self._sizes: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.spans)

    def sentence(self, index: int) -> str:
        """A sentence as the model reads it."""
        if index not in self._sentences:
            self._sentences[index] = tidy(self.text[slice(*self.spans[index])])
        return self._sentences[index]

    def offsets(self, index: int) -> np.ndarray:
        """For each character of `sentence(index)`, its offset in `text`. They never decrease."""
        start, end = self.spans[index]
        return start + np.array(tidy_offsets(self.text[start:end]))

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
        return len(next(self.windows(budget))) == len(self)

    def windows(self, budget: int) -> Iterator[list[int]]:
        """Every sentence, in runs of at most `budget` tokens. Runs share a sentence where there is room."""
        window: list[int] = []
        for index in range(len(self)):
            if window and sum(map(self.size, window)) + self.size(index) > budget:
                yield window
                window = window[-1:] if self.size(window[-1]) + self.size(index) <= budget else []
            window.append(index)
        yield window
