"""The model-labelled data in the package, and the rows that rules derive."""

import json

import pytest

from hsan.dataset_scripts import load_corpus
from hsan.labels import LABELS
from hsan.runtime.names import DATA
from hsan.text_cues import HEDGE, NEGATION


def entries(name):
    return [json.loads(line) for line in (DATA / name).read_bytes().splitlines()]


@pytest.mark.parametrize("name", ["written.jsonl", "real.jsonl"])
def test_each_entry_is_whole(name):
    found = entries(name)
    assert len({entry["id"] for entry in found}) == len(found)
    for entry in found:
        length = entry.get("length") or len(entry["document"])
        for item in entry["events"]:
            assert item["label"] in LABELS
            assert item["evidence"] or item["label"] == "Uu"
            assert all(0 <= start < end <= length for start, end in item["evidence"])


@pytest.mark.parametrize(
    ("name", "key"),
    [("written.jsonl", key) for key in ("topic", "group", "document")] + [("real.jsonl", "document_id")],
)
def test_the_development_set_stands_apart(name, key):
    train, held = ({e[key] for e in entries(name) if e["split"] == s} for s in ("train", "validation"))
    assert train and held and not train & held


def test_no_real_text_is_in_the_package():
    assert not any("document" in entry for entry in entries("real.jsonl"))


def test_options_choose_rows():
    rows = load_corpus("written", language="zh", kind="news", batch="first", events="main")["validation"]
    expected = [
        item["event"]
        for entry in entries("written.jsonl")
        if [entry[key] for key in ("language", "kind", "batch", "split")]
        == ["zh", "news", "first", "validation"]
        for item in entry["events"]
        if item.get("main")
    ]
    assert expected and list(rows["event"]) == expected


def test_an_edited_statement_shows_its_label(tmp_path):
    paragraphs = [
        {"context": f"Boats pass daily. The bridge{n} of Marlow was built in stone. It is long.", "qas": []}
        for n in range(30)
    ]
    (tmp_path / "squad").mkdir()
    (tmp_path / "squad/dev-v2.0.json").write_text(json.dumps({"data": [{"paragraphs": paragraphs}]}))
    rows = [row for row in load_corpus("edited", tmp_path, language="en")["train"] if row["label"] != "Uu"]
    assert {row["label"] for row in rows} == set(LABELS[:4])
    for row in rows:
        sentence = row["document"][row["evidence"][0]["start"] : row["evidence"][0]["end"]]
        assert sentence.startswith("The bridge") and sentence.endswith("built in stone.")
        assert bool(NEGATION.search(sentence)) == row["label"].endswith("-")
        assert bool(HEDGE.search(sentence)) == row["label"].startswith("PS")
