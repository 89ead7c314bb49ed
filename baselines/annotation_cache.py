"""Triggers and parses on disk, so that every system, fold and seed shares one pass over a corpus."""

import json
import logging
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import Any, TypeVar

from ..disk import digest
from ..runtime.cache import cache_root

logger = logging.getLogger(__name__)

_FORMAT_VERSION = 1  # raise it when what is stored, or how it is found, changes
_CHUNK = 128  # items between two writes: all that an interrupted run loses

_Item = TypeVar("_Item")


def cached_annotations(
    annotator: str, items: Sequence[_Item], annotate: Callable[[list[_Item]], Iterable[Any]]
) -> list[Any]:
    """Each item's annotation, as JSON gives it back. `annotate` gets only those that are new to `annotator`.

    The file holds digests of the items, and never their text.
    """
    keys = [digest([json.dumps([annotator, item])]) for item in items]
    with closing(_open()) as database:
        query = "SELECT key, value FROM annotations WHERE key = ?"
        known = dict(row for key in set(keys) for row in database.execute(query, [key]))
        missing = list({key: item for key, item in zip(keys, items, strict=True) if key not in known}.items())
        for start in range(0, len(missing), _CHUNK):
            chunk = dict(missing[start : start + _CHUNK])
            found = dict(zip(chunk, map(json.dumps, annotate(list(chunk.values()))), strict=True))
            with database:
                database.executemany("INSERT OR REPLACE INTO annotations VALUES (?, ?)", found.items())
            known |= found
    return [json.loads(known[key]) for key in keys]


def _open() -> sqlite3.Connection:
    path = cache_root() / f"annotations-{_FORMAT_VERSION}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return _connect(str(path))
    except (OSError, sqlite3.Error) as error:
        logger.warning("hsan: cannot keep annotations in %s. Delete it, or set HSAN_CACHE (%s)", path, error)
        return _connect(":memory:")


def _connect(name: str) -> sqlite3.Connection:
    database = sqlite3.connect(name, timeout=60)
    with database:
        database.execute("CREATE TABLE IF NOT EXISTS annotations (key TEXT PRIMARY KEY, value TEXT)")
        database.execute("DELETE FROM annotations WHERE 0")  # a read-only file fails here, before the work
    return database
