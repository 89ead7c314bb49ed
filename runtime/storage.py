"""A stored model in torch: loading it, and saving it as an adapter."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoTokenizer

from ..configuration_hsan import HSANConfig
from ..errors import HSANError
from ..modeling_hsan import HSANModel
from ..processing_hsan import HSANProcessor
from ..text_chooser import Chooser
from .backbones import digest, load_backbone, quietly
from .digests import check_tokenizer, check_weights
from .downloads import find_backbone
from .folders import ADAPTER_WEIGHTS, LORA, is_adapter, read_config
from .lora import Lora


def load_processor(folder: Path) -> HSANProcessor:
    """A stored model's processor and config, without its weights."""
    read_config(folder)  # a folder that holds no HSAN fails here
    config = HSANConfig.from_pretrained(folder)
    source = find_backbone(str(config.backbone_name)) if is_adapter(folder) else folder
    try:
        with quietly():
            tokenizer = AutoTokenizer.from_pretrained(source, config=config.encoder_config)
    except json.JSONDecodeError as error:
        raise HSANError(f"the tokenizer in {source} is damaged: {error}") from error
    if is_adapter(folder):
        check_tokenizer(config, tokenizer.backend_tokenizer)
    return HSANProcessor(tokenizer, config, Chooser.of_model(folder))


def load_model(folder: Path, merge: bool = True) -> HSANModel:
    """Load a stored model in float32. Without `merge`, an adapter's LoRA is left for the caller to attach."""
    try:
        return _load_weights(folder, load_processor(folder), merge)
    except SafetensorError as error:
        raise HSANError(f"the weights of {folder} or of its backbone are damaged: {error}") from error


def _load_weights(folder: Path, processor: HSANProcessor, merge: bool) -> HSANModel:
    config = processor.config
    if not is_adapter(folder):
        with quietly():
            return HSANModel.from_pretrained(folder, dtype=torch.float32)
    backbone = load_backbone(str(config.backbone_name))
    check_weights(config, digest(backbone))
    if merge:
        lora = Lora(folder / LORA)
        for name, weight in backbone.named_parameters():
            weight.data = torch.from_numpy(lora.merge(name, weight.detach().numpy()))
    model = HSANModel(config, backbone)
    model.load_state_dict(model.backbone.state_dict(prefix="backbone.") | load_file(folder / ADAPTER_WEIGHTS))
    model.processor = processor
    return model.eval()


def save_adapter(model: HSANModel, folder: Path) -> None:
    """Save all but the backbone's own weights, which must be unchanged."""
    own = {
        name: value.contiguous()
        for name, value in model.state_dict().items()
        if not name.startswith("backbone.")
    }
    save_file(own, folder / ADAPTER_WEIGHTS)
    if hasattr(model.backbone, "peft_config"):
        model.backbone.save_pretrained(folder / LORA, save_embedding_layers=False)
        (folder / LORA / "README.md").unlink(missing_ok=True)  # PEFT's blank card
    if model.processor.chooser is not Chooser.shipped():
        model.processor.chooser.save(folder)
    model.config.to_json_file(folder / "config.json")  # without the remote code, which needs whole weights
