"""Running text from tokens or sentences, with each piece's offsets."""

import re
import unicodedata
from collections.abc import Iterable

PARAGRAPH_END = re.compile(r"-EOP- ?[.。]?")
"""The sentence that ends a paragraph in the DLEF corpora."""

_OPENING = "([{“‘$\n"
_CLOSING = re.compile(r"[)\]}”,;:!?%\n]|\.(?!\w)|(?:n't|['’](?:s|d|m|re|ve|ll)?)$", re.IGNORECASE)


class Text:
    """Text that grows piece by piece, spaced as people write: not in Chinese, nor before a comma."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0

    def __str__(self) -> str:
        return "".join(self._pieces)

    def add(self, piece: str) -> dict[str, int]:
        """Append `piece`, which is not empty, and return its `start` and `end`."""
        space = " " if self._pieces and _needs_space(self._pieces[-1], piece) else ""
        self._pieces.append(space + piece)
        self._length += len(space) + len(piece)
        return {"start": self._length - len(piece), "end": self._length}


def join(pieces: Iterable[str]) -> str:
    """Return `pieces` as running text."""
    text = Text()
    for piece in filter(None, pieces):
        text.add(piece)
    return str(text)


def is_wide(character: str) -> bool:
    """Whether `character` is a Chinese character or Chinese punctuation."""
    return unicodedata.east_asian_width(character) in ("W", "F")


def _needs_space(left: str, right: str) -> bool:
    chinese = is_wide(left[-1]) or is_wide(right[0]) or (left[-1] == "”" and right[0] == "“")
    return not (chinese or left[-1] in _OPENING or _CLOSING.match(right))
