"""The `event-factuality` pipeline."""

from collections.abc import Iterable, Mapping
from typing import Any

from transformers import Pipeline

from .errors import HSANError


class EventFactualityPipeline(Pipeline):
    """Takes `{"event": ..., "document": ...}`, or many of those, and gives the records of `model.predict`."""

    _load_tokenizer = _load_processor = _load_image_processor = _load_feature_extractor = False

    def __call__(self, inputs: Mapping | Iterable[Mapping], **options: Any) -> Any:
        # The model batches by length itself, so all the pairs travel together as one input.
        single = isinstance(inputs, Mapping | str)
        records = super().__call__({"pairs": [inputs] if single else list(inputs)}, **options)
        return records[0] if single else records

    def _sanitize_parameters(self, read_all: bool | None = None) -> tuple[dict, dict, dict]:
        return {}, {} if read_all is None else {"read_all": read_all}, {}

    def preprocess(self, inputs: dict) -> dict:
        if not all(
            isinstance(pair, Mapping) and {"event", "document"} <= set(pair) for pair in inputs["pairs"]
        ):
            raise HSANError('each input must be a dict such as {"event": "...", "document": "..."}')
        return inputs

    def _forward(self, inputs: dict, read_all: bool = False) -> dict:
        events, documents = ([pair[key] for pair in inputs["pairs"]] for key in ("event", "document"))
        return {**inputs, "records": self.model.predict(events, documents, read_all)}

    def postprocess(self, outputs: dict) -> list[dict]:
        pairs = zip(outputs["pairs"], outputs["records"], strict=True)
        return [{"id": pair["id"], **record} if "id" in pair else record for pair, record in pairs]
