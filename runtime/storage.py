"""A model on disk. It is either whole, as `save_pretrained` writes it, or an adapter over a named backbone:

config.json         names the backbone, with a digest of its weights
hsan.safetensors    every layer that is not the backbone's
lora/               the backbone's LoRA in PEFT's format, if it has one
"""

import json
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, LocalEntryNotFoundError
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoTokenizer, PreTrainedModel

from ..configuration_hsan import HSANConfig
from ..errors import HSANError
from ..modeling_hsan import HSANModel
from ..processing_hsan import HSANProcessor
from .backbones import load_backbone, quietly
from .names import SHIPPED, locate

ADAPTER_WEIGHTS = "hsan.safetensors"
LORA = "lora"


def find_model(name: str | Path) -> Path:
    """The folder of a model given by shipped name, path or Hub id. A download leaves its code behind."""
    folder = Path(locate(name))
    if not folder.exists():
        problem = f"no model {str(name)!r}: expected {', '.join(SHIPPED)}, a folder or a Hub id (user/name)"
        if str(name).count("/") != 1:
            raise HSANError(problem)
        try:
            folder = Path(snapshot_download(str(name), ignore_patterns=["*.py", "onnx/*"]))
        except (HFValidationError, HfHubHTTPError, LocalEntryNotFoundError) as error:
            raise HSANError(f"{problem}. The Hub lookup gave: {str(error).splitlines()[0]}") from error
    if not (folder / "config.json").is_file():
        raise HSANError(f"{name} is not a model: it has no config.json")
    return folder


def model_type(folder: Path) -> str | None:
    try:
        return json.loads((folder / "config.json").read_bytes()).get("model_type")
    except ValueError as error:
        raise HSANError(f"{folder / 'config.json'} is not valid JSON: {error}") from error


def is_adapter(folder: Path) -> bool:
    return (folder / ADAPTER_WEIGHTS).exists()


def load_config(folder: Path) -> HSANConfig:
    if (kind := model_type(folder)) != HSANConfig.model_type:
        raise HSANError(f"{folder} holds a {kind} model, not an HSAN")
    return HSANConfig.from_pretrained(folder)


def load_processor(folder: Path) -> HSANProcessor:
    """A stored model's processor and config, without its weights."""
    config = load_config(folder)
    source = config.backbone_name if is_adapter(folder) else folder
    with quietly():
        return HSANProcessor(AutoTokenizer.from_pretrained(source, config=config.encoder_config), config)


def load_model(folder: Path, merge: bool = True) -> HSANModel:
    """Load a stored model in float32. Without `merge`, an adapter's LoRA is left for the caller to attach."""
    try:
        return _load_weights(folder, load_processor(folder), merge)
    except SafetensorError as error:
        raise HSANError(f"the weights in {folder} are damaged: {error}") from error


def _load_weights(folder: Path, processor: HSANProcessor, merge: bool) -> HSANModel:
    config = processor.config
    if not is_adapter(folder):
        with quietly():
            return HSANModel.from_pretrained(folder, dtype=torch.float32)
    backbone = load_backbone(str(config.backbone_name), config.backbone_digest)
    if merge and (folder / LORA).exists():
        _merge_lora(backbone, folder / LORA)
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
    model.config.to_json_file(folder / "config.json")  # without the remote code, which needs whole weights


@torch.no_grad()
def _merge_lora(backbone: PreTrainedModel, folder: Path) -> None:
    """W += (α / r) B A, as PEFT would, so that prediction does not need it installed."""
    settings = json.loads((folder / "adapter_config.json").read_bytes())
    factors = load_file(folder / "adapter_model.safetensors")
    for key in factors:
        if key.endswith(".lora_A.weight"):
            layer = backbone.get_submodule(
                key.removeprefix("base_model.model.").removesuffix(".lora_A.weight")
            )
            up = factors[key.replace(".lora_A.", ".lora_B.")]
            layer.weight.addmm_(up, factors[key], alpha=settings["lora_alpha"] / settings["r"])
