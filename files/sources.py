"""Standard input and pipes, as files that can be read more than once."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ..errors import HSANError
from .limits import MAX_PIPED_BYTES

STDIN = "-"


def source_name(source: str | Path) -> str:
    return "standard input" if str(source) == STDIN else str(source)


@contextmanager
def as_file(source: str | Path, limit: int = MAX_PIPED_BYTES) -> Iterator[Path]:
    """Give a regular file with the content of `source`: itself, or a copy of at most `limit` bytes."""
    path, is_stdin = Path(source), str(source) == STDIN
    if not is_stdin and path.is_file():
        yield path
        return
    with (
        nullcontext(sys.stdin.buffer) if is_stdin else path.open("rb") as pipe,
        tempfile.TemporaryDirectory(prefix="hsan-") as folder,
    ):
        copy = Path(folder, "piped")
        with copy.open("wb") as file:
            while chunk := pipe.read(2**20):
                if file.tell() + len(chunk) > limit:
                    raise HSANError(f"more than the limit of {limit:,} bytes came through the pipe")
                file.write(chunk)
        yield copy


@contextmanager
def naming(source: str | Path) -> Iterator[None]:
    """Put the name of `source` before the message of any `HSANError`."""
    try:
        yield
    except HSANError as error:
        error.args = (f"{source_name(source)}: {error}",)
        raise
