"""Train the variants of a recipe that a file of `studies/` lists, and score each. A killed study resumes."""

import argparse
import json
import statistics
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import torch
import yaml

from ..disk import replacing
from ..evaluate_defi.evaluate_defi import defi_scores
from ..evaluate_defi.tables import markdown_table, percent
from ..runtime.backends import open_backend
from ..runtime.hardware import has_native_bfloat16
from ..training.data import load_rows
from ..training.recipe import Data, Recipe, Strict, read_recipe
from ..training.train_hsan import train_hsan

STUDIES = Path(__file__).with_name("studies")


class Study(Strict):
    recipe: str
    seeds: list[int]
    variants: dict[str, list[str]]  # each one's overrides
    scored_on: dict[str, Data]

    def recipes(self, variant: str, overrides: Sequence[str] = ()) -> list[Recipe]:
        changes = [[*self.variants[variant], *overrides, f"seed={seed}"] for seed in self.seeds]
        return [Recipe.model_validate(read_recipe(self.recipe, each)) for each in changes]


def read_study(name: str) -> Study:
    return Study.model_validate(yaml.safe_load((STUDIES / f"{name}.yaml").read_bytes()))


def train_and_score(recipe: Recipe, scored_on: dict[str, Data], folder: Path) -> dict[str, float]:
    """MacF on each set of rows."""
    torch.set_num_threads(1)
    path = folder / "scores.json"
    if not path.exists():
        train_hsan(recipe, folder)
        model, scores = open_backend(folder, "bfloat16" if has_native_bfloat16() else "torch"), {}
        for name, data in scored_on.items():
            rows = load_rows([data], recipe.data_dir, seed=0)
            records = model.predict([row["event"] for row in rows], [row["document"] for row in rows])
            labels = [record.get("label") for record in records]
            scores[name] = defi_scores(labels, [row["label"] for row in rows])["macro_f1"]
        with replacing(path) as draft:
            draft.write_text(json.dumps(scores))
    return json.loads(path.read_bytes())


def summary(shares: Sequence[float]) -> str:
    spread = f" ± {percent(statistics.stdev(shares))}" if len(shares) > 1 else ""
    return percent(statistics.mean(shares)) + spread


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=[path.stem for path in STUDIES.glob("*.yaml")])
    parser.add_argument("--output-dir", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=torch.get_num_threads(), help="runs at once, a core each")
    parser.add_argument("overrides", nargs="*", help="for every variant, such as data_dir=corpora")
    args = parser.parse_intermixed_args()
    study = read_study(args.study)
    with ProcessPoolExecutor(args.jobs, get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = {
            name: [
                pool.submit(
                    train_and_score, recipe, study.scored_on, args.output_dir / name / str(recipe.seed)
                )
                for recipe in study.recipes(name, args.overrides)
            ]
            for name in study.variants
        }
        lines = [
            (name, *(summary([run.result()[data] for run in own]) for data in study.scored_on))
            for name, own in runs.items()
        ]
    print(markdown_table(("MacF", *study.scored_on), lines))


if __name__ == "__main__":
    main()
