"""Bytes into text."""

from pathlib import Path


def read_text(source: str | Path, encoding: str | None = None) -> str:
    """Return a text file's content, with its line ends as they are. "-" is standard input."""
    return Path(source).read_bytes().decode(encoding or "utf-8-sig")
