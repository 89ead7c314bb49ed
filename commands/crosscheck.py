"""Hold reports against each other, or against sources that you trust.

  hsan crosscheck articles/
  hsan crosscheck articles.csv -o report.html
  hsan crosscheck summary.txt --trust article.pdf

A table has the column document, and may have id, event, cluster, source, date and trusted. Rows without a
cluster are grouped by their event, or else by story. This weighs the documents given to it, and knows no
truth beyond them. A run with -o that was cut short resumes when run again.
"""

import argparse
from contextlib import ExitStack
from functools import cache

from ..errors import HSANError
from ..files import BadRow, open_rows
from ..files.sources import STDIN
from .options import add_input_arguments, add_model_arguments, add_table_arguments, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, "documents and folders, or one table or dataset")
    parser.add_argument(
        "--trust",
        action="extend",
        nargs="+",
        default=[],
        metavar="SOURCE",
        help="documents or folders that are taken to be right; the inputs are checked against them",
    )
    add_model_arguments(parser)
    parser.set_defaults(model="trucidator")
    add_table_arguments(parser, ("id", "event", "document", "cluster", "source", "date", "trusted"))


def run(args: argparse.Namespace) -> int:
    from ..jobs.crosscheck import OPTIONAL, WithSources, crosscheck_job
    from ..runtime.loading import load_trucidator
    from .display_clusters import show_clusters
    from .inputs import input_names, open_inputs, run_command

    if len(args.trust) > 1 and not args.inputs:
        raise HSANError(
            "name what to check before its sources: hsan crosscheck summary.txt --trust article.pdf"
        )
    inputs = input_names(args, "name some documents, a folder or a table: hsan crosscheck articles/")
    if STDIN in inputs and STDIN in args.trust:
        raise HSANError("the documents and their sources cannot both come from standard input")
    job = crosscheck_job(
        cache(lambda: load_trucidator(args.model, args.backend)), all_sourced=bool(args.trust)
    )
    with ExitStack() as stack:
        rows = stack.enter_context(open_inputs(args, inputs, optional=OPTIONAL, others=args.trust))
        if args.trust:
            sources = stack.enter_context(open_rows(args.trust, options=read_options(args)))
            for source in sources:
                if isinstance(source, BadRow):  # without it, what it says would be called unsupported
                    raise HSANError(source.error)
            rows = WithSources(rows, sources)
        return run_command(args, job, rows, show_clusters)
