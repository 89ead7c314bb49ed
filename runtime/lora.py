"""Merging a LoRA with NumPy. PEFT could, but predicting needs neither it nor torch."""

import json
from pathlib import Path

import numpy as np

from ..errors import HSANError
from .tensors import map_tensors, under


class Lora:
    """A LoRA in PEFT's format. A folder that does not exist is a LoRA that changes nothing."""

    def __init__(self, folder: Path) -> None:
        self.factors, self.scale = {}, 0.0
        if folder.exists():
            settings = json.loads((folder / "adapter_config.json").read_bytes())
            self.factors = under("base_model.model.", map_tensors([folder / "adapter_model.safetensors"]))
            self.scale = settings["lora_alpha"] / settings["r"]
            variants = [
                name
                for name in ("use_dora", "use_rslora", "alpha_pattern", "rank_pattern")
                if settings.get(name)
            ]
            if variants or not all(
                name.endswith((".lora_A.weight", ".lora_B.weight")) for name in self.factors
            ):
                raise HSANError(f"{folder} is not a plain LoRA: merge it with PEFT, and save the whole model")

    def merge(self, name: str, weight: np.ndarray) -> np.ndarray:
        """W + (α / r) B A, for the backbone's weight of this name."""
        if not name.endswith(".weight") or name.replace(".weight", ".lora_A.weight") not in self.factors:
            return weight
        down, up = (self.factors[name.replace(".weight", f".lora_{side}.weight")] for side in "AB")
        # In float64, so that what BLAS does with its threads is lost in the rounding.
        return weight + (self.scale * up.astype(np.float64) @ down.astype(np.float64)).astype(weight.dtype)
