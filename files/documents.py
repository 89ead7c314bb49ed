"""The reader of documents, in every format."""

from pathlib import Path

from .content import Content
from .text import read_text


def read_document(source: str | Path, encoding: str | None = None, name: str | None = None) -> Content:
    """Return the text of a file, or of standard input ("-")."""
    return Content(read_text(source, encoding))
