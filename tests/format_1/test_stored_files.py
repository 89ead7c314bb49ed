"""What commit da87e8d stored still opens, and gives the answers that it gave then."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import hsan
from hsan.commands.main import main
from hsan.training import migration
from hsan.training.folds import cross_validate
from hsan.training.loop import Trainer
from hsan.training.recipe import read_recipe
from hsan.training.train_hsan import train_hsan
from hsan.training.train_trucidator import train_trucidator

STORED = Path(__file__).with_name("stored")
ANSWERS = json.loads((STORED / "answers.json").read_bytes())
ROWS = [json.loads(line) for line in (STORED / "rows.jsonl").read_text().splitlines()][:5]


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    """The fixtures name each other by relative paths."""
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))


@pytest.fixture
def steps(monkeypatch):
    """The number of each training step that is taken."""
    backward, taken = Trainer._backward, []

    def noting(self, model, task, batch, step):
        taken.append(step)
        return backward(self, model, task, batch, step)

    monkeypatch.setattr(Trainer, "_backward", noting)
    return taken


def assert_answers(model, expected):
    records = model.predict([row["event"] for row in ROWS], [row["document"] for row in ROWS])
    for record, old in zip(records, expected, strict=True):
        assert record["label"] == old["label"]
        assert record["scores"] == pytest.approx(old["scores"], abs=1e-4)
        assert [span["text"] for span in record["evidence"]] == [span["text"] for span in old["evidence"]]


@pytest.mark.parametrize("name", ["adapter", "merged"])
def test_a_model_answers_as_it_did_also_once_saved_again(name):
    model = hsan.load(name, "torch")
    assert_answers(model, ANSWERS[name])
    model.save_pretrained("again")
    assert_answers(hsan.load("again", "torch"), ANSWERS[name])


def test_an_adapter_answers_as_it_did_in_onnx():
    assert_answers(hsan.load("adapter", "onnx"), ANSWERS["adapter"])


def test_a_trucidator_answers_as_it_did():
    rows = map(json.loads, Path("rows.jsonl").read_text().splitlines())
    one_cluster = [row | {"event": ROWS[0]["event"], "cluster": "all"} for row in rows]
    records = hsan.load("./trucidator", "torch").crosscheck(one_cluster)  # "trucidator" is the shipped one
    for record, old in zip(records, ANSWERS["trucidator"], strict=True):
        assert record["label"] == old["label"]
        assert record["scores"] == pytest.approx(old["scores"], abs=1e-4)
        assert record["hallucination"] == pytest.approx(old["hallucination"], abs=1e-4)


def test_a_finished_checkpoint_gives_the_same_model_with_its_frozen_random_layers(steps):
    shutil.copytree("adapter/checkpoints", "run/checkpoints")
    train_hsan(read_recipe("recipe.yaml"), Path("run"))
    assert steps == []
    torch.testing.assert_close(load_file("run/hsan.safetensors"), load_file("adapter/hsan.safetensors"))
    assert_answers(hsan.load("run", "torch"), ANSWERS["adapter"])


def test_an_interrupted_run_goes_on_with_its_optimiser(steps, monkeypatch):
    stored, step, seen = torch.load("interrupted/checkpoints/target.pt"), torch.optim.AdamW.step, []

    def noting(self, *arguments):
        values = [value for group in self.param_groups for value in group["params"]]
        seen.append(
            [
                (value.detach().clone(), self.state[value]["exp_avg"].clone())
                for value in values
                if value in self.state
            ]
        )
        return step(self, *arguments)

    monkeypatch.setattr(torch.optim.AdamW, "step", noting)
    model = train_hsan(read_recipe("recipe.yaml"), Path("interrupted"))
    assert steps == [3, 4]
    moments = [state["exp_avg"] for _, state in sorted(stored["optimizer"]["state"].items())]
    torch.testing.assert_close([moment for _, moment in seen[0]], moments)
    for value, moment in seen[0]:
        assert value.shape == moment.shape
        assert any(torch.equal(value, weight) for weight in stored["weights"].values())
    frozen = {
        name: value
        for name, value in load_file("adapter/hsan.safetensors").items()
        if "source_adapter" in name
    }
    torch.testing.assert_close({name: model.state_dict()[name] for name in frozen}, frozen)
    assert json.loads(Path("interrupted/config.json").read_bytes())["format_version"] > 1


def test_other_rows_still_do_not_resume():
    Path("rows.jsonl").write_text(Path("rows.jsonl").read_text().replace("port", "pool"))
    with pytest.raises(hsan.HSANError, match="other settings or data"):
        train_hsan(read_recipe("recipe.yaml"), Path("interrupted"))


def test_a_run_from_a_model_that_was_shipped_then_needs_that_model(monkeypatch):
    monkeypatch.setattr(
        migration, "_SHIPPED_IN_FORMAT_1", {migration.format_1_digest(Path("adapter")): "small"}
    )
    with pytest.raises(hsan.HSANError, match="start_from=FOLDER"):
        migration.starting_model(
            read_recipe("recipe.yaml", ["backbone=", "start_from=small"]), Path("interrupted")
        )
    assert {"start_from": "small"} in migration.format_1_settings({"start_from": "adapter"})


def test_a_trucidators_checkpoint_resumes(steps):
    shutil.copytree("trucidator/checkpoints", "run/checkpoints")
    train_trucidator(read_recipe("trucidator.yaml"), Path("run"))
    assert steps == []
    torch.testing.assert_close(load_file("run/model.safetensors"), load_file("trucidator/model.safetensors"))


def test_cross_validation_keeps_its_finished_folds(steps):
    before = json.loads(Path("folds/folds.json").read_bytes())["runs"]
    cross_validate(read_recipe("recipe.yaml"), Path("folds"), 3, 1)
    after = json.loads(Path("folds/folds.json").read_bytes())["runs"]
    assert (len(before), len(after), steps.count(0)) == (2, 3, 1)
    assert before.items() <= after.items()


def test_a_result_is_ranked_with_a_new_one_on_the_same_rows(capsys):
    assert main(["evaluate", "rows.jsonl", "--baseline", "majority", "--result", "new.json"]) == 0
    capsys.readouterr()
    assert main(["leaderboard", "result.json", "new.json", "--no-published"]) == 0
    board = capsys.readouterr().out
    assert board.count("###") == 1 and board.index("cue rule") < board.index("88.9") < board.index("majority")
