"""Resuming a run that began in format 1.

A checkpoint holds only the weights in training. The frozen ones come from the recipe and its seed, so such a
run must start from the very model that format 1 built.
"""

from collections.abc import Iterator
from pathlib import Path

import torch

from ..disk import digest
from ..errors import HSANError
from ..formats import ABSENT_FROM_FORMAT_1, FORMAT_VERSION
from ..modeling_hsan import HSANModel
from ..runtime.folders import find_model
from ..runtime.names import SHIPPED
from .model_setup import initial_model
from .recipe import Recipe, Settings

FORMAT_1_COLUMNS = frozenset(
    {"id", "event", "document", "label", "cluster", "evidence", "triggers"}
    | {"truth", "stated", "hallucinated", "synthetic", "original", "method"}
    | {"question", "context", "answer_start", "answer_text", "options", "answer"}
)
"""All that a corpus's rows could hold in format 1."""

_SHIPPED_IN_FORMAT_1 = {"e50338d650b297cff80203ce": "default", "c96e94466bdf1a0d5b3d5fe3": "small"}


def began_in_format_1(output_dir: Path) -> bool:
    checkpoints = (torch.load(path, "cpu", mmap=True) for path in output_dir.glob("checkpoints/*.pt"))
    return any(stored["format_version"] == 1 for stored in checkpoints)


def starting_model(recipe: Recipe, output_dir: Path) -> HSANModel:
    """The model that the recipe starts from, as it was when the run in `output_dir` began."""
    if not began_in_format_1(output_dir):
        return initial_model(recipe)
    if (name := recipe.start_from) is None:
        config = ABSENT_FROM_FORMAT_1 | recipe.config | {"format_version": 1}
        model = initial_model(recipe.model_copy(update={"config": config}))
        model.config.format_version = FORMAT_VERSION
        return model
    if name in SHIPPED and format_1_digest(find_model(name)) not in _SHIPPED_IN_FORMAT_1:
        raise HSANError(
            f"{output_dir} began from the model that hsan 0.1 shipped as {name!r}. To finish that run, add "
            f"start_from=FOLDER with 0.1's weights/{name}. To train today's model, choose a new output folder"
        )
    return initial_model(recipe)


def format_1_settings(settings: Settings) -> Iterator[Settings]:
    """The ways in which format 1 may have recorded a recipe: a folder may hold a model that it shipped."""
    yield settings
    folder = settings.get("start_from")
    if folder and (name := _SHIPPED_IN_FORMAT_1.get(format_1_digest(Path(folder)))):
        yield settings | {"start_from": name}


def format_1_digest(folder: Path) -> str:
    """How format 1 knew a stored model."""
    patterns = ("config.json", "tokenizer.json", "*.safetensors", "lora/*")
    return digest(path for pattern in patterns for path in sorted(folder.glob(pattern)))[:24]
