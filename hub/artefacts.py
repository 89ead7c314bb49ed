"""Telling what a folder holds, and which of its files belong to that."""

import json
from pathlib import Path

import yaml
from huggingface_hub import metadata_load

from ..errors import HSANError
from .selection import Artefact, left_out, select
from .spaces import demo_space, metric_space

_CARD = "README.md"
_MODEL_TYPES = ("hsan", "trucidator")
_READER = "reader"
_REPOSITORY = (_CARD, "LICENSE", ".eval_results/*.yaml")
_NETWORK = (
    "config.json",
    "model.safetensors",
    "model.safetensors.index.json",
    "model-?????-of-?????.safetensors",
    "onnx/model.onnx",
    "onnx/model.onnx_data",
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


def find_artefact(source: Path, repo_id: str) -> Artefact:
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


def _model(folder: Path) -> Artefact:
    from transformers.dynamic_module_utils import get_relative_import_files

    try:
        config = json.loads((folder / "config.json").read_bytes())
    except (ValueError, RecursionError) as error:
        raise HSANError(f"{folder / 'config.json'} is not valid JSON: {error}") from error
    if not isinstance(config, dict) or config.get("model_type") not in _MODEL_TYPES:
        raise HSANError(f"{folder} holds neither an HSAN nor a Trucidator")
    entry = folder / f"modeling_{config['model_type']}.py"
    if "auto_map" not in config or not entry.is_file():
        raise HSANError(
            f"{folder} is not a whole repository yet. Publish the folder that this writes: "
            f"hsan export NEW_DIR --model {folder}"
        )
    reader = f"{_READER}/" if config["model_type"] == "trucidator" else ""
    code = [Path(path).name for path in (entry, *get_relative_import_files(entry))]
    files = select(folder, [*_REPOSITORY, *code, *_NETWORK, *(reader + name for name in _NETWORK)])
    for part in ("", reader):
        if not files.keys() & {f"{part}model.safetensors", f"{part}model.safetensors.index.json"}:
            raise HSANError(f"{folder / part} lacks model.safetensors: export the model again")
    for name in (_CARD, f"{reader}config.json", f"{reader}tokenizer_config.json"):
        if name not in files:
            raise HSANError(f"{folder} lacks {name}: export the model again")
    _metadata(folder)  # a broken card is refused before any repository is made
    return Artefact("model", "model", files, left_out(folder, files))


def _dataset(folder: Path) -> Artefact:
    files = select(folder, (_CARD, "LICENSE", *_SPLITS))
    terms = _metadata(folder).get("hsan") if _CARD in files else None
    if not isinstance(terms, dict):
        raise HSANError(f"no card in {folder} says whether it may be shared: build it with `hsan dataset`")
    if terms.get("permits_sharing") is not True:
        raise HSANError(
            f"the licence of {terms.get('corpus')} ({terms.get('licence')}) does not permit sharing, "
            "even privately: others can build their own copy. If the data is your own, state its licence in "
            f"{folder / _CARD}, and set permits_sharing there"
        )
    return Artefact("dataset", "dataset", files, left_out(folder, files))


def _metadata(folder: Path) -> dict:
    try:
        return metadata_load(folder / _CARD) or {}
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise HSANError(f"cannot read the card {folder / _CARD}: {error}") from error
