"""A study's results as Markdown, as a plot, and as result files for the leaderboard."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from ...baselines.networks import network_class
from ...evaluate_defi.evaluation import evaluate
from ...evaluate_defi.gold import Gold
from ...evaluate_defi.results import Model, write_result
from ...evaluate_defi.systems import System
from ...evaluate_defi.tables import markdown_table, percent
from ...labels import LABELS
from ...records import Record
from .plan import Claim, Table
from .runs import Runner
from .scores import Scores, mean_f1

_NOT_RUN = "–"
_SCALE = "small frozen encoder"


class Column:
    """A table's systems on one corpus. Making it trains those that are not yet trained."""

    def __init__(self, table: Table, runner: Runner) -> None:
        names = [name for name in table.needed if runner.plan.runs_on(name, runner.corpus)]
        self.runner, self.title = runner, runner.corpus.title
        self.runs = {name: runner.runs(name) for name in names}
        train, test = (runner.gold(names[0], split) for split in ("train", "test"))
        self.scores = Scores(test, {name: [run.predictions for run in self.runs[name]] for name in names})
        [(commonest, _)] = Counter(row["label"] for row in train).most_common(1)
        self.floor = mean_f1([commonest] * len(test), [row["label"] for row in test])

    def score(self, name: str) -> str:
        if (seeds := self.scores.by_seed.get(name)) is None:
            return _NOT_RUN
        return f"{percent(statistics.mean(seeds))} ± {percent(statistics.stdev(seeds))}"

    def schedule(self, name: str) -> str:
        """The learning rate and the mean number of epochs. A star says that a run reached their limit."""
        if (runs := self.runs.get(name)) is None:
            return _NOT_RUN
        mark = "" if all(run.stopped_early for run in runs) else r"\*"
        return f"{runs[0].learning_rate:g}, {statistics.mean(run.epochs for run in runs):.0f}{mark}"

    def source_accuracy(self, name: str) -> str:
        shares = [run.source_accuracy for run in self.runs.get(name, ()) if run.source_accuracy is not None]
        return percent(statistics.mean(shares) if shares else None)

    def verdict(self, claim: Claim) -> tuple[str, str]:
        if (judged := self.scores.judge(claim)) is None:
            return _NOT_RUN, "not run"
        lead, rival = judged
        figure = f"{100 * lead.value:+.1f} ({100 * lead.low:+.1f} to {100 * lead.high:+.1f})"
        return figure + (f" on {rival}" if rival else ""), lead.verdict


def markdown(table: Table, columns: Sequence[Column]) -> str:
    """The scores, and then each claim with its verdict."""
    blocks = []
    if table.systems:
        header = ["System", *(cell for column in columns for cell in (column.title, "Rate, epochs"))]
        rows = [
            ["The commonest label", *(cell for each in columns for cell in (percent(each.floor), _NOT_RUN))]
        ]
        rows += [
            [name, *(cell for each in columns for cell in (each.score(name), each.schedule(name)))]
            for name in table.systems
        ]
        blocks.append(markdown_table(header, rows))
    if table.curves:
        header = [
            "System",
            "Questions",
            *(cell for each in columns for cell in (each.title, "Source, % exact")),
        ]
        rows = [
            [
                name,
                f"{size:,}",
                *(cell for each in columns for cell in (each.score(point), each.source_accuracy(point))),
            ]
            for name in table.curves
            for size, point in table.curve(name).items()
        ]
        blocks.append(markdown_table(header, rows))
    if table.claims:
        header = ["Claim", *(cell for column in columns for cell in (f"Lead on {column.title}", "Verdict"))]
        rows = [
            [claim.text, *(cell for each in columns for cell in each.verdict(claim))]
            for claim in table.claims
        ]
        blocks.append(markdown_table(header, rows))
    return "\n".join(blocks)


def plot(table: Table, columns: Sequence[Column], path: Path) -> None:
    """The paper's Figure 4. A bar is one standard deviation over the seeds."""
    figure = Figure(figsize=(3.8 * len(columns), 3), layout="constrained")
    for axes, column in zip(figure.subplots(1, len(columns), squeeze=False)[0], columns, strict=True):
        for name in table.curves:
            by_seed = column.scores.by_seed
            points = {size: by_seed[point] for size, point in table.curve(name).items() if point in by_seed}
            means, spreads = (
                [100 * measure(seeds) for seeds in points.values()]
                for measure in (statistics.mean, statistics.stdev)
            )
            axes.errorbar(list(points), means, spreads, marker="o", capsize=3, label=table.curves[name])
        axes.set(title=column.title, xlabel="Source questions", ylabel="Mean F1", xticks=[0, *table.sizes])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "hsan"}):  # small, and the same each time
        figure.savefig(path, metadata={"Date": None})


def write_results(table: Table, column: Column, folder: Path) -> None:
    """Write the first seed's result of each system that reads single documents, as `hsan evaluate` would."""
    runner, test = column.runner, column.runner.corpus.test
    folder.mkdir(parents=True, exist_ok=True)
    for name in table.systems:
        system, runs = runner.plan.systems[name], column.runs.get(name)
        if runs is None or system.model == "trucidator":
            continue
        recipe = runner.plan.recipe(system, runner.corpus)
        title = network_class(recipe.system).title if system.model == "baseline" else "HSAN"
        records: list[Record] = [{"label": LABELS[int(label)]} for label in runs[0].predictions]
        judge = System(
            Model(name=f"{name}, {_SCALE}", reimplements=title),
            lambda indexes, records=records: [records[index] for index in indexes],  # type: ignore[misc]
            can_shard=False,
        )
        evaluation = evaluate(Gold(runner.splits["test"], test.corpus, test.options, test.split), judge)
        assert evaluation
        stem = re.sub(r"[^a-z0-9]+", "-", name.lower())
        write_result(folder / f"{test.corpus}-study-{stem}.json", evaluation.result)
