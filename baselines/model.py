"""A trained baseline whole: HSAN's processor, a backbone and a network. It predicts, saves and loads.

Its folder holds the tokenizer, the chooser, and:

config.json         the system, its settings, and under `inputs` the HSAN config that describes its input
model.safetensors   the backbone and the network
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer, PreTrainedModel

from .. import prediction_hsan
from ..configuration_hsan import HSANConfig
from ..dataset_scripts.features import CorpusRow
from ..deberta_hsan import shorten_attention
from ..decoding_hsan import Reading
from ..disk import replacing
from ..encoding_hsan import Encoding, pad
from ..errors import HSANError
from ..formats import FORMAT_VERSION, check_format
from ..labels import LABELS
from ..prediction_hsan import Predictor, batches_by_length
from ..processing_hsan import HSANProcessor
from ..records import Record
from ..runtime.backbones import quietly
from ..runtime.folders import BASELINE, read_settings
from ..text_chooser import Chooser
from .base import Batch, Passage
from .networks import build_network

_WEIGHTS = "model.safetensors"
_BATCH_TOKENS = 4096


@dataclass
class Input:
    """An encoding, with what the system adds to it."""

    encoding: Encoding
    extras: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.encoding)


class RowEvent(str):
    """A row's event, which takes the row along through `predict`: two rows may differ only in their marks."""

    row: CorpusRow

    def __new__(cls, row: CorpusRow) -> Self:
        event = super().__new__(cls, row["event"])
        event.row = row
        return event


class BaselineModel(nn.Module, Predictor):
    processor: HSANProcessor

    def __init__(
        self, system: str, settings: Mapping[str, Any], backbone: PreTrainedModel, processor: HSANProcessor
    ) -> None:
        super().__init__()
        self.system, self.processor, self.config = system, processor, processor.config
        self.backbone = backbone
        self.network = build_network(system, self.config, settings)

    def annotate(self, rows: Sequence[CorpusRow], encodings: Sequence[Encoding]) -> list[Input]:
        passages = [
            Passage(row, self.processor.index(row["document"]), encoding)
            for row, encoding in zip(rows, encodings, strict=True)
        ]
        return [Input(*pair) for pair in zip(encodings, self.network.annotate(passages), strict=True)]

    def forward(
        self, inputs: Sequence[Input], labels: Tensor | None = None, domain: str = "target"
    ) -> Tensor:
        """The label logits, or with `labels` the system's loss. In the source domain, the answer logits."""
        batch = self.batch(inputs)
        if domain == "source":
            return self.network.answer(batch)
        return self.network(batch) if labels is None else self.network.loss(batch, labels)

    def batch(self, inputs: Sequence[Input]) -> Batch:
        """Collate the inputs, and run the backbone."""
        weight, tokenizer = next(self.network.parameters()), self.processor.tokenizer

        def tensor(array: np.ndarray) -> Tensor:
            return torch.as_tensor(array, dtype=weight.dtype if array.dtype.kind == "f" else None).to(
                weight.device
            )

        arrays = self.processor.collate([each.encoding for each in inputs])
        passage, options = arrays.pop("context_mask") == 1, arrays.pop("option_positions", None)
        mask = arrays["attention_mask"] == 1
        markers = [token for token in tokenizer.all_special_ids if token != tokenizer.unk_token_id]
        event = mask & ~passage & ~np.isin(arrays["input_ids"], markers)
        if options is not None:
            first_option = np.array([min(each.encoding.options)[0] for each in inputs])
            event &= np.arange(mask.shape[1]) < first_option[:, None]
        return Batch(
            states=self.backbone(**{name: tensor(array) for name, array in arrays.items()})[0].to(
                weight.dtype
            ),
            mask=tensor(mask),
            event_mask=tensor(event),
            passage_mask=tensor(passage),
            sentence_ids=tensor(pad([_sentence_ids(each.encoding) for each in inputs], -1)),
            option_positions=None if options is None else tensor(options),
            extras={
                name: tensor(_stack([each.extras[name] for each in inputs])) for name in inputs[0].extras
            },
        )

    @torch.no_grad()
    def logits(self, inputs: Sequence[Input]) -> np.ndarray:
        """(input, label), for any number of inputs."""
        was_training = self.training
        self.eval()
        logits = np.zeros((len(inputs), len(LABELS)), np.float32)
        for rows in batches_by_length([len(each) for each in inputs], _BATCH_TOKENS):
            logits[rows] = self([inputs[row] for row in rows]).float().cpu().numpy()
        self.train(was_training)
        return logits

    def predict_rows(self, rows: Sequence[CorpusRow]) -> list[Record]:
        """As `predict`, where the system also gets each row's own triggers and cues."""
        records = self.predict(list(map(RowEvent, rows)), [row["document"] for row in rows])
        for record in records:
            if "event" in record:
                record["event"] = str(record["event"])
        return records

    def read_passages(
        self, passages: Sequence[prediction_hsan.Passage], states: bool = False
    ) -> list[Reading]:
        """The evidence is the chooser's."""
        rows = [
            event.row if isinstance(event, RowEvent) else {"event": event, "document": document.text}
            for event, document, *_ in passages
        ]
        encodings = [self.processor.encode_passage(*passage[:3]) for passage in passages]
        logits = self.logits(self.annotate(rows, encodings))
        return [
            self._decode(passage, encoding, {"logits": own})
            for passage, encoding, own in zip(passages, encodings, logits, strict=True)
        ]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.processor.save_text_tools(folder)
        weights = {name: value.to("cpu", copy=True).contiguous() for name, value in self.state_dict().items()}
        save_file(weights, folder / _WEIGHTS)
        settings = {
            "model_type": BASELINE,
            "format_version": FORMAT_VERSION,
            "system": self.system,
            "network": self.network.settings.model_dump(mode="json"),
            "inputs": json.loads(self.config.to_json_string(use_diff=False)),
        }
        with replacing(folder / "config.json") as draft:
            draft.write_text(json.dumps(settings, indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        folder = Path(folder)
        settings = read_settings(folder)
        if (kind := settings.get("model_type")) != BASELINE:
            raise HSANError(f"{folder} holds a {kind} model, not a trained baseline")
        check_format(settings["format_version"])
        config = HSANConfig.from_dict(settings["inputs"])
        with quietly():
            tokenizer = AutoTokenizer.from_pretrained(folder, config=config.encoder_config)
            backbone = AutoModel.from_config(config.encoder_config, dtype=torch.float32)
        if getattr(backbone, "pooler", None) is not None:
            backbone.pooler = None  # as in training
        shorten_attention(backbone)
        processor = HSANProcessor(tokenizer, config, Chooser.of_model(folder))
        model = cls(settings["system"], settings["network"], backbone, processor)
        try:
            model.load_state_dict(load_file(folder / _WEIGHTS))
        except (FileNotFoundError, SafetensorError, RuntimeError) as error:
            raise HSANError(f"the weights of {folder} are missing or damaged: {error}") from error
        return model.eval()


def _sentence_ids(encoding: Encoding) -> np.ndarray:
    """A source stage's context counts as one sentence."""
    ids = np.full(len(encoding), -1)
    for number, (start, end) in enumerate(encoding.sentences.values() or [encoding.context]):
        ids[start:end] = number
    return ids


def _stack(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Stack arrays of one rank, padding every axis with zeros."""
    shape = map(max, zip(*(array.shape for array in arrays), strict=True))
    stacked = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for row, array in enumerate(arrays):
        corner: tuple[int | slice, ...] = (row, *(slice(size) for size in array.shape))
        stacked[corner] = array
    return stacked
