"""Score a model on the development sets: validation splits, and rows of them made harder."""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from ..dataset_scripts import load_corpus
from ..dataset_scripts.features import CorpusRow
from ..evaluate_defi.scoring import score
from ..evaluate_defi.tables import markdown_table, percent
from ..labels import ROLES
from ..records import Record
from ..runtime.loading import load

COLUMNS = ("Rows", "Right", "Mean recall", "MacF", "ECE", "Evidence", "Cue", "Speaker")
NEWS, OWN_WORDS = "News, en", "The same events in other words"
_FILLER_WORDS = 800  # on each side of a buried article


def development_sets(data_dir: Path, limit: int) -> Iterator[tuple[str, list[CorpusRow]]]:
    """Each set's title, with a seeded sample of its rows. Wordings of one event are sampled together."""

    def rows(corpus: str, count: int = limit, labels: Sequence[str] = (), **options: str) -> list[CorpusRow]:
        found = load_corpus(corpus, data_dir, **options)["validation"].to_list()
        found = [row for row in found if not labels or row["label"] in labels]
        return sorted(found, key=lambda row: random.Random(_event_id(row)).random())[:count]

    def real(count: int = limit, **options: str) -> list[CorpusRow]:
        return rows("real", count, batch="third", **options)

    news, half = real(language="en", wording="text"), limit // 2
    yield NEWS, news
    yield OWN_WORDS, real(language="en", wording="own")
    yield "The same events in other languages", real(language="en", wording="foreign")
    yield (
        "Main events, without the first line",
        [without_first_line(row) for row in real(half, language="en", wording="text", events="main")],
    )
    yield "A late verdict", real(half, events="late", wording="text")
    yield "News inside 1,600 words of other news", buried(news[:half], data_dir)
    yield "News, zh", real(language="zh", wording="text")
    yield (
        "News in es, fr and de",
        [
            row
            for code in ("es", "fr", "de")
            for row in rows("parallel", limit // 3, language=code, wording="text")
        ],
    )
    for language in ("en", "zh"):
        yield f"Bare clauses, {language}", rows("real", batch="fourth", events="bare", language=language)
    yield "Implied, or only on the topic", rows("real", batch="fourth", events="side", wording="text")
    yield "Unrelated pairs", unrelated(real(4 * limit, wording="text"), data_dir)
    for language in ("en", "zh"):
        yield f"Plain sentences, {language}", rows("frames", language=language, kind="clause")
    yield "Another story's verdict", rows("frames", kind="other_story")
    yield "Hard cases, en and zh", rows("written", kind="hard")
    yield "CHEF, supported or refuted", rows("chef", labels=("CT+", "CT-"))
    yield "Guokr, true or false", rows("guokr", half, labels=("CT+", "CT-"))
    yield "WiCE, supported or not", rows("wice")
    yield "Rumours", rows("rumours")


def without_first_line(row: CorpusRow) -> CorpusRow:
    """The row without its headline, unless it has none or all its evidence is there."""
    cut = row["document"].find("\n", 0, 150) + 1
    kept = all(span["start"] < cut for span in row["evidence"])
    return row if kept else _moved(row, row["document"][cut:], -cut)


def buried(rows: list[CorpusRow], data_dir: Path) -> list[CorpusRow]:
    """Each article among others, some of which deny or confirm reports of their own."""
    others = list(
        load_corpus("written", data_dir, kind="news", language="en", events="main")["train"]["document"]
    )
    rng = random.Random(0)

    def filler() -> str:
        text = ""
        while text.count(" ") < _FILLER_WORDS:
            text += rng.choice(others) + "\n\n"
        return text

    sides = ((filler(), filler()) for _ in rows)
    return [
        _moved(row, f"{before}{row['document']}\n\n{after}", len(before))
        for row, (before, after) in zip(rows, sides, strict=True)
    ]


def unrelated(rows: list[CorpusRow], data_dir: Path) -> list[CorpusRow]:
    """Each event with an article from another corpus, and so on another story."""
    rng = random.Random(0)
    articles = sorted(set(load_corpus("parallel", data_dir, language="en")["validation"]["document"]))
    return [{"event": row["event"], "document": rng.choice(articles), "label": "Uu"} for row in rows]


def measure(rows: list[CorpusRow], records: list[Record]) -> list[object]:
    """A value for each of `COLUMNS`. MacF needs rows of all three of its labels."""
    scores = score(rows, records)
    confusion = {gold: counts for gold, counts in scores["confusion"].items() if sum(counts.values()) >= 10}
    values = (
        scores["accuracy"],
        mean(counts[gold] / sum(counts.values()) for gold, counts in confusion.items()),
        scores["macro_f1"] if {"CT+", "CT-", "PS+"} <= confusion.keys() else None,
        scores["ece"],
        scores["evidence_overlap"],
        *(role_f1(rows, records, role) for role in ROLES),
    )
    return [len(rows), *map(percent, values)]


def role_f1(rows: Sequence[CorpusRow], records: Sequence[Record], role: str) -> float | None:
    """F1 by overlap of the cue or the speaker, on the rows where it is known."""
    pairs = [
        (row[role], dict(record).get(role))
        for row, record in zip(rows, records, strict=True)
        if row.get(role) is not None
    ]
    hits = sum(
        gold[0]["start"] < found["end"] and found["start"] < gold[0]["end"]
        for gold, found in pairs
        if gold and isinstance(found, dict)
    )
    spans = sum(bool(gold) + bool(found) for gold, found in pairs)
    return 2 * hits / spans if spans else None


def report(sets: dict[str, list[CorpusRow]], records: dict[str, list[Record]]) -> str:
    lines = [(title, *measure(rows, records[title])) for title, rows in sets.items()]
    text = markdown_table(("Development set", *COLUMNS), lines)
    if {NEWS, OWN_WORDS} <= sets.keys():
        labels = {
            row["id"]: record.get("label") for row, record in zip(sets[NEWS], records[NEWS], strict=True)
        }
        reworded = zip(sets[OWN_WORDS], records[OWN_WORDS], strict=True)
        same = mean(labels.get(_event_id(row)) == record.get("label") for row, record in reworded)
        text += f"\n\nOther words leave {percent(same)}% of the labels unchanged."
    return text


def _event_id(row: CorpusRow) -> str:
    return row["id"].removesuffix(".own").removesuffix(".foreign")


def _moved(row: CorpusRow, document: str, shift: int) -> CorpusRow:
    def shifted(spans: list[dict[str, int]]) -> list[dict[str, int]]:
        moved = ({"start": span["start"] + shift, "end": span["end"] + shift} for span in spans)
        return [span for span in moved if span["start"] >= 0]

    return row | {"document": document} | {key: shifted(row[key]) for key in ("evidence", *ROLES) if row[key]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--data-dir", type=Path, default=Path("corpora"))
    parser.add_argument("--limit", type=int, default=160, help="about how many rows a set has")
    parser.add_argument("--only", nargs="+", metavar="WORDS", help="the sets whose titles have any of these")
    args = parser.parse_args()
    model = load(args.model, args.backend)
    sets = {
        title: rows
        for title, rows in development_sets(args.data_dir, args.limit)
        if not args.only or any(words in title for words in args.only)
    }
    records = {
        title: model.predict([row["event"] for row in rows], [row["document"] for row in rows])
        for title, rows in sets.items()
    }
    print(report(sets, records))


if __name__ == "__main__":
    main()
