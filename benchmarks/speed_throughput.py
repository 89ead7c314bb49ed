"""Ours and the peers, each as a function from events and documents to labels.

Run as a program, this times one of them, so that each has a process of its own, and prints JSON.
"""

import json
import statistics
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ..labels import FROM_NLI
from .timing import seconds, unseen

Judge = Callable[[Sequence[str], Sequence[str]], list[str]]

_HYPOTHESES = {"It is true that {}.": "CT+", "It is false that {}.": "CT-", "It is possible that {}.": "PS+"}
_PEER_BATCH_TOKENS = 2048
_SINGLE_PAIRS = 3
_MIN_SECONDS = 5  # a quick contestant repeats its pass until this much time has gone


def ours(model: str, backend: str) -> Judge:
    from ..runtime.loading import load

    predictor = load(model, backend)
    return lambda events, documents: [record["label"] for record in predictor.predict(events, documents)]


def cross_encoder(name: str) -> Judge:
    """An NLI model on the article's first 512 tokens, batched by length, in its fastest torch precision."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from ..prediction_hsan import batches_by_length
    from ..runtime.hardware import has_native_bfloat16

    dtype = torch.bfloat16 if has_native_bfloat16() else torch.float32
    model = AutoModelForSequenceClassification.from_pretrained(name, dtype=dtype)
    tokenizer = AutoTokenizer.from_pretrained(name)

    @torch.inference_mode()
    def judge(events: Sequence[str], documents: Sequence[str]) -> list[str]:
        events, documents = ([text.rstrip() for text in side] for side in (events, documents))  # see `unseen`
        encoded = tokenizer(documents, events, truncation="only_first", max_length=512)
        classes: dict[int, int] = {}
        for rows in batches_by_length([*map(len, encoded["input_ids"])], _PEER_BATCH_TOKENS):
            batch = {key: [values[row] for row in rows] for key, values in encoded.items()}
            logits = model(**tokenizer.pad(batch, return_tensors="pt")).logits
            classes.update(zip(rows, logits.argmax(-1).tolist(), strict=True))
        return [FROM_NLI[model.config.id2label[classes[row]].lower()] for row in range(len(events))]

    return judge


def zero_shot(name: str) -> Judge:
    """The pipeline as it comes, with a hypothesis for each of MacF's three labels."""
    from transformers import pipeline

    classify = pipeline("zero-shot-classification", name, device="cpu")

    def label(event: str, document: str) -> str:
        hypotheses = {template.format(event.rstrip()): label for template, label in _HYPOTHESES.items()}
        return hypotheses[
            classify(document.rstrip(), list(hypotheses), hypothesis_template="{}")["labels"][0]
        ]

    return lambda events, documents: list(map(label, events, documents))


def measure(judge: Judge, events: Sequence[str], documents: Sequence[str]) -> dict:
    judge(events, documents)  # the first pass also opens sessions, and builds the graphs for close calls
    latencies = [
        seconds(partial(judge, unseen([event]), unseen([document])))
        for event, document in zip(events[:_SINGLE_PAIRS], documents, strict=False)
    ]
    passes = []
    whole = seconds(lambda: passes.append(judge(unseen(events), unseen(documents))), _MIN_SECONDS)
    return {"latency": statistics.median(latencies), "rate": len(events) / whole, "labels": passes[0]}


if __name__ == "__main__":
    path, kind, *arguments = sys.argv[1:]
    pairs = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    makers: dict[str, Callable[..., Judge]] = {"ours": ours, "nli": cross_encoder, "zero-shot": zero_shot}
    columns = ([pair[name] for pair in pairs] for name in ("event", "document"))
    print(json.dumps(measure(makers[kind](*arguments), *columns)))
