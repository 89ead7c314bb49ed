"""A report on one run: a single HTML file, with its plots inside."""

import base64
import io
from html import escape
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from tabulate import tabulate

from ..disk import replacing
from ..files.terminal import inert
from ..labels import LABELS
from .scoring import BINS, UNJUDGED, Scores
from .tables import Table, confusion_table, summary_table

_STYLE = """body { font-family: sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse } img { max-width: 100% }
th, td { padding: .25rem .75rem; border-bottom: 1px solid #ddd; text-align: right }
tr > :first-child { text-align: left }"""


def write_report(path: Path, title: str, scores: Scores) -> None:
    heading = escape(inert(title))
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f"<title>{heading}</title><style>{_STYLE}</style>",
        f"<h1>{heading}</h1>",
        f"<p>{scores['rows']:,} rows in {scores['clusters']:,} clusters.</p>",
        _html(summary_table(scores)),
        "<h2>Confusion</h2>",
        _html(confusion_table(scores)),
        _image(_confusion_plot(scores), "The confusion matrix, shaded by the share of each gold label"),
    ]
    if scores["reliability"]:
        parts += ["<h2>Reliability</h2>", _image(_reliability_plot(scores), "Accuracy against confidence")]
    with replacing(path) as draft:
        draft.write_text("\n".join(parts) + "\n</html>\n", encoding="utf-8")


def _confusion_plot(scores: Scores) -> Figure:
    counts = np.array([list(row.values()) for row in scores["confusion"].values()])
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    figure = Figure(figsize=(5.5, 4.2))
    axes = figure.add_subplot(xlabel="predicted", ylabel="gold")
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(LABELS) + 1), (*LABELS, UNJUDGED))
    axes.set_yticks(range(len(LABELS)), LABELS)
    for (gold, predicted), share in np.ndenumerate(shares):
        colour = "white" if share > 0.5 else "black"
        axes.text(predicted, gold, f"{share:.0%}", ha="center", va="center", color=colour)
    return figure


def _reliability_plot(scores: Scores) -> Figure:
    confidence, accuracy, rows = (
        [part[key] for part in scores["reliability"]] for key in ("confidence", "accuracy", "rows")
    )
    figure = Figure(figsize=(5.5, 5.2))
    curve, counts = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    curve.plot((0, 1), (0, 1), "--", color="grey", label="perfect calibration")
    curve.plot(confidence, accuracy, "o-", label="measured")
    curve.set_ylabel("accuracy")
    curve.legend()
    counts.hist(confidence, BINS, range=(0, 1), weights=rows, rwidth=0.9)
    counts.set(xlabel="confidence", ylabel="rows")
    return figure


def _image(figure: Figure, description: str) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", bbox_inches="tight")
    encoded = base64.b64encode(png.getvalue()).decode()
    return f'<p><img alt="{description}" src="data:image/png;base64,{encoded}"></p>'


def _html(table: Table) -> str:
    return tabulate(table, "firstrow", "html", disable_numparse=True, stralign=None)  # it escapes the cells
