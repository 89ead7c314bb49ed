"""HSAN under ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import torch

from ..layers_hsan import MASKED
from ..prediction import Predictor
from ..processing_hsan import HSANProcessor


class OnnxHSAN(Predictor):
    """Runs each row alone, one to a thread: no work goes on padding, and no row depends on its batch."""

    batch_tokens = 16_384

    def __init__(self, graph: Path, processor: HSANProcessor) -> None:
        self.graph, self.processor, self.config = graph, processor, processor.config
        self._sessions: dict[int, onnxruntime.InferenceSession] = {}

    def run(self, batch: dict[str, np.ndarray], outputs: Sequence[str]) -> dict[str, np.ndarray]:
        lengths, threads = batch["attention_mask"].sum(1), torch.get_num_threads()
        session = self._session(threads if len(lengths) == 1 else 1)
        names = [output.name for output in session.get_outputs() if output.name in outputs]

        def run_row(row: int) -> list[np.ndarray]:
            tokens = {name: slice(None if name == "option_positions" else lengths[row]) for name in batch}
            inputs = {
                item.name: batch[item.name][row : row + 1, tokens[item.name]] for item in session.get_inputs()
            }
            return session.run(names, inputs)

        with ThreadPoolExecutor(threads) as pool:
            rows = list(pool.map(run_row, range(len(lengths))))
        return {name: _stack(parts) for name, parts in zip(names, zip(*rows, strict=True), strict=True)}

    def _session(self, threads: int) -> onnxruntime.InferenceSession:
        if threads not in self._sessions:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level = threads, 3
            options.enable_mem_pattern = False  # it plans per input shape, and lengths vary
            self._sessions[threads] = onnxruntime.InferenceSession(
                self.graph, options, ["CPUExecutionProvider"]
            )
        return self._sessions[threads]


def _stack(parts: Sequence[np.ndarray]) -> np.ndarray:
    stacked = np.full(
        (len(parts), max(part.shape[1] for part in parts), *parts[0].shape[2:]), MASKED, np.float32
    )
    for target, part in zip(stacked, parts, strict=True):
        target[: part.shape[1]] = part[0]
    return stacked
