"""Train a model from a recipe, or resume its training.

Any setting of the recipe can be overridden, as target.epochs=3 or --target.epochs 3.
With --folds, it cross-validates the recipe and prints the mean and deviation of each score.
"""

import argparse
import json
from pathlib import Path

from ..errors import HSANError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False
    parser.add_argument("recipe", help="a YAML file, such as recipes/smoke.yaml")
    parser.add_argument("--output-dir", type=Path, required=True, help="where the model and checkpoints go")
    parser.add_argument("--folds", type=int, metavar="K", help="cross-validate; the papers use 10")
    parser.add_argument("--rounds", type=int, default=5, metavar="N", help="of cross-validation (default: 5)")
    parser.set_defaults(overrides=[])  # takes the arguments that argparse does not know


def run(args: argparse.Namespace) -> int:
    from ..training.recipe import BaselineRecipe, ChooserRecipe, TrucidatorRecipe, read_recipe

    recipe = read_recipe(args.recipe, args.overrides)  # before the slow imports
    if isinstance(recipe, ChooserRecipe):
        if args.folds is not None:
            raise HSANError("--folds does not apply to the chooser, which reports its validation groups")
        from ..training.train_chooser import train_chooser

        train_chooser(recipe, args.output_dir)
        return 0

    from accelerate import PartialState

    from ..training.folds import cross_validate
    from ..training.train_baseline import train_baseline
    from ..training.train_hsan import train_hsan
    from ..training.train_trucidator import train_trucidator

    if args.folds is not None:
        scores = cross_validate(recipe, args.output_dir, args.folds, max(1, args.rounds))
        if PartialState().is_main_process:
            print(json.dumps(scores, indent=1))
    elif isinstance(recipe, TrucidatorRecipe):
        train_trucidator(recipe, args.output_dir)
    elif isinstance(recipe, BaselineRecipe):
        train_baseline(recipe, args.output_dir)
    else:
        train_hsan(recipe, args.output_dir)
    PartialState().destroy_process_group()
    return 0
