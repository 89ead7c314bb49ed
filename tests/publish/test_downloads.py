"""Loading by Hub id, against the mock Hub."""

import pytest
from huggingface_hub import constants
from transformers import AutoModel

import hsan
from hsan.runtime.downloads import find_backbone
from hsan.runtime.folders import find_model, model_identity


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_model_follows_the_hub_and_loads_from_the_cache_without_it(hub, tiny_folder, monkeypatch):
    repo = hub.add("model", "user/name", private=False, files=files_of(tiny_folder))
    first = model_identity("user/name")
    assert first == model_identity(tiny_folder)
    assert not list(find_model("user/name").glob("*.py"))

    repo.files["config.json"] += b"\n"
    repo.sha = "1" * 40
    second = model_identity("user/name")
    assert second != first

    hub.repos.clear()  # every lookup now fails
    hub.requests.clear()
    assert "label" in hsan.load("user/name", "torch").predict("It opened", "It did not open.")
    assert len(hub.requests) == 1
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert model_identity("user/name") == second


def test_another_kind_of_model_is_refused_before_its_weights_download(hub):
    files = {"config.json": b'{"model_type": "llama"}', "model.safetensors": b"huge"}
    hub.add("model", "user/llama", private=False, files=files)
    with pytest.raises(hsan.HSANError, match="user/llama holds a llama model"):
        hsan.load("user/llama")
    assert not [path for path in hub.requests if path.endswith(".safetensors")]


@pytest.mark.parametrize("lost", ["model.safetensors", "tokenizer.json", "tokenizer_config.json"])
def test_a_backbone_downloads_once_and_a_broken_download_is_completed(hub, tiny, tmp_path, lost):
    AutoModel.from_config(tiny.config.encoder_config).save_pretrained(tmp_path / "bert")
    tiny.processor.tokenizer.save_pretrained(tmp_path / "bert")
    files = files_of(tmp_path / "bert")
    unwanted = {"pytorch_model.bin": b"the same again", "onnx/config.json": b"{}"}
    hub.add("model", "user/bert", private=False, files=files | unwanted)
    (find_backbone("user/bert") / lost).unlink()
    folder = find_backbone("user/bert")
    assert files_of(folder) == files and not (folder / "onnx").exists()

    hub.requests.clear()
    assert find_backbone("user/bert") == folder and not hub.requests


def test_without_its_backbone_a_model_says_so_and_gives_no_answer(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    for backend in "auto", "torch":
        with pytest.raises(hsan.HSANError, match="is not on this machine, and cannot be downloaded"):
            hsan.load("small", backend)
