"""What reached the mock Hub works in a process that cannot import the installed package."""

import io
import json
import shutil
import socket
import subprocess
import sys
import zipfile

import httpx
import pytest
from gradio_client import Client

from hsan import load
from hsan.hub import spaces
from hsan.runtime.names import SHIPPED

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


def test_models_processors_and_the_metric_load_by_their_ids(
    hub, publish, exports, tiny, trucidator_folder, tmp_path
):
    tiny.push_to_hub("user/pushed")
    tiny.processor.push_to_hub("user/processor")
    for source, repo in [
        (exports / "hsan", "name"),
        (exports / "trucidator", "across"),
        ("metric", "defi-f1"),
    ]:
        assert publish(source, f"user/{repo}").status == 0
    record, [crosschecked], scores, pushed, encoded = run_python(
        f"""
sys.modules["hsan"] = None
import evaluate, os
from transformers import AutoModel, AutoProcessor, pipeline
model, across = (AutoModel.from_pretrained(f"user/{{x}}", trust_remote_code=True) for x in ("name", "across"))
pushed = pipeline("event-factuality", model="user/pushed", trust_remote_code=True)({PAIR})
names = ("user/pushed", "user/processor")
processors = [AutoProcessor.from_pretrained(name, trust_remote_code=True) for name in names]
encoded = [processor(*{PAIR}.values())["input_ids"] for processor in processors]
config = evaluate.loading.DownloadConfig(token=os.environ["HF_TOKEN"])
metric = evaluate.load("user/defi-f1", download_config=config)
scores = metric.compute(predictions=["CT+", "CT-", "CT+"], references=["CT+", "CT-", "PS+"])
print(json.dumps([model.predict(**{PAIR}), across.crosscheck([{PAIR}]), scores, pushed, encoded]))
""",
        tmp_path,
    )
    assert record["scores"] == pytest.approx(tiny.predict(**PAIR)["scores"], abs=1e-5)
    assert pushed["scores"] == pytest.approx(record["scores"], abs=1e-5)
    assert encoded == [tiny.processor(*PAIR.values())["input_ids"]] * 2
    assert "model.safetensors" not in hub.repos["model", "user/processor"].files
    [expected] = load(trucidator_folder, "torch").crosscheck([PAIR])
    assert crosschecked["hallucination"] == pytest.approx(expected["hallucination"], abs=1e-5)
    assert scores["macro_f1"] == pytest.approx((2 / 3 + 1 + 0) / 3)


def test_the_metric_is_a_free_static_space(hub, publish):
    hub.is_paid = False
    assert publish("metric", "user/evaluate_defi").status == 0
    repo = hub.repos["space", "user/evaluate_defi"]
    assert (repo.sdk, sorted(repo.files)) == ("static", ["README.md", "evaluate_defi.py", "index.html"])
    assert b"sdk: static" in repo.files["README.md"] and b"user/evaluate_defi" in repo.files["index.html"]
    assert "cannot import a metric called 'f.1'" in publish("metric", "user/f.1").err


def test_the_demo_says_that_it_needs_a_paid_plan(hub, publish, monkeypatch):
    monkeypatch.setattr(spaces, "build_wheel", lambda package: ("hsan.whl", b""))
    assert "needs a paid" in publish("demo", "user/demo", "--dry-run").err
    hub.is_paid = False
    result = publish("demo", "user/demo")
    assert result.status == 2 and "needs a paid" in result.err.splitlines()[-1]


def test_the_demos_space_runs_on_its_wheel(hub, publish, tiny, trucidator_folder, tmp_path, monkeypatch):
    checkout = tmp_path / "checkout"
    ignore = shutil.ignore_patterns(".*", "__pycache__", "build", "corpora", "runs", "tests", "data")
    shutil.copytree(spaces.PACKAGE, checkout, ignore=ignore)
    for name in SHIPPED:
        shutil.rmtree(checkout / "weights" / name)
    shutil.copytree(trucidator_folder, checkout / "weights/trucidator")
    (checkout / "weights/trucidator/reader").rename(checkout / "weights/default")
    subprocess.run("git init -q && git add .", shell=True, cwd=checkout, check=True)
    (checkout / "my_keys.py").write_text("KEY = 1")
    monkeypatch.setattr(spaces, "PACKAGE", checkout)
    assert publish("demo", "user/demo").status == 0

    space, files = tmp_path / "space", hub.repos["space", "user/demo"].files
    space.mkdir()
    for name, content in files.items():
        (space / name).write_bytes(content)
    with zipfile.ZipFile(*space.glob("hsan-*.whl")) as wheel:
        assert "hsan/my_keys.py" not in wheel.namelist()
        wheel.extractall(tmp_path / "installed")
        with zipfile.ZipFile(io.BytesIO(spaces.build_wheel(tmp_path / "installed/hsan")[1])) as again:
            assert sorted(again.namelist()) == sorted(wheel.namelist())
    requirements = files["requirements.txt"].decode()
    assert "hsan" not in requirements and "transformers>=" in requirements and "openpyxl>=" in requirements

    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    code = f"""{UNINSTALL}
sys.modules.update(dict.fromkeys(["accelerate", "datasets", "evaluate", "matplotlib", "peft", "sklearn"]))
import runpy
sys.argv[1:] = ["--port", "{port}", "--backend", "torch"]
runpy.run_path("app.py", run_name="__main__")
"""
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with subprocess.Popen(
        [sys.executable, "-I", "-c", code], cwd=space, stderr=subprocess.PIPE, text=True
    ) as app:
        try:
            said = []
            assert any(said.append(line) or "serving" in line for line in app.stderr), said
            client = Client(f"http://127.0.0.1:{port}", analytics_enabled=False, token=False, verbose=False)
            record = client.predict(**PAIR, api_name="/predict")
            shown = client.predict(PAIR["document"], PAIR["event"], False, api_name="/show_article")
            assert "<mark" in shown  # the templates came with the wheel
            client.close()
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as plain:
                assert plain.post("/predict", json=[PAIR]).json() == [record]
                assert "hallucination" in plain.post("/crosscheck", json=[PAIR]).json()[0]
                page = plain.get("/").text
                assert "window.hsan" in page and "This page runs the model" in page
                assert plain.get("/docs").status_code == 200
            app.terminate()
            assert app.wait(60) == 0
        finally:
            app.kill()
    assert list(scratch.glob("hsan-*")) == []
    assert record["scores"] == pytest.approx(tiny.predict(**PAIR)["scores"], abs=1e-5)
