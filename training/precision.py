"""Training in bfloat16, without its usual costs on a CPU."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch
from peft.helpers import disable_input_dtype_casting
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel


@contextmanager
def autocast(model: nn.Module, device: torch.device, enabled: bool) -> Iterator[None]:
    """On a CPU it takes plain attention, for the fused kind has a slow backward pass in bfloat16.

    LoRA is kept from casting its input to float32, which autocast would only cast back.
    """
    attention = sdpa_kernel(SDPBackend.MATH) if enabled and device.type == "cpu" else nullcontext()
    with (
        torch.autocast(device.type, torch.bfloat16, enabled=enabled),
        attention,
        disable_input_dtype_casting(model, enabled),
    ):
        yield


class FrozenInBfloat16:
    """While entered, the backbone's frozen linear maps hold the bfloat16 weights that autocast would make.

    Outside, they are the float32 originals again, so validation and saving see no rounding.
    """

    def __init__(self, model: nn.Module, enabled: bool) -> None:
        layers = [layer for name, layer in model.named_modules() if enabled and name.startswith("backbone.")]
        self._others = {
            layer.weight: layer.weight.data.to(torch.bfloat16)
            for layer in layers
            if isinstance(layer, nn.Linear) and not layer.weight.requires_grad
        }

    def __enter__(self) -> None:
        self._swap()

    def __exit__(self, *error: object) -> None:
        self._swap()

    def _swap(self) -> None:
        for weight, other in self._others.items():
            weight.data, self._others[weight] = other, weight.data
