"""The labelled rows to score against: from a table, a dataset, or a corpus by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..dataset_scripts import CORPORA, load_corpus
from ..dataset_scripts.export import card_terms
from ..dataset_scripts.features import CorpusRow
from ..dataset_scripts.table import read_spans
from ..errors import HSANError
from ..files import BadRow, Columns, ReadOptions, Row, read_table
from ..files.sources import naming, source_name
from ..files.terminal import say

_ERRORS_SHOWN = 5


@dataclass(frozen=True)
class Gold:
    """`name`, `options` and `split` go into a result, so they hold no path."""

    rows: list[CorpusRow]
    name: str
    options: dict[str, str]
    split: str | None
    has_ids: bool = True
    """Whether the ids are the source's own, and not row numbers."""
    load_split: "Callable[[str], Gold] | None" = None
    """Gives another split, if the source has splits."""


def load_gold(
    source: str, columns: Columns, reading: ReadOptions, data_dir: Path | None = None, **options: str | None
) -> Gold:
    """`data_dir` and `options` are a corpus's. The default split is test, or the only one."""
    if source in CORPORA and (data_dir or not Path(source).exists()):
        as_read = vars(reading) | {f"{field}_column": name for field, name in vars(columns).items()}
        own = {name: as_read.get(name) for name in CORPORA[source].options}
        return _from_corpus(source, data_dir, own | options, reading.split)
    if data_dir or any(options.values()):
        raise HSANError(
            f"--data-dir and its options need a corpus, not {source!r}: see `hsan dataset --list`"
        )
    return _from_table(source, columns, reading)


def public_name(source: str) -> str:
    """A file's or folder's own name, without the path to it. A Hub id stays whole."""
    return Path(source).resolve().name if Path(source).exists() else source


def _from_corpus(name: str, data_dir: Path | None, options: dict[str, str | None], split: str | None) -> Gold:
    splits = load_corpus(name, data_dir, **options)
    split = split or (str(next(iter(splits))) if len(splits) == 1 else "test")
    if split not in splits:
        raise HSANError(f"{name} has no {split} split here, only: {', '.join(map(str, splits))}")
    if "label" not in splits[split].column_names:
        raise HSANError(f"{name} has no factuality labels: it is a reading-comprehension corpus")
    return Gold(
        splits[split].to_list(),
        name,
        _selection(CORPORA[name].settings(options)),
        split,
        load_split=lambda other: _from_corpus(name, data_dir, options, other),
    )


def _from_table(source: str, columns: Columns, reading: ReadOptions) -> Gold:
    path = Path(source)
    built = card_terms(path)
    if built and not reading.split and (path / "test.parquet").exists():
        reading = replace(reading, split="test")
    # A row with a blank event or document is scored, as wrong.
    optional = ("id", "event", "document", "cluster")
    table = list(read_table(source, columns, reading, required=("label",), optional=optional))
    with naming(source):
        if errors := [row.error for row in table if isinstance(row, BadRow)]:
            shown = "; ".join(errors[:_ERRORS_SHOWN])
            raise HSANError(
                f"{len(errors):,} of {len(table):,} rows cannot be scored. Mend or remove them: {shown}"
            )
    rows = [row for row in table if isinstance(row, Row)]
    return Gold(
        [
            {field: getattr(row, field) for field in (*optional, "label")}
            | {"evidence": evidence, "triggers": triggers}
            for row, evidence, triggers in zip(rows, _evidence(rows), _triggers(rows), strict=True)
        ],
        str(built.get("corpus") or public_name(source_name(source))),
        _selection(built.get("options") or {"subset": reading.subset}),
        None if path.is_file() else reading.split,
        has_ids=any(row.get(columns.id) not in (None, "") for row in rows),
        load_split=(lambda other: _from_table(source, columns, replace(reading, split=other)))
        if built
        else None,
    )


def _selection(options: Mapping[str, Any]) -> dict[str, str]:
    """The options that choose rows, without those that only say how to read a file."""
    names = ("language", "kind", "events", "batch", "wording", "subset")
    return {name: str(options[name]) for name in names if options.get(name)}


def _evidence(rows: list[Row]) -> list[list[dict[str, int]]]:
    spans = []
    for row in rows:
        try:
            spans.append(read_spans(row, "evidence") or [])
        except HSANError as error:
            say(f"evidence is not scored. {row.place}: {error}")
            return [[] for _ in rows]
    return spans


def _triggers(rows: list[Row]) -> list[list[CorpusRow] | None]:
    """For the baselines that read them."""
    spans = []
    for row in rows:
        try:
            spans.append(read_spans(row, "triggers", labelled=True))
        except HSANError as error:
            say(f"the triggers are not used. {row.place}: {error}")
            return [None] * len(rows)
    return spans
