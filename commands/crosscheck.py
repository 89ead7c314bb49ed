"""Hold each article against the others on its event.

  hsan crosscheck articles.jsonl -o out.jsonl

A table has the columns event and document, and may have id and cluster. Without clusters, rows are grouped by
their event. This weighs the documents given to it, and knows no truth beyond them.
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import HSANError
from ..files import CROSSCHECK, BadRow, Record, Row, check_output, open_table, write_records
from ..files.records import is_stream
from ..files.sources import STDIN
from ..files.terminal import ProgressBar
from ..jobs.output import Tally, printer
from .options import (
    add_model_arguments,
    add_output_argument,
    add_table_arguments,
    read_options,
    table_columns,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", metavar="INPUT", help="a table or a dataset; - is standard input")
    add_output_argument(parser)
    add_model_arguments(parser)
    parser.set_defaults(model="trucidator")
    add_table_arguments(parser, ("id", "event", "document", "cluster"))


def run(args: argparse.Namespace) -> int:
    from ..jobs.sharding import Worker

    if args.input is None and sys.stdin.isatty():
        raise HSANError("name a table: hsan crosscheck articles.jsonl")
    if Worker.from_environment().world_size > 1:
        raise HSANError("crosscheck runs in one process, as a cluster cannot be split")
    source = args.input or STDIN
    with open_table(source, table_columns(args), read_options(args), optional=("id", "cluster")) as rows:
        total = sum(1 for _ in rows)  # which checks the whole table before the model loads
        if args.output:
            check_output(args.output, [source], total)

        from ..runtime.loading import load_trucidator

        model = load_trucidator(args.model, args.backend)
        with ProgressBar(total) as bar:
            records = crosscheck_rows(model, _counted(rows, bar))

    tally = Tally()
    if args.output and not is_stream(args.output):
        write_records(args.output, tally.counting(records), CROSSCHECK)
    elif args.output is None and sys.stdout.isatty():
        from .display import show_clusters

        show_clusters(tally.counting(records))
    else:
        with printer(args.output, lambda record, document: None) as write:
            for record in tally.counting(records):
                write(record, "")
    return tally.report()


def crosscheck_rows(model: Any, rows: Iterable[Row | BadRow]) -> list[Record]:
    """One record for each row of a table, in order. Errors name their row."""
    seen: list[BadRow | str] = []  # each row's fault, or its place

    def good() -> Iterator[dict]:
        for row in rows:
            seen.append(row if isinstance(row, BadRow) else row.place)
            if isinstance(row, Row):
                yield {"id": row.id, "event": row.event, "document": row.document, "cluster": row.cluster}

    results = iter(model.crosscheck(good()))
    records = []
    for item in seen:
        if isinstance(item, BadRow):
            records.append({"id": item.id, "error": item.error})
        else:
            record = next(results)
            records.append(record | {"error": f"{item}: {record['error']}"} if "error" in record else record)
    return records


def _counted(rows: Iterable[Row | BadRow], bar: ProgressBar) -> Iterator[Row | BadRow]:
    for row in rows:
        yield row
        bar.advance(1)
