"""Bytes into text. Line ends stay as they are, because offsets count them."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from ..errors import HSANError
from ..text_limits import MAX_DOCUMENT_CHARS
from .limits import DETECTED_BYTES, DOCUMENT_TOO_LONG, MAX_ROW_CHARS
from .sources import as_file, naming, source_name
from .terminal import say

NOT_VALID_TEXT = "is not valid text: it is damaged, or in another encoding"
ENCODING_ADVICE = "if the file is in another encoding, name it with --encoding"

# Bytes that do not decode become a lone surrogate, which valid text never holds. They then spoil
# one row rather than the whole file. "surrogateescape" does the same, but not for UTF-16.
codecs.register_error("hsan.mark", lambda error: ("\udcff", error.end))
_SURROGATE = re.compile("[\ud800-\udfff]")
_START_BYTES = 256  # they show a byte order mark, UTF-16, or that the file is not text
_SAMPLED_LINES = 200


def is_valid_text(text: str) -> bool:
    return not _SURROGATE.search(text)


def find_encoding(path: Path, stated: str | None = None, *, is_page: bool = False) -> str:
    """Return the `stated` encoding, or else the one that chardet finds. A web page may declare a rare one."""
    if stated:
        try:
            "a".encode(stated)
        except (LookupError, UnicodeError):
            raise HSANError(
                f"unknown encoding {stated!r}: try utf-8, utf-16, gb18030, big5 or cp1252"
            ) from None
        return "utf-8-sig" if codecs.lookup(stated).name == "utf-8" else stated
    import chardet  # slow to import, and `hsan --help` imports this module

    era = chardet.EncodingEra.ALL if is_page else chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(
        _sample(path, is_page),
        encoding_era=era,
        max_bytes=DETECTED_BYTES,
        prefer_superset=is_page,
        compat_names=False,
    )
    if found["encoding"] is None:
        raise HSANError(f"this is not text, but {found['mime_type']}. Unpack or convert it first")
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]


def _sample(path: Path, is_page: bool) -> bytes:
    """A file's start, and its lines beyond ASCII, which the others would drown.

    No detector allows for damage. Where most lines are UTF-8, the rest are left out, to fail by themselves.
    """
    with path.open("rb") as file:
        start = file.read(DETECTED_BYTES if is_page else _START_BYTES) + file.readline(DETECTED_BYTES)
        lines = (line for line in iter(partial(file.readline, DETECTED_BYTES), b"") if not line.isascii())
        sample = [*start.splitlines(keepends=True), *islice(lines, _SAMPLED_LINES)]
    telling = [line for line in sample if not line.isascii()]
    sound = [line for line in telling if is_valid_text(line.decode("utf-8", "hsan.mark"))]
    damaged = set(telling) - set(sound) if len(sound) > len(telling) / 2 else set()
    return b"".join(line for line in sample if line not in damaged)


def announce_encoding(path: Path, name: str, encoding: str) -> None:
    """Any encoding but Unicode's is a guess, so show the user what it gives."""
    if not encoding.startswith("utf"):
        with open_text(path, encoding) as file:
            sample = re.search(r"[^\x00-\x7f].{0,19}", file.read(DETECTED_BYTES))
        if sample:
            say(f"{name}: read as {encoding}, with {sample[0].strip()!r}. If that is wrong, give --encoding")


def open_text(path: Path, encoding: str) -> TextIO:
    return path.open(encoding=encoding, errors="hsan.mark", newline="")


def read_text(source: str | Path, encoding: str | None = None) -> str:
    """Return the text in a text file, or in standard input ("-"), exactly as it is."""
    with naming(source), as_file(source, limit=4 * MAX_DOCUMENT_CHARS + 4) as path:
        return decode_file(path, source_name(source), encoding)


def decode_file(path: Path, name: str, stated: str | None) -> str:
    encoding = find_encoding(path, stated)
    with open_text(path, encoding) as file:
        text = file.read(MAX_DOCUMENT_CHARS + 1)
    if len(text) > MAX_DOCUMENT_CHARS:
        raise HSANError(DOCUMENT_TOO_LONG)
    if not is_valid_text(text):
        error = HSANError(f"the document {NOT_VALID_TEXT}")
        error.add_note(ENCODING_ADVICE)
        raise error
    if not stated:
        announce_encoding(path, name, encoding)
    return text


def numbered_lines(file: TextIO) -> Iterator[tuple[int, str | None]]:
    """Yield each line with its number. None stands for a line past the limit, which is never held whole."""
    number = 0
    while line := file.readline(MAX_ROW_CHARS + 1):
        number += 1
        if len(line) <= MAX_ROW_CHARS:
            yield number, line
            continue
        while line and not line.endswith(("\n", "\r")):
            line = file.readline(2**20)
        yield number, None
