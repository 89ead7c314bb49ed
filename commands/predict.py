"""Say whether documents state that events happened.

  hsan predict pairs.csv -o out.jsonl
  hsan predict --event "The port reopened" article.txt
  hsan predict --events watchlist.txt articles/ page.html memo.docx -o report.html

A table has the columns event (or start and end) and document, and may have id. A row that cannot be judged
gives an error record in its place, and the exit status is 1. A run with -o that was cut short resumes when
run again.
"""

import argparse
from pathlib import Path

from ..errors import HSANError
from ..files import MissingColumnsError, Pairs, as_events, read_events
from ..files.folders import NEVER_TABLE_SUFFIXES
from ..files.sources import STDIN
from ..files.table import is_table
from .options import add_input_arguments, add_model_arguments, add_table_arguments

_NAME_EVENTS = "name the events with --event or --events, or find them with `hsan scan`"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--event", action="append", help="an event to judge in each document; may be repeated"
    )
    parser.add_argument("--events", metavar="FILE", help="a watch-list: an event on each line, or a table")
    add_input_arguments(parser, "a table or a dataset; with --event or --events, also documents and folders")
    add_model_arguments(parser)
    parser.add_argument("--read-all", action="store_true", help="read the whole document before answering Uu")
    add_table_arguments(parser, ("id", "event", "document", "start", "end", "source", "date"))


def run(args: argparse.Namespace) -> int:
    from ..jobs import predict_job
    from .display import show_predictions
    from .inputs import input_names, lazy_model, open_inputs, run_command

    inputs = input_names(
        args, 'name a table, or an event and a document: hsan predict --event "..." article.txt'
    )
    job = predict_job(lazy_model(args), args.read_all)
    if args.event or args.events:
        if args.events == STDIN and STDIN in inputs:
            raise HSANError("the events and the documents cannot both come from standard input")
        events = as_events(args.event or ()) + (
            read_events(args.events, args.event_column) if args.events else []
        )
        with open_inputs(args, inputs, others=[args.events] if args.events else []) as documents:
            return run_command(args, job, Pairs(events, documents), show_predictions)

    if len(inputs) > 1:
        raise HSANError(
            f"expected one table, not {len(inputs)} inputs. For documents, give --event or --events"
        )
    table = open_inputs(args, inputs, required=("event", "document"), optional=("start", "end"))
    path = Path(inputs[0])
    if (path.is_dir() and not is_table(path)) or path.suffix.lower() in NEVER_TABLE_SUFFIXES:
        raise HSANError(f"{path} is not a table: {_NAME_EVENTS}")
    try:
        with table as rows:
            return run_command(args, job, rows, show_predictions)
    except MissingColumnsError as error:
        error.add_note("if that is an article and not a table, give --event or --events")
        raise
