"""The page's layout."""

from collections import defaultdict
from typing import Any

import gradio as gr

from ..errors import HSANError
from ..evaluate_defi.leaderboard import leaderboard_markdown
from ..files import Row, read_table
from ..runtime.names import PACKAGE
from . import render
from .actions import FORMATS, SEPARATOR, TASKS, Actions
from .service import MAX_ROWS, MAX_UPLOAD_BYTES

_HOUR = 3600
_WAITING = 32
_IN_TURN: dict[str, Any] = {"concurrency_id": "model", "concurrency_limit": 1}  # a tokenizer has state
_BUTTON = _IN_TURN | {"api_visibility": "undocumented"}


def build_page(actions: Actions) -> gr.Blocks:
    with gr.Blocks(title="HSAN", analytics_enabled=False, delete_cache=(_HOUR // 6, _HOUR)) as page:
        gr.Markdown(
            "# Does this document say that this event happened?\n"
            "English or Chinese. The label is what the text says, not what is true."
        )
        with gr.Tab("Article"):
            _article(actions)
        with gr.Tab("Cross-check"):
            _cluster(actions)
        with gr.Tab("Table"):
            _table(actions)
        with gr.Tab("Leaderboard"):
            _leaderboard()
        for endpoint in (actions.predict, actions.predict_rows, actions.crosscheck):
            gr.api(endpoint, api_name=endpoint.__name__, **_IN_TURN)
    return page.queue(max_size=_WAITING, api_open=False)


def _article(actions: Actions) -> None:
    with gr.Row():
        with gr.Column(scale=2):
            document = gr.Textbox(label="Article", lines=7, max_lines=16)
            events = gr.Textbox(label="Events, one on each line", lines=3)
            read_all = gr.Checkbox(label="Read every passage, not only those about the event")
            button = gr.Button("Judge", variant="primary")
        with gr.Column(scale=3):
            results = gr.HTML(elem_id="article-results")
    gr.Examples(
        [[row.document, row.event] for row in _examples("pairs")], [document, events], cache_examples=False
    )
    button.click(actions.show_article, [document, events, read_all], results, **_BUTTON)


def _cluster(actions: Actions) -> None:
    gr.Markdown("Holds each article against the others. It knows no truth beyond the articles given here.")
    with gr.Row():
        with gr.Column(scale=2):
            event = gr.Textbox(label="The event")
            articles = gr.Textbox(label=f"Reports, with a line of {SEPARATOR} between them", lines=12)
            button = gr.Button("Compare", variant="primary")
        with gr.Column(scale=3):
            results = gr.HTML(elem_id="cluster-results")
    clusters = defaultdict(list)
    for row in _examples("articles"):
        clusters[row.event].append(row.document)
    examples = [[name, f"\n{SEPARATOR}\n".join(documents)] for name, documents in clusters.items()]
    gr.Examples(examples, [event, articles], cache_examples=False)
    button.click(actions.show_cluster, [event, articles], results, **_BUTTON)


def _table(actions: Actions) -> None:
    gr.Markdown(
        "CSV, Excel, JSON or Parquet, with the columns `event` and `document`, and perhaps `id` and "
        f"`cluster`. Up to {MAX_ROWS:,} rows and {MAX_UPLOAD_BYTES // 10**6} MB."
    )
    with gr.Row():
        with gr.Column(scale=2):
            upload = gr.File(label="Your table")
            task = gr.Radio(TASKS, value=TASKS[0], label="Task")
            suffix = gr.Radio(FORMATS, value=FORMATS[0], label="Format of the results")
            button = gr.Button("Run", variant="primary")
            download = gr.File(label="Results", interactive=False, elem_id="table-download")
        with gr.Column(scale=3):
            results = gr.HTML(elem_id="table-results")
    button.click(actions.show_table, [upload, task, suffix], [results, download], **_BUTTON)


def _leaderboard() -> None:
    try:
        gr.Markdown(leaderboard_markdown(), latex_delimiters=[], elem_id="leaderboard")
    except HSANError as error:
        gr.HTML(render.problem(str(error)), elem_id="leaderboard")


def _examples(name: str) -> list[Row]:
    return [row for row in read_table(PACKAGE / "examples" / f"{name}.jsonl") if isinstance(row, Row)]
