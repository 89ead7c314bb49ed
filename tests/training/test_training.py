import copy
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from peft import PeftModel
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForSequenceClassification

import hsan
from hsan.commands.main import main
from hsan.runtime.names import PACKAGE
from hsan.training import folds
from hsan.training.calibration import fit_calibration
from hsan.training.examples import unrelated_pairs
from hsan.training.loop import Trainer
from hsan.training.model_setup import pretrained_model
from hsan.training.train_hsan import train_hsan


def judge(model, rows):
    return model.predict([row["event"] for row in rows], [row["document"] for row in rows])


def scores(model, rows):
    return np.array([list(record["scores"].values()) for record in judge(model, rows)])


@pytest.mark.parametrize("head", ["ext", "mch"])
@pytest.mark.parametrize("prompt", ["pair", "paper"])
def test_a_tiny_model_learns_a_small_set(recipe, rows, tmp_path, head, prompt):
    settings = recipe(
        "source=null",
        f"config={{head: {head}, prompt: {prompt}}}",
        "backbone_dropout=false",
        "target.batch_size=10",
        "target.epochs=70",
        "target.backbone_learning_rate=0.004",
    )
    model = train_hsan(settings, tmp_path)
    assert [record["label"] for record in judge(model, rows)] == [row["label"] for row in rows]


def test_the_span_layer_learns_evidence(recipe, tmp_path):
    first, second = "The port opened.", "Prices rose in spring."
    documents = [f"{first} {second}", f"{second} {first}"]
    spans = [{"start": text.index(first), "end": text.index(first) + len(first)} for text in documents]
    rows = [
        {"event": "It opens", "document": d, "label": "CT+", "evidence": [s]}
        for d, s in zip(documents, spans, strict=True)
    ]
    model = train_hsan(recipe("source=null", "target.epochs=60"), tmp_path, (rows, []))
    assert [record["evidence"][0]["text"] for record in judge(model, rows)] == [first, first]


def test_the_head_starts_from_the_nli_head(nli_backbone):
    model, classifier = (
        pretrained_model(str(nli_backbone)),
        AutoModelForSequenceClassification.from_pretrained(nli_backbone),
    )
    pair = "The port opened.", "It opened"
    contradiction, entailment, neutral = (
        classifier(**model.processor.tokenizer(*pair, return_tensors="pt")).logits[0].tolist()
    )
    got = np.log(list(model.predict(*reversed(pair))["scores"].values()))
    assert got[[0, 1]] - got[4] == pytest.approx([entailment - neutral, contradiction - neutral], abs=0.15)


@pytest.mark.parametrize(
    ("tuning", "save", "files"),
    [
        ("full", "auto", {"model.safetensors", "chooser.safetensors"}),
        ("adapters", "auto", {"hsan.safetensors"}),
        ("lora", "adapter", {"hsan.safetensors", "adapter_model.safetensors"}),
        ("lora", "merged", {"model.safetensors", "chooser.safetensors"}),
    ],
)
def test_train_save_reload_and_predict_agree(recipe, rows, nli_backbone, tmp_path, tuning, save, files):
    settings = recipe(f"backbone={nli_backbone}", f"tuning={tuning}", f"save={save}", "target.holdout=0.2")
    trained = train_hsan(settings, tmp_path / "first")
    assert {path.name for path in tmp_path.rglob("*.safetensors")} == files
    assert trained.config.calibration_temperature != 1
    loaded = hsan.load(tmp_path / "first", "torch")
    assert scores(loaded, rows) == pytest.approx(scores(trained, rows), abs=1e-4)
    original = AutoModel.from_pretrained(nli_backbone).encoder.layer[1].output.dense.weight
    assert torch.equal(loaded.backbone.encoder.layer[1].output.dense.weight, original) == (
        tuning == "adapters"
    )

    further = train_hsan(
        recipe("backbone=null", f"start_from={tmp_path / 'first'}", "tuning=lora", "source=null"),
        tmp_path / "second",
    )
    assert scores(hsan.load(tmp_path / "second", "torch"), rows) == pytest.approx(
        scores(further, rows), abs=1e-4
    )


