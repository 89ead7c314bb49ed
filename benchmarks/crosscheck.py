"""What `crosscheck` finds, beside its controls: false claims, forgeries, changed details, and stories.

Choose settings with --split validation. The test split is for reporting.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..clustering_trucidator import name_clusters
from ..dataset_scripts import load_corpus
from ..dataset_scripts.factualusion.substitution import substitute
from ..dataset_scripts.features import CorpusRow
from ..disk import digest
from ..evaluate_defi.bootstrap import bootstrap, interval
from ..evaluate_defi.tables import markdown_table, percent
from ..labels import SIDES
from ..processing_trucidator import TrucidatorProcessor
from ..records import Record
from ..runtime.loading import load_trucidator
from ..text_sentences import Span, split_sentences
from ..training.clusters import Answer, StandIn, by_cluster, labelled_clusters, read_articles
from ..witnesses_trucidator import Cluster
from .alterations import alterations, plain_diff, touches

HEADER = ("Figure", "On", "Trucidator", "Control", "Its score", "Trucidator's lead")
COUNTED_INCIDENTS = 20
SUMMARIES = {"qags": 40, "edited_summaries": 70}
REPORTS_BESIDE_A_REWRITE = 8
SUBSTITUTED_SHARE = 0.3
_SHUFFLED_NEIGHBOURS = 8

Line = tuple[str, ...]
Statistic = Callable[[np.ndarray, np.ndarray], float]
"""Of a method's answers, and the right ones."""


def mean(answers: np.ndarray, gold: np.ndarray) -> float:
    return float(answers.mean())


def accuracy(answers: np.ndarray, gold: np.ndarray) -> float:
    return float((answers == gold).mean())


def balanced_accuracy(answers: np.ndarray, gold: np.ndarray) -> float:
    return float(np.mean([(answers[gold == value] == value).mean() for value in np.unique(gold)]))


def f1(answers: np.ndarray, gold: np.ndarray) -> float:
    return float(2 * (answers * gold).sum() / max(1, answers.sum() + gold.sum()))


def harmonic_mean(precision: np.ndarray, recall: np.ndarray) -> float:
    return float(2 / (1 / precision.mean() + 1 / recall.mean()))


def compare(
    figure: str,
    control: str,
    rows: Sequence[tuple],
    statistic: Statistic,
    show: Callable[[float], str] = percent,
) -> Line:
    """A row is (cluster, our answer, the right one, the control's answer, the right one for the control)."""
    values = np.array([row[1:] for row in rows], float)
    clusters = [row[0] for row in rows]

    def scores(drawn: np.ndarray) -> list[float]:
        ours, theirs = statistic(*drawn[:, :2].T), statistic(*drawn[:, 2:].T)
        return [ours, theirs, ours - theirs]

    ours, theirs, lead = (
        "{} ({} to {})".format(*map(show, (score, *interval(resampled))))
        for score, resampled in zip(scores(values), bootstrap(values, clusters, scores).T, strict=True)
    )
    return figure, f"{len(rows):,} in {len(set(clusters))} clusters", ours, control, theirs, lead


def says_false(record: Record) -> bool:
    return sum(SIDES[label] * score for label, score in record["scores"].items()) < 0


def denied_by_a_peer(records: Sequence[Record]) -> list[bool]:
    """The control for `hallucination`: a document states the event, and another denies it."""
    denied = {record["cluster"] for record in records if record["stated"]["label"] == "CT-"}
    return [record["stated"]["label"] == "CT+" and record["cluster"] in denied for record in records]


def checked_claims(args: argparse.Namespace, split: str) -> list[CorpusRow]:
    return [row for row in load_corpus("rumours", args.data_dir)[split] if row["truth"] != "unknown"]


