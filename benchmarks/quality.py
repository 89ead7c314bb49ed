"""Score a model on the model-labelled development sets, and on the articles among them made harder."""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path

from ..dataset_scripts import load_corpus
from ..dataset_scripts.features import CorpusRow
from ..evaluate_defi.scoring import Scores, score
from ..prediction_hsan import Predictor
from ..runtime.loading import load
from .tables import percent, table

COLUMNS = {
    "MacF": "macro_f1",
    "Accuracy": "accuracy",
    "Evidence": "evidence_overlap",
    "ECE": "ece",
    "Confident half": "confident_half_accuracy",
}
_FILLER_WORDS = 1500  # on each side of a buried article


def development_sets(languages: list[str], data_dir: Path | None) -> Iterator[tuple[str, list[CorpusRow]]]:
    """The sets on real text come only with `data_dir`."""
    articles = _rows("written", None, kind="article", language="en")
    yield "Articles, en", articles
    yield "The same without headlines", [without_headline(row) for row in articles]
    yield "The same in 3,000 words of other news", buried(articles, _news_on_other_topics())
    yield "The same lower-cased and tokenised", [tokenised(row) for row in articles]
    for language in languages:
        for kind, title in (("hard", "Hard cases"), ("news", "Short news"), ("late", "Decided late")):
            yield f"{title}, {language}", _rows("written", None, kind=kind, language=language)
        if data_dir:
            yield f"Real text, {language}", _rows("real", data_dir, language=language)


def without_headline(row: CorpusRow) -> CorpusRow:
    cut = row["document"].index("\n") + 1
    return _moved(row, row["document"][cut:], -cut)


def buried(rows: list[CorpusRow], others: list[str]) -> list[CorpusRow]:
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


def tokenised(row: CorpusRow) -> CorpusRow:
    spaced = re.sub(r"""([.,;:!?"](?!\w)|'s\b|n't\b)""", r" \1", row["document"])
    return row | {"event": row["event"].lower(), "document": spaced.lower(), "evidence": []}


def measure(model: Predictor, rows: list[CorpusRow]) -> Scores:
    return score(rows, model.predict([row["event"] for row in rows], [row["document"] for row in rows]))


def _rows(corpus: str, data_dir: Path | None, **options: str) -> list[CorpusRow]:
    return load_corpus(corpus, data_dir, **options)["validation"].to_list()


def _news_on_other_topics() -> list[str]:
    return list(load_corpus("written", None, kind="news", language="en", events="main")["train"]["document"])


def _moved(row: CorpusRow, document: str, shift: int) -> CorpusRow:
    spans = ({"start": span["start"] + shift, "end": span["end"] + shift} for span in row["evidence"])
    return row | {"document": document, "evidence": [span for span in spans if span["start"] >= 0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--data-dir", type=Path, help="holds fnc1/ and cmrc2018/, for the sets on real text")
    args = parser.parse_args()
    model, lines = load(args.model, args.backend), []
    for title, rows in development_sets(list(model.processor.config.languages), args.data_dir):
        scores = measure(model, rows)
        lines.append((title, len(rows), *(percent(scores[key]) for key in COLUMNS.values())))
    print(table(("Model-labelled", "Rows", *COLUMNS), lines))


if __name__ == "__main__":
    main()
