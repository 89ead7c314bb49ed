"""The job of `predict`."""

from collections.abc import Callable, Iterable
from typing import Any

from ..files import PREDICTION, Row
from ..records import Record
from .batches import Job, Progress


def predict_job(model: Callable[[], Any], read_all: bool = False) -> Job:
    """`model` is first called when a row needs it, so that a faulty input is refused before it loads."""

    def judge(batch: Iterable[Row], progress: Progress) -> list[list[Record]]:
        rows = list(batch)
        events = [row.event if row.start is None else {"start": row.start, "end": row.end} for row in rows]
        records = model().predict(events, [row.document for row in rows], read_all=read_all)
        return [[record] for record in records]

    return Job(judge, PREDICTION, f"predict read_all={read_all}")
