"""HSAN's one forward, as an ONNX graph."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import onnx
import torch
from torch import Tensor, nn

from ..layers_hsan import SpectralLayer
from ..modeling_hsan import HSANModel

GRAPH = "model.onnx"


class _Graph(nn.Module):
    def __init__(self, model: HSANModel, inputs: list[str]) -> None:
        super().__init__()
        self.model, self.inputs = model, inputs
        self.outputs = [
            "logits",
            *(["span_logits"] if model.span_layer else []),
            *(["attribution_logits"] if model.attribution_layer else []),
            "last_hidden_state",
        ]

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        output = self.model(**dict(zip(self.inputs, tensors, strict=True)))
        return tuple(output[name] for name in self.outputs)


def export_onnx(model: HSANModel, folder: Path) -> None:
    """Write the graph, for any batch size and length. Its inputs are those of `HSANProcessor.collate`."""
    processor = model.processor
    documents = [processor.index(text) for text in ("It may open.", "The port has not opened yet, it said.")]
    batch = processor.collate([processor.encode_passage("It opens", document, [0]) for document in documents])
    graph = _Graph(model, list(batch)).eval()
    axes = {name: {0: "batch", 1: "token"} for name in (*graph.inputs, *graph.outputs)}
    with warnings.catch_warnings(action="ignore"), torch.no_grad(), _constant_kernels(model):
        torch.onnx.export(
            graph,
            tuple(map(torch.from_numpy, batch.values())),
            folder / GRAPH,
            input_names=graph.inputs,
            output_names=graph.outputs,
            dynamic_axes=axes
            | {name: {0: "batch"} for name in ("logits", "option_positions") if name in axes},
            opset_version=20,
            dynamo=False,
        )
    # With the weights in a file of their own, ONNX Runtime maps them and reads only the embeddings in use.
    onnx.save(onnx.load(folder / GRAPH), folder / GRAPH, save_as_external_data=True, location=f"{GRAPH}_data")


@contextmanager
def _constant_kernels(model: HSANModel) -> Iterator[None]:
    """Do the spectral layers' Fourier transforms now, as they depend on the weights alone."""
    with ExitStack() as stack:
        for layer in model.modules():
            if isinstance(layer, SpectralLayer):
                stack.enter_context(patch.object(layer, "kernel", return_value=layer.kernel()))
        yield
