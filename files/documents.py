"""Text files and events, as the rows of a table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import HSANError
from .rows import BadRow, RawRow, Row, parse_row
from .sources import source_name
from .terminal import inert
from .text import read_text

_COLUMNS = {"id": "id", "event": "event", "document": "document"}


class Documents:
    """A row for each event in each file, to be streamed any number of times.

    Its id is the file's name, followed by "#1", "#2" and so on if there are several events.
    """

    def __init__(self, sources: Sequence[str], events: Sequence[str], encoding: str | None = None) -> None:
        self._sources, self._events, self._encoding = sources, events, encoding
        self._piped: dict[str, str | HSANError] = {}  # what cannot be read a second time

    def __iter__(self) -> Iterator[Row | BadRow]:
        for source in self._sources:
            document = self._read(source)
            for number, event in enumerate(self._events, 1):
                name = inert(source) + (f"#{number}" if len(self._events) > 1 else "")
                if isinstance(document, HSANError):
                    yield BadRow(name, inert(str(document)))
                else:
                    cells = {"id": name, "event": event, "document": document}
                    raw = RawRow(inert(source_name(source)), cells)
                    yield parse_row(raw, number, _COLUMNS, ("event", "document"))

    def _read(self, source: str) -> str | HSANError:
        if source in self._piped:
            return self._piped[source]
        document: str | HSANError
        try:
            document = read_text(source, self._encoding)
        except HSANError as error:
            document = error
        except OSError as error:
            document = HSANError(f"{source}: {error.strerror}")
        if not Path(source).is_file():
            self._piped[source] = document
        return document
