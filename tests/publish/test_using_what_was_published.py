"""What reached the mock Hub works in a process that cannot import the installed package."""

import json
import runpy
import shutil
import subprocess
import sys

import pytest

from hsan import load
from hsan.evaluate_defi import evaluate_defi
from hsan.hub import spaces

PAIR = {"event": "The port reopened", "document": "It rained. The port has not reopened."}
UNINSTALL = """
import json, sys
sys.meta_path[:] = [finder for finder in sys.meta_path if "editable" not in repr(finder)]
"""


def run_python(code, folder):
    done = subprocess.run(
        [sys.executable, "-c", UNINSTALL + code], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_models_and_the_metric_load_by_their_ids(publish, exports, tiny, trucidator_folder, tmp_path):
    for source, repo in [
        (exports / "hsan", "name"),
        (exports / "trucidator", "across"),
        ("metric", "defi-f1"),
    ]:
        assert publish(source, f"user/{repo}").status == 0
    record, [crosschecked], scores = run_python(
        f"""
sys.modules["hsan"] = None
import evaluate, os
from transformers import AutoModel
model, across = (AutoModel.from_pretrained(f"user/{{x}}", trust_remote_code=True) for x in ("name", "across"))
config = evaluate.loading.DownloadConfig(token=os.environ["HF_TOKEN"])
metric = evaluate.load("user/defi-f1", download_config=config)
scores = metric.compute(predictions=["CT+", "CT-", "CT+"], references=["CT+", "CT-", "PS+"])
print(json.dumps([model.predict(**{PAIR}), across.crosscheck([{PAIR}]), scores]))
""",
        tmp_path,
    )
    assert record["scores"] == pytest.approx(tiny.predict(**PAIR)["scores"], abs=1e-5)
    [expected] = load(trucidator_folder, "torch").crosscheck([PAIR])
    assert crosschecked["hallucination"] == pytest.approx(expected["hallucination"], abs=1e-5)
    assert scores["macro_f1"] == pytest.approx((2 / 3 + 1 + 0) / 3)


def test_the_metrics_space_has_a_page(hub, publish, tmp_path, monkeypatch):
    assert publish("metric", "user/evaluate_defi").status == 0
    repo = hub.repos["space", "user/evaluate_defi"]
    assert (repo.sdk, sorted(repo.files)) == (
        "gradio",
        ["README.md", "app.py", "evaluate_defi.py", "requirements.txt"],
    )
    (tmp_path / "app.py").write_bytes(repo.files["app.py"])
    monkeypatch.setitem(sys.modules, "evaluate_defi", evaluate_defi)
    compute = runpy.run_path(str(tmp_path / "app.py"))["compute"]
    assert compute("CT+, CT-\n0", "CT+ CT- PS+")["micro_f1"] == pytest.approx(2 / 3)
    with pytest.raises(Exception, match="1 predictions and 2 references"):
        compute("CT+", "CT+ CT-")
    assert "cannot import a metric called 'f.1'" in publish("metric", "user/f.1").err


def test_the_demos_space_runs_on_its_own_files(hub, publish, tiny, trucidator_folder, tmp_path, monkeypatch):
    weights = tmp_path / "weights"
    monkeypatch.setattr(spaces, "WEIGHTS", weights)
    assert "needs the shipped model" in publish("demo", "user/demo").err
    shutil.copytree(trucidator_folder, weights / "trucidator")
    (weights / "trucidator" / "reader").rename(weights / "default")
    (weights / "default" / "training.json").write_text("{}")
    assert publish("demo", "user/demo").status == 0

    files = hub.repos["space", "user/demo"].files
    assert not {"hsan/train.py", "hsan/weights/default/training.json"} & files.keys()
    requirements = files["requirements.txt"].decode()
    assert "hsan" not in requirements and "transformers>=" in requirements and "openpyxl>=" in requirements
    for name, content in files.items():
        (tmp_path / "space" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "space" / name).write_bytes(content)
    record, package = run_python(
        f"""
sys.modules.update(dict.fromkeys(["accelerate", "datasets", "evaluate", "matplotlib", "peft", "sklearn"]))
import gradio, gradio_client, runpy

def visit(page):
    client = gradio_client.Client(page.local_url, analytics_enabled=False)
    record = client.predict(**{PAIR}, api_name="/predict")
    print(json.dumps([record, sys.modules["hsan"].__file__]))

gradio.Blocks.block_thread = visit
runpy.run_path("app.py", run_name="__main__")
""",
        tmp_path / "space",
    )
    assert package == str(tmp_path / "space" / "hsan" / "__init__.py")
    assert record["scores"] == pytest.approx(tiny.predict(**PAIR)["scores"], abs=1e-5)
