import json
import shutil
import string

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import DebertaV2Config, DebertaV2ForSequenceClassification, DebertaV2Tokenizer

from hsan.runtime.folders import read_config
from hsan.runtime.names import WEIGHTS
from hsan.runtime.onnx_heads import shape_of
from hsan.runtime.storage import load_model, save_adapter
from hsan.training.model_setup import pretrained_model


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """A random DeBERTa-v3, stored as the published ones are. As wide as `small`, it shares its graphs."""
    folder = tmp_path_factory.mktemp("deberta")
    pieces = [
        "[PAD]",
        "[CLS]",
        "[SEP]",
        "[UNK]",
        "[MASK]",
        "▁",
        *string.printable.strip(),
        *"港口恢复运营可能。",
    ]
    tokenizer = DebertaV2Tokenizer(vocab=[(piece, 0.0 if piece[0] == "[" else -1.0) for piece in pieces])
    tokenizer.save_pretrained(folder)
    settings = json.loads((WEIGHTS / "small/config.json").read_bytes())["encoder_config"]
    settings |= {"vocab_size": len(pieces), "num_hidden_layers": 2, "intermediate_size": 512}
    torch.manual_seed(0)
    model = DebertaV2ForSequenceClassification(DebertaV2Config(**settings | {"position_buckets": 16}))
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            parameter.normal_(mean=float(name.endswith("LayerNorm.weight")), std=0.06)
    model.half().save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def adapter(backbone, tmp_path_factory):
    """An HSAN over that backbone, with a LoRA on its top layer, and a tagger."""
    torch.manual_seed(0)
    shape = shape_of("head", read_config(WEIGHTS / "small"))
    del shape["part"], shape["hidden_size"]
    settings = shape | {"use_attribution": True, "tagger_layer": 1, "tagger_size": 192}
    model = pretrained_model(str(backbone), **settings)
    lora = LoraConfig(r=4, target_modules=r".*\.1\..*(_proj|dense)", init_lora_weights=False)
    model.backbone = get_peft_model(model.backbone, lora)
    folder = tmp_path_factory.mktemp("adapter")
    save_adapter(model, folder)
    return folder


@pytest.fixture(scope="session")
def reference(adapter):
    return load_model(adapter)


@pytest.fixture(scope="session")
def merged(adapter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("merged")
    load_model(adapter).save_pretrained(folder)
    return folder


@pytest.fixture
def own_copy(adapter, backbone, tmp_path):
    """The adapter, over a copy of the backbone in tmp_path/backbone. A test may spoil either."""
    folder = shutil.copytree(adapter, tmp_path / "model")
    settings = json.loads((folder / "config.json").read_bytes())
    settings["backbone_name"] = str(shutil.copytree(backbone, tmp_path / "backbone"))
    (folder / "config.json").write_text(json.dumps(settings))
    return folder
