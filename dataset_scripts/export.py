"""Write a corpus as Parquet splits and a card, which `datasets.load_dataset` reads with no script."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol

import yaml
from datasets import DatasetDict
from huggingface_hub import DatasetCard, DatasetCardData, metadata_load
from tabulate import tabulate

from ..disk import replacing
from ..errors import HSANError
from ..labels import LABELS
from .corpus import SPLITS, Corpus
from .corpus_files import Source

CARD = "README.md"
BENCHMARK = "eval.yaml"
_QUESTION = """{prompt}

Does the document above present this event as a fact (CT+), deny it (CT-), say that it may be so (PS+) or may
not be (PS-), or say nothing either way (Uu)? Answer with the label alone.

Event: {event}"""
_FILES = {split: f"{split}.parquet" for split in SPLITS}


class Exportable(Protocol):
    """A `CorpusBuilder`, or a corpus made from one."""

    corpus: Corpus
    sources: list[Source]

    @property
    def settings(self) -> Mapping[str, object]: ...

    @property
    def notes(self) -> list[str]: ...

    def load(self) -> DatasetDict: ...


def export(builder: Exportable, folder: Path) -> DatasetDict:
    """Build a corpus into `folder`, which is new, empty or an earlier export, and return its splits."""
    _check_target(folder, (path for source in builder.sources for path in source.paths))
    splits = builder.load()
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder) as draft:
        draft.mkdir()
        make_card(builder, splits).save(draft / CARD)
        for split, rows in splits.items():
            rows.to_parquet(draft / _FILES[split])
        if _has_labels(splits):
            (draft / BENCHMARK).write_text(
                _benchmark(builder.corpus, list(map(str, splits))), encoding="utf-8"
            )
        written = {path.name for path in draft.iterdir()}
    for stale in {BENCHMARK, *_FILES.values()} - written:
        (folder / stale).unlink(missing_ok=True)
    return splits


def make_card(builder: Exportable, splits: DatasetDict) -> DatasetCard:
    """Return the card. Under `hsan`, its metadata says whether the licence permits sharing."""
    corpus, licence = builder.corpus, builder.corpus.licence
    metadata = DatasetCardData(
        pretty_name=corpus.name,
        license=licence.hub_id,
        configs=[
            {"config_name": "default", "data_files": [{"split": str(s), "path": _FILES[s]} for s in splits]}
        ],
        hsan={
            "corpus": corpus.name,
            "options": builder.settings,
            "licence": licence.name,
            "permits_sharing": licence.permits_sharing,
        },
    )
    lines = [
        f"# {corpus.name}\n",
        f"{corpus.summary}.\n",
        f"- Source: {corpus.source}",
        f"- Credit: {corpus.credit}",
        f"- Licence: {licence.name}",
        f"- Sharing: {'permitted, under the same licence' if licence.permits_sharing else 'not permitted'}",
        f"- Columns: {', '.join(f'`{name}`' for name in next(iter(splits.values())).column_names)}\n",
        _count_table(splits),
    ]
    if builder.notes:
        lines += ["\n## Notes on the rows\n", *(f"- {note}" for note in builder.notes)]
    return DatasetCard("\n".join(["---", metadata.to_yaml(), "---\n", *lines, ""]))


def card_terms(folder: Path) -> dict[str, Any]:
    """The `hsan` metadata of a folder that `export` wrote. Any other path has none."""
    try:
        terms = (metadata_load(folder / CARD) or {}).get("hsan")
    except (OSError, ValueError, RecursionError, yaml.YAMLError):
        return {}
    return terms if isinstance(terms, dict) else {}


def _benchmark(corpus: Corpus, splits: list[str]) -> str:
    """The tasks that a model's `.eval_results` can name: one for each split, and "default" for a lone one."""
    tasks = dict(zip(splits, splits, strict=True)) | ({"default": splits[0]} if len(splits) == 1 else {})
    benchmark = {
        "name": corpus.name,
        "description": f"{corpus.summary}. Results give MacF, the mean F1 of CT+, CT- and PS+.",
        "evaluation_framework": "inspect-ai",  # the Hub takes only frameworks that it knows
        "tasks": [
            {
                "id": task,
                "config": "default",
                "split": split,
                "field_spec": {"input": "document", "target": "label", "metadata": ["event"]},
                "solvers": [
                    {"name": "prompt_template", "args": {"template": _QUESTION}},
                    {"name": "generate"},
                ],
                "scorers": [{"name": "includes"}],
            }
            for task, split in tasks.items()
        ],
    }
    return yaml.safe_dump(benchmark, sort_keys=False, allow_unicode=True)


def _has_labels(splits: DatasetDict) -> bool:
    return "label" in next(iter(splits.values())).column_names


def _count_table(splits: DatasetDict) -> str:
    labels, table = LABELS if _has_labels(splits) else (), []
    for split, rows in splits.items():
        counts = Counter(rows["label"] if labels else ())
        table.append([split, len(rows), *(counts[label] for label in labels)])
    return tabulate(table, ["split", "rows", *labels], "github", intfmt=",")


def _check_target(folder: Path, inputs: Iterable[Path]) -> None:
    if any(path.resolve().is_relative_to(folder.resolve()) for path in inputs):
        raise HSANError(f"{folder} holds the input: name another output folder")
    if folder.is_file():
        raise HSANError(f"{folder} is a file: name an output folder")
    taken = [file for file in (CARD, BENCHMARK, *_FILES.values()) if (folder / file).exists()]
    if taken and not (CARD in taken and "\nhsan:" in (folder / CARD).read_text("utf-8", "replace")):
        raise HSANError(f"{folder / taken[0]} was not written by `hsan dataset`: name another output folder")
