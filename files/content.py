"""What a reader takes from a document's file."""

from typing import NamedTuple


class Content(NamedTuple):
    text: str
    title: str | None = None
    source: str | None = None
    """The outlet."""
    date: str | None = None
    """Of publication, in ISO 8601."""
    pages: tuple[int, ...] = ()
    """The offset in `text` at which each page starts."""
