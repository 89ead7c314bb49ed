"""Whether a back end keeps the reference's answers, on the package's model-labelled development set."""

import json
import random
from collections.abc import Sequence
from typing import NamedTuple

from ..labels import SCORED_LABELS
from ..prediction_hsan import Predictor
from ..records import Record
from .names import DATA

MIN_AGREEMENT = 0.985
MAX_MACF_LOSS = 0.005
PROBES = 300  # in each language
_STEP = 30
_EXACT = 1e-3


class Probe(NamedTuple):
    event: str
    document: str
    label: str


def probes(language: str, split: str = "validation", kind: str = "hard") -> list[Probe]:
    """A seeded sample. Hard cases are short, and lie where rounding is likeliest to tip a label."""
    wanted = {"language": language, "split": split, "kind": kind}
    entries = map(json.loads, (DATA / "written.jsonl").read_bytes().splitlines())
    found = [
        Probe(item["event"], entry["document"], item["label"])
        for entry in entries
        if wanted.items() <= entry.items()
        for item in entry["events"]
    ]
    return random.Random(0).sample(found, min(PROBES, len(found)))


def find_fault(candidate: Predictor, reference: Predictor) -> str | None:
    """Why `candidate` may not stand in for `reference`, or None if it may. Each language must pass alone."""
    for language in reference.processor.config.languages:
        if fault := _compare(candidate, reference, probes(language)):
            return f"{fault} ({language})"
    return None


def _compare(candidate: Predictor, reference: Predictor, rows: Sequence[Probe]) -> str | None:
    got: list[Record] = []
    expected: list[Record] = []
    for start in range(0, len(rows), _STEP):
        events, documents, _ = zip(*rows[start : start + _STEP], strict=True)
        got += candidate.predict(events, documents)
        expected += reference.predict(events, documents)
        pairs = [(ours, theirs) for ours, theirs in zip(got, expected, strict=True) if "label" in theirs]
        changed = sum(ours["label"] != theirs["label"] for ours, theirs in pairs)
        if changed > (1 - MIN_AGREEMENT) * len(rows):
            return f"it changed {changed} of the first {len(got)} labels"
        shifts = [
            abs(score - theirs["scores"][name])
            for ours, theirs in pairs
            for name, score in ours["scores"].items()
        ]
        if not changed and all(shift < _EXACT for shift in shifts):
            return None  # the same arithmetic: more rows would show nothing
    loss = _macro_f1(expected, rows) - _macro_f1(got, rows)
    return f"it lost {100 * loss:.1f} MacF" if loss > MAX_MACF_LOSS else None


def _macro_f1(records: Sequence[Record], rows: Sequence[Probe]) -> float:
    """As `evaluate_defi` has it, which prediction cannot import without the `evaluate` extra."""
    pairs = [(record.get("label"), row.label) for record, row in zip(records, rows, strict=True)]
    scores = [
        2 * pairs.count((label, label)) / max(1, sum(pair.count(label) for pair in pairs))
        for label in SCORED_LABELS
    ]
    return sum(scores) / len(scores)
