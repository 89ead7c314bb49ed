"""Labelled rows to score against: from a table, a dataset, or a corpus by name."""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..dataset_scripts import CORPORA, load_corpus
from ..errors import HSANError
from ..files import BadRow, Record, Row, read_table
from ..files.sources import naming, source_name
from ..files.terminal import say
from .options import add_table_arguments, read_options, table_columns

_CORPUS_OPTIONS = ("language", "kind", "events")
_ERRORS_SHOWN = 5


@dataclass(frozen=True)
class Labelled:
    rows: list[Record]
    origin: dict[str, Any]
    """The `name`, `options` and `split` that a result records. It holds no path."""
    has_ids: bool = True
    """Whether the ids are the source's own, and not row numbers."""
    has_splits: bool = True


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="TABLE|DATASET", help="a table, a dataset, or a corpus's name")
    add_table_arguments(parser, ("id", "event", "document", "label", "cluster"))
    group = parser.add_argument_group("a corpus by name")
    group.add_argument(
        "--data-dir", type=Path, metavar="DIR", help="a folder of corpora, or the corpus's own"
    )
    for option in _CORPUS_OPTIONS:
        users = (corpus.name for corpus in CORPORA.values() if option in corpus.options)
        group.add_argument(f"--{option}", metavar="NAME", help=f"for {', '.join(users)}")


def load_labelled(args: argparse.Namespace, split: str | None) -> Labelled:
    """Read the source that `args` name. With no `split`, a corpus gives its test split, or its only one."""
    if args.source in CORPORA and (args.data_dir or not Path(args.source).exists()):
        return _from_corpus(args, split)
    if args.data_dir or any(getattr(args, option) for option in _CORPUS_OPTIONS):
        raise HSANError(
            f"--data-dir and its options need a corpus, not {args.source!r}: see `hsan dataset --list`"
        )
    return _from_table(args, split)


def _from_corpus(args: argparse.Namespace, split: str | None) -> Labelled:
    corpus = CORPORA[args.source]
    options = {name: getattr(args, name, None) for name in (*corpus.options, *_CORPUS_OPTIONS)}
    splits = load_corpus(corpus.name, args.data_dir, **options)
    split = split or (str(next(iter(splits))) if len(splits) == 1 else "test")
    if split not in splits:
        raise HSANError(f"{corpus.name} has no {split} split here, only: {', '.join(map(str, splits))}")
    if "label" not in splits[split].column_names:
        raise HSANError(f"{corpus.name} has no factuality labels: it is a reading-comprehension corpus")
    return Labelled(splits[split].to_list(), _origin(corpus.name, corpus.settings(options), split))


def _from_table(args: argparse.Namespace, split: str | None) -> Labelled:
    path, columns = Path(args.source), table_columns(args)
    built = _built_corpus(path)
    if built and not split and (path / "test.parquet").exists():
        split = "test"
    table = list(
        read_table(
            args.source,
            columns,
            replace(read_options(args), split=split),
            required=("label",),  # a row with a blank event or document is scored, as wrong
            optional=("id", "event", "document", "cluster"),
        )
    )
    with naming(args.source):
        if errors := [row.error for row in table if isinstance(row, BadRow)]:
            shown = "; ".join(errors[:_ERRORS_SHOWN])
            raise HSANError(
                f"{len(errors):,} of {len(table):,} rows cannot be scored. Mend or remove them: {shown}"
            )
    rows = [row for row in table if isinstance(row, Row)]
    name = built.get("corpus") or public_name(source_name(args.source))
    options = built.get("options") or {"subset": args.subset}
    return Labelled(
        [
            {"id": row.id, "event": row.event, "document": row.document, "label": row.label}
            | {"cluster": row.cluster, "evidence": evidence}
            for row, evidence in zip(rows, _gold_evidence(rows), strict=True)
        ],
        _origin(name, options, None if path.is_file() else split),
        has_ids=any(row.get(columns.id) not in (None, "") for row in rows),
        has_splits=bool(built),
    )


def public_name(source: str) -> str:
    """A file's or folder's own name, without the path to it. A Hub id stays whole."""
    return Path(source).resolve().name if Path(source).exists() else source


def _origin(name: str, options: dict[str, Any], split: str | None) -> dict[str, Any]:
    kept = {key: str(options[key]) for key in (*_CORPUS_OPTIONS, "subset") if options.get(key)}
    return {"name": str(name), "options": kept, "split": split}


def _built_corpus(folder: Path) -> dict[str, Any]:
    """What `hsan dataset` noted in the card of a folder that it built."""
    import yaml
    from huggingface_hub import metadata_load

    try:
        noted = (metadata_load(folder / "README.md") or {}).get("hsan")
    except (OSError, ValueError, yaml.YAMLError):
        return {}
    return noted if isinstance(noted, dict) else {}


def _gold_evidence(rows: list[Row]) -> list[list[dict[str, int]]]:
    from ..dataset_scripts.table import read_spans

    spans = []
    for row in rows:
        try:
            spans.append(read_spans(row, "evidence") or [])
        except HSANError as error:
            say(f"evidence is not scored. {row.place}: {error}")
            return [[] for _ in rows]
    return spans
