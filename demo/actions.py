"""What the page's buttons and the API's endpoints do."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import gradio as gr

from ..errors import HSANError
from ..files import CROSSCHECK, PREDICTION, Record, Row, write_records
from . import render, service

TASKS = ("predict", "crosscheck")
FORMATS = ("csv", "xlsx", "jsonl", "parquet")
SEPARATOR = "---"


@dataclass(frozen=True)
class Actions:
    model: Any
    downloads: Path
    """A folder that Gradio serves."""

    def show_article(self, document: str | None, events: str | None, read_all: bool) -> str:
        items = [
            {"event": line, "document": document} for line in (events or "").splitlines() if line.strip()
        ]
        if not (items and document):
            return render.problem("Paste an article, and name at least one event.")
        try:
            rows = service.typed_rows(items)
            return _cards(render.prediction, service.predict(self.model, rows, read_all), rows)
        except HSANError as error:
            return render.problem(str(error))

    def show_cluster(self, event: str | None, articles: str | None) -> str:
        documents = re.split(rf"(?m)^[ \t]*{SEPARATOR}+[ \t\r]*$", articles or "")
        items = [{"event": event, "document": text.strip()} for text in documents if text.strip()]
        if not (items and event):
            return render.problem("Name an event, and paste the articles on it.")
        try:
            rows = service.typed_rows(items)
            return _cards(render.crosschecked, service.crosscheck(self.model, rows), rows)
        except HSANError as error:
            return render.problem(str(error))

    def show_table(self, upload: str | None, task: str, suffix: str) -> tuple[str, str | None]:
        """A preview, and the path of the results. Gradio has checked the two choices."""
        clusters = task == "crosscheck"
        judge, shape = (service.crosscheck, CROSSCHECK) if clusters else (service.predict, PREDICTION)
        try:
            records = judge(self.model, service.uploaded_rows(upload, clusters))
        except HSANError as error:
            return render.problem(str(error)), None
        output = Path(mkdtemp(dir=self.downloads), f"results.{suffix or FORMATS[0]}")
        write_records(output, records, shape)
        return render.preview(records), str(output)

    def predict(self, event: str, document: str, read_all: bool = False) -> dict:
        """The record of `hsan predict` for one event and one document."""
        return self.predict_rows([{"event": event, "document": document}], read_all)[0]

    def predict_rows(self, rows: list[dict], read_all: bool = False) -> list[dict]:
        """The records of `hsan predict` for rows with event and document, and perhaps id."""
        with _refusing():
            return service.predict(self.model, service.typed_rows(rows), bool(read_all))

    def crosscheck(self, rows: list[dict]) -> list[dict]:
        """The records of `hsan crosscheck` for rows with event and document, and perhaps id and cluster."""
        with _refusing():
            return service.crosscheck(self.model, service.typed_rows(rows, clusters=True))


def _cards(card: Callable[[Record, str], str], records: list[Record], rows: service.Rows) -> str:
    documents = (row.document if isinstance(row, Row) else "" for row in rows)
    return "".join(map(card, records, documents))


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except HSANError as error:
        raise gr.Error(str(error), print_exception=False) from None
