"""What `hsan evaluate` scores: a model, a baseline, or a file of predictions."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..disk import digest
from ..errors import HSANError
from ..files import Record
from ..files.sources import STDIN, source_name
from ..files.terminal import ProgressBar
from ..jobs.batches import BATCH_ROWS
from ..runtime.names import SHIPPED, locate
from .labelled import Labelled, load_labelled, public_name
from .options import add_model_arguments

Description = dict[str, str | None]
"""The fields of a result's `Model`."""


def add_contestant_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--baseline",
        choices=("majority", "train-majority", "cues", "nli"),
        help="score a baseline; for nli, --model may name the cross-encoder",
    )
    choice.add_argument("--predictions", metavar="FILE", help="score a file of predictions")
    parser.add_argument(
        "--prediction-column", metavar="NAME", help="(default: prediction, predicted, pred or label)"
    )


def check_contestant(args: argparse.Namespace) -> None:
    """Refuse options that would otherwise be ignored."""
    other = args.predictions is not None or args.baseline
    if other and (args.backend != "auto" or (args.model != "default" and args.baseline != "nli")):
        raise HSANError(
            "--backend and --model do not go with --predictions or --baseline, except --model with nli"
        )
    if args.prediction_column and args.predictions is None:
        raise HSANError("--prediction-column needs --predictions, which may name the labelled table itself")
    if args.predictions == args.source == STDIN:
        raise HSANError("the rows and the predictions cannot both come from standard input")


def collect(
    args: argparse.Namespace, gold: Labelled, chosen: Sequence[int]
) -> tuple[list[Record], Description]:
    """Return the records for the `chosen` rows, and what gave them."""
    if args.predictions is not None:
        from .submissions import read_predictions

        records = read_predictions(args.predictions, args.prediction_column, args.id_column, gold)
        return [records[index] for index in chosen], {"name": public_name(source_name(args.predictions))}
    for field in ("event", "document"):
        if not any(row[field] for row in gold.rows):
            raise HSANError(
                f"{source_name(args.source)}: no row has its {field}. Name the column with --{field}-column"
            )
    predictor, description = _baseline(args, gold) if args.baseline else _model(args.model, args.backend)
    records = []
    with ProgressBar(len(chosen)) as bar:
        for start in range(0, len(chosen), BATCH_ROWS):
            rows = [gold.rows[index] for index in chosen[start : start + BATCH_ROWS]]
            records += predictor.predict([row["event"] for row in rows], [row["document"] for row in rows])
            bar.advance(len(rows))
    return records, description


def _model(name: str, backend: str) -> tuple[Any, Description]:
    from ..runtime.loading import load

    model = load(name, backend)
    shown = name if name in SHIPPED else public_name(name)
    return model, {"name": shown, "backend": backend, "digest": _digest(Path(locate(name)))}


def _baseline(args: argparse.Namespace, gold: Labelled) -> tuple[Any, Description]:
    from ..baselines import CueRule, Majority

    if args.baseline == "majority":
        return Majority(), {"name": "majority of ordinary news (CT+)"}
    if args.baseline == "train-majority":
        if not gold.has_splits:
            raise HSANError(
                "train-majority needs a train split: name a corpus, or a folder that `hsan dataset` built"
            )
        rule = Majority.fit(row["label"] for row in load_labelled(args, "train").rows)
        return rule, {"name": f"majority of the train split ({rule.label})"}
    if args.baseline == "cues":
        return CueRule(), {"name": "cue rule"}

    from ..baselines.nli import ZeroShotNLI, default_backbone

    name = default_backbone() if args.model == "default" else args.model
    return ZeroShotNLI(name), {"name": f"zero-shot NLI ({public_name(name)})", "digest": _digest(Path(name))}


def _digest(folder: Path) -> str | None:
    """SHA-256 over the config and the weights of a model on disk."""
    if not folder.is_dir():
        return None
    patterns = ("config.json", "*.safetensors", "lora/*.safetensors")
    return digest(path for pattern in patterns for path in sorted(folder.glob(pattern)))
