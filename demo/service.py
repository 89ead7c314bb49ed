"""What the API and the page ask of a model, within limits that keep one client from holding it for long."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from ..errors import HSANError
from ..files import CROSSCHECK, PREDICTION, SCAN, BadRow, Result, Row, Rows, Shape, parse_rows
from ..jobs import Progress, judge_rows, predict_job, scan_job
from ..jobs.crosscheck import OPTIONAL, REQUIRED, crosscheck_job
from ..labels import LABELS
from ..runtime.names import SHIPPED
from .scheduler import Scheduler

MB = 2**20  # as Gradio counts in its own messages
MAX_BODY_BYTES = 20 * MB
MAX_UPLOAD_BYTES = 10 * MB
MAX_ROWS = 1_000
MAX_CHARS = 5_000_000
"""Of all the documents in one request. A document counts once for each of its events."""

_ABOUT = ("id", "source", "date", "title")


class Task(NamedTuple):
    """The fields of a command's rows, and the shape of its records."""

    required: tuple[str, ...]
    optional: tuple[str, ...]
    shape: Shape


TASKS = {
    "predict": Task(("event", "document"), (*_ABOUT, "start", "end"), PREDICTION),
    "scan": Task(("document",), _ABOUT, SCAN),
    "crosscheck": Task(REQUIRED, OPTIONAL, CROSSCHECK),
}


class TooLargeError(HSANError):
    """A request is past one of the limits."""


class Service:
    """Gives the records of the commands, by the same jobs. Any number of threads may call it."""

    def __init__(self, name: str, reader: Any, load_trucidator: Callable[[], Any] | None = None) -> None:
        """`load_trucidator` is called at the first cross-check, so that until then torch is not imported."""
        self.name, self._reader = name, reader
        self._trucidator, self._loading = cache(load_trucidator) if load_trucidator else None, Lock()
        self._scheduler = Scheduler()

    @classmethod
    def load(cls, model: str, backend: str) -> "Service":
        from ..runtime.folders import find_model, model_type, reader_folder
        from ..runtime.loading import load, load_trucidator

        model = "trucidator" if model == "default" else model  # which reads with the default model
        folder = find_model(model)
        name = "default" if model == "trucidator" else model
        if model not in SHIPPED and Path(model).exists():
            name = f"{folder.resolve().name}/"  # clients need not know the server's folders
        if model_type(folder) != "trucidator":
            return cls(name, load(folder, backend))
        reader = load(reader_folder(folder), backend)
        return cls(name, reader, partial(load_trucidator, folder, backend, reader=reader))

    def predict(
        self, rows: Rows, read_all: bool = False, progress: Progress = lambda done: None
    ) -> list[Result]:
        job = self._scheduler.shared(
            predict_job(lambda: self._reader, read_all), _cost_of_reading if read_all else _cost_of_choosing
        )
        return list(judge_rows(job, within_limits(rows), progress))

    def scan(
        self, rows: Rows, labels: Sequence[str] = LABELS, progress: Progress = lambda done: None
    ) -> list[Result]:
        job = self._scheduler.shared(scan_job(lambda: self._reader, labels), _cost_of_reading)
        return list(judge_rows(job, within_limits(rows), progress))

    def crosscheck(self, rows: Rows, progress: Progress = lambda done: None) -> list[Result]:
        if self._trucidator is None:
            raise HSANError(
                f"the model {self.name} cannot cross-check: serve the default model, or a Trucidator"
            )
        rows = within_limits(rows)
        with self._loading:  # here, so that no lane waits for it
            model = self._trucidator()
        job = self._scheduler.shared(crosscheck_job(lambda: model), _cost_of_reading, alone=True)
        return list(judge_rows(job, rows, progress))


def json_rows(items: object, task: str) -> Rows:
    """Parse rows that were sent as JSON, as a file's would be."""
    required, optional, _ = TASKS[task]
    if not isinstance(items, list):
        example = ", ".join(f'"{field}": "..."' for field in required)
        raise HSANError(f"expected a list of rows, even for one: [{{{example}}}]")
    return parse_rows(items, required=required, optional=optional)


def within_limits(rows: Iterable[Row | BadRow]) -> list[Row | BadRow]:
    kept: list[Row | BadRow] = []
    chars = 0
    for row in rows:
        kept.append(row)
        chars += len(row.document) if isinstance(row, Row) else 0
        if len(kept) > MAX_ROWS or chars > MAX_CHARS:
            raise TooLargeError(
                f"one request takes at most {MAX_ROWS:,} rows and {MAX_CHARS:,} characters, and a document "
                "counts once for each event. Send it in parts, or use the command line"
            )
    return kept


def _cost_of_choosing(rows: Sequence[Row]) -> float:
    """One document is indexed, which is quick, and a passage is read for each event."""
    return len(rows) + len(rows[0].document) // 20_000


def _cost_of_reading(rows: Sequence[Row]) -> float:
    return sum(1 + len(row.document) // 300 for row in rows)
