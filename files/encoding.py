"""Which encoding a file is in. chardet decides; this module chooses what chardet is shown."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import chardet

from ..errors import HSANError
from .terminal import say

# A file in one of these shows it in its first bytes.
_EVIDENT = ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# These agree on ASCII, so only the rest of a file tells them apart.
_ASCII_BASED = {"utf-8": "UTF-8", "gb18030": "GB18030", "cp1252": "Windows-1252"}
_NOT_ASCII = re.compile(rb"(?:[\x80-\xff]+[\x00-\x7f]?)+")
_EXCERPTS = 300
_say_once = cache(say)  # a file may be read twice


def choose_encoding(path: Path, name: str, stated: str | None = None) -> str:
    """Return the `stated` encoding, or else detect it. The user is told of any that is a guess."""
    if stated:
        return _checked(stated)
    with path.open("rb") as file:
        head = file.read(8192)
        candidates = [*_EVIDENT, *_ASCII_BASED]
        found = chardet.detect(head, max_bytes=4096, include_encodings=candidates, compat_names=False)
        if found["encoding"] in _EVIDENT:
            return str(found["encoding"])
        if found["encoding"] is None and (b"\0" in head or found["mime_type"] == "application/pdf"):
            raise HSANError(f"this is not text, but {found['mime_type']}. Unpack or convert it first")
        file.seek(0)
        excerpts = list(islice(_excerpts(file), _EXCERPTS))
    if not excerpts:
        return "utf-8"
    encoding = _vote(excerpts)
    if encoding != "utf-8":
        example = max(excerpts, key=len).decode(encoding, "replace").strip()[:20]
        _say_once(
            f"{name}: read as {_ASCII_BASED[encoding]}, with {example!r}. If that is wrong, give --encoding"
        )
    return encoding


def _excerpts(file: BinaryIO) -> Iterator[bytes]:
    """Yield the stretches that are not ASCII. Shown whole, English rows would drown a few Chinese ones."""
    while chunk := file.read(2**20) + file.readline(2**20):
        if not chunk.isascii():
            yield from ((match[0] + b"  ")[:600] for match in _NOT_ASCII.finditer(chunk))


def _vote(excerpts: list[bytes]) -> str:
    """Judge each excerpt alone, so that one damaged byte does not change how all the rest is read."""
    votes: Counter[str] = Counter()
    for excerpt in excerpts:
        found = chardet.detect(excerpt, include_encodings=_ASCII_BASED, compat_names=False)["encoding"]
        votes[found or "cp1252"] += sum(byte > 0x7F for byte in excerpt)
    (first, most), *others = votes.most_common()
    if others and others[0][1] == most:
        names = f"{_ASCII_BASED[first]} or {_ASCII_BASED[others[0][0]]}"
        raise HSANError(f"the encoding could be {names}. Give --encoding, or save the file as UTF-8")
    return first


def _checked(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, UnicodeError):
        raise HSANError(f"unknown encoding {encoding!r}: try utf-8, utf-16, gb18030 or cp1252") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
