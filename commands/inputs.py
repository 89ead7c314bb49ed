"""What `predict`, `scan` and `crosscheck` share: opening inputs, loading the model, and running the job."""

import argparse
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import HSANError
from ..files import Rows, check_output, open_rows, open_table
from ..files.folders import TABLE_SUFFIXES
from ..files.inputs import is_report
from ..files.results import RESULT_WRITERS
from ..files.sources import STDIN
from ..files.table import is_table
from ..jobs import Job, run_job
from ..jobs.journal import Worker
from ..jobs.running import Show
from ..runtime.names import SHIPPED
from .options import read_options, table_columns


def input_names(args: argparse.Namespace, usage: str) -> list[str]:
    """Return `args.inputs`, or standard input. `usage` is the message for someone who gave neither."""
    if not args.inputs and sys.stdin.isatty():
        raise HSANError(usage)
    inputs = args.inputs or [STDIN]
    if STDIN in inputs and Worker.from_environment().world_size > 1:
        raise HSANError("several processes cannot share standard input. Name a file")
    return inputs


def open_inputs(
    args: argparse.Namespace,
    inputs: Sequence[str],
    *,
    required: Collection[str] = ("document",),
    optional: Collection[str] = (),
    others: Sequence[str] = (),
) -> AbstractContextManager[Rows]:
    """Open a table, or documents, once the output is known to replace none of them.

    Only a table can have a `required` event. `others` are more files that the command reads.
    """
    skip = [Path(name) for name in others]
    if output := args.output:
        # An earlier run's output may lie among the documents.
        ours = output.suffix.lower() in TABLE_SUFFIXES or is_report(output)
        folders = [name for name in inputs if ours and "event" not in required and _holds_documents(name)]
        guarded = [name for name in (*inputs, *others) if name not in folders]
        check_output(output, guarded, suffixes=RESULT_WRITERS)
        skip.append(output)
    columns, options, optional = (
        table_columns(args),
        read_options(args),
        ("id", "source", "date", "title", *optional),
    )
    if "event" in required:
        return open_table(inputs[0], columns, options, required=required, optional=optional)
    return open_rows(inputs, columns, options, required=required, optional=optional, skip=skip)


def _holds_documents(name: str) -> bool:
    return Path(name).is_dir() and not is_table(name)


def lazy_model(args: argparse.Namespace) -> Callable[[], Any]:
    """Return a function that loads the model at its first call."""

    @cache
    def model() -> Any:
        from ..runtime.loading import load

        return load(args.model, args.backend)

    return model


def run_command(args: argparse.Namespace, job: Job, rows: Rows, show: Show) -> int:
    """Run a job with the command's `-o`, `--keep`, `--model` and `--backend`."""
    return run_job(job, rows, args.output, show, keep=args.keep, identify=lambda: _identify(args))


def _identify(args: argparse.Namespace) -> str:
    from ..runtime.folders import find_model, model_identity

    if args.model not in SHIPPED:  # so that the commit that is identified is the one that loads
        args.model = find_model(args.model)
    return f"{model_identity(args.model)} {args.backend}"
