"""An ONNX graph with its weights kept apart, and the running of one."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from safetensors.numpy import save_file

from .tensors import Tensors, map_tensors, release

OPSET = 20
CONTRIB = "com.microsoft"
_IR_VERSION = 9  # the first with that opset

onnxruntime.disable_telemetry_events()  # in case a program imported it before hsan could switch it off

# One arena serves all our sessions. Each would otherwise keep its own, sized for the longest row.
with suppress(Exception):  # the program has registered one already, which will do
    onnxruntime.create_and_register_allocator(
        onnxruntime.OrtMemoryInfo(
            "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
        ),
        onnxruntime.OrtArenaCfg({}),
    )


def _empty_model() -> onnx.ModelProto:
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(CONTRIB, 1)]
    graph = helper.make_graph([], "hsan", [], [])
    return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)


@dataclass
class Graph:
    """Nodes in `model` name the `weights`, which are not in it."""

    model: onnx.ModelProto = field(default_factory=_empty_model)
    weights: Tensors = field(default_factory=dict)
    _numbers: Iterator[int] = field(default_factory=count)  # shared with copies, so that no name repeats

    def add(
        self, operator: str, *inputs: str | np.ndarray | np.generic | list[int], **attributes: Any
    ) -> str:
        """Append a node, and return its output's name. An input is a name, or a value to be stored."""
        output = attributes.pop("output", f"{operator}.{next(self._numbers)}")
        names = [
            value if isinstance(value, str) else self._store(f"{output}.{place}", value)
            for place, value in enumerate(inputs)
        ]
        self.model.graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _store(self, name: str, value: np.ndarray | np.generic | list[int]) -> str:
        if isinstance(value, np.ndarray):
            self.weights[name] = np.ascontiguousarray(value)
        else:  # shape inference must be able to read axes and sizes
            self.model.graph.initializer.append(numpy_helper.from_array(np.array(value), name))
        return name

    def add_input(self, name: str, shape: list[int | str], dtype: int = onnx.TensorProto.FLOAT) -> str:
        self.model.graph.input.append(helper.make_tensor_value_info(name, dtype, shape))
        return name

    def add_output(self, name: str, value: str) -> None:
        self.add("Identity", value, output=name)
        self.model.graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))

    def copy(self) -> Self:
        return type(self)(
            onnx.ModelProto.FromString(self.model.SerializeToString()), dict(self.weights), self._numbers
        )

    def save(self, path: Path) -> None:
        path.write_bytes(self.model.SerializeToString())
        save_file(self.weights, path.with_suffix(".safetensors"))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(onnx.load(path), map_tensors([path.with_suffix(".safetensors")]))

    def open(self, threads: int = 1) -> onnxruntime.InferenceSession:
        """A session, which has its own copy of the weights."""
        model = self.copy().model
        for name, weight in self.weights.items():
            stub = model.graph.initializer.add(name=name, dims=weight.shape)
            stub.data_type, stub.data_location = helper.np_dtype_to_tensor_dtype(weight.dtype), stub.EXTERNAL
            stub.external_data.add(key="location", value="memory")
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(weight) for weight in self.weights.values()]

        options = onnxruntime.SessionOptions()
        if values:
            options.add_external_initializers(list(self.weights), values)
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        options.enable_mem_pattern = False  # it plans per input shape, and lengths vary
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.add_session_config_entry("session.force_spinning_stop", "1")  # the next part needs the cores
        session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=0
        )
        release(self.weights.values())
        return session


class Part:
    """A part of a model. Its graph is built when it is first run, and threads can share it."""

    def __init__(self, build: Callable[[], Graph]) -> None:
        self.build = build
        self._sessions: dict[int, tuple[onnxruntime.InferenceSession, list[str], list[str]]] = {}
        self._opening = threading.Lock()

    def __call__(self, values: Tensors, threads: int = 1) -> Tensors:
        """`values`, which hold the graph's inputs, with its outputs added."""
        with self._opening:
            if threads not in self._sessions:
                session = self.build().open(threads)
                inputs = [item.name for item in session.get_inputs()]
                self._sessions[threads] = session, inputs, [item.name for item in session.get_outputs()]
        session, inputs, outputs = self._sessions[threads]
        results = session.run(outputs, {name: values[name] for name in inputs})
        return values | dict(zip(outputs, results, strict=True))
