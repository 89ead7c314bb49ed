"""Zero-shot NLI: a pretrained cross-encoder with no fine-tuning, on the passages that HSAN reads."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ..configuration_hsan import HSANConfig
from ..deberta_hsan import shorten_attention
from ..errors import HSANError
from ..labels import FROM_NLI, LABELS
from ..prediction_hsan import Predictor
from ..processing_hsan import HSANProcessor
from ..runtime.backbones import quietly
from ..runtime.folders import read_settings
from ..runtime.hardware import has_native_bfloat16
from ..runtime.names import WEIGHTS

_INPUTS = ("input_ids", "attention_mask", "token_type_ids")


def default_backbone() -> str:
    """The backbone that the shipped model was trained from."""
    return read_settings(WEIGHTS / "default")["backbone_name"]


class ZeroShotNLI(Predictor):
    """The passage is the premise, and the event the hypothesis. The evidence is the chooser's."""

    def __init__(self, name: str | None = None) -> None:
        name = name or default_backbone()
        dtype = torch.bfloat16 if has_native_bfloat16() else torch.float32
        try:
            with quietly():
                self.model = AutoModelForSequenceClassification.from_pretrained(
                    name, dtype=dtype, trust_remote_code=False
                )
                tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise HSANError(f"cannot load {name} as an NLI model: {str(error).splitlines()[0]}") from error
        config = deepcopy(self.model.config)  # HSANConfig would reset its attention implementation
        classes = [config.id2label[index].lower() for index in range(config.num_labels)]
        if sorted(classes) != sorted(FROM_NLI):
            raise HSANError(
                f"{name} is not an NLI model: expected the classes {', '.join(FROM_NLI)}, "
                f"and it has {', '.join(classes)}"
            )
        self._columns = [LABELS.index(FROM_NLI[name]) for name in classes]
        shorten_attention(self.model)
        longest = min(
            HSANConfig.max_length, getattr(config, "max_position_embeddings", HSANConfig.max_length)
        )
        self.processor = HSANProcessor(tokenizer, HSANConfig(encoder_config=config, max_length=longest))

    def run(self, batch: dict[str, np.ndarray], outputs: Sequence[str]) -> dict[str, np.ndarray]:
        with torch.inference_mode():
            output = self.model(**{name: torch.from_numpy(batch[name]) for name in _INPUTS if name in batch})
        logits = np.full((len(output.logits), len(LABELS)), -np.inf)
        logits[:, self._columns] = output.logits.float().numpy()
        return {"logits": logits}
