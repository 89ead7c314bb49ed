"""What Hugging Face Inference Endpoints run. `hsan export` copies this file beside the model's own code.

A request is `{"inputs": ..., "parameters": {"read_all": false}}`. For an HSAN, `inputs` is what its pipeline
takes: `{"event": ..., "document": ...}`, a document to scan, or a list of those. For a Trucidator, it is the
list of rows to cross-check.
"""

from typing import Any

from transformers import pipeline


class EndpointHandler:
    def __init__(self, path: str = "") -> None:
        self.pipeline = pipeline("event-factuality", model=path or ".", trust_remote_code=True)

    def __call__(self, data: dict[str, Any]) -> Any:
        inputs, model = data.get("inputs", data), self.pipeline.model
        if hasattr(model, "crosscheck") and isinstance(inputs, list):
            return model.crosscheck(inputs)
        return self.pipeline(inputs, **(data.get("parameters") or {}))
