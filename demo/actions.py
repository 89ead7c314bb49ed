"""What the page's buttons and the Gradio API's endpoints do."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import gradio as gr

from ..errors import HSANError
from ..files import CROSSCHECK, SCAN, Pairs, Result, Rows, as_events, write_results
from ..files.report import render_cards, render_results
from ..files.shapes import with_pages
from .service import TASKS, Service, json_rows
from .uploads import Layout, document_rows, is_one_table, table_rows

DOWNLOADS = ("html", "xlsx", "csv", "jsonl", "parquet")
SEPARATOR = "---"

# Three or more of any rule character. Phones and word processors turn hyphens into one or two dashes.
_SEPARATOR_LINE = re.compile(r"(?m)^[^\S\n]*+(?:(?:[-_*=－][^\S\n]*+){3,}+|-?(?:[—–]-?[^\S\n]*+)++)$")


@dataclass(frozen=True)
class Actions:
    """The methods named `show_` return HTML, and raise `HSANError` for what the user can mend."""

    service: Service
    downloads: Path
    """A folder that Gradio serves."""

    def show_article(self, document: str | None, events: str | None, read_all: bool) -> str:
        _need(document, "paste an article, or open a file")
        _need(lines := _lines(events), "name at least one event, or let the Scan tab find them")
        items = [{"event": event, "document": document} for event in lines]
        return render_cards(self.service.predict(json_rows(items, "predict"), read_all))

    def show_scan(self, document: str | None) -> str:
        _need(document, "paste an article, or open a file")
        return render_results(
            self.service.scan(json_rows([{"id": "Article", "document": document}], "scan")), SCAN
        )

    def show_cluster(self, event: str | None, pasted: str | None, trust_first: bool) -> str:
        reports = [text.strip() for text in _SEPARATOR_LINE.split(pasted or "") if text.strip()]
        _need(reports, f"paste two or more reports, with a line of {SEPARATOR} between them")
        _need(
            reports[1:],
            f"this reads as one report. To compare several, put a line of {SEPARATOR} between them",
        )
        items = [
            {
                "id": f"Report {n}",
                "event": event,
                "document": text,
                "cluster": 1,
                "trusted": str(trust_first and n == 1),
            }
            for n, text in enumerate(reports, 1)
        ]
        return render_results(self.service.crosscheck(json_rows(items, "crosscheck")), CROSSCHECK)

    def show_files(
        self, uploads: list[str], task: str, events: str | None, layout: Layout
    ) -> tuple[str, list[str]]:
        """Return the results, and a file of them for each of `DOWNLOADS`. Gradio has checked `task`."""
        lines = [] if task == "scan" else _lines(events)
        rows: Rows
        if is_one_table(uploads):
            rows = table_rows(uploads[0], task, layout, with_events=not lines)
        else:
            _need(lines or task != "predict", "name the events to look for, one on each line")
            rows = document_rows(uploads)
        results = getattr(self.service, task)(Pairs(as_events(lines), rows) if lines else rows)

        shape = TASKS[task].shape
        shape = with_pages(shape) if any(getattr(row, "pages", ()) for row in rows) else shape
        folder = Path(mkdtemp(dir=self.downloads))
        paths = [folder / f"results.{suffix}" for suffix in DOWNLOADS]
        for path in paths:
            write_results(path, results, shape)
        return render_results(results, shape), list(map(str, paths))

    def predict(self, event: str, document: str, read_all: bool = False) -> dict:
        """The record of `hsan predict` for one event and one document."""
        return self.predict_rows([{"event": event, "document": document}], read_all)[0]

    def predict_rows(self, rows: list[dict], read_all: bool = False) -> list[dict]:
        """The records of `hsan predict` for rows with event and document, and perhaps id."""
        with _refusing():
            return _records(self.service.predict(_sent(rows, "predict"), bool(read_all)))

    def scan(self, rows: list[dict]) -> list[dict]:
        """The records of `hsan scan` for rows with document, and perhaps id."""
        with _refusing():
            return _records(self.service.scan(_sent(rows, "scan")))

    def crosscheck(self, rows: list[dict]) -> list[dict]:
        """The records of `hsan crosscheck` for rows with document, and perhaps id, event and cluster."""
        with _refusing():
            return _records(self.service.crosscheck(_sent(rows, "crosscheck")))


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except HSANError as error:
        raise gr.Error(str(error), print_exception=False) from None


def _need(value: object, advice: str) -> None:
    if not (value.strip() if isinstance(value, str) else value):
        raise HSANError(advice)


def _lines(text: str | None) -> list[str]:
    return [line for line in (text or "").splitlines() if line.strip()]


def _sent(rows: object, task: str) -> Rows:
    _need(rows != [], "there are no rows")
    return json_rows(rows, task)


def _records(results: Iterable[Result]) -> list[dict]:
    return [dict(record) for result in results for record in result.records]
