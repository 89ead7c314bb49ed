"""Judging labelled rows, in one process or several, and scoring the answers."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..dataset_scripts.features import CorpusRow
from ..disk import digest
from ..errors import HSANError
from ..files.terminal import ProgressBar
from ..jobs.batches import BATCH_ROWS
from ..jobs.journal import JOURNAL_VERSION, Journal, Worker
from ..labels import LABELS
from ..records import Record
from ..runtime.cache import cache_root
from .gold import Gold
from .results import METRICS, SCALE, Data, Model, Result
from .scoring import Scores, data_digest, resampled_f1, score
from .systems import System

_KEPT = (*METRICS, "accuracy", "ece", "confident_half_accuracy", "evidence_overlap")
_LIBRARIES = ("hsan", "numpy", "onnxruntime", "torch", "transformers")
_DIGITS = 6


@dataclass(frozen=True)
class Evaluation:
    rows: list[CorpusRow]
    records: list[Record]
    scores: Scores
    result: Result

    @property
    def title(self) -> str:
        return f"{self.result.model.title} on {self.result.data.title}"

    def wrong(self) -> Iterator[dict[str, Any]]:
        """The records whose label is not the gold one, each with that label and its document."""
        for row, record in zip(self.rows, self.records, strict=True):
            if record.get("label") != row["label"]:
                asked = {"id": row["id"], "event": row["event"], "gold": row["label"]}
                yield {**asked, **record, "document": row["document"]}


def evaluate(
    gold: Gold, system: System, limit: int | None = None, name: str | None = None, beside: Path | None = None
) -> Evaluation | None:
    """Score `system` on the rows, or on a seeded sample of `limit` of them. `name` renames it in the result.

    Under a launcher, the processes share the rows through a folder near the file `beside`, or in the cache.
    The last to finish gets the evaluation, and the others get None.
    """
    if limit is not None and limit < 1:
        raise HSANError(f"--limit must be at least 1, not {limit}")
    total, worker = len(gold.rows), Worker.from_environment()
    chosen = sorted(random.Random(0).sample(range(total), min(limit or total, total)))
    rows = [gold.rows[index] for index in chosen]
    batches = [chosen[start : start + BATCH_ROWS] for start in range(0, len(chosen), BATCH_ROWS)]
    answers: list[Record] | None = None
    if worker.world_size > 1 and system.can_shard:
        key = digest([repr((JOURNAL_VERSION, BATCH_ROWS, system.model)), data_digest(rows)])[:24]
        if beside is None:
            beside = cache_root() / f"evaluate-{key}"
            beside.parent.mkdir(parents=True, exist_ok=True)
        answers = _judge_share(system, batches, Journal.beside(beside, key, worker))
    elif worker.rank == 0:
        answers = [record for records in _judge(system, batches) for record in records]
    if answers is None:
        return None

    records = list(map(_with_id, rows, answers))
    scores = score(rows, records)
    data = Data(
        name=gold.name,
        options=gold.options,
        split=gold.split,
        sampled_from=total if len(rows) < total else None,
        rows=len(rows),
        clusters=scores["clusters"],
        labels=[label for label in LABELS if any(scores["confusion"][label].values())],
        digest=data_digest(rows),
    )
    model = system.model.model_copy(update={"name": name or system.model.name})
    return Evaluation(rows, records, scores, _result(model, data, rows, records, scores))


def _judge(system: System, batches: Sequence[list[int]], shown: bool = True) -> Iterator[list[Record]]:
    with ProgressBar(sum(map(len, batches)), wanted=shown) as bar:
        for batch in batches:
            yield system.judge(batch)
            bar.advance(len(batch))


def _judge_share(system: System, batches: Sequence[list[int]], journal: Journal) -> list[Record] | None:
    """Judge this worker's batches. Return all workers' records if it is the last to finish."""
    worker = journal.worker
    with journal.held():
        left = [number for number in range(len(batches)) if worker.owns(number) and not journal.has(number)]
        judged = _judge(system, [batches[number] for number in left], shown=worker.rank == 0)
        for number, records in zip(left, judged, strict=True):
            journal.save(number, [[record] for record in records])
        if not journal.finish():
            return None
        everyones = [record for [record] in journal.records(len(batches))]
        journal.discard()
    return everyones


def _with_id(row: CorpusRow, record: Record) -> Record:
    if error := record.get("error"):
        error = f"id {row['id']}: {error}"
        event: Record = {"event": row["event"]} if row["event"] else {}
        return {"id": row["id"], **event, "error": error}
    return {"id": row["id"], **record}


def _result(model: Model, data: Data, rows: list[CorpusRow], records: list[Record], scores: Scores) -> Result:
    labels = (record.get("label") for record in records)
    return Result(
        format_version=1,
        model=model,
        data=data,
        versions={name: version(name) for name in _LIBRARIES},
        scores={name: round(scores[name], _DIGITS) for name in _KEPT if scores[name] is not None},
        intervals={
            name: (round(low, _DIGITS), round(high, _DIGITS))
            for name, (low, high) in scores["intervals"].items()
        },
        unjudged=scores["unjudged"],
        predictions="".join(str(LABELS.index(label)) if label else "-" for label in labels),
        resamples=[round(value * SCALE) for value in resampled_f1(rows, records)["macro_f1"].tolist()],
    )
