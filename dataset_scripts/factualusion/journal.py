"""The replies received so far, so that a run can resume."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...errors import HSANError

FILE = ".rewrites.sqlite"
FORMAT_VERSION = 1


class Journal:
    """Each reply is committed as it is added. None stands for a refusal."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.replies: dict[str, str | None] = dict(connection.execute("SELECT request, reply FROM replies"))

    def add(self, request: str, reply: str | None) -> None:
        self._connection.execute("REPLACE INTO replies VALUES (?, ?)", (request, reply))
        self.replies[request] = reply


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / FILE
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            [version] = connection.execute("PRAGMA user_version").fetchone()
            if version not in (0, FORMAT_VERSION):
                raise HSANError(f"{path} has format version {version}: upgrade hsan, or delete the file")
            connection.execute("CREATE TABLE IF NOT EXISTS replies (request TEXT PRIMARY KEY, reply TEXT)")
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            yield Journal(connection)
    except sqlite3.Error as error:
        raise HSANError(f"cannot use {path} ({error}). If it is damaged, delete it") from error
