"""Results on their way out, and the exit status that they earn."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ..files import Record
from ..files.terminal import say
from ..files.writers import json_line

Show = Callable[[Record, str], None]
"""Presents a record, given its document."""


class Tally:
    """Counts records, and the errors among them."""

    def __init__(self) -> None:
        self.rows = self.errors = 0
        self.first_error = ""

    def counting(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            self.rows += 1
            if "error" in record:
                self.errors += 1
                self.first_error = self.first_error or record["error"]
            yield record

    def report(self) -> int:
        """Tell the user of any errors, and return the exit status."""
        if self.errors:
            say(f"{self.errors:,} of {self.rows:,} rows could not be judged. The first: {self.first_error}")
        return 1 if self.errors else 0


@contextmanager
def printer(stream: Path | None, show: Show) -> Iterator[Show]:
    """Give `show` if results go to a person. To a pipe, or to the device `stream`, they go as JSON Lines."""
    if stream is None and sys.stdout.isatty():
        yield show
        return
    with stream.open("wb") if stream else nullcontext(sys.stdout.buffer) as file:

        def write(record: Record, document: str) -> None:
            file.write(json_line(record))
            file.flush()

        yield write
