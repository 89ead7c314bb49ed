"""The model behaves as transformers' own models do."""

import pickle
import subprocess
import sys

import pytest
import torch
import transformers
from datasets import Dataset
from transformers import AutoModel, AutoProcessor, DataCollatorWithPadding, Trainer, TrainingArguments

from hsan import HSANConfig, HSANError, HSANModel, HSANProcessor
from hsan.training.model_setup import tiny_model

EVENTS = ["The port reopened", "It rained"]
DOCUMENTS = ["The port did not reopen. Ships waited outside.", "It rained."]


def fresh():
    sizes = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    torch.manual_seed(0)
    return HSANModel(HSANConfig(encoder_config=transformers.BertConfig(vocab_size=50, **sizes)))


def test_adapters_and_hygat_start_as_they_ask_to():
    model = fresh()
    for adapter in (model.shared_adapter, model.source_adapter, model.target_adapter):
        assert adapter.up.weight.std().item() == pytest.approx(1e-3, rel=0.1)
    for hygat in (model.source_adapter.hygat, model.target_adapter.hygat):
        assert hygat.projection.weight.std().item() == pytest.approx(128**-0.5, rel=0.1)
        assert hygat.alpha.weight.std().item() > 0.15


def test_a_model_built_from_a_config_saves_and_loads(tmp_path):
    model = fresh()
    model.save_pretrained(tmp_path)
    loaded = AutoModel.from_pretrained(tmp_path)
    torch.testing.assert_close(loaded.state_dict(), model.state_dict())
    with pytest.raises(HSANError, match="no processor"):
        loaded.predict("It rained", "It rained.")


def test_the_processor_gives_the_inputs_that_predict_uses(tiny, tiny_folder):
    batch = AutoProcessor.from_pretrained(tiny_folder)(EVENTS, DOCUMENTS, return_tensors="pt")
    labels = torch.tensor([1, 0])
    output = tiny(**batch, labels=labels)
    scores = torch.tensor([list(record["scores"].values()) for record in tiny.predict(EVENTS, DOCUMENTS)])
    torch.testing.assert_close(output.logits.softmax(-1), scores, atol=1e-4, rtol=0)
    assert output.loss.item() == pytest.approx(-scores[[0, 1], labels].log().mean().item(), abs=1e-3)


@pytest.mark.parametrize("pair", [({"start": 3, "end": 9}, "It rained."), ("It rained", {"text": "It did."})])
def test_the_processor_does_not_encode_the_keys_of_a_dict(tiny, pair):
    with pytest.raises(HSANError, match="must be text, not dict"):
        tiny.processor(*pair)


def test_a_processor_saves_and_loads_alone(tiny, tmp_path):
    tiny.processor.save_pretrained(tmp_path)
    assert AutoProcessor.from_pretrained(tmp_path)(EVENTS, DOCUMENTS) == tiny.processor(EVENTS, DOCUMENTS)


def test_a_tokenizer_without_its_files_is_refused(tiny):
    with pytest.raises(HSANError, match="files are missing"):
        HSANProcessor(transformers.DebertaV2Tokenizer(), tiny.config)


def test_trainer_fine_tunes_it(tmp_path):
    torch.manual_seed(0)
    model = tiny_model()
    rows = Dataset.from_dict(dict(model.processor(EVENTS, DOCUMENTS, padding=False)) | {"label": [1, 0]})
    settings = TrainingArguments(tmp_path, max_steps=25, learning_rate=1e-2, use_cpu=True, disable_tqdm=True)
    trainer = Trainer(model, settings, DataCollatorWithPadding(model.processor), rows)
    trainer.train()
    assert trainer.predict(rows).predictions.argmax(-1).tolist() == [1, 0]
    trainer.save_model(tmp_path / "tuned")
    records = AutoModel.from_pretrained(tmp_path / "tuned").predict(EVENTS, DOCUMENTS)
    assert [record["label"] for record in records] == ["CT-", "CT+"]


def test_a_model_that_has_predicted_pickles(tiny):
    expected = tiny.predict(EVENTS, DOCUMENTS)
    assert pickle.loads(pickle.dumps(tiny)).predict(EVENTS, DOCUMENTS) == expected


def test_save_pretrained_carries_the_remote_code(tiny, tiny_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_MODULES_CACHE", str(tmp_path))
    script = f"""
import sys
sys.modules["hsan"] = None
from transformers import AutoModel, AutoProcessor
model = AutoModel.from_pretrained({str(tiny_folder)!r}, trust_remote_code=True)
processor = AutoProcessor.from_pretrained({str(tiny_folder)!r}, trust_remote_code=True)
print(model(**processor({EVENTS}, {DOCUMENTS}, return_tensors="pt")).logits.argmax(-1).tolist())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path)
    expected = tiny(**tiny.processor(EVENTS, DOCUMENTS, return_tensors="pt")).logits.argmax(-1).tolist()
    assert done.stdout.strip() == str(expected), done.stderr
