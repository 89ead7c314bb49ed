"""Build a corpus into Parquet splits and a dataset card.

`datasets.load_dataset(OUTPUT)` reads the result. Without --data-dir, a corpus that has a public address is
downloaded.
"""

import argparse
import sys
from pathlib import Path
from textwrap import shorten

from ..dataset_scripts import CORPORA, get_builder, get_corpus
from ..dataset_scripts.loading import NOTE_WIDTH
from ..errors import HSANError
from .terminal import say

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


def run(args: argparse.Namespace) -> int:
    if args.list:
        width = max(map(len, CORPORA))
        for corpus in CORPORA.values():
            print(f"{corpus.name:<{width}}  {corpus.summary} (licence: {corpus.licence.name})")
        return 0
    if args.name is None:
        raise HSANError("name a corpus; `hsan dataset --list` shows them")
    corpus = get_corpus(args.name)
    if args.output is None:
        raise HSANError("name the folder to write with -o")

    import datasets

    from ..dataset_scripts.export import export

    if not sys.stderr.isatty():
        datasets.disable_progress_bars()
    builder = get_builder(
        corpus.name, args.data_dir, **{option: getattr(args, option) for option in _OPTIONS}
    )
    splits = export(builder, args.output)
    for note in builder.notes:
        say(shorten(note, NOTE_WIDTH))
    say(f"wrote {args.output}: {', '.join(f'{split} {len(rows):,}' for split, rows in splits.items())}")
    return 0
