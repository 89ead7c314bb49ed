"""The page's layout."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from ..errors import HSANError
from ..files import Row, read_table
from ..files.report import STYLE, TEMPLATES, as_text
from ..runtime.names import PACKAGE
from .actions import DOWNLOADS, SEPARATOR, Actions
from .leaderboard import render_leaderboard
from .service import MAX_BODY_BYTES, MAX_ROWS, MAX_UPLOAD_BYTES, MB
from .uploads import DOCUMENTS, TABLES, Layout, document_text, is_one_table, listed_events, table_layout

_FOLDER = Path(__file__).with_name("templates")
HEAD = "<style>{}{}</style><script>{}</script>".format(
    STYLE, *((_FOLDER / name).read_text("utf-8") for name in ("page.css", "page.js"))
)

_HOUR = 3600
_AT_ONCE = 8
_WAITING = 32
_UNLISTED: dict[str, Any] = {"api_visibility": "undocumented"}
_TASKS = {"Judge events": "predict", "Scan for events": "scan", "Cross-check": "crosscheck"}
_PROBLEM = TEMPLATES.from_string('<div class="hsan"><p class="problem" role="alert">{{ message }}</p></div>')


def build_page(actions: Actions) -> gr.Blocks:
    with gr.Blocks(title="HSAN", analytics_enabled=False, delete_cache=(_HOUR // 6, _HOUR)) as page:
        gr.Markdown(
            "# Does this document say that this event happened?\n"
            "English or Chinese. The label is what the text says, not what is true."
        )
        with gr.Tab("Article"):
            _article(actions)
        with gr.Tab("Scan"):
            _scan(actions)
        with gr.Tab("Cross-check"):
            _cluster(actions)
        with gr.Tab("Files"):
            _files(actions)
        with gr.Tab("Leaderboard"):
            _html("leaderboard", _explaining(render_leaderboard)(actions.service.name))
        for endpoint in (actions.predict, actions.predict_rows, actions.scan, actions.crosscheck):
            gr.api(endpoint, api_name=endpoint.__name__)
    return page.queue(max_size=_WAITING, api_open=False, default_concurrency_limit=_AT_ONCE)


def _article(actions: Actions) -> None:
    with gr.Row():
        with gr.Column(scale=2):
            document, opener = _document_box()
            events = gr.Textbox(label="Events, one on each line", lines=3, max_lines=10)
            read_all = gr.Checkbox(label='Read it all before answering "not stated"')
            button = gr.Button("Judge", variant="primary")
            _offer({row.event: [row.document, row.event] for row in _examples("pairs")}, [document, events])
        with gr.Column(scale=3):
            results = _html("article-results")
    _fill(document, opener)
    _wire(button, "show_article", _explaining(actions.show_article), [document, events, read_all], results)


def _scan(actions: Actions) -> None:
    gr.Markdown("Finds the events in an article, and says how it presents each.")
    with gr.Row():
        with gr.Column(scale=2):
            document, opener = _document_box()
            button = gr.Button("Find the events", variant="primary")
            _offer({row.event: [row.document] for row in _examples("pairs")}, [document])
        with gr.Column(scale=3):
            results = _html("scan-results")
    _fill(document, opener)
    _wire(button, "show_scan", _explaining(actions.show_scan), [document], results)


def _cluster(actions: Actions) -> None:
    gr.Markdown("Holds each report against the others. It knows no truth beyond the reports given here.")
    with gr.Row():
        with gr.Column(scale=2):
            event = gr.Textbox(label="The event", placeholder="Leave it empty to have it found", max_lines=1)
            reports = gr.Textbox(
                label=f"Reports, with a line of {SEPARATOR} between them", lines=11, max_lines=16
            )
            trust_first = gr.Checkbox(label="Trust the first, and hold the others against it")
            button = gr.Button("Compare", variant="primary")
            _offer(_cluster_examples(), [event, reports])
        with gr.Column(scale=3):
            results = _html("cluster-results")
    _wire(button, "show_cluster", _explaining(actions.show_cluster), [event, reports, trust_first], results)


def _files(actions: Actions) -> None:
    gr.Markdown(
        f"Documents in {DOCUMENTS}, or one table in {TABLES}. Up to {MAX_UPLOAD_BYTES // MB} MB a file, "
        f"{MAX_BODY_BYTES // MB} MB at a time, and {MAX_ROWS:,} rows or pairs of an event and a document."
    )
    with gr.Row():
        with gr.Column(scale=2):
            uploads = gr.File(label="Your files", file_count="multiple", height=160, elem_id="uploads")
            choices = [
                gr.Dropdown([], label=label, visible=False, interactive=True, filterable=False)
                for label in ("Sheet", "Column of the documents", "Column of the events")
            ]
            task = gr.Radio(list(_TASKS.items()), value="predict", label="Task")
            events = gr.Textbox(
                label="Events, one on each line",
                info="Not needed if the table has them, or to cross-check.",
                lines=3,
                max_lines=10,
            )
            opener = gr.UploadButton("Open a list of events", size="sm")
            button = gr.Button("Run", variant="primary")
        with gr.Column(scale=3):
            with gr.Row(visible=False, elem_id="downloads") as shelf:
                downloads = [
                    gr.DownloadButton(f"Save .{suffix}", size="sm", min_width=96) for suffix in DOWNLOADS
                ]
            results = _html("files-results")

    def run(files: list[str] | None, task: str, events: str | None, *chosen: str | None) -> list[Any]:
        sheet, *columns = chosen
        named = {field: name for field, name in zip(("document", "event"), columns, strict=True) if name}
        try:
            html, paths = actions.show_files(files or [], task, events, Layout(sheet=sheet, chosen=named))
        except HSANError as error:
            return [_problem(error), gr.Row(visible=False), *[None] * len(DOWNLOADS)]
        return [html, gr.Row(visible=True), *paths]

    uploads.change(partial(_choices, sheet=None), uploads, choices, api_name="read_layout", **_UNLISTED)
    choices[0].input(_choices, [uploads, choices[0]], choices, api_name="read_sheet", **_UNLISTED)
    _fill(events, opener, lambda upload: "\n".join(listed_events(upload)))
    for field in (events, opener):
        task.change(None, task, field, js="task => hsan.update({visible: task !== 'scan'})")
    _wire(button, "show_files", run, [uploads, task, events, *choices], results, [shelf, *downloads])


def _choices(files: list[str] | None, sheet: str | None) -> list[gr.Dropdown]:
    """The lists of a table's sheets and columns. A file that cannot be read is explained when it is run."""
    try:
        layout = table_layout(files[0], sheet) if files and is_one_table(files) else Layout()
    except HSANError:
        layout = Layout()
    return [
        gr.Dropdown(list(names), value=value, visible=bool(names))
        for names, value in (
            (layout.sheets, layout.sheet),
            (layout.columns, layout.chosen.get("document")),
            (layout.columns, layout.chosen.get("event")),
        )
    ]


