"""Hold each article against the others on its event.

  hsan crosscheck articles.jsonl -o out.jsonl

A table has the columns event and document, and may have id and cluster. Without clusters, rows are grouped by
their event. This weighs the documents given to it, and knows no truth beyond them.
"""

import argparse
from functools import cache

from .options import add_input_arguments, add_model_arguments, add_table_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, "a table or a dataset")
    add_model_arguments(parser)
    parser.set_defaults(model="trucidator")
    add_table_arguments(parser, ("id", "event", "document", "cluster"))


def run(args: argparse.Namespace) -> int:
    from ..jobs.crosscheck import crosscheck_job
    from ..runtime.loading import load_trucidator
    from .display import show_clusters
    from .inputs import input_names, open_inputs, run_command

    inputs = input_names(args, "name a table: hsan crosscheck articles.jsonl")
    job = crosscheck_job(cache(lambda: load_trucidator(args.model, args.backend)))
    with open_inputs(args, inputs, required=("event", "document"), optional=("cluster",)) as rows:
        return run_command(
            args, job, rows, lambda results: show_clusters(r for _, own in results for r in own)
        )
