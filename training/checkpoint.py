"""What a stage needs in order to go on after a kill."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch

from ..disk import digest, replacing
from ..errors import HSANError
from ..formats import FORMAT_VERSION, check_format


class Identity(NamedTuple):
    """JSON data that must be unchanged for a run to be resumed, as each format version records it."""

    current: object
    format_1: list[object]
    """Any one of these."""

    def recorded_as(self, version: int) -> list[object]:
        return self.format_1 if version == 1 else [self.current]


@dataclass
class Checkpoint:
    """Holds only the weights in training. Batches and randomness follow from the seed and the step."""

    fingerprint: str
    format_version: int = FORMAT_VERSION
    step: int = 0
    finished: bool = False
    weights: dict[str, torch.Tensor] = field(default_factory=dict)
    optimizer: dict[str, Any] = field(default_factory=dict)
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)
    history: list[dict[str, float]] = field(default_factory=list)
    resumed_at: list[int] = field(default_factory=list)

    @classmethod
    def open(cls, path: Path, settings: object) -> Self:
        """The checkpoint at `path`, or a new one. It must come from the same `settings`."""
        identity = settings if isinstance(settings, Identity) else Identity(settings, [settings])
        if not path.exists():
            return cls(_fingerprint(identity.current))
        stored = torch.load(path, map_location="cpu", weights_only=True)
        check_format(stored["format_version"])
        if stored["fingerprint"] not in map(_fingerprint, identity.recorded_as(stored["format_version"])):
            raise HSANError(f"{path} comes from other settings or data: choose a new output folder")
        return cls(**stored)

    def restore(self, model: torch.nn.Module) -> None:
        """Load the stored weights, and go on training those alone: the optimiser's state is theirs."""
        if not self.weights:
            return
        parameters = dict(model.named_parameters())
        for name, value in self.weights.items():
            if name not in parameters or parameters[name].shape != value.shape:
                raise HSANError(f"the checkpoint's {name} does not fit the model: choose a new output folder")
        model.load_state_dict(self.weights, strict=False)
        for name, parameter in parameters.items():
            parameter.requires_grad_(name in self.weights)

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            torch.save(vars(self), draft)


def _fingerprint(settings: object) -> str:
    return digest([json.dumps(settings, sort_keys=True)])
