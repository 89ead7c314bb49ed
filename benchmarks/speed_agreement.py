"""Whether the fast back end keeps the labels of float32, on real text in each language."""

import random
from collections.abc import Iterator
from pathlib import Path

from ..dataset_scripts import load_corpus
from ..evaluate_defi.tables import percent
from ..runtime.loading import load

HEADER = ("Model", "Language", "Rows", "Same label, %", "Mean shift of its score")
_CORPUS_OF = {"en": "real", "zh": "real", "es": "parallel", "fr": "parallel", "de": "parallel"}


def agreement_lines(name: str, data_dir: Path, count: int) -> Iterator[tuple[object, ...]]:
    """The reference is the `onnx` back end, which the tests hold to `torch`, in half its time."""
    fast, exact = load(name), load(name, "onnx")
    for language, corpus in _CORPUS_OF.items():
        if language != "en" and "zh" not in fast.config.languages:  # an English model
            continue
        rows = load_corpus(corpus, data_dir, language=language, wording="text")["validation"].to_list()
        rows = random.Random(0).sample(rows, min(count, len(rows)))
        columns = [[row[key] for row in rows] for key in ("event", "document")]
        both = zip(fast.predict(*columns), exact.predict(*columns), strict=True)
        pairs = [(ours, theirs) for ours, theirs in both if "label" in theirs]
        same = sum(ours["label"] == theirs["label"] for ours, theirs in pairs)
        shift = sum(
            abs(ours["scores"][theirs["label"]] - max(theirs["scores"].values())) for ours, theirs in pairs
        )
        yield name, language, len(pairs), percent(same / len(pairs)), f"{shift / len(pairs):.3f}"
