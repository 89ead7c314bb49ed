"""Static multilingual embeddings: a vector for each word piece, and no transformer."""

import re
import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Self

import numpy as np
from tokenizers.models import Unigram

from .text_languages import HAN

WORD_START = "▁"
HASHED_ROWS = 512
"""Text outside the vocabulary is hashed to this many random rows, so that it still matches itself."""

_WORD = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+|\?")
_ASCII_WORD = re.compile(r"[a-z0-9]+|\?")  # the same, and quicker
_CHINESE = re.compile(f"[{HAN}]")
_STEM = 5  # the characters of an unknown word that are hashed
_CACHED_WORDS = 1 << 16
_FEW_TEXTS = 64
_BLOCK = 1024  # texts pooled at once, which bounds memory


def is_chinese(word: str) -> bool:
    return _CHINESE.match(word) is not None


@dataclass
class Tokens:
    """Some texts as rows of the table. Each text has at least one token.

    Attributes:
        rows: The distinct rows that the texts use.
        places: For each token, its place in `rows`.
        bounds: Where each text's tokens start, and where the last one's end.
    """

    rows: np.ndarray
    places: np.ndarray
    bounds: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return self.bounds[1:] - self.bounds[:-1]

    def pool(self, how: np.ufunc, values: np.ndarray) -> np.ndarray:
        """Reduce `values`, given for each of `rows`, over each text's tokens."""
        pooled = np.empty((len(self.bounds) - 1, *values.shape[1:]), values.dtype)
        for first in range(0, len(pooled), _BLOCK):
            bounds = self.bounds[first : first + _BLOCK + 1]
            block = values[self.places[bounds[0] : bounds[-1]]]
            pooled[first : first + _BLOCK] = how.reduceat(block, bounds[:-1] - bounds[0])
        return pooled

    def total(self, vectors: np.ndarray) -> np.ndarray:
        """`pool` with addition. For a few texts, a product with their counts is several times quicker."""
        texts, rows = len(self.bounds) - 1, len(self.rows)
        if texts > _FEW_TEXTS:
            return self.pool(np.add, vectors)
        cells = np.arange(0, texts * rows, rows).repeat(self.lengths) + self.places
        return np.bincount(cells, minlength=texts * rows).reshape(texts, rows).astype(vectors.dtype) @ vectors


class Vocabulary:
    """A unigram tokenizer of lower-case words. Row 0 is the unknown piece, and stands for an empty text.

    `simplified` maps traditional Chinese characters to simplified ones, so both scripts share their rows.
    """

    def __init__(self, pieces: Sequence[str], scores: np.ndarray, simplified: Mapping[int, int]) -> None:
        self.pieces, self.scores, self.simplified = pieces, scores, simplified
        self._model = Unigram(list(zip(pieces, scores.tolist(), strict=True)), 0, False)
        self.rows_of = lru_cache(_CACHED_WORDS)(self._rows_of)

    def __len__(self) -> int:
        return len(self.pieces) + HASHED_ROWS

    def __reduce__(self) -> tuple:
        return type(self), (self.pieces, self.scores, self.simplified)

    def words(self, text: str) -> list[str]:
        """The words and question marks of `text`. A run of Chinese characters is one word."""
        if text.isascii():
            return _ASCII_WORD.findall(text.lower())
        text = unicodedata.normalize("NFKC", text)
        if _CHINESE.search(text):
            text = text.translate(self.simplified)
        return _WORD.findall(text.lower())

    def tokenize(self, texts: Sequence[Sequence[str]]) -> Tokens:
        """Tokenize texts that are given as their `words`."""
        rows = [[*chain.from_iterable(map(self.rows_of, words))] or [0] for words in texts]
        bounds = np.cumsum([0, *map(len, rows)])
        flat = np.fromiter(chain.from_iterable(rows), np.int32, bounds[-1])
        return Tokens(*np.unique(flat, return_inverse=True), bounds)

    def _rows_of(self, word: str) -> tuple[int, ...]:
        start = "" if word == "?" or is_chinese(word) else WORD_START
        return tuple(
            token.id or len(self.pieces) + zlib.crc32(token.value[:_STEM].encode()) % HASHED_ROWS
            for token in self._model.tokenize(start + word)
            if token.value != WORD_START
        )


@dataclass
class Embeddings:
    """A text's vector is the weighted sum of its tokens' directions.

    Attributes:
        table: (row, width), in int8. Only a row's direction counts.
        weights: How much each row says about a text.
    """

    vocabulary: Vocabulary
    table: np.ndarray
    weights: np.ndarray

    @classmethod
    def quantized(cls, vocabulary: Vocabulary, vectors: np.ndarray, weights: np.ndarray) -> Self:
        table = np.rint(127 * vectors / np.abs(vectors).max(1, keepdims=True)).astype(np.int8)
        return cls(vocabulary, table, weights.astype(np.float32))

    def directions(self, rows: np.ndarray) -> np.ndarray:
        return unit(self.table[rows].astype(np.float32))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each text. Texts that mean the same lie close, whatever their languages."""
        return Embedded(self, texts).vectors


class Embedded:
    """Some texts, as words, tokens and vectors.

    Attributes:
        folded: Each text's words, between spaces.
        directions: A unit vector for each of `tokens.rows`; `weights` holds their weights.
        vectors: A unit vector for each text.
    """

    def __init__(self, embeddings: Embeddings, texts: Sequence[str]) -> None:
        words = [embeddings.vocabulary.words(text) for text in texts]
        self.folded = [f" {' '.join(own)} " for own in words]
        self.tokens = embeddings.vocabulary.tokenize(words)
        self.directions = embeddings.directions(self.tokens.rows)
        self.weights = embeddings.weights[self.tokens.rows]
        self.vectors = unit(self.tokens.total(self.directions * self.weights[:, None]))
        self._known = len(embeddings.vocabulary.pieces)

    def __len__(self) -> int:
        return len(self.folded)

    @cached_property
    def is_foreign(self) -> bool:
        """Whether most of the tokens are outside the vocabulary, as in a script that it lacks."""
        return bool(np.mean(self.tokens.rows[self.tokens.places] >= self._known) > 0.5)

    @cached_property
    def chinese_share(self) -> float:
        """The share of the texts that hold Chinese."""
        return sum(not text.isascii() and bool(_CHINESE.search(text)) for text in self.folded) / len(self)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-12)[..., None]
