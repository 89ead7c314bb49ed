"""The options of `hsan dataset factualusion`."""

import argparse
from dataclasses import fields
from typing import Any

from ..dataset_scripts.factualusion import NAME, Recipe
from ..dataset_scripts.factualusion.recipe import DEFAULT_MODEL, KEY_VARIABLE, LOCAL_NEW_TOKENS

_NUMBERS = {
    "seed": f"(default: {Recipe.seed})",
    "topics": "LDA topics in a split that has no clusters (default: one for 4 documents, up to 200)",
    "rewrites": "rewrite at most N documents; 0 needs no model (default: all that are not substituted)",
    "excerpt_bytes": f"how much of a document the model is given (default: {Recipe.excerpt_bytes})",
    "max_new_tokens": f"the length of a rewrite (default: {LOCAL_NEW_TOKENS}; none for an endpoint)",
    "batch_size": f"of a local model (default: {Recipe.batch_size})",
}


def add_recipe_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(f"options of {NAME}")
    group.add_argument("--base", metavar="NAME", help="the corpus to build on, such as dlef or table")
    group.add_argument(
        "--generate-from",
        type=lambda text: text.replace(",", " ").split(),
        metavar="SPLIT,...",
        help=f"(default: {','.join(Recipe.generate_from)})",
    )
    group.add_argument(
        "--rewrite-model", metavar="NAME|DIR", help=f"a chat model (default: {DEFAULT_MODEL}, for English)"
    )
    group.add_argument(
        "--endpoint",
        metavar="URL",
        help=f"an OpenAI-compatible API to send the documents to; its key is read from {KEY_VARIABLE}",
    )
    for name, text in _NUMBERS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=text)


def recipe_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the fields of `Recipe` that were given."""
    return {field.name: value for field in fields(Recipe) if (value := getattr(args, field.name)) is not None}
