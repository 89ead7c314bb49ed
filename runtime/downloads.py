"""Models and backbones from the Hub. What is in the Hugging Face cache needs no network."""

from contextlib import suppress
from pathlib import Path

from huggingface_hub import HfApi, hf_hub_download, snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError

from ..errors import HSANError

_TEXT_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHT_FORMATS = ("model*.safetensors", "pytorch_model*.bin")  # the first that a backbone has is taken
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
_UNUSED = ["*.py", "onnx/*", "*/onnx/*"]
_PATIENCE = 2  # seconds for the Hub to say whether a cached model is still the latest


def find_backbone(name: str) -> Path:
    """The folder with a backbone's weights and tokenizer. A digest pins it, so a cached copy is final."""
    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_absolute():
        raise HSANError(f"the backbone {name} is not on this machine: put its folder back")
    try:
        for offline in (True, False):
            for weights in _WEIGHT_FORMATS:
                if folder := _backbone_snapshot(name, weights, offline):
                    return folder
    except (OSError, HFValidationError) as error:
        raise HSANError(
            f"the backbone {name} is not on this machine, and cannot be downloaded: {_first_line(error)}"
        ) from error
    raise HSANError(f"the backbone {name} lacks its weights or its tokenizer")


def _backbone_snapshot(name: str, weights: str, offline: bool) -> Path | None:
    try:
        if offline:  # transformers may have filled the cache, with fewer files than we would ask for
            folder = Path(hf_hub_download(name, "config.json", local_files_only=True)).parent
        else:
            folder = Path(
                snapshot_download(name, allow_patterns=[*_TEXT_FILES, weights], ignore_patterns="*/*")
            )
    except LocalEntryNotFoundError:
        if offline:
            return None
        raise
    # A download that was cut short lacks some. Without a tokenizer's settings, only a lookup can tell.
    needed = [[weights], _VOCABULARIES, *([["tokenizer_config.json"]] if offline else [])]
    found = (any(path.exists() for pattern in either for path in folder.glob(pattern)) for either in needed)
    return folder if all(found) else None


def find_hub_config(name: str) -> Path:
    """The config.json of a Hub model's latest commit, or of the cached one if the Hub does not answer."""
    try:
        cached = Path(hf_hub_download(name, "config.json", local_files_only=True))
    except LocalEntryNotFoundError:
        return Path(hf_hub_download(name, "config.json"))
    with suppress(Exception):  # offline mode, or any error of the HTTP library
        if HfApi().model_info(name, timeout=_PATIENCE).sha != cached.parent.name:
            return Path(hf_hub_download(name, "config.json"))
    return cached


def download_model(name: str, commit: str) -> Path:
    """The folder of a Hub model at a commit, without its code."""
    with suppress(LocalEntryNotFoundError):
        folder = Path(
            snapshot_download(name, revision=commit, ignore_patterns=_UNUSED, local_files_only=True)
        )
        if any(folder.glob("*.safetensors")):
            return folder
    return Path(snapshot_download(name, revision=commit, ignore_patterns=_UNUSED))


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
