"""Which weights train: Algorithm 1's choice of sub-networks, and full, adapter or LoRA tuning."""

from pathlib import Path

from peft import LoraConfig, PeftModel, get_peft_model
from torch import nn

from ..errors import HSANError
from ..modeling_hsan import HSANModel
from .recipe import Recipe

_SUB_NETWORKS = {
    "source": ("shared_adapter", "source_adapter", "source_head"),
    "target": (
        "shared_adapter",
        "span_layer",
        "target_adapter",
        "target_head",
        "options",
        "attribution_layer",
    ),
}


def add_lora(model: HSANModel, recipe: Recipe) -> None:
    """Put LoRA on each linear map of the backbone layers that some stage trains."""
    depths = [stage.backbone_layers for stage in (recipe.source, *recipe.target_stages.values()) if stage]
    tuned = {module for depth in depths for layer in _top_layers(model, depth) for module in layer.modules()}
    names = [
        name
        for name, module in model.backbone.named_modules()
        if module in tuned and type(module) is nn.Linear
    ]
    if names:
        config = LoraConfig(r=recipe.lora.rank, lora_alpha=recipe.lora.alpha, target_modules=names)
        model.backbone = get_peft_model(model.backbone, config)


def attach_lora(model: HSANModel, folder: Path) -> None:
    model.backbone = PeftModel.from_pretrained(model.backbone, folder, is_trainable=True)


def has_lora(model: HSANModel) -> bool:
    return isinstance(model.backbone, PeftModel)


def merge_lora(model: HSANModel) -> None:
    if has_lora(model):
        model.backbone = model.backbone.merge_and_unload()


def choose_trainable(model: HSANModel, domain: str, tuning: str, backbone_layers: int | None) -> None:
    """Freeze all but what the `domain` stage trains."""
    model.requires_grad_(False)
    for name in _SUB_NETWORKS[domain]:
        if (module := getattr(model, name)) is not None:
            module.requires_grad_(True)
    if tuning != "adapters":
        for part in [model.backbone] if backbone_layers is None else _top_layers(model, backbone_layers):
            for name, parameter in part.named_parameters():
                parameter.requires_grad_(tuning == "full" or "lora_" in name)


def _top_layers(model: HSANModel, count: int | None) -> list[nn.Module]:
    depth = model.config.encoder_config.num_hidden_layers
    for module in model.backbone.modules():
        if isinstance(module, nn.ModuleList) and len(module) == depth:
            return list(module)[0 if count is None else max(0, depth - count) :]
    if count is None:  # such as ALBERT, whose layers are one
        return [model.backbone]
    raise HSANError("this backbone has no list of layers: set backbone_layers to null")
