"""A frozen encoder that reads each input once, and keeps its narrowed states on disk."""

import copy
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel

from ..disk import digest, replacing
from ..errors import HSANError
from ..formats import FORMAT_VERSION
from ..runtime.hardware import has_native_bfloat16

_PROJECTION = "projection.safetensors"
_METADATA = {"format_version": str(FORMAT_VERSION)}
_BATCH = 16

Input = tuple[np.ndarray, np.ndarray | None]
"""One row's token ids, and its token types, without padding."""


class CachedEncoder(nn.Module):
    """Stands in for a model's `backbone`, with states projected on their first principal components.

    It has no parameters, so any number of models can share it. The real encoder, which `load` gives, is
    loaded only for an input that `folder` lacks. A folder serves one encoder at one width.
    """

    def __init__(
        self, config: PreTrainedConfig, load: Callable[[], PreTrainedModel], width: int, folder: Path
    ) -> None:
        super().__init__()
        if width > config.hidden_size:
            raise HSANError(f"cannot narrow states of width {config.hidden_size} to {width}")
        self.config = copy.deepcopy(config)
        self.config.hidden_size = width
        self._load, self._folder = cache(load), folder
        self._states: dict[str, Tensor] = {}
        self._unsaved: dict[str, Tensor] = {}
        self._projection = load_file(folder / _PROJECTION) if (folder / _PROJECTION).exists() else {}
        for path in sorted(folder.glob("states-*.safetensors")):
            self._states |= load_file(path)

    @property
    def is_fitted(self) -> bool:
        return bool(self._projection)

    def fit(self, inputs: Sequence[Input]) -> None:
        """Fix the projection, which whitens these inputs' states. They must be training rows."""
        states = torch.cat(self._encode(inputs)).double()
        variances, axes = torch.linalg.eigh(states.T.cov())
        kept = slice(-self.config.hidden_size, None)
        # A layer norm leaves one direction without variance.
        axes = axes[:, kept] / variances[kept].clamp(min=1e-4 * float(variances[-1])).sqrt()
        self._projection = {"mean": states.mean(0).float(), "axes": axes.float().contiguous()}
        self._write(self._projection, _PROJECTION)

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None
    ) -> tuple[Tensor]:
        """The states of a batch that is padded on the right. Those of the padding are zero."""
        ids = input_ids.cpu().numpy()
        types = None if token_type_ids is None else token_type_ids.cpu().numpy()
        lengths = attention_mask.sum(1).tolist()
        found = self.states(
            [(ids[row, :n], None if types is None else types[row, :n]) for row, n in enumerate(lengths)]
        )
        states = torch.zeros(*ids.shape, self.config.hidden_size)
        for target, own in zip(states, found, strict=True):
            target[: len(own)] = own
        return (states.to(input_ids.device),)

    def states(self, inputs: Sequence[Input]) -> list[Tensor]:
        """Each input's states. New ones stay in memory until `save`."""
        keys = list(map(_key, inputs))
        missing = {key: each for key, each in zip(keys, inputs, strict=True) if key not in self._states}
        for key, states in zip(missing, self._encode(list(missing.values())), strict=True):
            narrow = (states - self._projection["mean"]) @ self._projection["axes"]
            self._states[key] = self._unsaved[key] = narrow.half()
        return [self._states[key] for key in keys]

    def save(self) -> None:
        if self._unsaved:
            self._write(self._unsaved, f"states-{digest(self._unsaved)[:16]}.safetensors")
            self._unsaved = {}

    def _write(self, tensors: Mapping[str, Tensor], name: str) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._folder / name) as draft:
            save_file(dict(tensors), draft, _METADATA)

    @torch.no_grad()
    def _encode(self, inputs: Sequence[Input]) -> list[Tensor]:
        """The encoder's own states, from batches of about one length."""
        if not inputs:
            return []
        with torch.random.fork_rng():  # loading draws random numbers, and a run must not depend on a miss
            encoder = self._load().eval()
        order = sorted(range(len(inputs)), key=lambda row: len(inputs[row][0]))
        states: dict[int, Tensor] = {}
        device = encoder.device
        for start in range(0, len(order), _BATCH):
            rows = order[start : start + _BATCH]
            ids, types = zip(*(inputs[row] for row in rows), strict=True)
            batch = {"input_ids": _padded(ids), "attention_mask": _padded([np.ones_like(own) for own in ids])}
            if types[0] is not None:
                batch["token_type_ids"] = _padded([own for own in types if own is not None])
            with torch.autocast(device.type, torch.bfloat16, enabled=has_native_bfloat16(device.type)):
                output = encoder(**{name: value.to(device) for name, value in batch.items()})[0].float().cpu()
            states |= {row: own[: len(inputs[row][0])] for row, own in zip(rows, output, strict=True)}
        return [states[row] for row in range(len(inputs))]


def _key(each: Input) -> str:
    return digest(part.astype(np.int64).tobytes() for part in each if part is not None)[:32]


def _padded(rows: Sequence[np.ndarray]) -> Tensor:
    return nn.utils.rnn.pad_sequence([torch.as_tensor(row).long() for row in rows], batch_first=True)
