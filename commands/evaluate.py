"""Score a model, a baseline or a file of predictions against labelled rows.

  hsan evaluate labelled.csv --wrong wrong.xlsx --report report.html
  hsan evaluate labelled.csv --predictions theirs.jsonl
  hsan evaluate rumours --data-dir corpora --baseline cues --result cues.json

A table has the columns event, document and label, and may have id, cluster and evidence. A corpus is scored
on its test split unless --split names another. Piped, the output is one JSON object. A row that cannot be
judged counts as wrong, and the exit status is 1.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from ..dataset_scripts import CORPORA
from ..errors import HSANError
from ..files.sources import STDIN
from ..files.terminal import inert, say
from ..files.writers import json_line
from ..jobs.journal import Worker
from ..jobs.running import Tally
from ..labels import SCORED_LABELS
from .options import add_model_arguments, add_table_arguments, read_options, table_columns

_CORPUS_OPTIONS = ("language", "kind", "events", "batch", "wording")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="TABLE|DATASET", help="a table, a dataset, or a corpus's name")
    add_table_arguments(parser, ("id", "event", "document", "label", "cluster"))
    group = parser.add_argument_group("a corpus by name")
    group.add_argument(
        "--data-dir", type=Path, metavar="DIR", help="a folder of corpora, or the corpus's own"
    )
    for option in _CORPUS_OPTIONS:
        users = (corpus.name for corpus in CORPORA.values() if option in corpus.options)
        group.add_argument(f"--{option}", metavar="NAME", help=f"for {', '.join(users)}")
    add_model_arguments(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--baseline",
        choices=("majority", "train-majority", "cues", "nli"),
        help="score a baseline; for nli, --model may name the cross-encoder",
    )
    choice.add_argument("--predictions", metavar="FILE", help="score a file of predictions")
    parser.add_argument(
        "--prediction-column", metavar="NAME", help="(default: prediction, predicted, pred or label)"
    )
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
    _check_arguments(args)

    import datasets

    from ..baselines.registry import baseline_system, trained_system
    from ..evaluate_defi.evaluation import evaluate
    from ..evaluate_defi.gold import load_gold
    from ..evaluate_defi.outputs import Outputs
    from ..evaluate_defi.systems import System
    from ..runtime.folders import BASELINE, find_model, model_type

    if not sys.stderr.isatty():
        datasets.disable_progress_bars()
    outputs = Outputs(args.save_predictions, args.wrong, args.result, args.report)
    outputs.check([source for source in (args.source, args.predictions, args.data_dir) if source])
    options = {name: getattr(args, name) for name in _CORPUS_OPTIONS}
    gold = load_gold(args.source, table_columns(args), read_options(args), args.data_dir, **options)
    if args.predictions is not None:
        system = System.from_file(gold, args.predictions, args.prediction_column, args.id_column)
    elif args.baseline:
        system = baseline_system(gold, args.baseline, None if args.model == "default" else args.model)
    elif Path(args.model).is_dir() and model_type(find_model(args.model)) == BASELINE:
        system = trained_system(gold, find_model(args.model), args.backend)
    else:
        system = System.from_model(gold, args.model, args.backend)

    evaluation = evaluate(gold, system, args.limit, args.name, beside=next(iter(outputs.paths), None))
    if evaluation is None:  # another process reports
        return 0
    outputs.save(evaluation)
    scores, tally = evaluation.scores, Tally()
    if sys.stdout.isatty():
        _show(evaluation.title, scores)
    else:
        summary: Any = scores | evaluation.result.model_dump(include={"model", "data"})
        sys.stdout.buffer.write(json_line(summary))
    if absent := [label for label in SCORED_LABELS if not any(scores["confusion"][label].values())]:
        say(f"no gold label is {' or '.join(absent)}: MacF counts an F1 of 0 for each")
    for record in evaluation.records:
        tally.add([record])
    return tally.report()


def _check_arguments(args: argparse.Namespace) -> None:
    """Refuse options that would otherwise be ignored."""
    other = args.predictions is not None or args.baseline
    if other and (args.backend != "auto" or (args.model != "default" and args.baseline != "nli")):
        raise HSANError(
            "--backend and --model do not go with --predictions or --baseline, except --model with nli"
        )
    if args.prediction_column and args.predictions is None:
        raise HSANError("--prediction-column needs --predictions, which may name the labelled table itself")
    if args.predictions == args.source == STDIN:
        raise HSANError("the rows and the predictions cannot both come from standard input")
    if STDIN in (args.source, args.predictions) and Worker.from_environment().world_size > 1:
        raise HSANError("several processes cannot share standard input. Name a file")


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
