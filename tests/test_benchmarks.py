"""What the benchmarks compute. None of them is timed here."""

import pytest

from hsan import HSANConfig
from hsan.benchmarks import crosscheck
from hsan.benchmarks.quality import buried, tokenised, without_headline
from hsan.benchmarks.study import STUDIES, read_study
from hsan.training.recipe import check_config

ROW = {
    "event": "The port opens",
    "document": "Port opens\nIt's open, they said.",
    "evidence": [{"start": 11, "end": 32}, {"start": 0, "end": 10}],
}


def quoted(row):
    return [row["document"][span["start"] : span["end"]] for span in row["evidence"]]


def test_harder_articles_keep_their_evidence():
    assert quoted(without_headline(ROW)) == ["It's open, they said."]
    (long,) = buried([ROW], ["Other news of the day."])
    assert quoted(long) == quoted(ROW)
    assert 3000 <= len(long["document"].split()) < 4000
    assert tokenised(ROW)["document"] == "port opens\nit 's open , they said ."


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
