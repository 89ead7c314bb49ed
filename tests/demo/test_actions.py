import html
import random
import re

import pytest

from hsan.demo import render, service
from hsan.demo.actions import FORMATS, Actions
from hsan.files import CROSSCHECK, read_records

TABLE = "id,event,document\n=1+1,It rains,It rained.\nb,It rains,\nc,It rains,No rain fell.\n"


@pytest.fixture
def actions(model, tmp_path):
    return Actions(model, tmp_path)


@pytest.mark.parametrize("seed", range(20))
def test_highlighting_keeps_the_text_and_marks_exactly_the_evidence(seed):
    rng = random.Random(seed)
    document = "".join(rng.choices(["😀", "𠮷", "<mark>", "</div>", "&lt;", '"', " a", "\n"], k=60))
    cuts = sorted(rng.sample(range(len(document)), 6))
    spans = list(zip(cuts[::2], cuts[1::2], strict=True))
    page = render.highlighted(
        document, [{"start": a, "end": b, "score": 0.5} for a, b in rng.sample(spans, 3)]
    )
    assert html.unescape(re.sub("<[^>]*>", "", page)) == document
    marked = re.findall("<mark[^>]*>([^<]*)</mark>", page)
    assert list(map(html.unescape, marked)) == [document[a:b] for a, b in spans]


def test_a_long_stretch_without_evidence_is_cut_and_says_so():
    page = render.highlighted("x" * 5000 + "Here.", [{"start": 5000, "end": 5005, "score": 1}])
    assert "[4,200 characters not shown]" in page and ">Here.</mark>" in page


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_table_comes_back_in_each_format(actions, model, tmp_path, suffix):
    (tmp_path / "in.csv").write_text(TABLE)
    preview, path = actions.show_table(str(tmp_path / "in.csv"), "predict", suffix)
    first, second, _ = read_records(path)
    assert (first["id"], first["label"]) == ("=1+1", model.predict("It rains", "It rained.")["label"])
    assert "the document is blank" in second["error"]
    assert "2 of 3 rows were judged" in preview


def test_a_table_is_crosschecked(actions, tmp_path):
    (tmp_path / "in.csv").write_text(TABLE)
    _, path = actions.show_table(str(tmp_path / "in.csv"), "crosscheck", "jsonl")
    assert ["hallucination" in record for record in read_records(path, CROSSCHECK)] == [True, False, True]


def test_only_a_file_counts_as_an_upload(actions, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "open_table", None)
    for name in (None, "user/dataset", "-", str(tmp_path)):
        assert actions.show_table(name, "predict", "csv") == (render.problem("upload a table first"), None)


def test_a_bad_table_is_named_without_the_servers_folders(actions, tmp_path):
    (tmp_path / "<b>.csv").write_text("a,b\n1,2\n")
    message, path = actions.show_table(str(tmp_path / "<b>.csv"), "predict", "csv")
    assert path is None and "&lt;b&gt;.csv: " in message and str(tmp_path) not in message


def test_mistakes_are_explained(actions, tiny, tmp_path):
    assert "Paste an article" in actions.show_article("It rained.", " \n", False)
    assert "Name an event" in actions.show_cluster("It rains", "---")
    assert "the event is too long" in actions.show_article("It rained.", "x" * 3000, False)
    assert "at most" in actions.show_article("x" * service.MAX_CHARS, "one\ntwo", False)
    assert "cannot cross-check" in Actions(tiny, tmp_path).show_cluster("It rains", "It rained.")
