"""Sharing one model among concurrent requests.

A request's rows are cut into pieces, one for each document. A piece waits in the lane for its cost, and each
lane has a thread, so a book never stands in front of a news item. A lane fills its next batch with a piece
from each waiting request in turn, so a large table does not stand in front of a single row either.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, wait
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from threading import Condition, Thread

from ..files import Record, Row
from ..jobs import Job, Progress

Cost = Callable[[Sequence[Row]], float]
"""Roughly how many passages the model must read for some rows."""

BATCH_COST = 32
_LANE_LIMITS = (BATCH_COST, 20 * BATCH_COST)  # the last lane takes the rest
_POLL_SECONDS = 0.25


@dataclass
class _Piece:
    job: Job
    rows: list[Row]
    cost: float
    alone: bool
    answer: Future[list[list[Record]]] = field(default_factory=Future)
    wanted: bool = True

    def joins(self, other: "_Piece") -> bool:
        return not self.alone and self.job.settings == other.job.settings


class Scheduler:
    def __init__(self) -> None:
        self._lanes = [_Lane() for _ in range(len(_LANE_LIMITS) + 1)]

    def shared(self, job: Job, cost: Cost, *, alone: bool = False) -> Job:
        """Return a job with the same records, which any number of threads may run at once.

        `alone` is for a job whose rows bear on each other: its batches are neither cut nor shared. To give
        up, raise from `progress`. A piece that has started then stops when it next reports its own.
        """

        def judge(rows: Iterable[Row], progress: Progress) -> list[list[Record]]:
            parts = [rows] if alone else (same for _, same in groupby(rows, lambda row: row.document))
            pieces = [_Piece(job, part, cost(part), alone) for part in map(list, parts)]
            for number, lane in enumerate(self._lanes):
                lane.add(deque(piece for piece in pieces if bisect_left(_LANE_LIMITS, piece.cost) == number))
            records: list[list[Record]] = []
            try:
                for piece in pieces:
                    while wait([piece.answer], _POLL_SECONDS).not_done:
                        progress(len(records))
                    records += piece.answer.result()
            finally:
                for piece in pieces:
                    piece.wanted = False
            return records

        return replace(job, judge=judge)


class _Lane:
    def __init__(self) -> None:
        self._requests: deque[deque[_Piece]] = deque()
        self._changed = Condition()
        Thread(target=self._work, name="hsan-lane", daemon=True).start()

    def add(self, pieces: deque[_Piece]) -> None:
        if pieces:
            with self._changed:
                self._requests.append(pieces)
                self._changed.notify()

    def _work(self) -> None:
        while True:
            _judge(self._next_batch())

    def _next_batch(self) -> list[_Piece]:
        with self._changed:
            self._changed.wait_for(lambda: self._requests)
            batch: list[_Piece] = []
            room: float = BATCH_COST
            passed_over = []
            while self._requests and room > 0:
                request = self._requests.popleft()
                if batch and not (request[0].joins(batch[0]) and request[0].cost <= room):
                    passed_over.append(request)
                    continue
                batch.append(request.popleft())
                room -= batch[-1].cost
                if request:
                    self._requests.append(request)
            self._requests.extendleft(reversed(passed_over))  # they go first next time
            return batch


def _judge(batch: list[_Piece]) -> None:
    def progress(done: float) -> None:
        if not any(piece.wanted for piece in batch):
            raise CancelledError

    if not (batch := [piece for piece in batch if piece.wanted]):
        return
    try:
        rows = [row for piece in batch for row in piece.rows]
        records = iter(list(batch[0].job.judge(rows, progress)))
    except Exception as error:
        if len(batch) == 1:
            batch[0].answer.set_exception(error)
        else:  # only the request that caused it should fail
            for piece in batch:
                _judge([piece])
    else:
        for piece in batch:
            piece.answer.set_result(list(islice(records, len(piece.rows))))
