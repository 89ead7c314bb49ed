"""Editing a text while keeping track of where each of its characters came from."""

import re
from array import array
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

Edit = tuple[int, int, str]
"""The start and end of a range, and what takes its place."""


class EditedText:
    """A text, with the way back to the original. Only edits are stored, so plain text costs nothing."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._passes: list[np.ndarray] = []  # each (4, edit): new start, new end, old start, old end

    @property
    def changed(self) -> bool:
        return bool(self._passes)

    def apply(self, edits: Iterable[Edit]) -> bool:
        """Make edits that are in order and do not overlap. Return whether there were any."""
        pieces, ranges = [], array("q", (0, 0, 0, 0))
        done = length = 0
        for start, end, replacement in edits:
            pieces.append(self.text[done:start] + replacement)
            length += start - done + len(replacement)
            ranges.extend((length - len(replacement), length, start, end))
            done = end
        if pieces:
            self.text = "".join(pieces) + self.text[done:]
            self._passes.append(np.array(ranges, np.int32).reshape(-1, 4).T.copy())
        return bool(pieces)

    def sub(self, pattern: re.Pattern[str], replacement: str | Callable[[str], str]) -> bool:
        """Replace each match with a string, or with what a function makes of the matched text."""
        return self.apply(
            (match.start(), match.end(), new)
            for match in pattern.finditer(self.text)
            if (new := replacement if isinstance(replacement, str) else replacement(match[0])) != match[0]
        )

    def starts(self, positions: ArrayLike) -> np.ndarray:
        """Where the characters at these positions start in the original."""
        return self._trace(positions, last=False)

    def ends(self, positions: ArrayLike) -> np.ndarray:
        """Where they end. The "&" that replaced "&amp;" ends five characters after it starts."""
        return self._trace(positions, last=True) + 1

    def _trace(self, positions: ArrayLike, last: bool) -> np.ndarray:
        traced = np.asarray(positions, np.int32)
        for new_start, new_end, old_start, old_end in reversed(self._passes):
            edit = new_start.searchsorted(traced, "right") - 1
            beyond = traced - new_end[edit]
            traced = np.where(
                beyond >= 0, old_end[edit] + beyond, old_end[edit] - 1 if last else old_start[edit]
            )
        return traced.astype(np.int64)
