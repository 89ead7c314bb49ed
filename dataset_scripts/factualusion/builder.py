"""Factualusion over a base corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

from datasets import Dataset, DatasetDict, Features, Value

from ...disk import digest
from ...errors import HSANError
from ...labels import OPPOSITE
from ...text_languages import script_of
from ..builder import CorpusBuilder
from ..features import LABELLED, TEXT, TRIGGERS, CorpusRow
from . import NAME
from .prompts import CUT_OFF, clean, fault
from .recipe import DEFAULT_MODEL, Recipe
from .rewriting import ask
from .substitution import substitute
from .topics import main_topics

SUBSTITUTED_SHARE = 0.3

_UNUSABLE = {None: "the model refused", CUT_OFF: "the reply hit the token limit (raise --max-new-tokens)"}
_FLAG = Value("bool")
_COLUMNS = {
    **LABELLED,
    "stated": TEXT,
    "hallucinated": _FLAG,
    "synthetic": _FLAG,
    "original": TEXT,
    "method": TEXT,
}
_INHERITED = {"truth": TEXT, "triggers": TRIGGERS}


class Factualusion:
    """What `export` needs of a builder. The model's replies are kept in `folder`."""

    def __init__(self, base: CorpusBuilder, recipe: Recipe, folder: Path) -> None:
        if not LABELLED.keys() <= base.FEATURES.keys():
            raise HSANError(f"{base.corpus.name} has no factuality labels: name a base such as dlef or table")
        self._base, self._recipe, self._folder = base, recipe, folder
        self._counts: Counter[str] = Counter()
        self.sources = base.sources
        self.corpus = replace(
            base.corpus,
            name=NAME,
            summary=f"{base.corpus.summary}. Rows marked `synthetic` are fabricated, by rule or by a "
            "language model. They are not news, and their labels are derived without review",
            credit=f"{base.corpus.credit}; the recipe by Zhang, Qian, Zhu, Li and Zhu (Trucidator)",
        )
        self.settings = {"base": base.corpus.name, **base.settings, **asdict(recipe)} | {
            "generate_from": list(recipe.generate_from),
            "rewrite_model": recipe.model,
            "endpoint": recipe.endpoint is not None,  # its address may be private
        }

    @property
    def notes(self) -> list[str]:
        return [*self._base.notes, *(f"{what}: {count:,}" for what, count in self._counts.items())]

    def load(self) -> DatasetDict:
        base = self._base.load()
        present = next(iter(base.values())).column_names
        features = Features(_COLUMNS | {name: kind for name, kind in _INHERITED.items() if name in present})
        splits = {str(split): self._real_rows(str(split), rows.to_list()) for split, rows in base.items()}
        untouched = [rows for split, rows in splits.items() if split not in self._recipe.generate_from]
        protected = {
            row["document"] for rows in untouched for row in rows
        }  # even if another split repeats one
        self._counts.clear()
        to_rewrite = []
        for split, rows in splits.items():
            usable = [row for row in rows if row["document"] not in protected and not row["hallucinated"]]
            substituted, others = self._substitute(usable)
            rows += substituted
            to_rewrite += [(split, row) for row in others]
        for split, row in self._rewrite(to_rewrite):
            splits[split].append(row)
        return DatasetDict(
            {
                split: Dataset.from_dict({name: [row[name] for row in rows] for name in features}, features)
                for split, rows in splits.items()
            }
        )

    def _real_rows(self, split: str, rows: list[CorpusRow]) -> list[CorpusRow]:
        if any(row.get("synthetic") for row in rows):
            raise HSANError(
                f"the base's {split} split has synthetic rows already: build from the real corpus"
            )
        if repeated := [name for name, count in Counter(row["id"] for row in rows).items() if count > 1]:
            raise HSANError(f"the id {repeated[0]!r} repeats in {split}: give each row its own")
        unclustered = list(dict.fromkeys(row["document"] for row in rows if not row["cluster"]))
        topics = dict(
            zip(unclustered, main_topics(unclustered, self._recipe.topics, self._recipe.seed), strict=True)
        )
        return [
            {
                **row,
                "cluster": row["cluster"] or f"{split}-topic-{topics[row['document']]}",
                "stated": row.get("stated") or row["label"],
                "hallucinated": bool(row.get("hallucinated")),
                "synthetic": False,
                "original": "",
                "method": "",
            }
            for row in rows
        ]

    def _substitute(self, rows: Iterable[CorpusRow]) -> tuple[list[CorpusRow], list[CorpusRow]]:
        """Return the substituted rows, and of each other document the first row whose event it speaks of."""
        by_document = defaultdict(list)
        for row in rows:
            by_document[row["document"]].append(row)
        wanted = round(SUBSTITUTED_SHARE * len(by_document))
        substituted, others = [], []
        for document in sorted(by_document, key=lambda text: self._shuffle_key("substitution", text)):
            if wanted and (copies := substitute(by_document[document], self._recipe.seed)):
                substituted += [_generated(copy, "substitution") for copy in copies]
                self._counts["documents substituted"] += 1
                wanted -= 1
            else:
                others += [row for row in by_document[document] if row["stated"] != "Uu"][:1]
        if wanted:
            self._counts["substitutions not made, for want of documents with an entity to change"] += wanted
        return substituted, others

    def _rewrite(self, candidates: list[tuple[str, CorpusRow]]) -> Iterable[tuple[str, CorpusRow]]:
        recipe = self._recipe
        chosen = [
            c for c in candidates if recipe.model != DEFAULT_MODEL or script_of(c[1]["document"]) == "Latin"
        ]
        if chinese := len(candidates) - len(chosen):
            self._counts["Chinese documents not rewritten (name a --rewrite-model that writes Chinese)"] = (
                chinese
            )
        chosen = sorted(chosen, key=lambda c: self._shuffle_key("rewrite", c[1]["document"]))[
            : recipe.rewrites
        ]
        replies = ask([row for _, row in chosen], recipe, self._folder)
        for (split, row), reply in zip(chosen, replies, strict=True):
            text = clean(reply or "")
            if problem := _UNUSABLE.get(reply) or fault(text, row):
                self._counts[f"rewrites left out, as {problem}"] += 1
            else:
                self._counts["documents rewritten"] += 1
                yield split, _generated({**row, "document": text, "triggers": []}, "rewrite")

    def _shuffle_key(self, purpose: str, document: str) -> bytes:
        """A document's place in a seeded order, which does not depend on the other documents."""
        return bytes.fromhex(digest([f"{self._recipe.seed} {purpose} {document}"]))


def _generated(row: CorpusRow, method: str) -> CorpusRow:
    return row | {
        "id": f"{row['id']}~{method}",
        "label": OPPOSITE[row["label"]],
        "hallucinated": True,
        "synthetic": True,
        "original": row["id"],
        "method": method,
    }
