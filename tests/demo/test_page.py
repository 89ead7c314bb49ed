"""The page in a real Chromium."""

import json
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

from hsan.demo.service import MAX_UPLOAD_BYTES
from hsan.evaluate_defi.results import read_results

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script> **b** ${window.ran=1} {{value}}'
FILLER = "Cranes stood idle through the long afternoon. " * 20


@pytest.fixture(scope="module")
def page(demo, visit):
    with visit(demo.url) as page:
        page.set_viewport_size({"width": 390, "height": 700})
        yield page


def open_tab(page, name):
    """On a phone, the last tabs are in a menu."""
    page.set_viewport_size({"width": 1200, "height": 700})
    page.get_by_role("tab", name=name).click()
    expect(page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
    page.set_viewport_size({"width": 390, "height": 700})


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option).click()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_an_article_is_marked_in_view_and_markup_stays_text(page):
    document = f"😀𠮷 {MARKUP}\n{FILLER}The port has not reopened, police said."
    open_tab(page, "Article")
    press(page, "Judge")
    expect(page.locator("#article-results [role=alert]")).to_be_in_viewport()
    page.get_by_role("textbox", name="Article").fill(document)
    page.get_by_role("textbox", name="Events").fill("The port reopened\n<img src=x>")
    press(page, "Judge")
    cards = page.locator("#article-results .card")
    expect(cards.locator("h3")).to_have_text(["The port reopened", "<img src=x>"])
    card = cards.first
    expect(card).to_be_in_viewport()
    expect(card.locator(".bars li").nth(1)).to_have_text("denied 80%")
    for kind, words in {
        "best": "The port has not reopened, police said.",
        "cue": "not",
        "speaker": "police",
    }.items():
        expect(card.locator(f".text .{kind}").first).to_have_text(words)
    card.get_by_text("Whole document").click()
    assert card.locator(".text:visible").text_content() == document
    assert fits(page)

    page.get_by_role("textbox", name="Events").fill("Something else")
    expect(cards).to_have_count(0)


def test_results_for_an_input_that_changed_meanwhile_are_dropped(page, tmp_path):
    open_tab(page, "Article")
    page.get_by_role("textbox", name="Article").fill(f"WAIT {tmp_path}")
    page.get_by_role("textbox", name="Events").fill("It rained")
    press(page, "Judge")
    while not (tmp_path / "entered").exists():
        page.wait_for_timeout(20)
    expect(page.get_by_role("button", name="Working")).to_be_disabled()
    page.get_by_role("textbox", name="Events").fill("It snowed")
    (tmp_path / "go").touch()
    expect(page.get_by_role("button", name="Judge")).to_be_enabled()
    expect(page.locator("#article-results .card")).to_have_count(0)


def test_a_saved_file_is_scanned(page, tmp_path):
    (tmp_path / "note.md").write_text("It rained. The port has not reopened.")
    open_tab(page, "Scan")
    with page.expect_file_chooser() as chooser:
        press(page, "Open a file")
    chooser.value.set_files(tmp_path / "note.md")
    expect(page.get_by_role("textbox", name="Article")).to_have_value("It rained. The port has not reopened.")
    press(page, "Find the events")
    expect(page.locator("#scan-results .badge")).to_have_text(["fact CT+", "denied CT-"])


def test_a_cluster_opens_with_its_verdict(page):
    open_tab(page, "Cross-check")
    page.get_by_role("textbox", name="The event").fill("The port reopened")
    reports = ["It reopened after 12 days.", "It reopened after 21 days.", "It has not reopened."]
    page.get_by_role("textbox", name="Reports").fill("\n---\n".join(reports))
    press(page, "Compare")
    verdict = page.locator("#cluster-results .verdict")
    expect(verdict).to_contain_text("it happened")
    expect(verdict.locator(".side.fact .who")).to_have_text(["Report 1", "Report 2"])
    expect(verdict.locator(".side.denied .who")).to_have_text(["Report 3"])
    expect(verdict.locator(".conflict")).to_have_text(["12", "21"])


def test_a_workbook_goes_up_and_its_results_come_down(page, tmp_path):
    book = openpyxl.Workbook()
    for sheet, column in ((book.active, "Text"), (book.create_sheet("Later"), "Body")):
        sheet.append(["id", "Heard", column])
        sheet.append([MARKUP, "It rained", f"It rained, says the {column}."])
    book.save(tmp_path / "pairs.xlsx")
    open_tab(page, "Files")
    page.locator("#uploads input[type=file]").set_input_files(tmp_path / "pairs.xlsx")
    expect(page.get_by_label("Column of the documents")).to_have_value("Text")
    choose(page, "Sheet", "Later")
    expect(page.get_by_label("Column of the documents")).to_have_value("Body")
    choose(page, "Column of the events", "Heard")
    press(page, "Run")
    expect(page.locator("#files-results h3")).to_have_text(MARKUP)
    with page.expect_download() as download:
        page.get_by_text("Save .jsonl").click()
    record = json.loads(Path(download.value.path()).read_bytes())
    assert (record["id"], record["evidence"][0]["text"]) == (MARKUP, "It rained, says the Body.")

    page.get_by_role("radio", name="Scan for events").check()
    expect(page.get_by_text("Save .jsonl")).to_be_hidden()
    expect(page.locator("#files-results h3")).to_have_count(0)


def test_the_page_and_its_refusal_name_the_same_limit(page, tmp_path):
    (tmp_path / "large.txt").write_bytes(b"x" * (MAX_UPLOAD_BYTES + 1))
    assert "Up to 10 MB a file" in page.content()
    open_tab(page, "Scan")
    with page.expect_file_chooser() as chooser:
        press(page, "Open a file")
    chooser.value.set_files(tmp_path / "large.txt")
    expect(page.locator(".toast-body")).to_contain_text("size of 10.0 Mb")


def test_the_leaderboard_names_a_winner_and_fits_a_phone(page):
    open_tab(page, "Leaderboard")
    board = page.locator("#leaderboard")
    expect(board).to_contain_text("This page runs the model default")
    results = read_results()
    for digest in {result.data.digest for result in results}:
        best = max(
            (one for one in results if one.data.digest == digest), key=lambda one: one.scores["macro_f1"]
        )
        expect(board).to_contain_text(
            f"Best: {best.model.name}, with a MacF of {100 * best.scores['macro_f1']:.1f}"
        )
    assert fits(page)
