"""What a stage needs in order to go on after a kill."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import torch

from ..disk import digest, replacing
from ..errors import HSANError
from ..formats import FORMAT_VERSION, check_format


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

    @classmethod
    def open(cls, path: Path, settings: object) -> Self:
        """The checkpoint at `path`, or a new one. It must come from the same `settings`."""
        fingerprint = digest([json.dumps(settings, sort_keys=True)])
        if not path.exists():
            return cls(fingerprint)
        stored = torch.load(path, map_location="cpu", weights_only=True)
        check_format(stored["format_version"])
        if stored["fingerprint"] != fingerprint:
            raise HSANError(f"{path} comes from other settings or data: choose a new output folder")
        return cls(**stored)

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            torch.save(vars(self), draft)
