"""The examples in docs/performance.md, run as they stand on a tiny model."""

import json
import os
import re
import subprocess
import sys
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hsan
from hsan.runtime.names import PACKAGE

pytestmark = pytest.mark.slow

ROWS = [
    {"id": number, "event": f"Gate {number} opened", "document": "It did not open."} for number in range(12)
]
ROWS[0]["event"] = ROWS[7]["event"] = ""


def run_example(library, adapter, folder, before="", after="", **variables):
    blocks = re.findall(r"```python\n(.*?)```", (PACKAGE / "docs/performance.md").read_text(), re.DOTALL)
    (code,) = [block for block in blocks if f"import {library}" in block]
    (folder / "example.py").write_text(before + code.replace('"small"', repr(str(adapter))) + after)
    if not (folder / "pairs.parquet").exists():  # datasets knows a file by its time
        pq.write_table(pa.Table.from_pylist(ROWS), folder / "pairs.parquet")
    done = subprocess.run(
        [sys.executable, "example.py"],
        cwd=folder,
        env=os.environ | {"HOME": str(folder), "HF_HOME": str(folder), "HF_HUB_OFFLINE": "1"} | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_judged(found, adapter):
    expected = hsan.load(adapter).predict(*([row[key] for row in ROWS] for key in ("event", "document")))
    for row, record in zip(sorted(found, key=lambda row: row["id"]), expected, strict=True):
        assert (row["label"], row["error"]) == (record.get("label"), record.get("error"))
        assert row["scores"] == record.get("scores")


def test_datasets_maps_in_two_processes_and_caches_the_result(adapter, tmp_path):
    report = "import json; print(json.dumps([judged.to_list(), judged.cache_files]))"
    runs = [run_example("datasets", adapter, tmp_path, after=report, OMP_NUM_THREADS="2") for _ in range(2)]
    (rows, files), (_, again) = (json.loads(output.splitlines()[-1]) for output in runs)
    assert_judged(rows, adapter)
    assert len(files) == 2 and files == again


def test_ray_data_maps_batches_on_a_local_cluster(adapter, tmp_path):
    pytest.importorskip("ray")
    # Without this file, Ray asks the clouds' metadata services where it runs, even with its statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    with TemporaryDirectory() as scratch:  # its sockets need a short path
        start = f"import ray; ray.init('local', num_cpus=3, include_dashboard=False, _temp_dir={scratch!r})\n"
        loopback_only = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        run_example("ray", adapter, tmp_path, start, **loopback_only)
    assert_judged(pq.read_table(tmp_path / "judged").to_pylist(), adapter)
