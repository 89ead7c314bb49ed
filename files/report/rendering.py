"""Filling the templates. Every value that is not `Markup` is escaped, so users' text stays text."""

import base64
import hashlib
from collections.abc import Iterable
from pathlib import Path

import jinja2
from markupsafe import Markup

from ...labels import MEANINGS
from ..results import Result
from ..rows import Row
from ..shapes import PREDICTION, Shape
from .cards import CardMaker
from .clusters import CrosscheckView
from .marking import as_text
from .views import PredictionView, ScanView, View

_FOLDER = Path(__file__).with_name("templates")
_SCRIPT = (_FOLDER / "report.js").read_text("utf-8")
STYLE = (_FOLDER / "report.css").read_text("utf-8")


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER),
    autoescape=True,
    finalize=lambda value: value if isinstance(value, Markup) else as_text(value),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {
    "MEANINGS": MEANINGS,
    "CLASSES": {label: meaning.replace(" ", "-") for label, meaning in MEANINGS.items()},
}
TEMPLATES.filters |= {
    "counted": _counted,
    "thousands": "{:,}".format,
    "percent": "{:.0%}".format,
}


def write_report(path: Path, results: Iterable[Result], shape: Shape) -> None:
    """Write one file, which may run its own script and nothing else, and may fetch nothing."""
    script_digest = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
    parts = TEMPLATES.get_template("report.html").generate(
        view=_view(results, shape), style=Markup(STYLE), script=Markup(_SCRIPT), script_digest=script_digest
    )
    with path.open("w", encoding="utf-8") as file:
        file.writelines(parts)


def render_results(results: Iterable[Result], shape: Shape) -> str:
    """The body of the report. It needs `STYLE`, and no script."""
    return TEMPLATES.get_template("embedded.html").render(view=_view(results, shape))


def render_cards(results: Iterable[Result]) -> str:
    """The predictions for one document, in the order of their events, with all their scores."""
    maker = CardMaker(PREDICTION)
    items = [
        maker.card(row, record) if isinstance(row, Row) and "error" not in record else record
        for row, records in results
        for record in records
    ]
    return TEMPLATES.get_template("cards.html").render(items=items)


def _view(results: Iterable[Result], shape: Shape) -> View:
    if "stated" in shape:
        return CrosscheckView(results, shape)
    return (ScanView if "mentions" in shape else PredictionView)(results, shape)
