"""The model that a recipe starts from."""

import copy
import re
import string
from collections import Counter
from pathlib import Path

import torch
from transformers import (
    AutoConfig,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    BertConfig,
    BertModel,
    BertTokenizer,
    PreTrainedConfig,
    PreTrainedModel,
)

from ..configuration_hsan import HSANConfig
from ..errors import HSANError
from ..labels import LABELS
from ..modeling_hsan import HSANModel
from ..processing_hsan import HSANProcessor
from ..runtime.backbones import digest, load_backbone, quietly
from ..runtime.digests import tokenizer_digest
from ..runtime.folders import LORA, find_model, is_adapter
from ..runtime.names import DATA
from ..runtime.storage import load_model
from .recipe import Recipe, Settings
from .tuning import add_lora, attach_lora, has_lora

TINY = "tiny"

# Each label's starting logit, as a mix of an NLI head's entailment, neutral and contradiction.
_NLI_CLASSES = ("entailment", "neutral", "contradiction")
_FROM_NLI = {"CT+": (1, 0, 0), "CT-": (0, 0, 1), "PS+": (0.5, 0.5, 0), "PS-": (0, 0.5, 0.5), "Uu": (0, 1, 0)}
_TRAINED_SETTINGS = {
    "passage_tokens",
    "max_event_tokens",
    "languages",
}  # those that a trained model can change


def initial_model(recipe: Recipe) -> HSANModel:
    """Build the model, with LoRA if the recipe tunes by it."""
    if (recipe.backbone is None) == (recipe.start_from is None):
        raise HSANError("bad recipe: give either backbone or start_from")
    torch.manual_seed(recipe.seed)
    if recipe.start_from:
        model = _trained(recipe.start_from, recipe)
    elif recipe.backbone == TINY:
        model = tiny_model(**recipe.config)
    else:
        model = pretrained_model(str(recipe.backbone), **recipe.config)
    if recipe.tuning == "lora" and not has_lora(model):
        add_lora(model, recipe)
    if not recipe.backbone_dropout:
        for module in model.backbone.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0.0
    return model


def pretrained_model(name: str, **settings: object) -> HSANModel:
    """An untrained HSAN over a pretrained backbone. If that has an NLI head, the readout starts from it."""
    name = str(Path(name).resolve()) if Path(name).is_dir() else name  # an adapter finds it from anywhere
    try:
        classes = {label.lower(): index for index, label in AutoConfig.from_pretrained(name).id2label.items()}
    except ValueError as error:
        raise HSANError(f"cannot load the backbone {name}: {str(error).splitlines()[0]}") from error
    classifier = None
    if settings.get("prompt", "pair") == "pair" and set(classes) == set(_NLI_CLASSES):
        with quietly():
            classifier = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32)
    backbone = classifier.base_model if classifier else load_backbone(name)
    head = _head_layers(classifier) if classifier else []
    tokenizer = AutoTokenizer.from_pretrained(name)
    found: Settings = {
        "backbone_name": name,
        "backbone_digest": digest(backbone),
        "tokenizer_digest": tokenizer_digest(tokenizer.backend_tokenizer),
        "readout_activation": getattr(backbone.config, "pooler_hidden_act", "tanh"),
    }
    model = assemble(backbone, tokenizer, found | settings)
    if len(head) == 2 and model.options is not None:
        mix = torch.tensor([_FROM_NLI[label] for label in LABELS])
        rows = [classes[name] for name in _NLI_CLASSES]
        model.options.dense.load_state_dict(head[0].state_dict())
        model.options.classifier.load_state_dict(
            {key: mix @ value[rows] for key, value in head[1].state_dict().items()}
        )
    return model


def tiny_model(**settings: object) -> HSANModel:
    """An HSAN over a small random BERT, with a vocabulary from the package's data. Downloads nothing."""
    text = (DATA / "written.jsonl").read_text(encoding="utf-8").lower()
    words = Counter(re.findall("[a-z]{2,}", text)).most_common(3000)
    characters = sorted({*string.printable, *text} - set(string.whitespace))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(word for word, _ in words)]
    tokens += [f"##{character}" for character in string.ascii_lowercase + string.digits]
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
    )
    tokenizer = BertTokenizer(vocab={token: index for index, token in enumerate(tokens)})
    return assemble(BertModel(config), tokenizer, {"adapter_size": 16, "num_heads": 2} | settings)


def assemble(backbone: PreTrainedModel, tokenizer: object, settings: Settings) -> HSANModel:
    """An untrained HSAN over `backbone`, with its processor."""
    encoder_config: PreTrainedConfig = copy.deepcopy(backbone.config)
    longest = min(
        HSANConfig.max_length, getattr(encoder_config, "max_position_embeddings", HSANConfig.max_length)
    )
    model = HSANModel(
        HSANConfig(encoder_config=encoder_config, **{"max_length": longest} | settings), backbone
    )
    model.processor = HSANProcessor(tokenizer, model.config)
    return model


def _head_layers(classifier: PreTrainedModel) -> list[torch.nn.Linear]:
    """The linear maps from the first token's state to the classes."""
    modules = classifier.named_modules()
    return [
        m
        for name, m in modules
        if isinstance(m, torch.nn.Linear) and ("pooler" in name or "classifier" in name)
    ]


def _trained(name: str, recipe: Recipe) -> HSANModel:
    folder = find_model(name)
    keep_lora = recipe.tuning != "full" and (folder / LORA).exists()
    model = load_model(folder, merge=not keep_lora)
    if keep_lora:
        attach_lora(model, folder / LORA)
    if not is_adapter(folder):
        model.config.backbone_digest = None  # its backbone may differ from the named one
    for setting, value in recipe.config.items():
        if setting not in _TRAINED_SETTINGS and getattr(model.config, setting) != value:
            raise HSANError(f"bad recipe: config.{setting} cannot change in a trained model")
        setattr(model.config, setting, value)
    return model
