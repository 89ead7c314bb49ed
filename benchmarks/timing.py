"""Timing work in this process, and whole processes with their peak memory."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, peak / 1e6)
"""
_INSTRUCTION_SETS = "avx2 avx512_f avx_vnni avx512_vnni avx512_bf16 amx_int8 amx_bf16 dot i8mm"

_passes: Iterator[int] = count(1)


class Run(NamedTuple):
    output: bytes
    seconds: float
    megabytes: float


def cpu_name() -> str:
    """The CPU's model, with the instruction sets that decide its speed."""
    import torch

    features = torch.cpu.get_capabilities()
    name = features.get("cpu_name") or features["architecture"]
    return f"{name} ({', '.join(filter(features.get, _INSTRUCTION_SETS.split()))})"


def run_python(*arguments: object, environment: dict[str, str] | None = None) -> Run:
    """Run a fresh Python to its end."""
    output = subprocess.check_output([sys.executable, "-c", _METER, *map(str, arguments)], env=environment)
    output, _, figures = output.rstrip().rpartition(b"\n")
    return Run(output, *map(float, figures.split()))


def seconds(work: Callable[[], object], at_least: float = 0) -> float:
    """The median time of `work`, over as many runs as fill `at_least` seconds."""
    times: list[float] = []
    while not times or sum(times) < at_least:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def unseen(texts: Sequence[str]) -> list[str]:
    """The same texts with other trailing blanks, so that a repeated pass finds none in a model's caches."""
    blanks = " " * next(_passes)
    return [text + blanks for text in texts]
