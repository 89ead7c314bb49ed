"""What is scored: a model, a baseline, or a file of predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from ..dataset_scripts.features import CorpusRow, event_of
from ..errors import HSANError
from ..files.sources import source_name
from ..records import Record
from ..runtime.folders import find_model, model_identity
from ..runtime.loading import load
from ..runtime.names import SHIPPED
from .gold import Gold, public_name
from .prediction_files import read_predictions
from .results import Model


@dataclass(frozen=True)
class System:
    model: Model
    """What a result says of it."""
    judge: Callable[[Sequence[int]], list[Record]]
    """Gives the records of the gold rows with these indexes."""
    can_shard: bool = True

    @classmethod
    def from_predictor(cls, gold: Gold, model: Model, make: Callable[[], Any]) -> Self:
        """`make` gives an object with `predict(events, documents)`. It is called when a row needs it."""
        predictor = cache(make)

        def predict(rows: list[CorpusRow]) -> list[Record]:
            return predictor().predict(list(map(event_of, rows)), [row["document"] for row in rows])

        return cls.from_function(gold, model, predict)

    @classmethod
    def from_function(
        cls, gold: Gold, model: Model, predict: Callable[[list[CorpusRow]], list[Record]]
    ) -> Self:
        """`predict` gets whole rows, with whatever the corpus marks in them."""
        for field in ("event", "document"):
            if not any(row[field] for row in gold.rows):
                raise HSANError(f"{gold.name}: no row has its {field}. Name the column with --{field}-column")
        return cls(model, lambda indexes: predict([gold.rows[index] for index in indexes]))

    @classmethod
    def from_model(cls, gold: Gold, name: str, backend: str) -> Self:
        folder = find_model(name)
        shown = name if name in SHIPPED else public_name(name)
        model = Model(name=shown, backend=backend, digest=model_identity(folder))
        return cls.from_predictor(gold, model, lambda: load(folder, backend))

    @classmethod
    def from_file(cls, gold: Gold, source: str, column: str | None = None, id_column: str = "id") -> Self:
        def judge(indexes: Sequence[int]) -> list[Record]:
            return [records()[index] for index in indexes]

        records = cache(lambda: read_predictions(source, column, id_column, gold))
        return cls(Model(name=public_name(source_name(source))), judge, can_shard=False)