def verdicts(model: Any, args: argparse.Namespace) -> Iterator[Line]:
    rows, rng = checked_claims(args, args.split), random.Random(0)
    processor = TrucidatorProcessor(model.reader, model.config)
    clusters = labelled_clusters(read_articles(processor, rows), rows, processor)
    calls, flags = [], []
    for item in clusters:
        articles, records = item.cluster.articles, model.judge(item.cluster)
        vote = any(article.label == "CT-" for article in articles)
        others = rng.choice([other for other in clusters if other is not item]).cluster.articles
        for row, article, record, rule in zip(
            item.rows, articles, records, denied_by_a_peer(records), strict=True
        ):
            [shuffled, *_] = model.judge(Cluster([article, *others[:_SHUFFLED_NEIGHBOURS]], model.config))
            controls = vote, says_false(article.stated), says_false(shuffled)
            calls.append((row["cluster"], says_false(record), row["truth"] == "false", controls))
            gold = Answer.of(row).hallucinated
            flags.append((row["cluster"], record["hallucination"] > 0.5, gold, rule, gold))
    for place, control in enumerate(("false if any denies it", "each document alone", "shuffled neighbours")):
        table = [(cluster, ours, gold, controls[place], gold) for cluster, ours, gold, controls in calls]
        yield compare("Rumours: right on checked claims, %", control, table, accuracy)
    yield compare("Hallucination F1: real false reports", "states it, and a peer denies it", flags, f1)


def forgeries(model: Any, args: argparse.Namespace) -> Iterator[Line]:
    """Each kind is scored against the real rows that are no false reports."""

    def line(figure: str, real: list[CorpusRow], forged: list[CorpusRow]) -> Line:
        records = model.crosscheck(real + forged)
        table = [
            (row["cluster"], record["hallucination"] > 0.5, number >= len(real), rule, number >= len(real))
            for number, (row, record, rule) in enumerate(
                zip(real + forged, records, denied_by_a_peer(records), strict=True)
            )
            if number >= len(real) or not Answer.of(row).hallucinated
        ]
        return compare(f"Hallucination F1: {figure}", "states it, and a peer denies it", table, f1)

    rows = checked_claims(args, args.split)
    chosen = random.Random(0).sample(rows, round(SUBSTITUTED_SHARE * len(rows)))
    copies = [copy | {"id": f"{row['id']}~"} for row in chosen for copy in substitute([row], 0)]
    yield line("substitutions", rows, copies)

    if args.generated:
        rows = load_corpus("table", args.generated)[args.split].to_list()
        real, rewrites = ([row for row in rows if row["method"] == method] for method in ("", "rewrite"))
    else:  # ours are on the validation claims alone, as writing them meant reading the claims
        real = load_corpus("rumours", args.data_dir)["validation"].to_list()
        events = {row["cluster"]: row["event"] for row in real}
        rewrites = [
            row | {"event": events[row["cluster"]]} for row in load_corpus("rumour_rewrites")["validation"]
        ]
    claims = {row["cluster"] for row in rewrites}
    beside = [group[:REPORTS_BESIDE_A_REWRITE] for group in by_cluster(real) if group[0]["cluster"] in claims]
    yield line("rewrites", [row for group in beside for row in group], rewrites)


def details(model: Any, args: argparse.Namespace) -> Iterator[Line]:
    """Marking a detail needs no reader, so it runs only on the sample whose conflicts are counted."""
    groups = by_cluster(load_corpus("incidents", args.data_dir)[args.split].to_list())
    stand_in, rng = StandIn(TrucidatorProcessor(model.reader, model.config), [], []), random.Random(0)

    def marks(rows: list[CorpusRow], number: int, spots: list[Span]) -> tuple[bool, int, bool, int]:
        item = stand_in.cluster(
            [row | {"event": "It happened", "label": "CT+"} for row in rows], random.Random(0)
        )
        ours = [(each["start"], each["end"]) for each in model.judge(item.cluster)[number]["conflicts"]]
        return (
            touches(ours, spots),
            0,
            touches(plain_diff([row["document"] for row in rows], number), spots),
            0,
        )

    found, alarms, counts = [], [], []
    for rows in groups:
        for _, number, text, before, after in alterations([row["document"] for row in rows], rng):
            changed = [*rows[:number], rows[number] | {"document": text}, *rows[number + 1 :]]
            found.append((rows[0]["cluster"], *marks(changed, number, after)))
            alarms.append((rows[0]["cluster"], *marks(rows, number, before)))
    for rows in rng.sample(groups, min(COUNTED_INCIDENTS, len(groups))):
        for number, record in enumerate(model.crosscheck(rows)):
            diff = plain_diff([row["document"] for row in rows], number)
            counts.append((record["cluster"], len(record["conflicts"]), 0, len(diff), 0))
    yield compare("A changed age or weekday is marked, %", "plain diff", found, mean)
    yield compare("The same spot, untouched, is marked, %", "plain diff", alarms, mean)
    yield compare("Conflicts in an untouched report", "plain diff", counts, mean, "{:.2f}".format)


