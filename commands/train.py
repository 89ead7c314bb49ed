"""Train a model from a recipe, or resume its training.

Any setting of the recipe can be overridden, as target.epochs=3 or --target.epochs 3.
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", help="a YAML file, such as recipes/smoke.yaml")
    parser.add_argument("--output-dir", type=Path, required=True, help="where the model and checkpoints go")
    parser.set_defaults(overrides=[])  # takes the arguments that argparse does not know


def run(args: argparse.Namespace) -> int:
    from ..training.recipe import Recipe, read_settings, validate

    recipe = validate(Recipe, read_settings(args.recipe, args.overrides))

    from ..training.train_hsan import train_hsan

    train_hsan(recipe, args.output_dir)
    return 0
