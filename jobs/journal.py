"""One long job, shared among processes and resumable.

The job is cut into numbered batches, in a way that depends on the input alone. Each finished batch is a file
in a folder that all workers see. So workers need no connection to each other, a dead one loses only the batch
in hand, any number of workers can resume the job, and every batch is the one a single process would judge.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ..disk import replacing
from ..errors import HSANError
from ..records import Record

JOURNAL_VERSION = 2
"""Part of every key, so that batches in another layout are judged again."""


@dataclass(frozen=True)
class Worker:
    rank: int = 0
    world_size: int = 1

    @classmethod
    def from_environment(cls) -> "Worker":
        """Read the variables that `accelerate launch` and `torchrun` set."""
        rank, world_size = os.environ.get("RANK"), os.environ.get("WORLD_SIZE")
        if not rank or not world_size:
            return cls()
        if not (rank.isdecimal() and world_size.isdecimal() and int(rank) < int(world_size)):
            raise HSANError(f"RANK={rank} is not one of WORLD_SIZE={world_size} processes, counted from 0")
        return cls(int(rank), int(world_size))

    def owns(self, batch: int) -> bool:
        return batch % self.world_size == self.rank


@dataclass(frozen=True)
class Journal:
    """The finished batches of one job. `key` is a digest of all that its results depend on."""

    folder: Path
    key: str
    worker: Worker

    @classmethod
    def beside(cls, output: Path, key: str, worker: Worker) -> "Journal":
        target = output.resolve()
        return cls(target.with_name(f"{target.name}.hsan-partial"), key, worker)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Take this worker's place in the job."""
        self.folder.mkdir(exist_ok=True)
        try:
            lock = FileLock(self.folder / f"worker-{self.worker.rank}.lock").acquire(blocking=False)
        except Timeout:
            raise HSANError(f"another run is writing the same output, in {self.folder}") from None
        with lock:
            self._finished(self.worker.rank).unlink(missing_ok=True)
            yield

    def has(self, batch: int) -> bool:
        return self._path(batch).exists()

    def keys(self) -> set[str]:
        """Return the keys of all the jobs that have batches in the folder."""
        return {path.name.partition("-")[0] for path in self.folder.glob("*.json")}

    def save(self, batch: int, records: list[list[Record]]) -> None:
        with replacing(self._path(batch)) as draft:
            draft.write_text(json.dumps(records), encoding="ascii")

    def records(self, batches: int) -> Iterator[list[Record]]:
        """Yield each row's records, in input order."""
        for batch in range(batches):
            path = self._path(batch)
            try:
                yield from json.loads(path.read_bytes())
            except ValueError:
                raise HSANError(f"{path} is damaged. Delete it, and its rows will be judged again") from None

    def finish(self) -> bool:
        """Mark this worker's share as done. True for the last worker to do so, which writes the output."""
        marks = [self._finished(rank) for rank in range(self.worker.world_size)]
        with FileLock(self.folder / "finish.lock"):
            marks[self.worker.rank].touch()
            if not all(mark.exists() for mark in marks):
                return False
            for mark in marks:  # should the writing fail, the next run waits for all its workers again
                mark.unlink()
        return True

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, batch: int) -> Path:
        return self.folder / f"{self.key}-{batch}.json"

    def _finished(self, rank: int) -> Path:
        return self.folder / f"{self.key}-{rank}-of-{self.worker.world_size}.done"
