"""Run the papers' experiments, and print each table with the claims that held. A killed study resumes."""

import argparse
import gc
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ...errors import HSANError
from .plan import PLAN, Plan, read_plan
from .runs import Runner
from .tables import Column, markdown, plot, write_results


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m hsan.benchmarks.study", description=__doc__)
    parser.add_argument(
        "tables", nargs="+", metavar="TABLE", help="main, ablations, source-size or trucidator"
    )
    parser.add_argument("--data-dir", required=True, help="the folder with the corpora")
    parser.add_argument("--output-dir", type=Path, required=True, help="for states, runs, tables and plots")
    parser.add_argument("--corpus", action="append", help="only this one of the plan's: rumours or chef")
    parser.add_argument("--plan", type=Path, default=PLAN, help="other systems, corpora or sizes")
    parser.add_argument(
        "--results", type=Path, metavar="FOLDER", help="write result files for the leaderboard"
    )
    args = parser.parse_args(arguments)
    try:
        _run(read_plan(args.plan), args)
    except (HSANError, OSError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")


def _run(plan: Plan, args: argparse.Namespace) -> None:
    corpora = args.corpus or list(plan.corpora)
    for kind, asked, known in ("table", args.tables, plan.tables), ("corpus", corpora, plan.corpora):
        if unknown := [name for name in asked if name not in known]:
            raise HSANError(f"the plan has no {kind} {unknown[0]!r}, only: {', '.join(known)}")
    runner = cache(lambda corpus: Runner(plan, corpus, args.data_dir, args.output_dir))
    for name in args.tables:
        table = plan.tables[name]
        suited = [each for each in corpora if any(plan.runs_on(s, plan.corpora[each]) for s in table.needed)]
        if not suited:
            raise HSANError(f"no system of the table {name} can run on {' or '.join(corpora)}")
        columns = [Column(table, runner(corpus)) for corpus in suited]
        text = markdown(table, columns)
        print(f"## {name}\n\n{text}", flush=True)
        (args.output_dir / f"{name}.md").write_text(text, encoding="utf-8")
        if table.curves:
            plot(table, columns, args.output_dir / f"{name}.svg")
        for column in columns if args.results else ():
            write_results(table, column, args.results)


if __name__ == "__main__":
    gc.freeze()  # each run ends with a full collection, which then need not walk the imported modules
    main()
