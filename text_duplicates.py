"""Finding copies of one story, by MinHash, in time linear in their number."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from .text_languages import HAN

_WORD = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+")
_SHINGLE_BYTES = 12
_SAMPLE_CHARS = 10_000
_BANDS, _ROWS = 12, 7  # texts that share 90% of their shingles meet in a band 99.9% of the time; at 50%, 9%
_MULTIPLIERS = np.random.RandomState(0).randint(0, 2**63, (_BANDS * _ROWS, 1), np.uint64) * np.uint64(
    2
) + np.uint64(1)


def fold(text: str) -> str:
    """The words of `text`, in one case and between spaces."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("n't", " not")
    return f" {' '.join(_WORD.findall(plain))} "


def signature(text: str) -> list[bytes]:
    """Keys of which near-duplicate texts very likely share one, and other texts very likely none."""
    data = np.frombuffer(fold(text[:_SAMPLE_CHARS]).encode().ljust(_SHINGLE_BYTES), np.uint8)
    shingles = (
        np.lib.stride_tricks.sliding_window_view(data, _SHINGLE_BYTES) @ _MULTIPLIERS[:_SHINGLE_BYTES, 0]
    )
    bands = (_MULTIPLIERS * (shingles ^ (shingles >> np.uint64(29)))).min(1).reshape(_BANDS, _ROWS)
    return [band.tobytes() for band in bands]


def group_by_shared_key(keys: Sequence[Iterable[Hashable]]) -> list[int]:
    """Number the items from 0, with one number for all that are linked through shared keys."""
    parents = list(range(len(keys)))

    def root(item: int) -> int:
        while parents[item] != item:
            parents[item] = item = parents[parents[item]]
        return item

    first: dict[Hashable, int] = {}
    for item, own in enumerate(keys):
        for key in own:
            parents[root(item)] = root(first.setdefault(key, item))
    numbers: dict[int, int] = {}
    return [numbers.setdefault(root(item), len(numbers)) for item in range(len(keys))]
