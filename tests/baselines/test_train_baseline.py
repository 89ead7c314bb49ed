import json

import numpy as np
import pytest
import torch

from hsan.baselines.cls import ClsClassifier
from hsan.baselines.model import BaselineModel
from hsan.baselines.networks import NETWORKS
from hsan.commands.main import main
from hsan.errors import HSANError
from hsan.training.recipe import read_recipe
from hsan.training.train_baseline import train_baseline

ENDINGS = {"CT+": "opened", "CT-": "never opened", "PS+": "may open"}
ROWS = [
    {
        "event": f"The {place} opens",
        "document": f"It rained. The {place} {ending}.",
        "label": label,
        "triggers": [{"start": 16 + len(place), "end": 16 + len(place) + len(ending), "label": label}],
    }
    for place in ("port", "school", "bridge")
    for label, ending in ENDINGS.items()
]
QUESTIONS = "{corpus: written_questions, limit: 8}"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "rows.jsonl"
    path.write_text("\n".join(map(json.dumps, ROWS)))
    return path


@pytest.fixture(scope="module")
def small(table):
    """Overrides that shrink a recipe."""
    return [
        "backbone=tiny",
        "precision=float32",
        "config={prompt: paper}",
        "network={hidden_size: 16}",
        f"target={{data: [{{path: '{table}'}}], validation: [{{path: '{table}'}}], learning_rate: 0.01}}",
    ]


@pytest.fixture(scope="module")
def trained(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "run"
    overrides = [*small, f"source={{data: [{QUESTIONS}], validation: [{QUESTIONS}]}}", "tuning=lora"]
    recipe = read_recipe("recipes/baselines/bidaf-squad.yaml", overrides)
    return train_baseline(recipe, folder), folder, recipe


def test_a_saved_or_resumed_baseline_answers_as_it_did(trained):
    model, folder, recipe = trained
    expected = [list(record["scores"].values()) for record in model.predict_rows(ROWS)]
    for again in (BaselineModel.load(folder), train_baseline(recipe, folder)):
        scores = [list(record["scores"].values()) for record in again.predict_rows(ROWS)]
        np.testing.assert_allclose(scores, expected, atol=1e-4)
    assert model.config.calibration_temperature != 1


def test_the_source_stage_trains_all_but_the_classifier(trained):
    model, folder, _ = trained
    source = torch.load(folder / "checkpoints/source.pt")["weights"]
    left = {name for name, _ in model.network.named_parameters() if f"network.{name}" not in source}
    assert left == {"target_head.weight", "target_head.bias"}


def test_the_leaderboard_marks_it_whatever_it_is_named(trained, table, tmp_path, capsys):
    result = str(tmp_path / "result.json")
    assert (
        main(["evaluate", str(table), "--model", str(trained[1]), "--result", result, "--name", "ours"]) == 0
    )
    assert main(["leaderboard", result]) == 0
    assert "reimplementation of BiDAF" in capsys.readouterr().out


def test_other_commands_say_what_the_folder_is_for(trained, table, capsys):
    assert main(["predict", str(table), "--model", str(trained[1])]) == 2
    assert "score it with `hsan evaluate --model`" in capsys.readouterr().err


def test_a_later_format_and_damaged_weights_are_refused(trained, tmp_path):
    trained[0].save(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(HSANError, match="missing or damaged"):
        BaselineModel.load(tmp_path)
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format_version": 99}))
    with pytest.raises(HSANError, match="format version 99 is newer"):
        BaselineModel.load(tmp_path)


def test_a_bad_row_gets_an_error_and_spares_the_rest(trained):
    records = trained[0].predict(["", "The port opens"], ["The port opened."] * 2)
    assert records[0] == {"error": "the event is blank"}
    assert records[1]["evidence"][0]["text"] == "The port opened."


@pytest.mark.parametrize(
    "settings", [{"prompt": "pair"}, {"prompt": "paper"}, {"prompt": "paper", "head": "mch"}]
)
def test_a_batch_marks_the_event_and_the_sentences(make_tiny, settings):
    hsan = make_tiny(**settings)
    model, processor = BaselineModel("cls", {}, hsan.backbone, hsan.processor), hsan.processor
    encodings = [
        processor.encode_passage(row["event"], processor.index(row["document"]), [0, 1]) for row in ROWS
    ]
    batch = model.batch(model.annotate(ROWS, encodings))

    def words(mask):
        return processor.tokenizer.decode(encodings[0].input_ids[mask[0, : len(encodings[0])].numpy()])

    assert "the port opens" in words(batch.event_mask)
    assert not any(word in words(batch.event_mask) for word in ("[SEP]", "[CLS]", "positive", "opened"))
    assert words(batch.sentence_ids == 1) == "the port opened."
    assert torch.equal(batch.passage_mask, batch.sentence_ids >= 0)


def test_a_system_gets_its_own_inputs_from_a_tables_triggers(
    paper_tiny, table, tmp_path, monkeypatch, capsys
):
    class Oracle(ClsClassifier):
        def annotate(self, passages):
            marks = [list(ENDINGS).index(passage.row["triggers"][0]["label"]) for passage in passages]
            return [{"marks": np.ones((mark + 1, 3 - mark))} for mark in marks]

        def forward(self, batch):
            return torch.eye(5)[batch.extras["marks"][:, :, 0].sum(1).long() - 1]

    monkeypatch.setitem(NETWORKS, "oracle", Oracle)
    model = BaselineModel("oracle", {}, paper_tiny.backbone, paper_tiny.processor)
    same_text = [ROWS[0] | {"triggers": row["triggers"]} for row in ROWS[:3]]
    assert [record["label"] for record in model.predict_rows(same_text)] == list(ENDINGS)
    model.save(tmp_path)
    assert main(["evaluate", str(table), "--model", str(tmp_path)]) == 0
    assert json.loads(capsys.readouterr().out)["accuracy"] == 1


def test_it_cross_validates(small, tmp_path, capsys):
    command = [
        "train",
        "recipes/baselines/bert.yaml",
        "--output-dir",
        str(tmp_path),
        "--folds=3",
        "--rounds=1",
    ]
    assert main([*command, *small]) == 0
    assert "macro_f1" in json.loads(capsys.readouterr().out)
    assert json.loads((tmp_path / "round-0/config.json").read_text())["system"] == "cls"


@pytest.mark.parametrize(
    ("recipe", "override", "message"),
    [
        ("bidaf", "system=bidav", "unknown system 'bidav': expected one of cls, bidaf"),
        ("bidaf", "network.heads=2", "network.heads: no such setting: bidaf has hidden_size"),
        ("bidaf", "network.hidden_size=7", "network.hidden_size: input should be a multiple of 2"),
        ("qanet", "network.heads=3", "must be a multiple of network.heads"),
        ("qanet-squad", "config.head=mch", "QANet has a source stage only with config.head=ext"),
        ("rmhan", f"source={{data: [{QUESTIONS}]}}", "RMHAN has no source stage"),
        ("rmhan", "target.teacher=small", "learns from the labels alone"),
    ],
)
def test_a_mistake_is_named(small, tmp_path, capsys, recipe, override, message):
    assert (
        main(["train", f"recipes/baselines/{recipe}.yaml", "--output-dir", str(tmp_path), *small, override])
        == 2
    )
    assert message in capsys.readouterr().err
