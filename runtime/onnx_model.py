"""HSAN under ONNX Runtime."""

import json
import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import onnxruntime

from ..decoding_hsan import label_scores, with_presence
from ..encoding_hsan import InputEncoder
from ..errors import HSANError
from ..scanning_hsan import Scanner
from .cache import cached
from .folders import find_model, model_identity, portable_name
from .hardware import cpu_threads
from .onnx_graph import Graph, Part
from .onnx_int8 import largest_weight, observe, quantise
from .onnx_source import OnnxSource
from .tensors import Tensors

logger = logging.getLogger(__name__)

CLOSE_CALL = 3
"""Two labels whose logits are within this many rounding errors of each other may have changed places."""

_LEAST_ERROR = 0.025  # a few probes can be lucky
_MAX_ROW_THREADS = 8  # one row's matrices are too small to share among more
_PROBES = Path(__file__).with_name("probes.json")
_TAGS = ("word_logits", "label_logits", "pointer_logits", "vectors")
_PADDING = -1e4  # as a logit, it is never chosen

_T = TypeVar("_T")
_R = TypeVar("_R")

_worker = threading.local()


class OnnxHSAN(Scanner):
    """Runs each row alone, one to a thread: no work goes on padding, and no row depends on its batch.

    With `int8`, the backbone's linear maps are rounded, and a close call is judged again in float32.

    Attributes:
        rounding_error: How far int8 moves a calibrated logit on average, as a few probes showed on this CPU.
    """

    batch_tokens = 1  # so that a batch is one row

    def __init__(self, folder: Path, int8: bool) -> None:
        self.source, self.name = OnnxSource(folder), portable_name(folder)
        self.processor, self.config = self.source.processor, self.source.config
        self.backend, self.threads = "onnx-int8" if int8 else "onnx", cpu_threads()
        self.head = Part(self.source.part("head").copy)
        self.tagger = Part(partial(self.source.part, "tagger"))
        self.exact = self.backbone = [Part(build) for build in self.source.backbone]
        self.rounding_error = 0.0
        if int8:
            key = [*self.source.key, onnxruntime.__version__]
            entry = cached("int8" if largest_weight() == 127 else "int7", folder, key, self._quantise)
            self.backbone = [
                Part(Graph.load(entry / f"{place}.onnx").copy) for place in range(len(self.exact))
            ]
            self.rounding_error = json.loads((entry / "rounding_error.json").read_bytes())
        lower = self.source.lower
        self.lower = self.backbone[:lower] if isinstance(lower, int) else [Part(lower)]

    def run(self, batch: Tensors, outputs: Sequence[str]) -> Tensors:
        return self.judge(batch, outputs, [1.0] * len(batch["input_ids"]))

    def judge(self, batch: Tensors, outputs: Sequence[str], presence: Sequence[float]) -> Tensors:
        rows = self.map(lambda pair: self._judge(*pair), zip(_unpadded(batch), presence, strict=True))
        return {name: _stack([row[name] for row in rows]) for name in outputs if name in rows[0]}

    def run_tagger(self, batch: Tensors) -> Tensors:
        def tag(row: Tensors) -> Tensors:
            return self.tagger(run_layers(self.lower, self.source.embed(row), self._free_threads))

        rows = self.map(tag, _unpadded(batch))
        return {name: _stack([row[name] for row in rows]) for name in _TAGS}

    def map(self, work: Callable[[_T], _R], items: Iterable[_T]) -> list[_R]:
        """Do `work` on each item, one to a thread. A single item may use several."""
        items = list(items)  # making them meanwhile would keep the workers waiting for the GIL
        if len(items) < 2 or self._free_threads == 1:
            return [work(item) for item in items]
        pool = ThreadPoolExecutor(self.threads, initializer=setattr, initargs=(_worker, "busy", True))
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the rest

    @property
    def _free_threads(self) -> int:
        return 1 if hasattr(_worker, "busy") else min(self.threads, _MAX_ROW_THREADS)

    def _judge(self, row: Tensors, presence: float) -> Tensors:
        row = self.source.embed(row)
        output = self.head(run_layers(self.backbone, row, self._free_threads))
        if self.backbone is not self.exact:
            scores = with_presence(self.config, label_scores(self.config, output["logits"][0]), presence)
            second, first = np.sort(scores)[-2:]
            if not first >= second * np.exp(CLOSE_CALL * max(self.rounding_error, _LEAST_ERROR)):
                return self.head(run_layers(self.exact, row))  # more threads would need a copy of the weights
        return output

    def _quantise(self, draft: Path) -> None:
        """Round the backbone, a part at a time, and see what that does to the answers on this CPU."""
        logger.warning("hsan: preparing the model for this machine. This is done once")
        encodings = [self.source.processor.encode_pair(*pair) for pair in _probes(self.processor)]
        exact = rounded = [self.source.embed(self.processor.collate([encoding])) for encoding in encodings]
        for place, build in enumerate(self.source.backbone):
            graph = build()
            exact, observed = observe(graph, [row | {"input": row["states"]} for row in exact])
            graph = quantise(graph, observed)
            graph.save(draft / f"{place}.onnx")
            part = Part(graph.copy)
            rounded = [run_layers([part], row) for row in rounded]
        shifts = np.array([self.head(row)["logits"][0] for row in rounded]) - [
            self.head(row)["logits"][0] for row in exact
        ]
        error = shifts.std(1).mean() / self.config.calibration_temperature
        (draft / "rounding_error.json").write_text(json.dumps(float(error)))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as a reference to the stored model, which is small and the same in every run."""
        return _reopen, (self.name, self.backend, self._identity)

    @cached_property
    def _identity(self) -> str:
        return model_identity(self.source.folder)


def run_layers(parts: Sequence[Part], row: Tensors, threads: int = 1) -> Tensors:
    """Take a row's "states" through these parts of the backbone."""
    for part in parts:
        row = part(row | {"input": row["states"]}, threads)
    return row


def _probes(processor: InputEncoder) -> list[tuple[str, str]]:
    """Pairs in the model's languages. Each comes again after another story, as real passages are longer."""
    pairs = []
    for event, text in json.loads(_PROBES.read_bytes()):
        with suppress(HSANError):
            processor.check_language("document", text)
            pairs.append((event, text))
    return pairs + [(event, f"{pairs[place - 1][1]} {text}") for place, (event, text) in enumerate(pairs)]


def _reopen(name: str | Path, backend: str, identity: str) -> OnnxHSAN:
    model = OnnxHSAN(find_model(name), backend == "onnx-int8")
    if model._identity != identity:
        raise HSANError(f"the model {name} has changed since it was pickled: load it again")
    return model


def _unpadded(batch: Tensors) -> list[Tensors]:
    return [
        {
            name: values[row : row + 1, : None if name == "option_positions" else length]
            for name, values in batch.items()
        }
        for row, length in enumerate(batch["attention_mask"].sum(1))
    ]


def _stack(rows: Sequence[np.ndarray]) -> np.ndarray:
    if len(rows) == 1:
        return rows[0]
    stacked = np.full((len(rows), *np.max([row.shape[1:] for row in rows], 0)), _PADDING, np.float32)
    for target, row in zip(stacked, rows, strict=True):
        target[tuple(map(slice, row.shape[1:]))] = row[0]
    return stacked
