"""Score `scan` and events by offsets on data kept from training, and time a scan against the backbone."""

import argparse
import random
import tracemalloc
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import mean
from typing import Any

from ..coreference_hsan import content_words
from ..dataset_scripts import load_corpus
from ..dataset_scripts.features import CorpusRow
from ..evaluate_defi.tables import markdown_table, percent
from ..labels import SCORED_LABELS
from ..records import Record
from ..runtime.loading import load
from ..scanning_hsan import Scanner
from .timing import seconds

TAGGED_SETS = {
    "UW, en": ("uw", "test", {}),
    "ECB+, en": ("ecb", "validation", {}),
    "PolNeAR, en": ("polnear", "validation", {}),
    "UMR, zh": ("umr_chinese_tagged", "test", {}),
    "Model-labelled, en": ("tagged", "validation", {"language": "en"}),
    "Model-labelled, zh": ("tagged", "validation", {"language": "zh"}),
}
MAIN_SETS = {
    "Rumours, en": ("rumours", "validation", {}),
    "Model-labelled, en": ("real", "validation", {"language": "en", "events": "main", "wording": "text"}),
    "Model-labelled, zh": ("real", "validation", {"language": "zh", "events": "main", "wording": "text"}),
}
COLUMNS = ("Event words", "Stated as CT+", "By offsets", "said_by", "Same event")
MAIN_COLUMNS = ("Found", "With its label", "The closest record has it")

_SAME_EVENT = 0.3  # the least Dice overlap of a record's clause with a main event's wording
_BACKBONE_TOKENS = 512


class Matches:
    """Counts towards an F1."""

    def __init__(self) -> None:
        self.right = self.predicted = self.gold = 0

    def add(self, predicted: bool, gold: bool, right: bool = True) -> None:
        self.predicted, self.gold = self.predicted + predicted, self.gold + gold
        self.right += predicted and gold and right

    @property
    def f1(self) -> float | None:
        return 2 * self.right / (self.predicted + self.gold) if self.gold else None


def overlap(one: Mapping, other: Mapping) -> bool:
    return one["start"] < other["end"] and other["start"] < one["end"]


def score_scans(rows: Sequence[CorpusRow], scans: Sequence[list[Record]]) -> dict[str, float | None]:
    """Each figure, or None where the corpus does not label it. A gold word is matched at most once."""
    words, speakers, pairs, stated = Matches(), Matches(), Matches(), []
    for row, records in zip(rows, scans, strict=True):
        found = [(mention, record) for record in records for mention in record.get("mentions", ())]
        unmatched, matched = list(row["events"]), []
        for mention, record in found:
            there = [event for event in row["events"] if overlap(event, mention)]
            if there and (gold := there[-1]["said_by"]) is not None:
                said_by = mention["said_by"]
                speakers.add(bool(said_by), bool(gold), bool(said_by and gold and overlap(said_by, gold[0])))
            if row["complete"]:
                event = next((event for event in there if event in unmatched), None)
                words.add(True, event is not None)
                if event:
                    unmatched.remove(event)
                    matched.append((event, record))
        words.gold += len(unmatched) * row["complete"]
        stated += [record["label"] == "CT+" for event, record in matched if event["labels"] == ["CT+"]]
        for (one, first), (other, second) in combinations(matched, 2):
            if one["chain"]:
                pairs.add(first is second, one["chain"] == other["chain"])
    return {
        "Event words": words.f1,
        "Stated as CT+": mean(stated) if stated else None,
        "said_by": speakers.f1,
        "Same event": pairs.f1,
    }


def recall_by_offsets(model: Scanner, rows: Sequence[CorpusRow], limit: int) -> float | None:
    """The mean recall of CT+, CT- and PS+, on up to `limit` event words of each."""
    recalls = []
    for label in SCORED_LABELS:
        cases = [(e, row["document"]) for row in rows for e in row["events"] if e["labels"] == [label]]
        if not (cases := _sample(cases, limit)):
            return None
        offsets = [{"start": event["start"], "end": event["end"]} for event, _ in cases]
        records = model.predict(offsets, [document for _, document in cases])
        recalls.append(mean(record.get("label") == label for record in records))
    return mean(recalls)


