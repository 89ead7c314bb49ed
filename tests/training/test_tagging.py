import shutil

import pytest
import torch

import hsan
from hsan.training.train_hsan import train_hsan

TAGGING = (
    "tagging={layer: 1, size: 16, depth: 1, epochs: 6, learning_rate: 0.01, bias: {CT-: 0.5},"
    " data: [{corpus: frames_tagged, split: validation, limit: 16}],"
    " validation: [{corpus: frames_tagged, split: validation, limit: 8}]}"
)
UPPER_LAYER_ONLY = ("source=null", "target.epochs=1", "target.backbone_layers=1", "tuning=lora")


def same(one, other):
    return one.keys() == other.keys() and all(torch.equal(one[name], other[name]) for name in one)


@pytest.fixture(scope="module")
def trained(recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagging")
    return train_hsan(recipe(*UPPER_LAYER_ONLY, TAGGING), folder), folder


def test_the_saved_model_has_the_tagger(trained):
    model, folder = trained
    loaded = hsan.load(folder, backend="torch")
    assert same(loaded.tagger.state_dict(), model.tagger.state_dict())
    assert loaded.config.tagger_bias == [0, 0.5, 0, 0, 0]
    assert isinstance(loaded.scan("The port has not reopened."), list)


def test_the_stage_and_the_readers_stages_do_not_depend_on_each_other(recipe, trained, tmp_path, capsys):
    model, folder = trained
    other = (*UPPER_LAYER_ONLY, "target.learning_rate=0.01", "config.adapter_size=8")
    reader = train_hsan(recipe(*other), tmp_path)
    shutil.copy(folder / "checkpoints" / "tagging.pt", tmp_path / "checkpoints")
    capsys.readouterr()
    both = train_hsan(recipe(*other, TAGGING), tmp_path)
    assert capsys.readouterr().err.count("already trained") == 2
    assert same(both.tagger.state_dict(), model.tagger.state_dict())
    both.tagger = None
    assert same(both.state_dict(), reader.state_dict())


@pytest.mark.parametrize(("layers", "kept"), [(1, True), (2, False)])
def test_fine_tuning_keeps_the_tagger_only_if_it_still_fits(recipe, trained, tmp_path, capsys, layers, kept):
    settings = (
        "backbone=null",
        "source=null",
        f"start_from={trained[1]}",
        "target.backbone_learning_rate=0.1",
    )
    train_hsan(recipe(*settings, f"target.backbone_layers={layers}"), tmp_path)
    assert ("cannot scan" in capsys.readouterr().err) != kept
    assert (hsan.load(tmp_path, backend="torch").tagger is not None) == kept
