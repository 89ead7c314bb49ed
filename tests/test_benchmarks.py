"""What the benchmarks compute. None of them is timed here."""

import pytest

from hsan import HSANConfig
from hsan.benchmarks import crosscheck
from hsan.benchmarks.parts import without
from hsan.benchmarks.quality import buried, role_f1, without_first_line
from hsan.benchmarks.study import STUDIES, read_study
from hsan.training.recipe import check_config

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


def test_a_method_is_right_when_it_calls_false_exactly_the_false_claims():
    results = [
        ({"truth": "false", "cluster": "a"}, [True, False, True, 0.2], False),
        ({"truth": "true", "cluster": "b"}, [False, False, True, 0.6], False),
    ]
    cells = [line.split(" | ")[1].split()[0] for line in crosscheck.truth_table(results).splitlines()[2:]]
    assert cells == ["100.0", "50.0", "50.0", "30.0"]


@pytest.mark.parametrize("name", [path.stem for path in STUDIES.glob("*.yaml")])
def test_a_studys_runs_are_valid_and_differ(name):
    study = read_study(name)
    recipes = [recipe for variant in study.variants for recipe in study.recipes(variant)]
    for recipe in recipes:
        check_config(HSANConfig, recipe.config)
    assert len({recipe.model_dump_json() for recipe in recipes}) == len(study.variants) * len(study.seeds)
