"""The rows that a stage of a recipe names."""

import random
from collections.abc import Sequence

from ..dataset_scripts import load_corpus
from ..dataset_scripts.features import CorpusRow
from ..dataset_scripts.rumours import BODIES_ALSO_IN_TEST
from ..errors import HSANError
from .recipe import BaseRecipe, Data, Stage

Splits = tuple[list[CorpusRow], list[CorpusRow]]
"""Rows to train on, and rows to validate on."""


def load_rows(entries: Sequence[Data], data_dir: str, seed: int) -> list[CorpusRow]:
    rows: list[CorpusRow] = []
    for entry in entries:
        splits = load_corpus(entry.corpus, entry.path or data_dir, **entry.options)
        if entry.split not in splits:
            raise HSANError(f"{entry.corpus} has no {entry.split} split here, only: {', '.join(splits)}")
        dataset = splits[entry.split]
        if entry.labels:
            dataset = dataset.select(
                [row for row, label in enumerate(dataset["label"]) if label in entry.labels]
            )
        if entry.limit is not None and entry.limit < len(dataset):
            dataset = dataset.select(random.Random(seed).sample(range(len(dataset)), entry.limit))
        rows.extend(dataset.to_list())
    return rows


def not_in_test(rows: Sequence[CorpusRow]) -> list[CorpusRow]:
    """Leave out the articles of the rumours corpus that its test split repeats."""

    def repeated(row: CorpusRow) -> bool:
        body, dash, _ = str(row.get("original") or row.get("id")).partition(f"-{row.get('cluster')}")
        return bool(dash) and body in BODIES_ALSO_IN_TEST

    return [row for row in rows if not repeated(row)]


def load_splits(stage: Stage, recipe: BaseRecipe) -> Splits:
    train = load_rows(stage.data, recipe.data_dir, recipe.seed)
    if not train:
        raise HSANError("a stage has no rows to train on: check its `data`")
    if stage.validation or not stage.holdout:
        return train, load_rows(stage.validation, recipe.data_dir, seed=0)  # the same rows for every seed
    return hold_out(train, stage.holdout, recipe.seed)


def group_of(row: CorpusRow) -> str:
    """Rows of one group never stand on both sides of a split."""
    return row.get("cluster") or row.get("document") or row["context"]


def hold_out(rows: Sequence[CorpusRow], share: float, seed: int) -> Splits:
    groups = sorted({group_of(row) for row in rows})
    held = set(random.Random(seed).sample(groups, min(round(share * len(groups)), len(groups) - 1)))
    return [row for row in rows if group_of(row) not in held], [row for row in rows if group_of(row) in held]
