"""Rank the results of `hsan evaluate --result`, or record them in a model's card.

  hsan leaderboard > leaderboard.md
  hsan leaderboard results/ mine.json
  hsan leaderboard --card exported/ --model default

Results on the same data share a table, with a paired test against the best. Piped, the output is Markdown.
"""

import argparse
import sys
from pathlib import Path

from ..errors import HSANError
from ..files.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results",
        nargs="*",
        type=Path,
        metavar="RESULT",
        help="files or folders (default: the package's results)",
    )
    parser.add_argument("--no-published", action="store_true", help="leave out the papers' own figures")
    group = parser.add_argument_group("a model's card")
    group.add_argument(
        "--card", type=Path, metavar="DIR", help="write .eval_results/ and the model-index there"
    )
    group.add_argument("--model", metavar="NAME", help="whose results to write, if there are several models")
    group.add_argument(
        "--hub-dataset",
        action="append",
        default=[],
        type=_name_and_id,
        metavar="NAME=ID",
        help="a dataset's id on the Hub, such as rumours=user/rumours; may be repeated",
    )


def run(args: argparse.Namespace) -> int:
    from ..evaluate_defi.results import read_results

    if (args.model or args.hub_dataset) and not args.card:
        raise HSANError("--model and --hub-dataset need --card")
    results = read_results(args.results)
    if args.card:
        from ..hub.card_results import write_card_results

        for path in write_card_results(args.card, results, dict(args.hub_dataset), args.model):
            say(f"wrote {path}")
        return 0

    from ..evaluate_defi.leaderboard import leaderboard_markdown

    markdown = leaderboard_markdown(results, published=not args.no_published)
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(markdown))
    else:
        sys.stdout.buffer.write(markdown.encode())
    return 0


def _name_and_id(text: str) -> tuple[str, str]:
    name, _, hub_id = text.rpartition("=")
    if not (name and hub_id):
        raise argparse.ArgumentTypeError(f"expected NAME=ID, such as rumours=user/rumours, not {text!r}")
    return name, hub_id
