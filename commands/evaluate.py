"""Score a model, a baseline or a file of predictions against labelled rows.

  hsan evaluate labelled.csv --wrong wrong.xlsx --report report.html
  hsan evaluate labelled.csv --predictions theirs.jsonl
  hsan evaluate rumours --data-dir corpora --baseline cues --result cues.json

A table has the columns event, document and label, and may have id, cluster and evidence. A corpus is scored
on its test split unless --split names another. Piped, the output is one JSON object. A row that cannot be
judged counts as wrong, and the exit status is 1.
"""

import argparse
import importlib
import os
import random
import sys
from pathlib import Path
from typing import Any

from ..errors import HSANError
from ..files import PREDICTION, Record, check_output, write_records
from ..files.records import is_stream
from ..files.terminal import inert, say
from ..files.writers import json_line
from ..jobs.running import Tally
from ..labels import SCORED_LABELS
from .contestants import add_contestant_arguments, check_contestant, collect
from .labelled import add_source_arguments, load_labelled

_WRONG = {"id": str, "event": str, "gold": str, **PREDICTION, "document": str}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser)
    add_contestant_arguments(parser)
    parser.add_argument(
        "--limit", type=int, metavar="N", help="score a sample of N rows, the same one each time"
    )
    group = parser.add_argument_group("saving")
    group.add_argument(
        "--save-predictions", type=Path, metavar="FILE", help="as `hsan predict -o` writes them"
    )
    group.add_argument(
        "--wrong", type=Path, metavar="FILE", help="the wrong rows, in any of the same formats"
    )
    group.add_argument("--result", type=Path, metavar="FILE.json", help="a result for `hsan leaderboard`")
    group.add_argument("--report", type=Path, metavar="FILE.html", help="the tables, with plots")
    group.add_argument("--name", help="what the result and the report call the model")


def run(args: argparse.Namespace) -> int:
    check_contestant(args)
    if args.limit is not None and args.limit < 1:
        raise HSANError(f"--limit must be at least 1, not {args.limit}")
    _check_outputs(args)

    import datasets

    from ..evaluate_defi.recording import make_result
    from ..evaluate_defi.results import Model, write_result
    from ..evaluate_defi.scoring import score

    if not sys.stderr.isatty():
        datasets.disable_progress_bars()
    gold = load_labelled(args, args.split)
    total = len(gold.rows)
    chosen = sorted(random.Random(0).sample(range(total), min(args.limit or total, total)))
    rows = [gold.rows[index] for index in chosen]
    answers, description = collect(args, gold, chosen)
    tally = Tally()
    records = list(tally.counting(map(_with_id, rows, answers)))

    scores = score(rows, records)
    model = Model.model_validate(description | ({"name": args.name} if args.name else {}))
    origin = gold.origin | {"sampled_from": total if len(rows) < total else None}
    result = make_result(model, origin, rows, records, scores)
    title = f"{model.name} on {result.data.title}"

    if args.save_predictions:
        write_records(args.save_predictions, records, PREDICTION)
    if args.wrong:
        wrong = (
            {
                "id": row["id"],
                "event": row["event"],
                "gold": row["label"],
                **record,
                "document": row["document"],
            }
            for row, record in zip(rows, records, strict=True)
            if record.get("label") != row["label"]
        )
        write_records(args.wrong, wrong, _WRONG)
    if args.result:
        write_result(args.result, result)
    if args.report:
        from ..evaluate_defi.report import write_report

        write_report(args.report, title, scores)

    if sys.stdout.isatty():
        _show(title, scores)
    else:
        sys.stdout.buffer.write(json_line(scores | result.model_dump(include={"model", "data"})))
    if absent := [label for label in SCORED_LABELS if not any(scores["confusion"][label].values())]:
        say(f"no gold label is {' or '.join(absent)}: MacF counts an F1 of 0 for each")
    return tally.report()


def _with_id(row: Record, record: Record) -> Record:
    if "error" in record:
        return {"id": row["id"], "error": f"id {row['id']}: {record['error']}"}
    return {"id": row["id"], **record}


def _check_outputs(args: argparse.Namespace) -> None:
    """Refuse, before any work is done, what could not be saved."""
    tables = [path for path in (args.save_predictions, args.wrong, args.result) if path]
    outputs = [*tables, *filter(None, [args.report])]
    inputs = [source for source in (args.source, args.predictions, args.data_dir) if source]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise HSANError("two outputs have the same name. Give each its own")
    if any(map(is_stream, outputs)):
        raise HSANError("an output is a device or a pipe. Name a file")
    if args.result and args.result.suffix.lower() != ".json":
        raise HSANError(f"the result {args.result} must end in .json")
    for path in tables:
        check_output(path, inputs)
    if report := args.report:
        if report.suffix.lower() != ".html" or report.is_dir():
            raise HSANError(f"the report {report} must be a file that ends in .html")
        if report.resolve() in {Path(source).resolve() for source in inputs}:
            raise HSANError(f"the report {report} would replace the input. Choose another name")
        if not (report.resolve().parent.is_dir() and os.access(report.resolve().parent, os.W_OK)):
            raise HSANError(f"cannot write {report}: its folder is missing or read-only")
        importlib.import_module("matplotlib")


def _show(title: str, scores: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from ..evaluate_defi.tables import confusion_table, summary_table

    console = Console(highlight=False, markup=False, emoji=False)
    console.print(inert(title), style="bold")
    console.print(f"{scores['rows']:,} rows in {scores['clusters']:,} clusters")
    for (first, *others), *rows in (summary_table(scores), confusion_table(scores)):
        table = Table(first, *(Column(name, justify="right") for name in others), box=box.SIMPLE_HEAD)
        for row in rows:
            table.add_row(*row)
        console.print(table)