def test_fine_tuning_keeps_a_chooser_of_ones_own(recipe, nli_backbone, tmp_path):
    settings = ("tuning=lora", "source=null", "target.max_steps=1")
    first = train_hsan(recipe(f"backbone={nli_backbone}", *settings), tmp_path / "first")
    chooser = copy.copy(first.processor.chooser)
    chooser.threshold = 0.25
    chooser.save(tmp_path / "first")
    train_hsan(recipe("backbone=null", f"start_from={tmp_path / 'first'}", *settings), tmp_path / "second")
    assert hsan.load(tmp_path / "second", "torch").processor.chooser.threshold == 0.25


def test_lora_opens_with_peft_and_only_over_its_own_backbone(recipe, nli_backbone, tmp_path):
    backbone = shutil.copytree(nli_backbone, tmp_path / "backbone")
    train_hsan(recipe(f"backbone={backbone}", "tuning=lora", "source=null"), tmp_path / "model")
    merged = PeftModel.from_pretrained(
        AutoModel.from_pretrained(backbone), tmp_path / "model/lora"
    ).merge_and_unload()
    ours = hsan.load(tmp_path / "model", "torch").backbone
    torch.testing.assert_close(ours.encoder.state_dict(), merged.encoder.state_dict())

    weights = load_file(backbone / "model.safetensors")
    save_file({name: value + 0.01 for name, value in weights.items()}, backbone / "model.safetensors")
    with pytest.raises(hsan.HSANError, match="not those that this model was trained over"):
        hsan.load(tmp_path / "model", "torch")


@pytest.mark.parametrize("killed_at", [("source", 3), ("target", 0), ("target", 7)])
def test_a_killed_run_resumes_exactly(recipe, tmp_path, monkeypatch, killed_at):
    small = [
        f"{stage}.{setting}"
        for stage in ("source", "target")
        for setting in ("batch_size=4", "checkpoint_every=2")
    ]
    settings = recipe(*small, "target.holdout=0.2")
    expected = train_hsan(settings, tmp_path / "whole").state_dict()
    backward, steps = Trainer._backward, []

    def dying(self, model, task, batch, step):
        steps.append((task.name, step))
        if steps.count(killed_at) == 1 and steps[-1] == killed_at:
            raise KeyboardInterrupt
        return backward(self, model, task, batch, step)

    monkeypatch.setattr(Trainer, "_backward", dying)
    with pytest.raises(KeyboardInterrupt):
        train_hsan(settings, tmp_path / "killed")
    torch.testing.assert_close(
        train_hsan(settings, tmp_path / "killed").state_dict(), expected, rtol=0, atol=0
    )
    assert len(steps) - len(set(steps)) <= 2
    reports = [json.loads((tmp_path / name / "training.json").read_bytes()) for name in ("whole", "killed")]
    assert [report["unbroken"] for report in reports] == [True, False]


def test_other_settings_never_resume_or_replace_a_model(recipe, tmp_path, tiny_folder):
    train_hsan(recipe("source=null"), tmp_path)
    with pytest.raises(hsan.HSANError, match="other settings or data"):
        train_hsan(recipe("source=null", "seed=1"), tmp_path)
    with pytest.raises(hsan.HSANError, match="already holds a model"):
        train_hsan(recipe("source=null"), tiny_folder)


def test_early_stopping_keeps_the_best_weights(recipe, rows, tmp_path, monkeypatch):
    figures, seen = iter([0.1, 0.5, 0.4, 0.3, 0.9]), []
    monkeypatch.setattr("hsan.training.stages.defi_scores", lambda *_: {"macro_f1": next(figures)})
    monkeypatch.setattr(
        "hsan.training.stages.predict_rows", lambda _, model, held: seen.append(scores(model, held)) or []
    )
    model = train_hsan(
        recipe("source=null", "target.epochs=9", "target.patience=2", "calibration=[]"),
        tmp_path,
        (rows, rows),
    )
    assert len(seen) == 4
    assert scores(model, rows) == pytest.approx(seen[1], abs=1e-7)
    assert np.abs(np.subtract(seen[1], seen[3])).max() > 1e-4  # so the last weights would not have passed


def test_an_unrelated_pair_is_never_made_with_another_report_of_the_event(tiny):
    stories = {
        "The port of Marlow reopened": "The port of Marlow reopened on Monday",
        "Bakers went on strike in Lyon": "Bakers in Lyon went on strike over flour prices",
    }
    rows = [
        {"event": f"{event}{mark}", "document": f"{text}, {outlet} reported."}
        for event, text in stories.items()
        for mark, outlet in (("", "the Gazette"), (".", "the Herald"))
    ]
    pairs = unrelated_pairs(tiny.processor, rows, share=5, seed=0)
    assert len(pairs) > 10 and {pair["label"] for pair in pairs} == {"Uu"}
    assert all(("Marlow" in pair["event"]) != ("Marlow" in pair["document"]) for pair in pairs)


