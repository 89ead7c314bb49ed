"""ONNX graphs traced from the torch model: its head, its tagger, a backbone of any kind, or all of it."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from transformers import BertConfig

from ..configuration_hsan import HSANConfig
from ..labels import LABELS
from ..layers_hsan import SpectralLayer
from ..modeling_hsan import HSANModel
from ..tagger_hsan import Tagger, Tags, lower_layers
from .onnx_graph import CONTRIB, OPSET, Graph

_LARGEST_CONSTANT = 8  # values; anything larger is a weight


class _FixedSpectralLayer(SpectralLayer):
    """Holds its kernel in place of its filter, as ONNX has no inverse real Fourier transform."""

    def __init__(self, layer: SpectralLayer) -> None:
        super().__init__(layer.heads, layer.length)
        self.taps = nn.Parameter(layer.kernel().detach())

    def kernel(self) -> Tensor:
        return self.taps

    def circulant(self, kernel: Tensor, size: int) -> Tensor:
        """The same matrix from shifted copies of one row, as ONNX Runtime is slow to gather single values."""
        row = torch.cat([kernel, kernel], 1)[:, self.length - size : self.length + size].flip(1)
        rows = row[:, None].expand(-1, size, -1).flatten(1)
        return rows[:, size - 1 : -1].reshape(self.heads, size, -1)[..., :size]


class _GivenStates(nn.Module):
    """Stands in for the backbone: what comes in as the ids is its output already."""

    def forward(self, input_ids: Tensor, **unused: object) -> tuple[Tensor]:
        return (input_ids,)


class _Forward(nn.Module):
    """The model with positional arguments, and its outputs as a tuple."""

    def __init__(self, model: HSANModel, inputs: Sequence[str]) -> None:
        super().__init__()
        for name, layer in list(model.named_modules()):
            if type(layer) is SpectralLayer:
                model.set_submodule(name, _FixedSpectralLayer(layer))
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


class _Backbone(nn.Module):
    def __init__(self, backbone: nn.Module) -> None:
        super().__init__()
        self.backbone = backbone

    def forward(self, embedded: Tensor, mask: Tensor, segments: Tensor | None = None) -> Tensor:
        extra = {} if segments is None else {"token_type_ids": segments}
        return self.backbone(inputs_embeds=embedded, attention_mask=mask, **extra)[0]


class _Tagger(nn.Module):
    """The tagger, with the names that its weights have in a model."""

    def __init__(self, tagger: Tagger) -> None:
        super().__init__()
        self.tagger = tagger

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.tagger(*tensors))


def without_backbone(shape: dict[str, Any]) -> HSANModel:
    """A random model with a part of this shape. It takes the backbone's states in place of ids."""
    settings = dict(shape)
    encoder = BertConfig(hidden_size=settings.pop("hidden_size"), num_attention_heads=1)
    layer = 1 if settings.pop("part") == "tagger" else None
    return HSANModel(
        HSANConfig(encoder_config=encoder, tagger_layer=layer, **settings), _GivenStates()
    ).eval()


def export_part(shape: dict[str, Any], path: Path) -> None:
    """Write the graph of a head or a tagger. Its weights are inputs, under the names that a model stores."""
    bare, states = without_backbone(shape), torch.zeros(1, 9, shape["hidden_size"])
    mask, other = torch.ones(2, 1, 9, dtype=torch.long)
    for parameter in bare.parameters():
        nn.init.normal_(parameter, std=0.1)  # the exporter would merge weights that start out equal
    module: nn.Module
    if bare.tagger is not None:
        inputs = {"states": states, "attention_mask": mask, "sentence_ids": other}
        module, outputs = _Tagger(bare.tagger), list(Tags._fields)
    else:
        inputs = {"states": states, "attention_mask": mask, "context_mask": other}
        if bare.options is None:
            inputs["option_positions"] = torch.ones(1, len(LABELS), 2, dtype=torch.long)
        module = _Forward(bare, ["input_ids", *list(inputs)[1:]])
        outputs = module.outputs
    model = _trace(module, inputs, outputs, batches=False, export_params=False, do_constant_folding=False)
    for item in model.graph.input:
        item.name = item.name.removeprefix("model.")
    for node in model.graph.node:
        node.name = ""
        node.input[:] = [name.removeprefix("model.") for name in node.input]
    onnx.save(model, path)


def export_backbone(model: HSANModel, lower: bool = False) -> Graph:
    """The graph of any backbone, or of the `lower` layers that its tagger reads, from word embeddings on."""
    batch, layers = _example_batch(model), model.backbone
    if lower:
        layers = lower_layers(layers, model.config.tagger_layer)
        batch.pop("token_type_ids", None)
    inputs = {"input": model.backbone.get_input_embeddings()(batch["input_ids"]).detach()}
    inputs |= {name: batch[name] for name in ("attention_mask", "token_type_ids") if name in batch}
    graph = Graph(_trace(_Backbone(layers), inputs, ["states"]))
    graph.model.opset_import.add(domain=CONTRIB, version=1)
    for tensor in list(graph.model.graph.initializer):
        weight = numpy_helper.to_array(tensor)
        if weight.size > _LARGEST_CONSTANT and tensor.data_type == tensor.FLOAT:
            graph.weights[tensor.name] = weight
            graph.model.graph.initializer.remove(tensor)
    return graph


def export_model(model: HSANModel, path: Path) -> None:
    """Write the whole model, for any batch that its processor collates. The model is spent."""
    batch = _example_batch(model)
    forward = _Forward(model, list(batch))
    # With the weights in a file of their own, ONNX Runtime maps them and reads only the embeddings in use.
    traced = _trace(forward, batch, forward.outputs)
    onnx.save(traced, path, save_as_external_data=True, location=f"{path.name}_data")


def _example_batch(model: HSANModel) -> dict[str, Tensor]:
    processor = model.processor
    documents = [processor.index(text) for text in ("It may open.", "The port has not opened yet, it said.")]
    batch = processor.collate([processor.encode_passage("It opens", document, [0]) for document in documents])
    return {name: torch.from_numpy(values) for name, values in batch.items()}


def _trace(
    module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], batches: bool = True, **options: Any
) -> onnx.ModelProto:
    axes = {
        name: ({0: "batch"} if batches else {})
        | ({} if name in ("logits", "option_positions") else {1: "token"})
        for name in (*inputs, *outputs)
    }
    axes |= {name: {1: "token", 3: "token"} for name in outputs if name == "pointer_logits"}
    with warnings.catch_warnings(action="ignore"), torch.no_grad(), TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")  # a model over 2 GB comes in several files
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
            **options,
        )
        return onnx.load(path)
