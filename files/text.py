"""Bytes into text. Line ends stay as they are, because offsets count them."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from ..errors import HSANError
from ..text_limits import MAX_DOCUMENT_CHARS
from .encoding import choose_encoding
from .limits import MAX_ROW_CHARS
from .sources import as_file, naming, source_name

NOT_VALID_TEXT = "is not valid text: it is damaged, or in another encoding"

# Bytes that do not decode become a lone surrogate, which valid text never holds. They then spoil
# one row rather than the whole file. "surrogateescape" does the same, but not for UTF-16.
codecs.register_error("hsan.mark", lambda error: ("\udcff", error.end))
_SURROGATE = re.compile("[\ud800-\udfff]")


def is_valid_text(text: str) -> bool:
    return not _SURROGATE.search(text)


def open_text(path: Path, encoding: str) -> TextIO:
    return path.open(encoding=encoding, errors="hsan.mark", newline="")


def read_text(source: str | Path, encoding: str | None = None) -> str:
    """Return the document in a text file, or in standard input ("-")."""
    with naming(source), as_file(source, limit=4 * MAX_DOCUMENT_CHARS + 4) as path:
        with open_text(path, choose_encoding(path, source_name(source), encoding)) as file:
            text = file.read(MAX_DOCUMENT_CHARS + 1)
        if len(text) > MAX_DOCUMENT_CHARS:
            raise HSANError(f"the document is longer than the limit of {MAX_DOCUMENT_CHARS:,} characters")
        if not is_valid_text(text):
            raise HSANError(f"the document {NOT_VALID_TEXT}")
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
