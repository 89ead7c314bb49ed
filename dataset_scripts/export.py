"""Write a corpus as Parquet splits and a card, which `datasets.load_dataset` reads with no script."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Protocol

from datasets import DatasetDict
from huggingface_hub import DatasetCard, DatasetCardData

from ..disk import replacing
from ..errors import HSANError
from ..labels import LABELS
from .corpus import SPLITS, Corpus
from .corpus_files import Source

CARD = "README.md"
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
    for split in _FILES.keys() - splits.keys():
        (folder / _FILES[split]).unlink(missing_ok=True)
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
        *_count_table(splits),
    ]
    if builder.notes:
        lines += ["\n## Notes on the rows\n", *(f"- {note}" for note in builder.notes)]
    return DatasetCard("\n".join(["---", metadata.to_yaml(), "---\n", *lines, ""]))


def _count_table(splits: DatasetDict) -> list[str]:
    labels = LABELS if "label" in next(iter(splits.values())).column_names else ()
    table = [["split", "rows", *labels], ["---"] * (2 + len(labels))]
    for split, rows in splits.items():
        counts = Counter(rows["label"] if labels else ())
        table.append([split, f"{len(rows):,}", *(f"{counts[label]:,}" for label in labels)])
    return [f"| {' | '.join(cells)} |" for cells in table]


def _check_target(folder: Path, inputs: Iterable[Path]) -> None:
    if any(path.resolve().is_relative_to(folder.resolve()) for path in inputs):
        raise HSANError(f"{folder} holds the input: name another output folder")
    if folder.is_file():
        raise HSANError(f"{folder} is a file: name an output folder")
    taken = [file for file in (CARD, *_FILES.values()) if (folder / file).exists()]
    if taken and not (CARD in taken and "\nhsan:" in (folder / CARD).read_text("utf-8", "replace")):
        raise HSANError(f"{folder / taken[0]} was not written by `hsan dataset`: name another output folder")