def summaries(model: Any, args: argparse.Namespace) -> Iterator[Line]:
    """A summary is faithful if each of its sentences is."""
    for corpus, title in (
        ("qags", "Machine-written summaries"),
        ("edited_summaries", "Summaries with a fact changed"),
    ):
        table = []
        groups = by_cluster(load_corpus(corpus, args.data_dir)[args.split].to_list())
        for rows in random.Random(0).sample(groups, min(SUMMARIES[corpus], len(groups))):
            summary, source = " ".join(row["summary"] for row in rows), rows[0]["document"]
            pair = [{"cluster": 0, "document": summary}, {"cluster": 0, "document": source, "trusted": True}]
            sentences = [summary[start:end] for start, end in split_sentences(summary)]
            control = any(record.get("label") != "CT+" for record in model.predict(sentences, source))
            gold = not all(row["faithful"] for row in rows)
            table.append(
                (digest([source]), model.crosscheck(pair)[0]["hallucination"] > 0.5, gold, control, gold)
            )
        yield compare(f"{title}: balanced accuracy", "`predict` on each sentence", table, balanced_accuracy)


def b_cubed(found: Sequence, gold: Sequence) -> list[tuple[float, float]]:
    """Each document's precision and recall."""
    both, by_found, by_gold = Counter(zip(found, gold, strict=True)), Counter(found), Counter(gold)
    return [(both[a, b] / by_found[a], both[a, b] / by_gold[b]) for a, b in zip(found, gold, strict=True)]


def stories(model: Any, args: argparse.Namespace) -> Iterator[Line]:
    """The control knows each article's topic, and so confuses only the two stories within one."""
    rows = load_corpus("ecb_stories", args.data_dir)["test" if args.split == "test" else "train"].to_list()
    random.Random(0).shuffle(rows)
    gold = [row["cluster"] for row in rows]
    ours = name_clusters([{"document": row["document"]} for row in rows], model.reader.processor.chooser)
    topics = [name.removesuffix("plus") for name in gold]
    table = [
        (name, *a, *b) for name, a, b in zip(gold, b_cubed(ours, gold), b_cubed(topics, gold), strict=True)
    ]
    yield compare("Grouping by story, B³ F1", "the true topics", table, harmonic_mean)


PARTS = {part.__name__: part for part in (details, summaries, verdicts, forgeries, stories)}


def remember_readings(reader: Any) -> None:
    """Most documents are judged several times, and the reader need run only once."""
    run, known = reader.run, {}

    def remembering(batch: dict[str, np.ndarray], outputs: Sequence[str]) -> dict[str, np.ndarray]:
        key = digest([*outputs, *(values.tobytes() for values in batch.values())])
        if key not in known:
            known[key] = run(batch, outputs)
        return known[key]

    reader.run = remembering


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", required=True)
    parser.add_argument("--model", default="trucidator")
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--generated", type=Path, help="a Factualusion folder, whose rewrites replace ours")
    args = parser.parse_args()
    model = load_trucidator(args.model, "auto")
    remember_readings(model.reader)
    print(markdown_table(HEADER, [line for part in args.only for line in PARTS[part](model, args)]))


if __name__ == "__main__":
    main()
