"""Which files of a model's or a dataset's folder are published."""

from pathlib import Path

import yaml
from huggingface_hub import metadata_load

from ..errors import HSANError
from ..runtime.folders import MODEL_TYPES, READER, read_settings
from .repository import Repository, left_out, select
from .spaces import demo_space, metric_space

_CARD = "README.md"
_EXTRAS = (_CARD, "LICENSE", ".eval_results/*.yaml", "handler.py", "requirements.txt")
_MODEL_FILES = (
    "config.json",
    "model.safetensors",
    "model.safetensors.index.json",
    "model-?????-of-?????.safetensors",
    "onnx/model.onnx",
    "onnx/model.onnx_data",
    "chooser.safetensors",
    "chooser/*.json",
    "chooser/*.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.json",
    "vocab.txt",
    "merges.txt",
    "spm.model",
    "spiece.model",
    "sentencepiece.bpe.model",
    "tokenizer.model",
)
_SPLITS = ("train.parquet", "validation.parquet", "test.parquet")


def find_repository(source: Path, repo_id: str) -> Repository:
    if (source / "config.json").is_file():
        return _model(source)
    if select(source, _SPLITS):
        return _dataset(source)
    if source.name in ("metric", "evaluate_defi"):
        return metric_space(repo_id)
    if source.name == "demo":
        return demo_space()
    problem = "holds neither a model nor a dataset" if source.is_dir() else "is not a folder"
    raise HSANError(
        f"{source} {problem}: name what `hsan export` or `hsan dataset` wrote, or the word metric or demo"
    )


def _model(folder: Path) -> Repository:
    config = read_settings(folder)
    if (kind := config.get("model_type")) not in MODEL_TYPES:
        raise HSANError(f"{folder} holds neither an HSAN nor a Trucidator")
    # What `hsan train` or `save_pretrained` wrote has no card, and may name a folder on this machine.
    is_local = Path(str(config.get("backbone_name"))).is_absolute()
    if is_local or "auto_map" not in config or not (folder / _CARD).is_file():
        raise HSANError(
            f"{folder} is not a whole repository yet. Publish the folder that this writes: "
            f"hsan export NEW_DIR --model {folder}"
        )
    parts = {"": kind} | ({f"{READER}/": "hsan"} if kind == "trucidator" else {})
    files = select(folder, _EXTRAS)
    for prefix, part in parts.items():
        files |= select(
            folder, [prefix + name for name in (*_MODEL_FILES, *_remote_code(folder / prefix, part))]
        )
        if not files.keys() & {f"{prefix}model.safetensors", f"{prefix}model.safetensors.index.json"}:
            raise HSANError(f"{folder / prefix} lacks model.safetensors: export the model again")
    reader = [*parts][-1]
    for name in (f"modeling_{kind}.py", f"{reader}config.json", f"{reader}tokenizer_config.json"):
        if name not in files:
            raise HSANError(f"{folder} lacks {name}: export the model again")
    _metadata(folder)  # a broken card is refused before any repository is made
    return Repository("model", "model", files, left_out(folder, files))


def _remote_code(folder: Path, model_type: str) -> list[str]:
    """The modeling file and all that it imports. hsan 0.1 wrote none into a Trucidator's reader."""
    from transformers.dynamic_module_utils import get_relative_import_files

    entry = folder / f"modeling_{model_type}.py"
    return [Path(path).name for path in (entry, *get_relative_import_files(entry))] if entry.is_file() else []


def _dataset(folder: Path) -> Repository:
    files = select(folder, (_CARD, "LICENSE", "eval.yaml", *_SPLITS))
    terms = _metadata(folder).get("hsan") if _CARD in files else None
    if not isinstance(terms, dict):
        raise HSANError(f"no card in {folder} says whether it may be shared: build it with `hsan dataset`")
    if terms.get("permits_sharing") is not True:
        raise HSANError(
            f"the licence of {terms.get('corpus')} ({terms.get('licence')}) does not permit sharing, "
            "even privately: others can build their own copy. If the data is your own, state its licence in "
            f"{folder / _CARD}, and set permits_sharing there"
        )
    return Repository("dataset", "dataset", files, left_out(folder, files))


def _metadata(folder: Path) -> dict:
    try:
        return metadata_load(folder / _CARD) or {}
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise HSANError(f"cannot read the card {folder / _CARD}: {error}") from error
