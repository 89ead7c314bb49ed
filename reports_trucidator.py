"""A document as cross-checking sees it: who published it and when, and its details in their context."""

import datetime
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from .records import OtherSpan, TextSpan, text_span
from .text_chooser import Chooser
from .text_details import COMMON_WORDS, Detail, find_details
from .text_document import Document
from .text_duplicates import fold, signature
from .text_embeddings import unit
from .text_languages import HAN

MAX_DETAILS = 2000
"""How many of a document's details are compared, from its start. A trusted one has no limit."""

FRAME = 3
"""How many words on each side of a detail are compared letter for letter."""

_NEAR = 5  # words on each side, whose meaning is compared
_REACH = 25
_BUCKETS = 512
_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_CHINESE = re.compile(f"[{HAN}]")
_INFLECTED = re.compile(r"(?:[^s]s|ing|ed|ly)\Z")
_LINE_START = 60
# Time stamps, bylines and credits differ between any two pages.
_ABOUT_THE_PAGE = re.compile(
    r"\A\W*(?i:(?:first |last |originally )?(?:published|updated?|posted|modified)\b(?: on| at| @)?:? "
    r"(?:\d|\w+day|\w+\.? \d)|copyright|©|(?:image|photo|slide) \d+ of|(?:contact|follow) \w+ \w+ (?:at|on))"
    r"|\ABy [A-Z]\w+ [A-Z]\w+(?: ?[,|-]|\Z)|\b(?:Published|Updated|Posted|PUBLISHED|UPDATED):"
    r"|[（(](?:记者|責任編輯|责任编辑|责编)[^）)]*[）)]\Z"
)
_YES = ("true", "yes", "y", "1", "1.0", "x", "是")


class Placed(NamedTuple):
    """A detail, and the number of its sentence."""

    detail: Detail
    sentence: int


class Contexts(NamedTuple):
    """What stands around each detail of a report. The first three are unit vectors.

    Attributes:
        near: The meaning of the nearest words.
        wording: The stems of its sentence, hashed. Nearer ones weigh more.
        frame: (detail, 2 * FRAME): the very words on either side, hashed.
    """

    sentence: np.ndarray
    near: np.ndarray
    wording: np.ndarray
    frame: np.ndarray


@dataclass(eq=False)
class Report:
    id: str | int
    document: Document
    chooser: Chooser
    source: str | None = None
    date: datetime.datetime | None = None
    trusted: bool = False

    @classmethod
    def of_row(cls, row: Mapping, id: str | int, document: Document, chooser: Chooser) -> "Report":
        source = cell(row, "source")
        outlet = None if source is None else str(source).strip().casefold().removeprefix("www.")
        return cls(id, document, chooser, outlet, parse_date(cell(row, "date")), is_trusted(row))

    @cached_property
    def signature(self) -> list[bytes]:
        return signature(self.document.text)

    @cached_property
    def folded(self) -> str:
        """Its words in lower case, between spaces."""
        return fold(" ".join(self.document.sentences))

    @cached_property
    def details(self) -> list[Placed]:
        return list(islice(self._details(), None if self.trusted else MAX_DETAILS))

    @cached_property
    def values(self) -> frozenset[tuple[str, float | str]]:
        return frozenset((detail.type, detail.value) for detail, _ in self.details)

    @cached_property
    def contexts(self) -> Contexts:
        """There must be a detail."""
        wording = np.zeros((len(self.details), _BUCKETS), np.float32)
        frames, near = [], []
        for row, (detail, number) in enumerate(self.details):
            sentence = self.document.sentence(number)
            before = _WORD.findall(sentence[max(0, detail.start - 8 * _REACH) : detail.start].lower())[::-1]
            after = _WORD.findall(sentence[detail.end : detail.end + 8 * _REACH].lower())
            for side in before, after:
                for distance, word in enumerate(side[:_REACH]):
                    if word not in COMMON_WORDS:
                        wording[row, hashed(word[:5]) % _BUCKETS] += (1 + distance) ** -0.5
            frames.append(
                [hashed(word) for side in (before, after) for word in [*side, *"^" * FRAME][:FRAME]]
            )
            space, reach = ("", 2 * _NEAR) if _CHINESE.search(sentence) else (" ", _NEAR)
            near.append(f"{space.join(before[:reach][::-1])} {space.join(after[:reach])}")
        sentences = self.chooser.index(self.document).vectors[[number for _, number in self.details]]
        return Contexts(sentences, self.chooser.embed(near), unit(wording), np.array(frames))

    def span(self, placed: Placed) -> TextSpan:
        detail = placed.detail
        return text_span(self.document.text, *self.document.locate(placed.sentence, detail.start, detail.end))

    def quote(self, span: TextSpan) -> OtherSpan:
        """A span of this report, as another one's record holds it."""
        return {"id": self.id, "start": span["start"], "end": span["end"], "text": span["text"]}

    def mentions(self, words: str) -> bool:
        """Whether the words stand anywhere in it, in any case."""
        folded = fold(words)
        return (folded if words.isascii() else folded.strip()) in self.folded

    def _details(self) -> Iterator[Placed]:
        for number, sentence in enumerate(self.document.sentences):
            for detail in () if _ABOUT_THE_PAGE.search(sentence[:_LINE_START]) else find_details(sentence):
                if not (detail.type == "name" and self._only_opens(sentence, detail)):
                    yield Placed(detail, number)

    def _only_opens(self, sentence: str, detail: Detail) -> bool:
        """Whether a word has its capital only because it opens a sentence or a quotation."""
        word = sentence[detail.start : detail.end]
        if " " in word or not word.istitle() or re.search(r"[\w,] \Z", sentence[: detail.start][-2:]):
            return False
        is_common = (
            _INFLECTED.search(word) or len(self.chooser.embeddings.vocabulary.rows_of(word.lower())) == 1
        )
        return bool(is_common) and word not in self._capitalised

    @cached_property
    def _capitalised(self) -> set[str]:
        return {
            word for text in self.document.sentences for word in re.findall(r"(?<=[a-z,] )[A-Z]\w+", text)
        }


def hashed(word: str) -> int:
    return zlib.crc32(word.encode())


def cell(row: Mapping, name: str) -> Any:
    """A row's value, or None if it is blank in any of the ways that Python and pandas have."""
    value = row.get(name)
    if isinstance(value, str):
        return value if value.strip() else None
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return None
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    return int(value) if isinstance(value, float) and value.is_integer() else value  # a column with gaps


def is_trusted(row: Mapping) -> bool:
    return str(cell(row, "trusted")).strip().lower() in _YES


def parse_date(value: object) -> datetime.datetime | None:
    """A date in ISO 8601, as in a feed, or with its month in words. 01/02/2024 is never guessed."""
    text = re.sub(r"\A(\d{4})[/.](\d\d)[/.]", r"\1-\2-", str(value).strip())
    parsers = (
        datetime.datetime.fromisoformat,
        parsedate_to_datetime,
        lambda text: parsedate_to_datetime(f"{text} 00:00"),
    )
    for parse in parsers:
        with suppress(ValueError, OverflowError):
            date = parse(text)
            return date.astimezone(datetime.UTC) if date.tzinfo else date.replace(tzinfo=datetime.UTC)
    return None
