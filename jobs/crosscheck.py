"""The job of `crosscheck`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from ..clustering_trucidator import name_clusters
from ..files import CROSSCHECK, BadRow, Row, Rows
from ..records import Record
from ..text_chooser import Chooser
from .batches import Job, Progress

REQUIRED = ("document",)
OPTIONAL = ("id", "event", "cluster", "source", "date", "title", "trusted")
"""The fields of its rows."""

_FIELDS = ("id", "event", "document", "cluster", "source", "date", "trusted")


def crosscheck_job(model: Callable[[], Any], all_sourced: bool = False) -> Job:
    """With `all_sourced`, every document is held against the trusted ones that are closest to it."""

    def judge(rows: Iterable[Row], progress: Progress) -> list[list[Record]]:
        records: list[Record] = []
        for _, cluster in groupby(rows, key=lambda row: row.cluster):
            records += model().crosscheck(_AsDicts(cluster))
            progress(len(records))
        return [[record] for record in records]

    return Job(
        judge,
        CROSSCHECK,
        "crosscheck",
        batch_rows=16,
        name_clusters=lambda rows: name_clusters(_AsDicts(rows), Chooser.shipped(), all_sourced),
    )


@dataclass(frozen=True)
class _AsDicts:
    rows: Rows

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for row in self.rows:
            yield {name: getattr(row, name) for name in _FIELDS} if isinstance(row, Row) else {}


@dataclass(frozen=True)
class WithSources:
    """Some rows, and then the trusted sources. All are grouped afresh, as the sources name no cluster."""

    rows: Rows
    sources: Rows

    def __iter__(self) -> Iterator[Row | BadRow]:
        files, ids = set(map(_file_of, self.sources)) - {None}, set()
        for row in self.rows:
            if _file_of(row) not in files:  # a source may lie in the folder to check
                ids.add(row.id)
                yield replace(row, cluster=None) if isinstance(row, Row) else row
        for row in self.sources:
            name = row.id if isinstance(row.id, str) and row.id not in ids else f"source {row.id}"
            yield replace(row, id=name, cluster=None, trusted=True) if isinstance(row, Row) else row


def _file_of(row: Row | BadRow) -> Path | None:
    """A document's file, however its path was typed. A table's row has none."""
    return Path(row.place).resolve() if isinstance(row, Row) and row.id == row.place else None
