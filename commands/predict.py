"""Say whether documents state that events happened.

  hsan predict pairs.csv -o out.jsonl
  hsan predict --event "The port reopened" article.txt

A table has the columns event and document, and may have id. A row that cannot be judged gives an error
record in its place, and the exit status is 1. A run with -o that was cut short resumes when run again.
"""

import argparse
import json
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import HSANError
from ..files import PREDICTION, BadRow, Record, Row, check_output, open_table
from ..files.documents import Documents
from ..files.header import MissingColumnsError
from ..files.sources import STDIN
from ..runtime.names import digest_files, locate, model_files
from .options import (
    add_model_arguments,
    add_output_argument,
    add_table_arguments,
    read_options,
    table_columns,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="a table or a dataset; with --event, text files; - is standard input",
    )
    parser.add_argument(
        "--event", action="append", help="an event to judge in each text file; may be repeated"
    )
    add_output_argument(parser)
    add_model_arguments(parser)
    parser.add_argument(
        "--read-all", action="store_true", help="read every passage, not only those about the event"
    )
    add_table_arguments(parser, ("id", "event", "document"))


def run(args: argparse.Namespace) -> int:
    from ..jobs.batches import Job, run_job
    from .display import show_prediction

    inputs = _inputs(args)
    if args.output:
        check_output(args.output, inputs)

    @cache
    def model() -> Any:
        from ..runtime.loading import load

        return load(args.model, args.backend)

    def judge(rows: list[Row]) -> list[Record]:
        events, documents = [row.event for row in rows], [row.document for row in rows]
        return model().predict(events, documents, read_all=args.read_all)

    settings = json.dumps([_identify(args.model), args.backend, args.read_all])
    with _open_rows(inputs, args) as rows:
        try:
            return run_job(Job(rows, judge, settings, PREDICTION, show_prediction), args.output)
        except HSANError as error:
            if isinstance(error.__cause__, MissingColumnsError):
                error.add_note("if that is an article and not a table, give --event")
            raise


def _inputs(args: argparse.Namespace) -> list[str]:
    from ..jobs.sharding import Worker

    if not args.inputs and sys.stdin.isatty():
        raise HSANError('name a table, or an event and a text file: hsan predict --event "..." article.txt')
    inputs = args.inputs or [STDIN]
    if len(inputs) > 1 and not args.event:
        raise HSANError(f"expected one table, not {len(inputs)} inputs. For text files, give --event")
    if STDIN in inputs and Worker.from_environment().world_size > 1:
        raise HSANError("several processes cannot share standard input. Name a file")
    return inputs


def _open_rows(inputs: list[str], args: argparse.Namespace) -> AbstractContextManager[Iterable[Row | BadRow]]:
    if args.event:
        return nullcontext(Documents(inputs, args.event, args.encoding))
    return open_table(inputs[0], table_columns(args), read_options(args), optional=("id",))


def _identify(model: str) -> str:
    """Identify a model on disk by its content, so that a run never resumes with retrained weights."""
    folder = Path(locate(model))
    return digest_files(model_files(folder)) if folder.is_dir() else model
