"""The model-labelled data in the package, and the rows that rules derive."""

import json
from collections import Counter

import pytest

from hsan.dataset_scripts import load_corpus, model_labelled
from hsan.dataset_scripts.cues import HEDGE, NEGATION
from hsan.dataset_scripts.frames import Sentence, assemble
from hsan.labels import LABELS
from hsan.runtime.names import DATA


def write_lines(path, entries):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))


def entries(name):
    return [json.loads(line) for line in (DATA / name).read_bytes().splitlines()]


@pytest.mark.parametrize("name", ["written.jsonl", "real.jsonl"])
def test_each_entry_is_whole(name):
    found = entries(name)
    assert len({entry["id"] for entry in found}) == len(found)
    for entry in found:
        for item in entry["events"]:
            length = entry.get("end") or entry.get("length") or len(entry["document"])
            length += len(item.get("insert", {}).get("text", ""))
            assert item["label"] in LABELS
            assert item["evidence"] or item["label"] == "Uu"
            assert all(0 <= start < end <= length for start, end in item["evidence"])


@pytest.mark.parametrize(
    ("name", "key"),
    [("written.jsonl", key) for key in ("topic", "group", "document")]
    + [("real.jsonl", "document_id"), ("parallel.jsonl", "document_id")],
)
def test_the_development_set_stands_apart(name, key):
    train, held = (
        {(e.get("corpus"), e[key]) for e in entries(name) if e["split"] == s} for s in ("train", "validation")
    )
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


def test_no_frame_predicts_a_label():
    rows = load_corpus("frames", language="en", kind="clause")["train"].to_list()
    for frame in (" said", " had ", " will "):
        labels = Counter(row["label"] for row in rows if frame in row["document"])
        assert max(labels.values()) < 0.5 * labels.total(), frame


def test_frames_mark_their_cue_and_speaker_and_keep_their_events_apart():
    splits = load_corpus("frames")
    assert not set(splits["train"]["cluster"]) & set(splits["validation"]["cluster"])
    sentences = [Sentence("It rained."), Sentence("<She> [denied] it.")]
    assert assemble(sentences, [1, 0], " ") == {
        "document": "It rained. She denied it.",
        "evidence": [{"start": 11, "end": 25}, {"start": 0, "end": 10}],
        "cue": [{"start": 15, "end": 21}],
        "said_by": [{"start": 11, "end": 14}],
    }


def test_real_labels_join_their_text_with_any_inserted_verdict(tmp_path, monkeypatch):
    text = "The port reopened. Ships came. Unread."
    late = {"event": "It reopened", "label": "CT-", "evidence": [[31, 45]], "cue": [35, 41], "said_by": []}
    late |= {
        "insert": {"at": 30, "text": " She denied it."},
        "wordings": {"own": "Docks work", "es": "Reabrió"},
    }
    entry = {"id": "a", "split": "train", "corpus": "ecb", "document_id": "1", "length": len(text), "end": 30}
    write_lines(tmp_path / "real.jsonl", [entry | {"events": [late]}])
    write_lines(tmp_path / "ecb/articles.jsonl", [{"id": "1", "document": text}])
    monkeypatch.setattr(model_labelled, "DATA", tmp_path)
    rows = load_corpus("real", tmp_path)["train"]
    assert list(rows["event"]) == ["It reopened", "Docks work", "Reabrió"]
    assert rows[0]["document"] == "The port reopened. Ships came. She denied it."
    assert (rows[0]["cue"], rows[0]["said_by"]) == ([{"start": 35, "end": 41}], [])
    assert list(load_corpus("real", tmp_path, wording="own")["train"]["event"]) == ["Docks work"]


def test_a_closing_verdict_settles_a_real_articles_main_event(tmp_path, monkeypatch):
    text = "The port reopened. Ships came."
    event = {"event": "It reopened", "label": "CT+", "evidence": [[0, 18]]}
    entry = {"id": "a", "split": "train", "corpus": "ecb", "document_id": "1", "length": len(text)}
    write_lines(tmp_path / "real.jsonl", [entry | {"events": [event, *[event | {"main": True}] * 30]}])
    write_lines(tmp_path / "ecb/articles.jsonl", [{"id": "1", "document": text}])
    monkeypatch.setattr(model_labelled, "DATA", tmp_path)
    rows = load_corpus("real_sequels", tmp_path)["train"].to_list()
    assert len(rows) == 30 and all(row["document"].startswith(f"{text}\n\n") for row in rows)
    denied = [row for row in rows if row["label"] == "CT-"]
    assert denied and all([span["start"] for span in row["evidence"]] == [len(text) + 2, 0] for row in denied)


def test_parallel_labels_follow_the_sentences_into_each_language(tmp_path, monkeypatch):
    columns = ("eng", "zho-CN", "zho-TW", "spa", "fra", "deu")
    lines = [{"document": "d"} | {column: f"{column} {n}." for column in columns} for n in range(2)]
    item = {
        "event": "e",
        "label": "CT+",
        "evidence": [1],
        "wordings": {c: c for c in ("zh", "es", "fr", "de")},
    }
    entry = {"id": "a", "split": "train", "document_id": "d", "sentences": 2, "events": [item]}
    write_lines(tmp_path / "ntrex/sentences.jsonl", lines)
    write_lines(tmp_path / "parallel.jsonl", [entry])
    monkeypatch.setattr(model_labelled, "DATA", tmp_path)
    rows = load_corpus("parallel", tmp_path, language="es")["train"]
    assert list(rows["event"]) == ["es", "e"]
    assert rows[0]["document"][slice(*rows[0]["evidence"][0].values())] == "spa 1."


def test_checked_claims(tmp_path):
    page = {"claim": "c", "evidence": ["Menu", "It opened."], "supporting_sentences": [[1]]}
    write_lines(
        tmp_path / "wice/dev.jsonl", [page | {"label": f"{part}supported"} for part in ("partially_", "")]
    )
    write_lines(
        tmp_path / "chef/train.jsonl", [{"claimId": 7, "claim": "停电", "evidences": "没停。", "label": 1}]
    )
    write_lines(
        tmp_path / "guokr/articles.jsonl",
        [{"title": "停电", "verdict": "假", "text": "流言停电\n真相没停。"}],
    )
    [wice], [chef] = (load_corpus(name, tmp_path)["train"] for name in ("wice", "chef"))
    [guokr] = load_corpus("guokr", tmp_path)["validation"]
    assert (wice["label"], wice["evidence"]) == ("CT+", [{"start": 6, "end": 16}])
    assert (chef["label"], guokr["label"], guokr["evidence"]) == ("CT-", "CT-", [{"start": 5, "end": 10}])
