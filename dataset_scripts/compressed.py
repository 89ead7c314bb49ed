"""Limits on compressed corpora, which can be small on disk and huge in memory."""

import gzip
import zipfile
from pathlib import Path

from ..errors import HSANError

MAX_EXPANSION = 50
"""Text shrinks about fivefold."""

ALWAYS_ALLOWED_BYTES = 32 * 2**20

MAX_RECORD_BYTES = 4 * 2**20
"""One passage with its questions."""

_TOO_LARGE = f"expands to more than {MAX_EXPANSION} times its size, which is the limit"


def open_gzip(path: Path) -> gzip.GzipFile:
    """Open a gzip file, having checked in constant memory that it does not expand past the limit."""
    limit = _limit(path)
    with gzip.GzipFile(path) as stream:
        if stream.seek(limit + 1) > limit:  # seeking decompresses, and stops at the end
            raise HSANError(_TOO_LARGE)
    return gzip.GzipFile(path)


def zip_members(archive: zipfile.ZipFile) -> list[zipfile.Path]:
    """The files of a zip that does not expand past the limit, by name, without those that macOS adds."""
    if sum(info.file_size for info in archive.infolist()) > _limit(Path(str(archive.filename))):
        raise HSANError(_TOO_LARGE)
    members = (zipfile.Path(archive, name) for name in sorted(archive.namelist()))
    return [member for member in members if member.is_file() and not member.name.startswith(".")]


def _limit(path: Path) -> int:
    return max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * path.stat().st_size)


def check_record_size(name: str, size: int) -> None:
    """Refuse a line, or a member of an archive, of `size` bytes if that is past the limit."""
    if size > MAX_RECORD_BYTES:
        raise HSANError(f"{name} is larger than the limit of {MAX_RECORD_BYTES // 2**20} MiB a passage")
