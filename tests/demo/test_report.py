"""The HTML report: its marks, its summaries, and the file in a real Chromium."""

import html
import random
import re
from collections import Counter
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from hsan.commands import inputs
from hsan.commands.main import main
from hsan.demo.service import TASKS, json_rows
from hsan.files import PREDICTION, Result, Row, write_results
from hsan.files.report import cards, render_results
from hsan.files.report.marking import Mark, excerpt_ranges, marked
from hsan.files.report.timeline import MAX_COLUMNS, Timeline
from hsan.files.report.views import PredictionView

MARKUP = "</title></script><img src=x onerror='window.ran=1'>\" {{ 7 * 7 }} <script>window.ran=1</script>"
FILLER = "Cranes stood idle through the long afternoon. " * 20


@pytest.mark.parametrize("seed", range(20))
def test_marking_keeps_the_text_and_marks_exactly_the_spans(seed):
    rng = random.Random(seed)
    document = "".join(rng.choices(["😀", "𠮷", "<mark>", "</p>", "&lt;", '"', " a", "\n"], k=60))
    evidence, cue = (sorted(rng.sample(range(len(document)), 2)) for _ in range(2))
    page = marked(document, [Mark(*evidence, "best"), Mark(*cue, "cue")])

    def text(pattern):
        return html.unescape(re.sub("<[^>]*>", "", "".join(re.findall(pattern, page, re.DOTALL))))

    assert text(".+") == document
    assert text("<mark .*?</mark>") == document[slice(*evidence)]
    assert text("<span .*?</span>") == document[slice(*cue)]


@pytest.mark.parametrize("seed", range(20))
def test_an_excerpt_holds_every_mark_and_cuts_no_word(seed):
    rng = random.Random(seed)
    document = " ".join("x" * rng.randint(1, 20) for _ in range(300))
    marks = [Mark(at, at + rng.randint(1, 90), "best") for at in rng.sample(range(len(document) - 90), 3)]
    ranges = excerpt_ranges(document, marks, rng.choice([0, 60, 110]))
    assert all(any(start <= mark.start and mark.end <= end for start, end in ranges) for mark in marks)
    edges = [edge for stretch in ranges for edge in stretch]
    assert edges == sorted(set(edges))
    assert not any(document[at - 1 : at + 1] == "xx" for at in edges)


@pytest.mark.parametrize(
    ("days", "step"), [(20, "day"), (100, "week"), (900, "month"), (9000, "year"), (700_000, "55 years")]
)
def test_a_timeline_fits_any_span_of_dates(days, step):
    rng, last = random.Random(days), date(2025, 3, 1)
    offsets = [0, days, *rng.choices(range(days), k=200)]
    dated = Counter((last - timedelta(offset), rng.choice(["CT+", "CT-"])) for offset in offsets)
    timeline = Timeline.of([dated])
    blocks = list(timeline.blocks(dated))
    assert timeline.step == step and len({block.period for block in blocks}) <= MAX_COLUMNS
    assert sum(block.documents for block in blocks) == len(offsets)
    assert all(0 <= block.x <= 100 - block.width and block.y > -1e-9 for block in blocks)


def test_the_summary_counts_documents_by_event(service):
    texts = {"2025-03-01": "It rained.", "2025-03-09": "It has not rained.", "last week": "Sun."}
    rows = [
        {"event": event, "document": text, "date": day}
        for day, text in texts.items()
        for event in ("It snowed", "it rained." if "not" in text else "It rained")
    ]
    view = PredictionView(service.predict(json_rows(rows, "predict")), PREDICTION)
    assert view.documents == 3 and (view.timeline.first.day, view.timeline.last.day) == (1, 9)
    assert [(event.text, event.counts) for event in view.events] == [
        ("It rained", {"CT+": 1, "CT-": 1, "Uu": 1}),
        ("It snowed", {"Uu": 3}),
    ]
    assert [card.record["label"] for card in view.sections[0].cards] == ["CT-", "CT+"]


