"""Limits on compressed corpora, which can be small on disk and huge in memory."""

import gzip
from pathlib import Path

from ..errors import HSANError

MAX_EXPANSION = 50
"""Text shrinks about fivefold."""

ALWAYS_ALLOWED_BYTES = 32 * 2**20

MAX_RECORD_BYTES = 4 * 2**20
"""One passage with its questions."""


def open_gzip(path: Path) -> gzip.GzipFile:
    """Open a gzip file, having checked in constant memory that it does not expand past the limit."""
    limit = max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * path.stat().st_size)
    with gzip.GzipFile(path) as stream:
        if stream.seek(limit + 1) > limit:  # seeking decompresses, and stops at the end
            raise HSANError(f"expands to more than {MAX_EXPANSION} times its size, which is the limit")
    return gzip.GzipFile(path)


def check_record_size(name: str, size: int) -> None:
    """Refuse a line, or a member of an archive, of `size` bytes if that is past the limit."""
    if size > MAX_RECORD_BYTES:
        raise HSANError(f"{name} is larger than the limit of {MAX_RECORD_BYTES // 2**20} MiB a passage")
