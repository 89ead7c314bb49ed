"""The job of `crosscheck`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..files import CROSSCHECK, Row
from ..records import Record
from .batches import Job, Progress


def crosscheck_job(model: Callable[[], Any]) -> Job:
    def judge(rows: Iterable[Row], progress: Progress) -> list[list[Record]]:
        def items() -> Iterator[dict[str, Any]]:
            for done, row in enumerate(rows):
                progress(done)
                yield {"id": row.id, "event": row.event, "document": row.document, "cluster": row.cluster}

        return [[record] for record in model().crosscheck(items())]

    return Job(judge, CROSSCHECK, "crosscheck", group=lambda row: None)
