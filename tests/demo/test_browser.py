"""The page in a real Chromium."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from hsan.evaluate_defi.results import read_results

CHROMIUM = shutil.which("chromium")
MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script> **b** ${window.ran=1} {{value}}'

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH: apt-get install chromium")


@pytest.fixture(scope="module")
def visit(url):
    """The open page, and what it has asked of other hosts. Those requests are stopped."""
    elsewhere = []

    def stop(route):
        elsewhere.append(route.request.url)
        route.abort()

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)
        page = browser.new_page()
        page.set_default_timeout(60_000)
        page.route(lambda address: not address.startswith(url), stop)
        page.goto(url)
        yield page, elsewhere
        browser.close()


@pytest.fixture
def page(visit):
    page, elsewhere = visit
    yield page
    assert elsewhere == []
    assert page.evaluate("window.ran") is None
    assert page.locator("[id$=-results] :is(img, script, strong)").count() == 0


def test_evidence_is_highlighted_and_markup_stays_text(page, model):
    document, events = (
        f"😀𠮷 {MARKUP}.\n港口没有重开。The port has not reopened.",
        ["The port reopened", "<img src=x>"],
    )
    page.get_by_role("tab", name="Article").click()
    page.get_by_role("textbox", name="Article").fill(document)
    page.get_by_role("textbox", name="Events").fill("\n".join(events))
    page.get_by_role("button", name="Judge").click()
    cards = page.locator("#article-results section")
    expect(cards).to_have_count(2)
    for card, record in zip(cards.all(), model.predict(events, document), strict=True):
        heading = card.locator("h3").text_content()
        assert heading.startswith(record["label"]) and heading.endswith(record["event"])
        assert card.locator(".hsan-document").text_content() == document
        assert card.locator("mark.hsan-best").text_content() == record["evidence"][0]["text"]
        scores = [f"{label} {score:.2f}" for label, score in record["scores"].items()]
        assert card.locator("label").all_text_contents() == scores


def test_an_example_cluster_is_crosschecked(page):
    page.get_by_role("tab", name="Cross-check").click()
    page.get_by_text("A tiger escaped from the zoo").first.click()
    expect(page.get_by_role("textbox", name="The event")).to_have_value("A tiger escaped from the zoo")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("#cluster-results section")).to_have_count(3)
    expect(page.locator("#cluster-results section").last).to_contain_text("Hallucination")


def test_a_table_goes_up_and_its_results_come_down(page, model, tmp_path):
    row = {"id": MARKUP, "event": "It rains", "document": "It rained."}
    (tmp_path / "pairs.jsonl").write_text(json.dumps(row))
    page.get_by_role("tab", name="Table").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "pairs.jsonl")
    expect(page.locator(".file-preview")).to_contain_text("pairs")
    page.get_by_role("radio", name="jsonl").check()
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#table-results td").first).to_have_text(MARKUP)
    with page.expect_download() as download:
        page.locator("#table-download a").click()
    record = json.loads(Path(download.value.path()).read_bytes())
    assert record == {"id": MARKUP, **model.predict(row["event"], row["document"])}


def test_the_leaderboard_shows_the_packages_results(page):
    page.get_by_role("tab", name="Leaderboard").click()
    for result in read_results():
        expect(page.locator("#leaderboard")).to_contain_text(result.model.name)
