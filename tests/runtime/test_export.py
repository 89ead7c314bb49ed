import json
import os
import subprocess
import sys

import onnxruntime
import pytest
from huggingface_hub import ModelCard

import hsan
from hsan.commands.main import main

PAIR = {"event": "The port reopened", "document": "Ships waited. The port did not reopen."}
ROWS = [PAIR, PAIR | {"document": "The port has reopened."}]
STRANGER = """
import json, sys
sys.modules["hsan"] = sys.modules["peft"] = sys.modules["datasets"] = None
from transformers import AutoModel, pipeline
one, many, rows = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
sys.path.insert(0, one)
from handler import EndpointHandler
print(json.dumps([
    EndpointHandler(one)({"inputs": rows[:1], "parameters": {"read_all": False}})[0],
    EndpointHandler(many)({"inputs": rows}),
    AutoModel.from_pretrained(one, trust_remote_code=True).predict(**rows[0]),
    pipeline("event-factuality", model=one, trust_remote_code=True)(rows[0]),
    AutoModel.from_pretrained(many, trust_remote_code=True).crosscheck(rows),
]))
"""


def test_exports_load_offline_without_hsan(tiny, tiny_folder, trucidator_folder, tmp_path):
    one, many = tmp_path / "one", tmp_path / "many"
    many.mkdir()
    assert main(["export", str(one), "--model", str(tiny_folder), "--onnx"]) == 0
    assert main(["export", str(many), "--model", str(trucidator_folder)]) == 0
    done = subprocess.run(
        [sys.executable, "-c", STRANGER, one, many, json.dumps(ROWS)],
        env=os.environ | {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"},
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    expected = tiny.predict(**PAIR)
    checked = hsan.load(trucidator_folder, "torch").crosscheck(ROWS)
    assert json.loads(done.stdout) == [expected, checked, expected, expected, checked]
    assert "transformers>=" in (one / "requirements.txt").read_text()

    batch = dict(tiny.processor(PAIR["event"], [PAIR["document"], "It reopened."], return_tensors="np"))
    (logits,) = onnxruntime.InferenceSession(one / "onnx/model.onnx").run(["logits"], batch)
    assert logits == pytest.approx(tiny.run(batch, ["logits"])["logits"], abs=1e-3)
    assert ModelCard.load(one / "README.md").data.library_name == "transformers"
    for path in (*one.rglob("*.json"), *many.rglob("*.json"), one / "README.md"):
        assert str(tmp_path.parent) not in path.read_text(), path


def test_export_never_writes_over_files(tiny_folder, tmp_path, capsys):
    (tmp_path / "README.md").write_text("mine")
    assert main(["export", str(tmp_path), "--model", str(tiny_folder)]) == 2
    assert "not an empty folder" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
