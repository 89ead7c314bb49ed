"""A backbone's linear maps in int8, made ready for export.

ONNX Runtime's own dynamic quantisation takes one scale for a whole activation matrix. A few channels and
tokens of a multilingual encoder are far larger than the rest, which one scale rounds to nothing. So each
channel's size is first shared with the weights (SmoothQuant, Xiao et al. 2023), and each token gets its own
scale.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ..modeling_hsan import HSANModel
from .hardware import has_exact_int8


class _Int8MatMul(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
        return states @ weight.float() * scale  # only traced, for its shape

    @staticmethod
    def symbolic(graph: Any, states: Any, weight: Any, scale: Any) -> Any:
        product = graph.op("com.microsoft::DynamicQuantizeMatMul", states, weight, scale)
        return product.setType(states.type().with_sizes([None, None, scale.type().sizes()[0]]))


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, channel_sizes: Tensor) -> None:
        super().__init__()
        self.bias = linear.bias
        weight = linear.weight.detach().T
        self.balance = (weight.abs().amax(1).clamp(min=1e-5) / channel_sizes.clamp(min=1e-5)).sqrt()
        weight = weight / self.balance[:, None]
        self.scale = weight.abs().amax(0).clamp(min=1e-8) / (127 if has_exact_int8() else 64)
        self.rounded = (weight / self.scale).round().to(torch.int8).contiguous()

    def forward(self, states: Tensor) -> Tensor:
        states = states * self.balance
        size = states.abs().amax(-1, keepdim=True) + 1e-12
        product = _Int8MatMul.apply(states / size, self.rounded, self.scale) * size
        return product if self.bias is None else product + self.bias


def quantise(model: HSANModel, events: Sequence[str], documents: Sequence[str]) -> None:
    """Replace the backbone's linear maps, in place. The pairs show how large each channel gets."""
    sizes: dict[nn.Module, Tensor] = {}

    def observe(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        if inputs[0].ndim == 3:
            seen = inputs[0].abs().amax((0, 1))
            sizes[layer] = torch.maximum(sizes.get(layer, seen), seen)

    layers = {name: layer for name, layer in model.backbone.named_modules() if type(layer) is nn.Linear}
    hooks = [layer.register_forward_pre_hook(observe) for layer in layers.values()]
    model.predict(events, documents)
    for hook in hooks:
        hook.remove()
    for name, layer in layers.items():
        if layer in sizes:
            model.backbone.set_submodule(name, Int8Linear(layer, sizes[layer].clone()))
