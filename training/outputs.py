"""The folder that a run writes, and what ties it to that run."""

import json
from pathlib import Path

from ..disk import digest
from ..errors import HSANError
from ..formats import FORMAT_VERSION
from .data import Splits
from .loop import Trainer
from .recipe import BaseRecipe


def check_output(output_dir: Path) -> None:
    if (output_dir / "config.json").exists() and not (output_dir / "checkpoints").exists():
        raise HSANError(f"{output_dir} already holds a model: choose a new output folder")


def identity(recipe: BaseRecipe, splits: Splits, exclude: set[str] | None = None) -> object:
    """What decides a stage's result. Where the data lies, and what is done after training, do not."""
    rows = digest(json.dumps(row, sort_keys=True) for row in (*splits[0], *splits[1]))
    settings = recipe.model_dump(
        exclude={"calibration", "data_dir", "save", *(exclude or ())}, exclude_defaults=True
    )
    return [settings, rows]


def write_report(trainer: Trainer, recipe: BaseRecipe, history: dict) -> None:
    """Record the settings and validation scores beside the saved model."""
    report = {
        "format_version": FORMAT_VERSION,
        "recipe": recipe.model_dump(exclude={"data_dir"}),
        "history": history,
    }
    (trainer.output_dir / "training.json").write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
    trainer.log(f"saved the model in {trainer.output_dir}")
