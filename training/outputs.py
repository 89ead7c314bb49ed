"""The folder that a run writes, and what ties it to that run."""

import json
from collections.abc import Iterable
from pathlib import Path

from ..dataset_scripts.features import CorpusRow
from ..disk import digest
from ..errors import HSANError
from ..formats import FORMAT_VERSION
from ..runtime.folders import model_identity
from .checkpoint import Identity
from .data import Splits
from .loop import Trainer
from .migration import FORMAT_1_COLUMNS, format_1_digest, format_1_settings
from .recipe import BaseRecipe

_AFTER_TRAINING = ("calibration", "calibration_unrelated", "save", "tagging")


def check_output(output_dir: Path) -> None:
    if (output_dir / "config.json").exists() and not (output_dir / "checkpoints").exists():
        raise HSANError(f"{output_dir} already holds a model: choose a new output folder")


def identity(
    recipe: BaseRecipe, splits: Splits, exclude: set[str] | None = None, reader: Path | None = None
) -> Identity:
    """What decides a stage's result. Where the data lies, and what is done after training, do not."""
    rows = [*splits[0], *splits[1]]
    settings = recipe.model_dump(
        exclude={"data_dir", *_AFTER_TRAINING, *(exclude or ())},
        exclude_defaults=True,
    )
    current = [settings, _digest(rows)]
    older_rows = _digest({name: row[name] for name in row.keys() & FORMAT_1_COLUMNS} for row in rows)
    older: list[object] = [[each, older_rows] for each in format_1_settings(settings)]
    if reader is None:
        return Identity(current, older)
    return Identity([current, model_identity(reader)], [[each, format_1_digest(reader)] for each in older])


def _digest(rows: Iterable[CorpusRow]) -> str:
    return digest(json.dumps(row, sort_keys=True) for row in rows)


def write_report(trainer: Trainer, recipe: BaseRecipe, history: dict) -> None:
    """Record the settings and validation scores beside the saved model."""
    report = {
        "format_version": FORMAT_VERSION,
        "recipe": recipe.model_dump(exclude={"data_dir"}),
        "unbroken": trainer.unbroken,
        "stages": trainer.stages,
        "history": history,
    }
    (trainer.output_dir / "training.json").write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
    trainer.log(f"saved the model in {trainer.output_dir}")
