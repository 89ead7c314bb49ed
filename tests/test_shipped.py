"""The shipped weights, as a new user meets them. The backbones download on first use."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hsan
from hsan.benchmarks.quality import development_sets, measure
from hsan.commands.main import main
from hsan.evaluate_defi.results import read_results
from hsan.runtime.names import PACKAGE, SHIPPED, WEIGHTS

EXPECTED = {
    "denied": "CT-",
    "fact": "CT+",
    "hedged": "PS+",
    "doubted": "PS-",
    "silent": "Uu",
    "辟谣": "CT-",
    "有望": "PS+",
}
CORPORA = os.environ.get("HSAN_CORPORA")


def example(name):
    return [json.loads(line) for line in (PACKAGE / f"examples/{name}.jsonl").read_bytes().splitlines()]


@pytest.fixture(scope="module")
def trucidator():
    return hsan.load("trucidator", backend="torch")


def test_the_default_model_reads_the_examples(trucidator):
    found = {row["id"]: trucidator.predict(row["event"], row["document"]) for row in example("pairs")}
    assert {name: record["label"] for name, record in found.items()} == EXPECTED
    assert "called the report untrue" in found["denied"]["evidence"][0]["text"]


def test_a_denial_overturns_a_report_and_agreement_stands(trucidator):
    records = trucidator.crosscheck(example("articles"))
    assert [record["stated"]["label"] for record in records] == ["CT+", "PS+", "CT-", "CT+", "CT+"]
    assert [record["label"] for record in records] == ["CT-", "CT-", "CT-", "CT+", "CT+"]
    assert [record["hallucination"] > 0.5 for record in records] == [True, False, False, False, False]
    assert [other["id"] for other in records[0]["against"]] == ["gazette"]


@pytest.mark.parametrize("name", SHIPPED)
def test_each_model_is_small_and_names_no_folder(name):
    files = [path for path in (WEIGHTS / name).rglob("*") if path.is_file()]
    assert 0 < sum(path.stat().st_size for path in files) < 21e6
    assert not any(re.search(r'"/\w', path.read_text()) for path in files if path.suffix == ".json")


def test_an_installed_copy_predicts_outside_the_checkout(tmp_path):
    """pip builds a wheel from a git URL, so this covers both ways to install."""
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        PACKAGE, source, ignore=shutil.ignore_patterns(".*", "build", "corpora", "runs", "*.egg-info")
    )
    for command in ("init -q", "add -A", "-c user.name=t -c user.email=t@example.com commit -qm copy"):
        subprocess.run(["git", *command.split()], cwd=source, check=True)
    install = [
        "install",
        "-q",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        site,
        f"git+{source.as_uri()}",
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)

    def shipped(root):
        return {path.relative_to(root) for path in root.rglob("*") if path.suffix in (".py", ".safetensors")}

    assert shipped(site / "hsan") == {
        path for path in shipped(source) if path.parts[0] not in ("tests", "build")
    }
    done = subprocess.run(
        [sys.executable, site / "bin/hsan", "predict", "--model", "small", "--backend", "torch"],
        input=(PACKAGE / "examples/pairs.jsonl").read_bytes(),
        env=os.environ | {"PYTHONPATH": str(site)},
        cwd=tmp_path,
        capture_output=True,
    )
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [record.get("label") for record in records] == [*list(EXPECTED.values())[:5], None, None], (
        done.stderr
    )
    assert "Chinese" in records[-1]["error"]


@pytest.mark.slow
@pytest.mark.skipif(not CORPORA, reason="set HSAN_CORPORA to the folder of corpora")
def test_the_published_development_scores_hold():
    text, model = (PACKAGE / "docs/results.md").read_text("utf-8"), hsan.load()
    for title, rows in development_sets(Path(CORPORA), limit=160):
        published = re.search(rf"^\| {re.escape(title)} +\| +{len(rows)} \| +([\d.]+) ", text, re.MULTILINE)
        records = model.predict([row["event"] for row in rows], [row["document"] for row in rows])
        assert float(measure(rows, records)[1]) > float(published[1]) - 1.5, title


@pytest.mark.slow
@pytest.mark.skipif(not CORPORA, reason="set HSAN_CORPORA to the folder of corpora")
@pytest.mark.parametrize(
    "result",
    [r for r in read_results() if r.model.name in SHIPPED],
    ids=lambda r: f"{r.model.name}-{r.data.name}",
)
def test_the_published_test_scores_hold(result, capfd):
    assert main(["evaluate", result.data.name, "--data-dir", CORPORA, "--model", result.model.name]) == 0
    scores = json.loads(capfd.readouterr().out)
    assert scores["data"]["digest"] == result.data.digest
    assert scores["macro_f1"] > result.scores["macro_f1"] - 0.015
