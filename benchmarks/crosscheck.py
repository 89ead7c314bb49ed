"""Whether cross-checking finds the false claims of the rumours corpus, beside three controls.

With --folds, this cross-validates a recipe over the training claims, which is how to choose its settings.
Without, it scores a trained model on the test split.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..clustering_trucidator import Article, Cluster
from ..configuration_trucidator import TrucidatorConfig
from ..dataset_scripts import load_corpus
from ..dataset_scripts.features import CorpusRow
from ..evaluate_defi.bootstrap import bootstrap, interval
from ..evaluate_defi.tables import markdown_table, percent
from ..modeling_trucidator import TrucidatorModel
from ..records import Record
from ..runtime.loading import load, load_trucidator
from ..training.clusters import (
    Answer,
    LabelledCluster,
    agreeing_clusters,
    labelled_clusters,
    learnable,
    read_articles,
)
from ..training.data import load_rows
from ..training.loop import Trainer
from ..training.recipe import TrucidatorRecipe, read_recipe
from ..training.train_trucidator import fit

METHODS = ("Trucidator", "Each document alone", "False if any document denies it", "Shuffled clusters")
_SHUFFLES = 5

Outcome = tuple[CorpusRow, list[float], bool]
"""A row, how often each method calls its claim false, and whether the model calls it a hallucination."""


def says_false(record: Record) -> bool:
    scores = record["scores"]
    return scores["CT-"] + scores["PS-"] > scores["CT+"] + scores["PS+"]


def outcomes(model: TrucidatorModel, clusters: Sequence[LabelledCluster]) -> Iterator[Outcome]:
    """The shuffled control keeps each document, and gives it the neighbours of a random other cluster."""
    rng = random.Random(0)
    for item in clusters:
        articles = item.cluster.articles
        others = [other.cluster.articles for other in clusters if other is not item]
        denied = any(article.label == "CT-" for article in articles)
        for row, article, record in zip(item.rows, articles, model.judge(item.cluster), strict=True):
            shuffled = np.mean([_among(model, article, rng.choice(others)) for _ in range(_SHUFFLES)])
            calls = [says_false(record), says_false(article.stated), denied, float(shuffled)]
            yield row, calls, record["hallucination"] > 0.5


def cross_validated(
    recipe: TrucidatorRecipe, clusters: list[LabelledCluster], extra: list[LabelledCluster], folds: int
) -> Iterator[Outcome]:
    """`extra` clusters are trained on in every fold."""
    config = TrucidatorConfig(
        **recipe.config, reader_size=clusters[0].cluster.articles[0].graph.states.shape[1]
    )
    order = random.Random(recipe.seed).sample(clusters, len(clusters))
    for fold in range(folds):
        train = [item for place, item in enumerate(order) if place % folds != fold]
        with TemporaryDirectory() as folder:
            model, _ = fit(Trainer(recipe, Path(folder)), recipe, config, train + extra, [], fold)
        yield from outcomes(model, order[fold::folds])


def truth_table(results: Sequence[Outcome]) -> str:
    rows, calls, _ = zip(*results, strict=True)
    false = np.array([[row["truth"] == "false"] for row in rows])
    right = np.where(false, calls, 1 - np.array(calls))
    claims = [row["cluster"] for row in rows]
    resampled = bootstrap(right, claims, lambda drawn: drawn.mean(0))
    lines = [
        (
            name,
            _with_interval(right[:, column].mean(), resampled[:, column]),
            _with_interval((right[:, 0] - right[:, column]).mean(), resampled[:, 0] - resampled[:, column])
            if column
            else "",
        )
        for column, name in enumerate(METHODS)
    ]
    return markdown_table(
        (f"{len(rows)} rows, {len(set(claims))} claims", "Right, %", "Trucidator's lead"), lines
    )


def hallucination_line(title: str, results: Sequence[tuple[CorpusRow, bool]]) -> tuple[str, int, int, str]:
    pairs = np.array([(Answer.of(row).hallucinated, flagged) for row, flagged in results])

    def f1(drawn: np.ndarray) -> float:
        return 2 * drawn.all(1).sum() / max(1, drawn.sum())

    resampled = bootstrap(pairs, [row["cluster"] for row, _ in results], f1)
    return title, len(pairs), int(pairs[:, 0].sum()), _with_interval(f1(pairs), resampled)


def generated_lines(model: TrucidatorModel, folder: Path) -> Iterator[tuple[str, int, int, str]]:
    """Each kind of generated row, against the real rows that are no false reports."""
    rows = load_corpus("table", folder)["test"].to_list()
    flagged = [record.get("hallucination", 0) > 0.5 for record in model.crosscheck(rows)]
    for method in ("substitution", "rewrite"):
        chosen = [
            (row, flag)
            for row, flag in zip(rows, flagged, strict=True)
            if row["method"] == method or not Answer.of(row).hallucinated
        ]
        yield hallucination_line(f"Generated by {method}", chosen)


def _among(model: TrucidatorModel, article: Article, others: list[Article]) -> bool:
    return says_false(model.judge(Cluster.of([article, *others], model.config.merge_duplicates))[0])


def _with_interval(value: float, resampled: np.ndarray) -> str:
    return "{} ({} to {})".format(*map(percent, (value, *interval(resampled))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", required=True)
    parser.add_argument("--model", default="trucidator")
    parser.add_argument("--generated", type=Path, help="a Factualusion folder, generated from the test split")
    parser.add_argument("--folds", type=int)
    parser.add_argument("--recipe", default="recipes/trucidator.yaml")
    parser.add_argument("overrides", nargs="*", help="of the recipe")
    args = parser.parse_args()

    generated = []
    if args.folds:
        recipe = TrucidatorRecipe.model_validate(read_recipe(args.recipe, args.overrides))
        reader, config = load(recipe.reader, recipe.backend), TrucidatorConfig(**recipe.config)
        rows = learnable(load_rows(recipe.target.data, args.data_dir, recipe.seed))
        agreeing = load_rows(recipe.agreeing, args.data_dir, recipe.seed)
        clusters = labelled_clusters(read_articles(reader, rows), rows, reader, config)
        extra = agreeing_clusters(read_articles(reader, agreeing), agreeing, recipe.seed)
        results = list(cross_validated(recipe, clusters, extra, args.folds))
    else:
        model = load_trucidator(args.model, "auto")
        rows = [row for row in load_corpus("rumours", args.data_dir)["test"] if row["truth"] != "unknown"]
        clusters = labelled_clusters(read_articles(model.reader, rows), rows, model.reader, model.config)
        results = list(outcomes(model, clusters))
        generated = list(generated_lines(model, args.generated)) if args.generated else []
    real = hallucination_line("Real false reports", [(row, flagged) for row, _, flagged in results])
    print(truth_table(results))
    print(markdown_table(("Hallucinations", "Rows", "Of which hallucinated", "F1"), [real, *generated]))


if __name__ == "__main__":
    main()
