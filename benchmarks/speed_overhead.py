"""What everything but the backbone costs: text, passages, HSAN's own layers, close calls and the records."""

import statistics
from collections.abc import Sequence
from pathlib import Path

from ..runtime.onnx_model import OnnxHSAN, run_layers
from ..runtime.tensors import Tensors
from .timing import seconds, unseen

_TURNS = 3


class _Recorder(OnnxHSAN):
    """Keeps the rows that it is given to run."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, int8=True)
        self.rows: list[Tensors] = []

    def judge(self, batch: Tensors, outputs: Sequence[str], presence: Sequence[float]) -> Tensors:
        self.rows.append(batch)
        return super().judge(batch, outputs, presence)


def overhead(folder: Path, events: list[str], documents: list[str]) -> tuple[float, float]:
    """The time of `predict` over that of the int8 backbone alone on the same tokens, and a row's tokens."""
    model = _Recorder(folder)
    model.predict(events, documents)
    rows = list(model.rows)

    def backbone(row: Tensors) -> None:
        run_layers(model.backbone, model.source.embed(row))

    ratio = statistics.median(
        seconds(lambda: model.predict(unseen(events), unseen(documents)))
        / seconds(lambda: model.map(backbone, rows))
        for _ in range(_TURNS)
    )
    return ratio, statistics.mean(row["input_ids"].size for row in rows)
