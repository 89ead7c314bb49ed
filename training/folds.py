"""The papers' protocol: k-fold cross-validation, in several rounds, resumable at every step."""

import json
import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from accelerate import PartialState
from sklearn.model_selection import StratifiedGroupKFold

from ..dataset_scripts.features import CorpusRow
from ..disk import replacing
from ..errors import HSANError
from ..evaluate_defi.evaluate_defi import defi_scores
from ..formats import FORMAT_VERSION, check_format
from .clusters import Answer, learnable
from .data import group_of, load_rows
from .outputs import identity
from .recipe import BaselineRecipe, Recipe, TrucidatorRecipe
from .train_baseline import train_baseline
from .train_hsan import train_hsan
from .train_trucidator import train_trucidator


def assign_folds(rows: Sequence[CorpusRow], folds: int, seed: int) -> list[list[CorpusRow]]:
    """Split rows into folds with about the same labels, keeping each cluster or document in one fold."""
    groups = [group_of(row) for row in rows]
    labels = Counter(row.get("label") for row in rows)
    if not labels or None in labels:
        raise HSANError("folds need rows with factuality labels")
    most = min(len(set(groups)), max(labels.values()))
    if not 3 <= folds <= most:
        raise HSANError(
            f"cannot make {folds} folds: it takes at least 3, and this data allows at most {most}"
        )
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    return [
        [rows[i] for i in held] for _, held in splitter.split(rows, [row["label"] for row in rows], groups)
    ]


def cross_validate(recipe: Recipe | TrucidatorRecipe, output_dir: Path, folds: int, rounds: int) -> dict:
    """Test on each fold, having chosen the epoch on the next fold and trained on the rest.

    Each round has its own seed, and so its own sample of the source data, which is trained on once a round.
    Returns the mean and standard deviation of each score over all the runs.
    """
    state = PartialState()
    with state.main_process_first():
        rows = load_rows(recipe.target.data, recipe.data_dir, recipe.seed)
    rows = learnable(rows) if isinstance(recipe, TrucidatorRecipe) else rows
    parts, path = assign_folds(rows, folds, recipe.seed), output_dir / "folds.json"
    known = identity(recipe, (rows, []))
    report = {"format_version": FORMAT_VERSION, "identity": [known.current, folds], "runs": {}}
    if path.exists():
        stored = json.loads(path.read_bytes())
        check_format(stored["format_version"])
        if stored["identity"] not in ([each, folds] for each in known.recorded_as(stored["format_version"])):
            raise HSANError(f"{path} comes from other settings or data: choose a new output folder")
        report = stored
    runs = report["runs"]
    assert isinstance(runs, dict)

    names = {f"round-{n}/fold-{k}": (n, k) for n in range(rounds) for k in range(folds)}
    for name, (number, fold) in names.items():
        if name in runs:
            continue
        test, validation, *train = parts[fold:] + parts[:fold]
        folder = output_dir / f"round-{number}"
        seeded = recipe.model_copy(update={"seed": recipe.seed + number})
        runs[name] = _run(seeded, folder, [row for part in train for row in part], validation, test)
        if state.is_main_process:
            for checkpoint in (folder / "checkpoints").glob("*.pt"):
                if checkpoint.stem != "source":  # which the next fold shares
                    checkpoint.unlink()
            with replacing(path) as draft:
                draft.write_text(json.dumps(report, indent=1) + "\n")
        state.wait_for_everyone()

    scores = {key: [runs[name][key] for name in names] for key in runs[next(iter(names))]}
    return {
        key: {"mean": statistics.mean(each), "deviation": statistics.stdev(each)}
        for key, each in scores.items()
    }


def _run(
    recipe: Recipe | TrucidatorRecipe,
    folder: Path,
    train: list[CorpusRow],
    validation: list[CorpusRow],
    test: list[CorpusRow],
) -> dict[str, float]:
    if isinstance(recipe, TrucidatorRecipe):
        records = train_trucidator(recipe, folder, (train, validation)).crosscheck(test)
        gold = [Answer.of(row).world for row in test]
    elif isinstance(recipe, BaselineRecipe):
        baseline = train_baseline(recipe.model_copy(update={"calibration": []}), folder, (train, validation))
        records, gold = baseline.predict_rows(test), [row["label"] for row in test]
    else:
        model = train_hsan(recipe.model_copy(update={"calibration": []}), folder, (train, validation))
        records = model.predict([row["event"] for row in test], [row["document"] for row in test])
        gold = [row["label"] for row in test]
    return defi_scores([record.get("label") for record in records], gold)
