"""What a fresh Python imports, and when."""

import json
import os
import subprocess
import sys

import pytest

import hsan

HEAVY = "import sys; print(sorted({'torch', 'transformers'} & set(sys.modules)))"


def python(code, *arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        env=environment | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize(("stored", "threads"), [("adapter", 3), ("merged", 1)])
def test_the_first_answer_needs_no_torch_and_leaves_only_the_cache(request, tmp_path, stored, threads):
    folder, home, text = request.getfixturevalue(stored), tmp_path / "home", tmp_path / "article.txt"
    text.write_text("The port did not reopen.")
    home.mkdir()
    lines = python(
        f"import sys; from hsan.commands.main import main; main(sys.argv[1:]); {HEAVY}",
        *("predict", "--model", folder, "--event", "The port reopened", text),
        HOME=home,
        XDG_CACHE_HOME=home,
        HSAN_CACHE=tmp_path / "cache",
        OMP_NUM_THREADS=threads,
        CUDA_VISIBLE_DEVICES="",
    )
    expected = hsan.load(folder, "onnx-int8").predict("The port reopened", text.read_text())
    assert json.loads(lines[0])["scores"] == pytest.approx(expected["scores"], abs=1e-4)
    assert lines[1] == "[]"
    assert not any(home.iterdir())  # where ONNX Runtime's telemetry would keep a device id


@pytest.mark.parametrize(
    "imports",
    [
        "import hsan; from transformers import AutoModel",
        "from transformers import AutoModel; import hsan",
        "import hsan.layers_hsan; from transformers import AutoModel",  # our own module imports transformers
    ],
)
def test_automodel_knows_the_model_in_any_order_of_imports(tiny_folder, imports):
    code = f"import sys; {imports}; print(type(AutoModel.from_pretrained(sys.argv[1])) is hsan.HSANModel)"
    assert python(code, tiny_folder) == ["True"]
