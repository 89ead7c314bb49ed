"""The `event-factuality` pipeline."""

from collections.abc import Iterable, Mapping
from typing import Any

from transformers import Pipeline

from .errors import HSANError


class EventFactualityPipeline(Pipeline):
    """Takes one input or many.

    `{"event": ..., "document": ...}` gives the record of `model.predict`, and so does a dict with `start` and
    `end` in place of `event`. A bare string gives the records of `model.scan`, in a list.
    """

    _load_tokenizer = _load_processor = _load_image_processor = _load_feature_extractor = False

    def __call__(self, inputs: str | Mapping | Iterable[str | Mapping], **options: Any) -> Any:
        # The model batches by length itself, so all the items travel together as one input.
        single = isinstance(inputs, Mapping | str) or not isinstance(inputs, Iterable)
        results = super().__call__({"items": [inputs] if single else list(inputs)}, **options)
        return results[0] if single else results

    def _sanitize_parameters(self, read_all: bool | None = None) -> tuple[dict, dict, dict]:
        return {}, {} if read_all is None else {"read_all": read_all}, {}

    def preprocess(self, inputs: dict) -> dict:
        if not all(isinstance(item, str) or _is_pair(item) for item in inputs["items"]):
            raise HSANError(
                'each input must be a dict such as {"event": "...", "document": "..."}, or a document to scan'
            )
        return inputs

    def _forward(self, inputs: dict, read_all: bool = False) -> dict:
        texts = [item for item in inputs["items"] if isinstance(item, str)]
        pairs = [item for item in inputs["items"] if not isinstance(item, str)]
        scans = iter(self.model.scan(texts) if texts else ())
        records = iter(self.model.predict(list(map(_event, pairs)), [p["document"] for p in pairs], read_all))
        return {
            **inputs,
            "results": [next(scans if isinstance(i, str) else records) for i in inputs["items"]],
        }

    def postprocess(self, outputs: dict) -> list:
        return [
            {"id": item["id"], **result} if isinstance(item, Mapping) and "id" in item else result
            for item, result in zip(outputs["items"], outputs["results"], strict=True)
        ]


def _is_pair(item: object) -> bool:
    return (
        isinstance(item, Mapping)
        and "document" in item
        and ("event" in item or {"start", "end"} <= set(item))
    )


def _event(pair: Mapping) -> Any:
    """A dataset that mixes both kinds of row has None where a row has no event."""
    if pair.get("event") is None and {"start", "end"} <= set(pair):
        return {"start": pair["start"], "end": pair["end"]}
    return pair["event"]
