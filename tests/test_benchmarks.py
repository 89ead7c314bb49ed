"""What the benchmarks compute. None of them is timed here."""

import random

import pytest

from hsan.benchmarks import crosscheck
from hsan.benchmarks.alterations import alterations, plain_diff
from hsan.benchmarks.parts import without
from hsan.benchmarks.quality import buried, role_f1, without_first_line

ROW = {
    "event": "The port opens",
    "document": "Port opens\nIt's open, they said.",
    "evidence": [{"start": 11, "end": 32}, {"start": 0, "end": 10}],
    "cue": [],
    "said_by": [{"start": 22, "end": 26}],
}


def quoted(row):
    return [row["document"][span["start"] : span["end"]] for span in row["evidence"]]


def test_harder_articles_keep_their_evidence():
    assert quoted(without_first_line(ROW)) == ["It's open, they said."]
    (long,) = buried([ROW], None)
    assert quoted(long) == quoted(ROW)
    assert 1600 <= len(long["document"].split()) < 2200


def test_a_speaker_is_right_by_overlap_and_an_unknown_one_does_not_count():
    found = [{"said_by": {"start": 24, "end": 31}}, {"said_by": None}, {"said_by": {"start": 0, "end": 4}}]
    assert role_f1([ROW, ROW, ROW | {"said_by": None}], found, "said_by") == pytest.approx(2 / 3)


def test_a_part_is_switched_off_and_back_on(make_tiny):
    model = make_tiny()
    before = model.predict(ROW["event"], ROW["document"])["scores"]
    with without(model, ("attention", "hygat")):
        assert model.predict(ROW["event"], ROW["document"])["scores"] != before
    assert model.predict(ROW["event"], ROW["document"])["scores"] == before


def test_a_figure_stands_beside_its_control():
    rows = [("a", 1, 1, 0, 1), ("b", 0, 0, 0, 0), ("c", 1, 0, 0, 0), ("d", 0, 0, 0, 0)]
    line = crosscheck.compare("figure", "control", rows, crosscheck.balanced_accuracy)
    assert [line[column].split()[0] for column in (2, 4, 5)] == ["83.3", "50.0", "33.3"]
    assert crosscheck.b_cubed("aab", "xxx") == [(1, 2 / 3), (1, 2 / 3), (1, 1 / 3)]


def test_an_alteration_says_where_it_lies_and_a_plain_diff_finds_it():
    documents = ["A 9-year-old won on Friday."] * 3
    age, weekday = alterations(documents, random.Random(0))
    for change, old in (age, "9"), (weekday, "Friday"):
        assert [documents[0][start:end] for start, end in change.before] == [old]
        assert plain_diff([change.text, *documents[1:]], 0) == change.after
