"""Finding a stored model, and knowing it again. Importing this module does not import torch.

A model's folder is either whole, as `save_pretrained` writes it, or an adapter over a named backbone:

config.json         names the backbone, with digests of its weights and its tokenizer
hsan.safetensors    every layer that is not the backbone's
lora/               the backbone's LoRA in PEFT's format, if it has one
"""

import json
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..disk import digest
from ..errors import HSANError
from ..formats import upgrade_hsan_config
from .names import SHIPPED, WEIGHTS, is_shipped, locate

ADAPTER_WEIGHTS = "hsan.safetensors"
WHOLE_WEIGHTS = "model*.safetensors"
LORA = "lora"
READER = "reader"
MODEL_TYPES = ("hsan", "trucidator")
BASELINE = "hsan-baseline"  # the type of a model that only `hsan evaluate` takes

_DECIDING_FILES = ("config.json", "tokenizer.json", "*.safetensors", f"{LORA}/*")


def find_model(name: str | Path) -> Path:
    """The folder of a model given by shipped name, path or Hub id."""
    folder = Path(locate(name))
    if not folder.exists():
        folder = _from_hub(str(name))
    if not (folder / "config.json").is_file():
        raise HSANError(f"{name} is not a model: it has no config.json")
    return folder


def _from_hub(name: str) -> Path:
    problem = f"no model {name!r}: expected {', '.join(SHIPPED)}, a folder or a Hub id (user/name)"
    if name.count("/") != 1:
        raise HSANError(problem)

    from huggingface_hub.errors import EntryNotFoundError, HFValidationError

    from .downloads import download_model, find_hub_config

    try:
        snapshot = find_hub_config(name).parent
        if (kind := model_type(snapshot)) not in MODEL_TYPES:
            raise HSANError(f"{name} holds a {kind} model, not an HSAN")
        return download_model(name, commit=snapshot.name)
    except (OSError, EntryNotFoundError, HFValidationError) as error:
        raise HSANError(f"{problem}. The Hub lookup gave: {str(error).strip().splitlines()[0]}") from error


def model_identity(name: str | Path) -> str:
    """A digest that changes whenever the model's answers may: the same for a copy, wherever it lies.

    To be sure that it describes what is loaded, give this and `load` the folder from `find_model`.
    """
    folder = find_model(name)
    folders = [folder, *([reader_folder(folder)] if model_type(folder) == "trucidator" else [])]
    folders.append(WEIGHTS / "chooser")  # serves a model that has none of its own
    return digest(
        path for folder in folders for pattern in _DECIDING_FILES for path in sorted(folder.glob(pattern))
    )


def portable_name(folder: Path) -> str | Path:
    """What finds this model again in another installation or working directory."""
    return folder.name if is_shipped(folder) else folder.resolve()


def reader_folder(folder: Path) -> Path:
    """A Trucidator's HSAN. The shipped one shares the default model; any other holds its own copy."""
    return WEIGHTS / "default" if is_shipped(folder) else find_model(folder / READER)


def read_settings(folder: Path) -> dict[str, Any]:
    """A model's config.json, as it is stored."""
    path = folder / "config.json"
    try:
        settings = json.loads(path.read_bytes())
    except ValueError as error:
        raise HSANError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(settings, dict):
        raise HSANError(f"{path} is not a model's configuration")
    return settings


def read_config(folder: Path) -> Any:
    """An HSAN's settings in today's format, under the names that `HSANConfig` gives them."""
    settings = read_settings(folder)
    if (kind := settings.get("model_type")) == BASELINE:
        raise HSANError(f"{folder} holds a baseline, not an HSAN: score it with `hsan evaluate --model`")
    if kind != "hsan":
        raise HSANError(f"{folder} holds a {kind} model, not an HSAN")
    settings = upgrade_hsan_config(settings)
    return SimpleNamespace(**settings | {"encoder_config": SimpleNamespace(**settings["encoder_config"])})


def model_type(folder: Path) -> str | None:
    return read_settings(folder).get("model_type")


def is_adapter(folder: Path) -> bool:
    return (folder / ADAPTER_WEIGHTS).exists()
