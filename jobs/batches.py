"""Judging all the rows of an input: in batches, in order, and to a file resumably."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from ..errors import HSANError
from ..files import BadRow, Record, Row, Shape, check_output, write_records
from ..files.records import is_stream
from ..files.terminal import ProgressBar, say
from .output import Show, Tally, printer
from .sharding import Journal, Worker

BATCH_ROWS = 64
BATCH_CHARS = 1_000_000

Batch = list[Row | BadRow]


@dataclass(frozen=True)
class Job:
    rows: Iterable[Row | BadRow]
    """Read twice: once to check and count them, and once to judge them."""
    judge: Callable[[list[Row]], list[Record]]
    """Gives a record, or {"error": message}, for each row. Not called if no row needs it."""
    settings: str
    """All that the records depend on, beside the rows."""
    shape: Shape
    show: Show


def run_job(job: Job, output: Path | None) -> int:
    """Judge every row, and return the exit status."""
    worker = Worker.from_environment()
    to_file = output is not None and not is_stream(output)
    if worker.world_size > 1 and not to_file:
        raise HSANError("several processes cannot share standard output. Name a file with -o")
    sizes, key = _survey(job)
    if output is None or not to_file:
        return _to_stream(job, sum(sizes), output)
    check_output(output, rows=sum(sizes))
    target = output.resolve()
    return _to_file(job, sizes, output, Journal(target.with_name(f"{target.name}.hsan-partial"), key, worker))


def _survey(job: Job) -> tuple[list[int], str]:
    """Read the whole input. Return the size of each batch, and a digest of the job."""
    digest, sizes = hashlib.sha256(job.settings.encode(errors="backslashreplace")), []
    for batch in _batches(job.rows):
        sizes.append(len(batch))
        for row in batch:
            content = row.error if isinstance(row, BadRow) else (row.place, row.event, row.document)
            digest.update(json.dumps([len(sizes), row.id, content]).encode())
    return sizes, digest.hexdigest()[:24]


def _batches(rows: Iterable[Row | BadRow]) -> Iterator[Batch]:
    """Cut by rows and by characters. Events that follow each other on one long document stay together."""
    batch: Batch = []
    chars, previous = 0, ""
    for row in rows:
        repeats = isinstance(row, Row) and row.document == previous
        if len(batch) == BATCH_ROWS or (chars >= BATCH_CHARS and not repeats):
            yield batch
            batch, chars = [], 0
        if isinstance(row, Row):
            if not repeats:
                previous = row.document
                chars += len(previous)
            row = replace(row, document=previous, cells={})  # one copy of the document, and nothing else
        batch.append(row)
    if batch:
        yield batch


def _judge_batch(job: Job, batch: Batch) -> list[Record]:
    rows = [row for row in batch if isinstance(row, Row)]
    results = iter(job.judge(rows) if rows else ())
    records = []
    for row in batch:
        if isinstance(row, BadRow):
            result = {"error": row.error}
        elif "error" in (result := next(results)):
            result = {"error": f"{row.place}: {result['error']}"}
        records.append({"id": row.id, **result})
    return records


def _to_stream(job: Job, total: int, stream: Path | None) -> int:
    tally, bar = Tally(), ProgressBar(total)
    with printer(stream, job.show) as show:
        for batch in _batches(job.rows):
            with bar:  # hidden while results are printed
                records = _judge_batch(job, batch)
                bar.advance(len(batch))
            for row, record in zip(batch, tally.counting(records), strict=True):
                show(record, row.document if isinstance(row, Row) else "")
    return tally.report()


def _to_file(job: Job, sizes: list[int], output: Path, journal: Journal) -> int:
    tally = Tally()
    with journal.held():
        try:
            _judge_share(job, sizes, journal)
            # The others leave with status 0, for a launcher stops all workers as soon as one fails.
            if not journal.finish():
                return 0
            write_records(output, tally.counting(journal.records(len(sizes))), job.shape, journal.folder)
        except BaseException as error:
            if journal.keys():
                error.add_note(f"finished rows are kept in {journal.folder}. Run the same command to resume")
            elif journal.worker.world_size == 1:
                journal.discard()
            raise
        journal.discard()
    return tally.report()


def _judge_share(job: Job, sizes: list[int], journal: Journal) -> None:
    worker = journal.worker
    share = [index for index in range(len(sizes)) if worker.owns(index)]
    left = {index for index in share if not journal.has(index)}
    total = sum(sizes[index] for index in share)
    done = total - sum(sizes[index] for index in left)
    if done:
        say(f"resuming: {done:,} of {total:,} rows are judged already")
    elif worker.rank == 0 and journal.keys() - {journal.key}:
        say("starting afresh: the unfinished run had another input, model or setting")
    with ProgressBar(total, done, wanted=worker.rank == 0) as bar:
        for index, batch in enumerate(islice(_batches(job.rows), len(sizes))):
            if index in left:
                journal.save(index, _judge_batch(job, batch))
                bar.advance(len(batch))
