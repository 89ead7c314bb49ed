"""Judging rows in batches, in order."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from typing import Any

from ..files import BadRow, Result, Row, Rows, Shape
from ..records import Record
from .grouping import grouped

BATCH_ROWS = 64
BATCH_CHARS = 1_000_000

Progress = Callable[[float], None]
"""Is told how many rows of a batch are done. Halfway through its first document, that is 0.5."""


@dataclass(frozen=True)
class Job:
    judge: Callable[[Iterable[Row], Progress], Iterable[list[Record]]]
    """Gives each row's records: any number, or [{"error": message}]. Not called if no row needs it.

    The rows stream, so that a large group need not be held. `judge` must read them all.
    """
    shape: Shape
    settings: str = ""
    """All that the records depend on, beside the rows and the model."""
    batch_rows: int = BATCH_ROWS
    name_clusters: Callable[[Rows], Sequence[str | int]] | None = None
    """Gives each row's cluster. A cluster's rows then reach `judge` together, wherever they lie."""


def judge_rows(job: Job, rows: Rows, progress: Progress = lambda done: None) -> Iterator[Result]:
    """Yield each row with its records. `rows` is read several times, and `progress` counts all of them."""
    rows = list(rows) if isinstance(rows, Iterator) else rows

    def judged(rows: Rows) -> Iterator[list[Record]]:
        stream, done = iter(rows), 0
        for size in batch_sizes(job, rows):
            batch = judge_batch(job, islice(stream, size), lambda part, before=done: progress(before + part))  # type: ignore[misc]
            progress(done := done + size)
            yield from batch

    with grouped(rows, job.name_clusters) as (ordered, in_input_order):
        yield from map(Result, rows, in_input_order(judged(ordered)))


def batch_sizes(job: Job, rows: Rows) -> list[int]:
    """Cut by rows and by characters. A cluster stays together, and so do the events of one long document."""
    starts, count, chars, previous, cluster = [0], 0, 0, "", None
    for count, row in enumerate(rows, 1):
        index = count - 1
        repeats = isinstance(row, Row) and row.document == previous
        goes_on = job.name_clusters and (isinstance(row, BadRow) or row.cluster == cluster)
        cluster = row.cluster if isinstance(row, Row) else cluster
        if not goes_on and (index - starts[-1] >= job.batch_rows or (chars >= BATCH_CHARS and not repeats)):
            starts.append(index)
            chars, repeats = 0, False
        if isinstance(row, Row) and not repeats:
            previous = row.document
            chars += len(previous)
    return [end - start for start, end in pairwise([*starts, count]) if end > start]


def judge_batch(job: Job, batch: Rows, progress: Progress) -> list[list[Record]]:
    """Return each row's records, with its id, and with the place and the event of any error."""
    seen: list[Row | BadRow] = []  # without their documents

    def usable() -> Iterator[Row]:
        previous = ""
        for row in batch:
            if isinstance(row, BadRow):
                seen.append(replace(row, cells={}))
            else:
                seen.append(replace(row, document="", cells={}))
                if row.document != previous:  # else one copy serves all its events
                    previous = row.document
                yield replace(row, document=previous, cells={})

    rows = usable()
    first = next(rows, None)
    answers = iter(list(job.judge(chain([first], rows), progress)) if first else ())
    pages = {row.id: row.pages for row in seen if isinstance(row, Row) and row.pages}
    results = []
    for row in seen:
        own: list[Record] = [{"error": row.error}] if isinstance(row, BadRow) else next(answers)
        results.append([_complete(record, row) for record in own])
    if pages:
        _number_pages(results, pages)
    return results


def _complete(record: Record, row: Row | BadRow) -> Record:
    if "error" not in record:
        return {"id": row.id, **record}
    error = row.error if isinstance(row, BadRow) else f"{row.place}: {record['error']}"
    event = row.event or record.get("event")
    return {"id": row.id, "event": event, "error": error} if event else {"id": row.id, "error": error}


def _number_pages(value: Any, pages: Mapping[str | int, tuple[int, ...]]) -> None:
    """Give a page to all evidence from a PDF. Whatever has evidence also has its document's id."""
    if isinstance(value, dict) and value.get("id") in pages and "evidence" in value:
        starts = pages[value["id"]]
        value["evidence"] = [
            span | {"page": bisect_right(starts, span["start"])} for span in value["evidence"]
        ]
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _number_pages(inner, pages)
