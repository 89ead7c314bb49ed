"""Standard input, pipes and gzipped files, as plain files that can be read more than once."""

import gzip
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO

from ..errors import HSANError
from .limits import MAX_PIPED_BYTES, check_expansion

STDIN = "-"


def source_name(source: str | Path) -> str:
    return "standard input" if str(source) == STDIN else str(source)


@contextmanager
def as_file(source: str | Path, limit: int = MAX_PIPED_BYTES) -> Iterator[Path]:
    """Give a regular file with the content of `source`: itself, or a copy if it is a pipe or gzipped."""
    path, is_stdin = Path(source), str(source) == STDIN
    with ExitStack() as stack:

        def copy(stream: BufferedIOBase | BinaryIO, name: str, packed: int | None = None) -> Path:
            target = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hsan-")), name)
            with target.open("wb") as file:
                while chunk := stream.read(2**20):
                    if file.tell() + len(chunk) > limit:
                        raise HSANError(f"it is larger than the limit of {limit:,} bytes")
                    if packed:
                        check_expansion(packed, file.tell() + len(chunk))
                    file.write(chunk)
            return target

        if is_stdin or not path.is_file():
            path = copy(sys.stdin.buffer if is_stdin else stack.enter_context(path.open("rb")), "piped")
        if _is_gzipped(path):
            try:
                with gzip.open(path) as stream:
                    path = copy(stream, path.stem if path.suffix == ".gz" else path.name, path.stat().st_size)
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise HSANError(f"not a readable gzip file ({error})") from error
        yield path


def _is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


@contextmanager
def naming(source: str | Path) -> Iterator[None]:
    """Put the name of `source` before the message of any `HSANError`."""
    try:
        yield
    except HSANError as error:
        error.args = (f"{source_name(source)}: {error}",)
        raise
