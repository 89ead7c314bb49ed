"""What everything but the backbone costs: sentences, passages, tokens, HSAN's own layers and the records."""

import statistics
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import torch

from ..prediction_hsan import Predictor
from ..runtime.backends import convert, open_backend
from ..runtime.names import WEIGHTS
from ..runtime.onnx_export import GRAPH
from ..runtime.onnx_model import OnnxHSAN
from ..runtime.storage import load_model
from .contestants import seconds

_TURNS = 3


def overhead(name: str, backend: str, rows: list[dict]) -> float:
    """The time of `predict`, over that of the bare backbone on the same batches under the same back end."""
    model = open_backend(WEIGHTS / name, backend)
    pairs = [row["event"] for row in rows], [row["document"] for row in rows]
    with patch.object(type(model), "run", autospec=True, side_effect=type(model).run) as run:
        model.predict(*pairs)
    batches = [call.args[1] for call in run.call_args_list]
    with TemporaryDirectory() as folder:
        bare = _bare_backbone(name, backend, Path(folder))
        return statistics.median(
            seconds(lambda: model.predict(*pairs)) / seconds(lambda: _replay(bare, batches))
            for _ in range(_TURNS)
        )


def _replay(model: Predictor, batches: list[dict]) -> list:
    if isinstance(model, OnnxHSAN):
        return model.share_out(lambda alone, batch: alone.run(batch, ["logits"]), batches)
    return [model.run(batch, ["logits"]) for batch in batches]


def _bare_backbone(name: str, backend: str, folder: Path) -> Predictor:
    """The model without HSAN's layers. Only a readout of the first token is left, as a cross-encoder has."""
    model = load_model(WEIGHTS / name)
    model.shared_adapter = model.source_adapter = model.span_layer = model.target_adapter = None
    if backend.startswith("onnx"):
        convert(model, backend, folder)
        return OnnxHSAN(folder / GRAPH, model.processor)
    if backend == "bfloat16":
        model.backbone.to(torch.bfloat16)
    return model
