"""The job of `scan`."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from ..files import SCAN, Row
from ..labels import LABELS
from ..records import Record
from .batches import Job, Progress

_BATCH_ROWS = 8  # a document takes as long as a dozen predictions


def scan_job(model: Callable[[], Any], labels: Collection[str] = LABELS) -> Job:
    """Only events with one of `labels` are kept. `model` is first called when a row needs it."""

    def judge(batch: Iterable[Row], progress: Progress) -> Iterator[list[Record]]:
        for done, row in enumerate(batch):
            records = model().scan(row.document, lambda part, before=done: progress(before + part))
            yield [record for record in records if "error" in record or record["label"] in labels]

    return Job(judge, SCAN, f"scan labels={sorted(labels)}", _BATCH_ROWS)
