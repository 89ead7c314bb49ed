"""Find the events in documents, and say which are stated, denied or hedged, and on whose word.

  hsan scan article.txt
  hsan scan articles/ --label CT-,PS+
  hsan scan articles.csv -o events.xlsx

A table has the column document, and may have id. There is one record for each distinct event. A document
that cannot be read gives an error record, and the exit status is 1. A run with -o that was cut short resumes
when run again.
"""

import argparse
from functools import partial

from ..errors import HSANError
from ..labels import LABELS, MEANINGS, parse_label
from .options import add_input_arguments, add_model_arguments, add_table_arguments

_BY_MEANING = {meaning: label for label, meaning in MEANINGS.items()}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, "documents, folders, a table or a dataset")
    parser.add_argument(
        "--label",
        type=_labels,
        action="extend",
        metavar="A,B",
        help=f"keep only the events with these labels, of {', '.join(LABELS)}",
    )
    add_model_arguments(parser)
    add_table_arguments(parser, ("id", "document", "source", "date"))


def run(args: argparse.Namespace) -> int:
    from ..jobs import scan_job
    from .display_scans import show_scans
    from .inputs import input_names, lazy_model, open_inputs, run_command

    inputs = input_names(args, "name documents, a folder or a table: hsan scan article.txt")
    job = scan_job(lazy_model(args), set(args.label or LABELS))
    with open_inputs(args, inputs) as rows:
        return run_command(args, job, rows, partial(show_scans, labels=args.label))


def _labels(text: str) -> list[str]:
    names = [name.strip() for name in text.replace("，", ",").strip(", ").split(",")]
    try:
        return [_BY_MEANING.get(name.lower()) or parse_label(name) for name in names]
    except HSANError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