def test_calibration_recovers_a_known_distortion():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(6000, 5)) * 2
    presence = rng.uniform(0.01, 1, size=len(logits))
    doubt = 1.5 * np.outer(np.log(presence), [1, 1, 1, 1, 0])
    labels = (logits + doubt + rng.gumbel(size=logits.shape)).argmax(1).tolist()
    temperature, bias, power = fit_calibration(3 * (logits - [1, 0, 0, 0, 0]), presence, labels)
    assert temperature == pytest.approx(3, rel=0.06) and power == pytest.approx(1.5, rel=0.15)
    assert bias[0] - np.mean(bias[1:]) == pytest.approx(1, abs=0.15)


def test_rows_that_say_nothing_of_presence_leave_its_power():
    assert fit_calibration(np.eye(5), [1.0] * 5, range(5), power_before=1.2)[2] == 1.2


def test_folds_never_choose_on_the_test_fold_and_resume(recipe, rows, tmp_path, monkeypatch):
    run, calls = folds._run, []

    def watched(settings, folder, *parts):
        calls.append([{row["id"] for row in part} for part in parts])
        if len(calls) == 5:
            raise KeyboardInterrupt
        return run(settings, folder, *parts)

    monkeypatch.setattr(folds, "_run", watched)
    with pytest.raises(KeyboardInterrupt):
        folds.cross_validate(recipe(), tmp_path, folds=3, rounds=2)
    summary = folds.cross_validate(recipe(), tmp_path, folds=3, rounds=2)
    assert len(calls) == 7
    assert all(sum(map(len, parts)) == len(set.union(*parts)) == len(rows) for parts in calls)
    assert len(set.union(*(test for _, _, test in calls[:3]))) == len(rows)
    each = [
        scores["macro_f1"] for scores in json.loads((tmp_path / "folds.json").read_text())["runs"].values()
    ]
    assert summary["macro_f1"] == pytest.approx({"mean": np.mean(each), "deviation": np.std(each, ddof=1)})


def test_the_smoke_recipe_in_two_real_processes(tmp_path, capsys):
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
    place = ["--main_process_ip", "127.0.0.1", "--main_process_port", str(20000 + os.getpid() % 10000)]
    done = subprocess.run(
        [
            *launch,
            *place,
            "train.py",
            "recipes/smoke.yaml",
            "--output-dir",
            tmp_path,
            "--target.batch_size",
            "15",
        ],
        cwd=PACKAGE,
        env=os.environ | {"ACCELERATE_USE_CPU": "true", "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "2 process(es)" in done.stderr
    history = json.loads((tmp_path / "training.json").read_text())["history"]
    assert [entry["rows"] for entry in history["source"] + history["target"]] == [33, 101, 101]
    assert (
        main(
            ["predict", str(PACKAGE / "examples/pairs.jsonl"), "--model", str(tmp_path), "--backend", "torch"]
        )
        == 0
    )
    assert [json.loads(line)["id"] for line in capsys.readouterr().out.splitlines()][:2] == ["denied", "fact"]


def test_a_refinement_goes_on_from_a_finished_target_stage(recipe, table, tmp_path, monkeypatch):
    plain = train_hsan(recipe(), tmp_path).state_dict()
    backward, stages = Trainer._backward, set()

    def noting(self, model, task, batch, step):
        stages.add(task.name)
        return backward(self, model, task, batch, step)

    monkeypatch.setattr(Trainer, "_backward", noting)
    refined = train_hsan(recipe(f"refinement.data=[{{path: '{table}'}}]"), tmp_path).state_dict()
    assert stages == {"refinement"}
    assert 0 < (refined["target_head.weight"] - plain["target_head.weight"]).abs().max() < 0.01


def test_training_in_bfloat16_leaves_the_backbone_unrounded(recipe, nli_backbone, tmp_path):
    model = train_hsan(recipe(f"backbone={nli_backbone}", "tuning=adapters", "precision=bfloat16"), tmp_path)
    original = AutoModel.from_pretrained(nli_backbone).encoder.state_dict()
    torch.testing.assert_close(model.backbone.encoder.state_dict(), original, rtol=0, atol=0)