def _wire(
    button: gr.Button, name: str, action: Callable, inputs: list, results: gr.HTML, downloads: Sequence = ()
) -> None:
    """Run `action` on a click, and show its results only while they belong to the inputs. See page.js.

    `downloads` are a row and its buttons.
    """
    shown = [results, *downloads[:1]]
    call = f"hsan.%s('{results.elem_id}', {len(shown)})"
    gr.on([field.change for field in inputs], None, None, shown, js=f"() => {call % 'changed'}")
    button.click(None, None, button, js=f"() => {call % 'started'}")
    button.click(
        action, inputs, [results, *downloads], api_name=name, show_progress="hidden", **_UNLISTED
    ).then(None, None, [button, *shown], js=f"() => [hsan.ready('{button.value}'), ...{call % 'finished'}]")


def _document_box() -> tuple[gr.Textbox, gr.UploadButton]:
    return gr.Textbox(label="Article", lines=7, max_lines=16), gr.UploadButton("Open a file", size="sm")


def _fill(box: gr.Textbox, opener: gr.UploadButton, read: Callable[[str], str] = document_text) -> None:
    def open_file(upload: str | None) -> str:
        try:
            return read(upload or "")
        except HSANError as error:  # Gradio shows this message as HTML
            raise gr.Error(as_text(_sentence(error)), print_exception=False, duration=20) from None

    opener.upload(open_file, opener, box, **_UNLISTED)


def _explaining(show: Callable[..., str]) -> Callable[..., str]:
    def explained(*arguments: Any) -> str:
        try:
            return show(*arguments)
        except HSANError as error:
            return _problem(error)

    return explained


def _problem(error: HSANError) -> str:
    return _PROBLEM.render(message=_sentence(error))


def _sentence(error: HSANError) -> str:
    """Messages start in lower case, to follow "hsan: " on a terminal. A file's name stays as it is."""
    message = str(error).removesuffix(".") + "."
    return message[0].upper() + message[1:] if re.match("[a-z]+ [^:]*$", message) else message


def _html(name: str, value: str = "") -> gr.HTML:
    return gr.HTML(value, elem_id=name, apply_default_css=False, js_on_load=None)


def _offer(examples: dict[str, list[str]], inputs: list) -> None:
    gr.Examples(list(examples.values()), inputs, example_labels=list(examples), cache_examples=False)


def _examples(name: str) -> list[Row]:
    return [row for row in read_table(PACKAGE / "examples" / f"{name}.jsonl") if isinstance(row, Row)]


def _cluster_examples() -> dict[str, list[str]]:
    clusters = defaultdict(list)
    for row in _examples("articles"):
        clusters[row.event].append(row.document)
    return {event: [event, f"\n{SEPARATOR}\n".join(texts)] for event, texts in clusters.items()}
