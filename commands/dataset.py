"""Build a corpus into Parquet splits and a dataset card.

`datasets.load_dataset(OUTPUT)` reads the result. Without --data-dir, a corpus that has a public address is
downloaded.
"""

import argparse
import sys
from pathlib import Path

from ..dataset_scripts import CORPORA, factualusion, get_corpus
from ..dataset_scripts.loading import build_corpus
from ..errors import HSANError
from ..files.terminal import say
from .factualusion import add_recipe_arguments, recipe_options

_OPTIONS = list(dict.fromkeys(option for corpus in CORPORA.values() for option in corpus.options))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the corpus")
    parser.add_argument("--list", action="store_true", help="show the corpora and their licences")
    parser.add_argument(
        "--data-dir",
        type=Path,
        metavar="DIR",
        help="a folder of corpora, or the corpus's own; for table, dlef and eb_dlef also a file",
    )
    parser.add_argument("-o", "--output", type=Path, help="the folder to write")
    group = parser.add_argument_group("options of some corpora")
    for option in _OPTIONS:
        users = [corpus for corpus in CORPORA.values() if option in corpus.options]
        group.add_argument(
            f"--{option.replace('_', '-')}",
            metavar="|".join(users[0].choices(option)) or "NAME",
            help=f"for {', '.join(corpus.name for corpus in users)}",
        )
    add_recipe_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.list:
        width = max(map(len, CORPORA))
        for corpus in CORPORA.values():
            print(f"{corpus.name:<{width}}  {corpus.summary} (licence: {corpus.licence.name})")
        print(f"{factualusion.NAME:<{width}}  {factualusion.SUMMARY} (licence: its base's)")
        return 0
    if args.name is None:
        raise HSANError("name a corpus; `hsan dataset --list` shows them")
    recipe = _recipe(args)
    corpus = get_corpus(args.base if recipe else args.name)
    if args.output is None:
        raise HSANError("name the folder to write with -o")

    import datasets

    if not sys.stderr.isatty():
        datasets.disable_progress_bars()
    options = {option: getattr(args, option) for option in _OPTIONS}
    splits, notes = build_corpus(corpus.name, args.data_dir, args.output, recipe, **options)
    for note in notes:
        say(note)
    say(f"wrote {args.output}: {', '.join(f'{split} {len(rows):,}' for split, rows in splits.items())}")
    return 0


def _recipe(args: argparse.Namespace) -> factualusion.Recipe | None:
    """Return Factualusion's recipe, if that is the corpus to build."""
    options = recipe_options(args)
    if args.name == factualusion.NAME:
        if args.base in (None, factualusion.NAME):
            raise HSANError("name the corpus to build on with --base, such as dlef, rumours or table")
        return factualusion.Recipe(**options)
    if stray := "base" if args.base else next(iter(options), None):
        raise HSANError(f"--{stray.replace('_', '-')} is an option of {factualusion.NAME} only")
    return None