def like_records(row: CorpusRow, records: Sequence[Record]) -> list[Record]:
    """The records whose clauses are much like the row's event, the most alike first."""
    wanted = content_words(row["event"])

    def likeness(record: Record) -> float:
        words = content_words(record.get("event", ""))
        return 2 * len(words & wanted) / max(1, len(words) + len(wanted))

    return sorted(
        (record for record in records if likeness(record) >= _SAME_EVENT), key=likeness, reverse=True
    )


def quality_tables(model: Scanner, data_dir: Path, limit: int) -> Iterator[str]:
    def sets(named: Mapping[str, tuple[str, str, dict]]) -> Iterator[tuple[str, list[CorpusRow]]]:
        for title, (corpus, split, options) in named.items():
            if title[-2:] in model.processor.config.languages:
                yield title, load_corpus(corpus, data_dir, **options)[split].to_list()

    lines: list[Sequence[object]] = []
    for title, every in sets(TAGGED_SETS):
        rows = _sample(every, limit)
        scores = score_scans(rows, model.scan([row["document"] for row in rows]))
        scores["By offsets"] = recall_by_offsets(model, every, 2 * limit)
        lines.append(
            (title, len(rows), *("" if (s := scores[name]) is None else percent(s) for name in COLUMNS))
        )
    yield markdown_table(("Data", "Documents", *COLUMNS), lines)

    lines = []
    for title, every in sets(MAIN_SETS):
        rows = [
            row
            for label in ("CT-", "PS+")
            for row in _sample([r for r in every if r["label"] == label], limit // 2)
        ]
        counts: Counter[str] = Counter()
        for row, records in zip(rows, model.scan([row["document"] for row in rows]), strict=True):
            right = [record["label"] == row["label"] for record in like_records(row, records)]
            counts.update(
                dict(zip(MAIN_COLUMNS, map(int, (bool(right), any(right), any(right[:1]))), strict=True))
            )
        lines.append((title, len(rows), *(percent(counts[name] / len(rows)) for name in MAIN_COLUMNS)))
    yield markdown_table(("Denied or hedged main events", "Documents", *MAIN_COLUMNS), lines)


def speed_table(name: str, backend: str, data_dir: Path, articles: int) -> str:
    """A scan's time over the bare backbone's on the text in 512-token pieces, and its peak Python memory."""
    model, reference = load(name, backend), load(name, "torch")
    texts = load_corpus("polnear", data_dir)["validation"]["document"][:articles]
    model.scan(texts[0])
    lines = []
    whole = "\n\n".join(texts)
    for title, documents in (
        ("Three articles, one by one", texts[:3]),
        ("One long document", [whole[: len(whole) // 10]]),
        ("One ten times as long", [whole]),
    ):
        pieces = [piece for text in documents for piece in _pieces(reference, text)]
        time = seconds(lambda: model.scan(documents))  # noqa: B023
        bare = seconds(lambda: _run_backbone(reference, pieces))  # noqa: B023
        tracemalloc.start()
        model.scan(documents)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        lines.append(
            (title, f"{sum(map(len, pieces)):,}", f"{time:.1f}", f"{time / bare:.2f}", f"{peak / 2**20:.0f}")
        )
    return markdown_table(
        (f"Text, on {backend}", "Tokens", "Seconds", "× float32 backbone", "Peak MB"), lines
    )


def _pieces(model: Any, text: str) -> list[list[int]]:
    ids = model.processor.tokenize(text).ids
    return [ids[start : start + _BACKBONE_TOKENS] for start in range(0, len(ids), _BACKBONE_TOKENS)]


def _run_backbone(model: Any, pieces: Sequence[list[int]]) -> None:
    import torch

    with torch.inference_mode():
        for piece in pieces:
            model.backbone(input_ids=torch.tensor([piece]))


def _sample(items: list, limit: int) -> list:
    return items if len(items) <= limit else random.Random(0).sample(items, limit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--data-dir", type=Path, default=Path("corpora"))
    parser.add_argument("--limit", type=int, default=14, help="the most documents in each set")
    parser.add_argument("--articles", type=int, default=8, help="how many the longest timed text has")
    parser.add_argument("--only", choices=("quality", "speed"))
    args = parser.parse_args()
    if args.only != "speed":
        for table in quality_tables(load(args.model, args.backend), args.data_dir, args.limit):
            print(table, end="\n\n", flush=True)
    if args.only != "quality":
        for backend in dict.fromkeys(("torch", args.backend)):
            print(speed_table(args.model, backend, args.data_dir, args.articles), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
