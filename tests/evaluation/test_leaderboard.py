import json
import re
from pathlib import Path

import pytest
import yaml
from huggingface_hub import ModelCard, parse_eval_result_entries

from hsan.evaluate_defi.bootstrap import paired_p
from hsan.evaluate_defi.leaderboard import leaderboard_markdown
from hsan.evaluate_defi.results import read_results


@pytest.fixture
def results(hsan, gold, tmp_path):
    Path("results").mkdir()
    for name, options in (("a", "majority"), ("b", "cues"), ("c", "cues --limit 3")):
        hsan(f"evaluate --baseline {options} --result results/{name}.json", tmp_path / "gold.jsonl")
    return read_results(["results"])


def test_a_result_holds_no_text_and_no_path(results, tmp_path):
    text = Path("results/b.json").read_text()
    assert "reopened" not in text and str(tmp_path) not in text and len(text) < 10_000
    assert results[1].predictions == "0120"


def test_results_on_the_same_data_are_ranked_and_tested(hsan, results):
    out = re.sub(" +", " ", hsan("leaderboard results results/a.json").out)
    _, whole, sample = out.partition("## Published")[0].split("### ")
    best, other = whole.strip().splitlines()[-2:]
    assert best.startswith("| cue rule | 77.8 (") and other.startswith(
        "| majority of ordinary news (CT+) | 13.3 ("
    )
    assert other.endswith(f"| {paired_p(results[0].resamples, results[1].resamples):.3f} |")
    assert "a sample of 3 from 4" in sample and "majority" not in sample
    assert "70.48" in out and "70.48" not in hsan("leaderboard results --no-published").out


def test_a_name_stays_text(results):
    results[0].model.name = "<b>|[x](http://y)\n_z_ a_b\x1b"
    assert r"| \<b\>\|\[x\](http\://y) \_z\_ a_b\\u001b |" in leaderboard_markdown(results)


def test_the_packages_own_results(hsan):
    assert "### rumours, test\n" in hsan("leaderboard").out


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 2}, "upgrade"), ({"resamples": [1]}, "resamples"), ({"scores": {}}, "macro_f1")],
)
def test_a_bad_result_is_named(hsan, results, change, message):
    Path("bad.json").write_text(json.dumps(results[0].model_dump() | change))
    run = hsan("leaderboard bad.json")
    assert run.status == 2 and "bad.json" in run.err and message in run.err


def test_the_hub_can_read_the_card(hsan, results):
    assert "hsan export" in hsan("leaderboard results/b.json --card .").err
    Path("README.md").write_text("---\nlicense: mit\n---\n# Mine\n")
    assert "'cue rule'" in hsan("leaderboard results --card .").err
    for files in ("results", "results/b.json"):  # the second run replaces one result, and keeps the other
        assert (
            hsan(f"leaderboard {files} --card . --hub-dataset gold.jsonl=me/gold --model", "cue rule").status
            == 0
        )

    card = ModelCard.load("README.md")
    found = [
        (e.dataset_type, e.dataset_name, e.metric_value)
        for e in card.data.eval_results
        if e.metric_type == "macro_f1"
    ]
    assert sorted(found) == [("me/gold", r.data.title, r.scores["macro_f1"]) for r in results[1:]]
    assert (card.data.license, card.text) == ("mit", "# Mine\n")
    (entry,) = parse_eval_result_entries(yaml.safe_load(Path(".eval_results/gold-jsonl.yaml").read_text()))
    assert (entry.dataset_id, entry.value) == ("me/gold", pytest.approx(7 / 9))
    assert len(list(Path(".eval_results").iterdir())) == 1  # a sample is no benchmark's result


def test_eval_results_name_a_hub_dataset_and_a_task_of_its_eval_yaml(hsan, gold, tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    assert hsan("dataset table --data-dir gold.jsonl -o built").status == 0
    tasks = {
        task["id"]: task["split"] for task in yaml.safe_load(Path("built/eval.yaml").read_text())["tasks"]
    }
    Path("README.md").write_text("# Mine\n")
    for source in ("built", "built --split train"):
        hsan(f"evaluate {source} --baseline cues --result result.json")
        assert "user/name" in hsan("leaderboard result.json --card . --hub-dataset table=mine").err
        assert (
            "no result is on 'tabel'" in hsan("leaderboard result.json --card . --hub-dataset tabel=me/x").err
        )
        assert hsan("leaderboard result.json --card . --hub-dataset table=me/mine").status == 0
        [path] = Path(".eval_results").iterdir()
        [entry] = parse_eval_result_entries(yaml.safe_load(path.read_text()))
        assert (entry.dataset_id, tasks[entry.task_id]) == ("me/mine", "train")
        assert "--hub-dataset table=USER/NAME" in hsan("leaderboard result.json --card .").err
        assert not path.exists()