def test_whole_documents_are_kept_only_while_there_is_room(service, monkeypatch):
    monkeypatch.setattr(cards, "WHOLE_TEXT_CHARS", 2500)
    rows = json_rows([{"event": "It rained", "document": f"{FILLER}It rained."}] * 5, "predict")
    page = render_results(service.predict(rows), PREDICTION)
    assert (page.count("Whole document"), page.count("<article")) == (2, 5)


def test_the_command_writes_a_report_of_a_folder(model, tmp_path, monkeypatch, visit):
    monkeypatch.setattr(inputs, "lazy_model", lambda args: lambda: model)
    monkeypatch.chdir(tmp_path)
    files = {
        "a.txt": f"{FILLER}The port has not reopened, police said.",
        "b.txt": "Sun.",
        "c.rtf": r"{\rtf1 x}",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for _ in range(2):  # the first report is not read as an article
        assert (
            main(
                ["predict", "--event", "The port reopened", "--event", "It snowed", ".", "-o", "report.html"]
            )
            == 1
        )
    with visit((tmp_path / "report.html").as_uri()) as page:
        expect(page.locator("h1")).to_have_text("What 2 documents say about 2 events")
        expect(page.locator("tbody tr").first.locator("td")).to_have_text(["0", "1", "0", "0", "1"])
        expect(page.locator(".problem li")).to_have_text([re.compile("c.rtf: this is RTF")])
        expect(page.locator(".card h3")).to_have_text("a.txt")
        expect(page.locator(".card > .text mark :is(.cue, .speaker)")).to_have_text(["not", "police"])
        expect(page.get_by_text("b.txt").first).to_be_hidden()
        page.get_by_role("link", name="It snowed").click()
        expect(page.get_by_role("heading", name="It snowed")).to_be_in_viewport()


@pytest.mark.parametrize("task", TASKS)
def test_users_text_stays_text_and_fits_a_phone(service, tmp_path, visit, task):
    about = {"source": MARKUP, "title": MARKUP, "date": MARKUP, "event": f"{MARKUP} opened"}
    texts = [f"{MARKUP} 12 opened\x1b\u202e {'x' * 300}", "It has not opened 13.", "Sun.", " "]
    rows = [about | {"id": f"{MARKUP}{n}", "document": text} for n, text in enumerate(texts)]
    results = [
        Result(row, [record | {MARKUP: f"{MARKUP}!"} for record in records])
        for row, records in getattr(service, task)(json_rows(rows, task))
    ]
    write_results(tmp_path / "report.html", results, {**TASKS[task].shape, MARKUP: object})
    with visit((tmp_path / "report.html").as_uri()) as page:
        page.set_viewport_size({"width": 360, "height": 700})
        shown = page.locator("main").inner_text()
        assert f"{MARKUP}: {MARKUP}!" in shown and r"\u001b\u202e" in shown and "&lt;" not in shown
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_ten_thousand_records_can_be_searched_and_printed(model, tmp_path, visit):
    rows = [
        Row(f"story-{n}", "", f"Port {n % 20} opened", f"It has not opened, z{n}z." if n % 3 == 0 else "Sun.")
        for n in range(10_000)
    ]
    results = [Result(row, model.predict([row.event], [row.document])) for row in rows]
    write_results(tmp_path / "report.html", results, PREDICTION)
    assert (tmp_path / "report.html").stat().st_size < 4_000_000
    count_shown = "[...document.querySelectorAll('.card')].filter(card => card.checkVisibility()).length"
    with visit((tmp_path / "report.html").as_uri()) as page:
        assert page.evaluate(count_shown) == 20 * 8
        page.locator("input").fill("Z9999z")
        expect(page.locator("output")).to_have_text("1 found")
        assert page.evaluate(count_shown) == 1
        page.locator("input").fill("")
        expect(page.locator("output")).to_have_text("")
        unfolded = "document.querySelectorAll('.more[open] .card').length"
        assert page.evaluate(f"dispatchEvent(new Event('beforeprint')), {unfolded}") == 3334 - 20 * 8
        assert page.evaluate(f"dispatchEvent(new Event('afterprint')), {unfolded}") == 0
