"""Running a job as a command does: with progress, to a terminal or a pipe, or to a file resumably."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from ..disk import digest
from ..errors import HSANError
from ..files import Result, Row, Rows, Shape, check_output, keep_columns, write_results
from ..files.records import is_stream
from ..files.results import RESULT_WRITERS
from ..files.rows import column_key, listing
from ..files.shapes import with_pages
from ..files.terminal import ProgressBar, say
from ..files.writers import json_line
from ..records import Record
from .batches import Job, batch_sizes, judge_batch
from .grouping import grouped
from .journal import JOURNAL_VERSION, Journal, Worker

Show = Callable[[Iterable[Result]], None]
"""Presents results to a person, as they come."""


class Tally:
    """Counts rows, and those that gave an error."""

    def __init__(self) -> None:
        self.rows = self.errors = 0
        self.first_error = ""

    def add(self, records: Sequence[Record]) -> None:
        """Count one row."""
        self.rows += 1
        if error := next((record["error"] for record in records if "error" in record), None):
            self.errors += 1
            self.first_error = self.first_error or error

    def report(self) -> int:
        """Tell the user of any errors, and return the exit status."""
        if self.errors:
            say(f"{self.errors:,} of {self.rows:,} rows could not be judged. The first: {self.first_error}")
        return 1 if self.errors else 0


class _Survey:
    """What a first reading of the whole input finds, before any model loads."""

    def __init__(self, job: Job, rows: Rows, keep: Sequence[str], worker: Worker) -> None:
        self.digest, self._has_pages = "", False
        self._unseen = {column_key(column): column for column in keep}
        self._columns: Iterable[str] = ()
        with ProgressBar(None, wanted=worker.rank == 0) as bar:
            self.sizes = batch_sizes(job, self._noting(rows, bar))
        if self._unseen:
            raise HSANError(
                f"no column {listing(self._unseen.values())} to keep: found {listing(self._columns)}"
            )
        self.shape: Shape = with_pages(job.shape) if self._has_pages else job.shape

    def _noting(self, rows: Rows, bar: ProgressBar) -> Rows:
        previous = ""
        for row in rows:
            self._unseen = {key: column for key, column in self._unseen.items() if key not in row.cells}
            self._columns = self._columns or list(filter(None, row.cells))
            if isinstance(row, Row):
                self._has_pages |= bool(row.pages)
                new, previous = "" if row.document == previous else row.document, row.document
                self.digest = digest([self.digest, ascii(replace(row, document="")), new])
            else:
                self.digest = digest([self.digest, ascii(row)])
            bar.advance(1)
            yield row


def run_job(
    job: Job,
    rows: Rows,
    output: Path | None,
    show: Show,
    *,
    keep: Sequence[str] = (),
    identify: Callable[[], str] = str,
) -> int:
    """Judge every row, and return the exit status.

    `rows` is read several times. `keep` names input columns to carry into the records. `identify` says which
    model judges, so that a run never resumes with another.
    """
    worker, tally = Worker.from_environment(), Tally()
    to_file = output is not None and not is_stream(output)
    if worker.world_size > 1 and not to_file:
        raise HSANError("several processes cannot share standard output. Name a file with -o")
    with grouped(rows, job.name_clusters) as (ordered, in_input_order):
        survey = _Survey(job, ordered, keep, worker)

        def results(records: Iterable[list[Record]]) -> tuple[Iterator[Result], Shape]:
            def counted() -> Iterator[Result]:
                for own, row in zip(in_input_order(records), rows, strict=False):
                    tally.add(own)
                    yield Result(row, own)

            return keep_columns(counted(), survey.shape, keep)

        if output is None or not to_file:
            _print(results(_judge_all(job, ordered, survey.sizes))[0], output, show)
            return tally.report()

        check_output(output, rows=sum(survey.sizes), suffixes=RESULT_WRITERS)
        key = digest([repr((JOURNAL_VERSION, job.settings, identify(), survey.sizes)), survey.digest])[:24]
        journal = Journal.beside(output, key, worker)
        with journal.held():
            try:
                _judge_share(job, ordered, survey.sizes, journal)
                # The others leave with status 0, for a launcher stops all workers as soon as one fails.
                if not journal.finish():
                    return 0
                write_results(output, *results(journal.records(len(survey.sizes))), journal.folder)
            except BaseException as error:
                if journal.keys():
                    error.add_note(
                        f"finished rows are kept in {journal.folder}. Run the same command to resume"
                    )
                elif worker.world_size == 1:
                    journal.discard()
                raise
            journal.discard()
        return tally.report()


def _print(results: Iterable[Result], stream: Path | None, show: Show) -> None:
    """To a pipe, or to the device `stream`, results go as JSON Lines."""
    if stream is None and sys.stdout.isatty():
        show(results)
        return
    with stream.open("wb") if stream else nullcontext(sys.stdout.buffer) as file:
        for record in chain.from_iterable(result.records for result in results):
            file.write(json_line(record))
            file.flush()


def _judge_all(job: Job, rows: Rows, sizes: list[int]) -> Iterator[list[Record]]:
    stream, bar = iter(rows), ProgressBar(sum(sizes))
    for size in sizes:
        with bar:  # hidden while results are printed
            judged = _judge_showing(job, stream, size, bar)
        yield from judged


def _judge_share(job: Job, rows: Rows, sizes: list[int], journal: Journal) -> None:
    worker, stream = journal.worker, iter(rows)
    share = [index for index in range(len(sizes)) if worker.owns(index)]
    left = {index for index in share if not journal.has(index)}
    total = sum(sizes[index] for index in share)
    done = total - sum(sizes[index] for index in left)
    if done:
        say(f"resuming: {done:,} of {total:,} rows are judged already")
    elif worker.rank == 0 and journal.keys() - {journal.key}:
        say("starting afresh: the unfinished run had another input, model or setting")
    with ProgressBar(total, done, wanted=worker.rank == 0) as bar:
        for index, size in enumerate(sizes):
            if index in left:
                journal.save(index, _judge_showing(job, stream, size, bar))
            else:
                next(islice(stream, size, size), None)


def _judge_showing(job: Job, stream: Iterator, size: int, bar: ProgressBar) -> list[list[Record]]:
    before = bar.done
    judged = judge_batch(job, islice(stream, size), lambda done: bar.advance(before + done - bar.done))
    bar.advance(before + size - bar.done)
    if len(judged) != size:
        raise HSANError("the input changed while it was being read. Run the command again")
    return judged
