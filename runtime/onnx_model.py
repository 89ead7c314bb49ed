"""HSAN under ONNX Runtime."""

import copy
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
import onnxruntime
import torch

from ..decoding_hsan import label_scores
from ..errors import HSANError
from ..layers_hsan import MASKED
from ..prediction_hsan import Predictor, Reading
from ..processing_hsan import HSANProcessor
from ..text_passages import Document

CLOSE_CALL = 0.4
"""Two labels whose scores' logarithms are nearer than this may change places through rounding."""

_T = TypeVar("_T")
_R = TypeVar("_R")


class OnnxHSAN(Predictor):
    """Runs each row alone, one to a thread: no work goes on padding, and no row depends on its batch.

    Where `graph` rounds, `exact` is the graph that judges its close calls again.
    """

    def __init__(self, graph: Path, processor: HSANProcessor, exact: Path | None = None) -> None:
        self.graph, self.exact, self.processor, self.config = graph, exact, processor, processor.config
        self.threads = torch.get_num_threads()
        self._sessions: dict[tuple[Path, int], onnxruntime.InferenceSession] = {}
        self._opening = threading.Lock()

    def run(self, batch: dict[str, np.ndarray], outputs: Sequence[str]) -> dict[str, np.ndarray]:
        rows = []
        for row, length in enumerate(batch["attention_mask"].sum(1)):
            inputs = {
                name: values[row : row + 1, : None if name == "option_positions" else length]
                for name, values in batch.items()
            }
            output = self._run(self.graph, inputs, outputs)
            second, first = np.sort(label_scores(self.config, output["logits"][0]))[-2:]
            if self.exact and first < second * np.exp(CLOSE_CALL):
                output = self._run(self.exact, inputs, outputs)
            rows.append(output)
        return {name: _stack([output[name] for output in rows]) for name in rows[0]}

    def share_out(self, work: Callable[[Self, _T], _R], items: Sequence[_T]) -> list[_R]:
        """Do `work` on each item, with a copy of this model that keeps to one thread."""
        if len(items) == 1:
            return [work(self, items[0])]
        alone = copy.copy(self)
        alone.threads = 1
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(lambda item: work(alone, item), items))

    def _read_chunk(
        self, pairs: Sequence[tuple], indexed: dict[str, Document], read_all: bool, states: bool
    ) -> list[Reading | HSANError]:
        """Each thread also prepares its own rows' text, so that no core waits for that."""
        if len(pairs) == 1 or self.threads == 1:
            return super()._read_chunk(pairs, indexed, read_all, states)

        def read(model: Self, row: int) -> Reading | HSANError:
            return model._read_chunk([pairs[row]], indexed, read_all, states)[0]

        # One row of each document goes first, so that no two threads index the same text.
        firsts = {text if isinstance(text, str) else row: row for row, (_, text) in enumerate(pairs)}.values()
        readings: dict[int, Reading | HSANError] = {}
        for rows in (sorted(firsts), sorted({*range(len(pairs))} - {*firsts})):
            readings.update(zip(rows, self.share_out(read, rows), strict=True))
        return [readings[row] for row in range(len(pairs))]

    def _run(
        self, graph: Path, inputs: dict[str, np.ndarray], outputs: Sequence[str]
    ) -> dict[str, np.ndarray]:
        session = self._session(graph)
        names = [output.name for output in session.get_outputs() if output.name in outputs]
        values = session.run(names, {item.name: inputs[item.name] for item in session.get_inputs()})
        return dict(zip(names, values, strict=True))

    def _session(self, graph: Path) -> onnxruntime.InferenceSession:
        with self._opening:
            if (graph, self.threads) not in self._sessions:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads, options.log_severity_level = self.threads, 3
                options.enable_mem_pattern = False  # it plans per input shape, and lengths vary
                session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
                self._sessions[graph, self.threads] = session
            return self._sessions[graph, self.threads]


def _stack(parts: Sequence[np.ndarray]) -> np.ndarray:
    stacked = np.full(
        (len(parts), max(part.shape[1] for part in parts), *parts[0].shape[2:]), MASKED, np.float32
    )
    for target, part in zip(stacked, parts, strict=True):
        target[: part.shape[1]] = part[0]
    return stacked
