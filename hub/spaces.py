"""The metric and the demo, each laid out as a Space."""

import ast
import tomllib
from collections.abc import Iterable
from importlib.util import resolve_name
from itertools import chain
from pathlib import Path

from huggingface_hub import SpaceCardData

from ..errors import HSANError
from ..runtime.names import PACKAGE, WEIGHTS
from .selection import Artefact, select

GRADIO_VERSION = "6.34.0"

_METRIC_CARD = """# Event factuality F1

F1 for each of the labels `CT+`, `CT-`, `PS+`, `PS-` and `Uu`, given as names or as ids from 0 to 4. MacF is
the mean F1 of the first three. MicF pools their counts, so it is not accuracy once `PS-` or `Uu` occur.

```python
import evaluate

metric = evaluate.load("{repo_id}")
metric.compute(predictions=["CT+", "CT-", "CT+"], references=["CT+", "CT-", "PS+"])
```

The result has `macro_f1`, `micro_f1`, and `f1_CT+` and so on for all five labels, each from 0 to 1.
"""
_DEMO_CARD = """# HSAN

Does this document say that this event happened? Event factuality in English and Chinese, with the evidence.

To show another model, set the Space's variable `HSAN_MODEL` to its Hub id.
"""
_DEMO_APP = """import os

from hsan import load
from hsan.demo.server import serving

with serving(load(os.environ.get("HSAN_MODEL", "trucidator"), "torch")) as demo:
    demo.block_thread()
"""
_DEMO_DATA = ("examples/pairs.jsonl", "examples/articles.jsonl", "results/*.json", "LICENSE")
_DEMO_MODELS = ("default", "trucidator")
_STORED_MODEL = ("config.json", "tokenizer*.json", "*.safetensors", "lora/adapter_*")


def metric_space(repo_id: str) -> Artefact:
    name = repo_id.partition("/")[2]
    if "." in name or name == "app":
        raise HSANError(f"evaluate cannot import a metric called {name!r}: try evaluate_defi")
    script = PACKAGE / "evaluate_defi" / "evaluate_defi.py"
    files: dict[str, Path | bytes] = {
        "README.md": _card("Event factuality F1", _METRIC_CARD.format(repo_id=repo_id), "evaluate", "metric"),
        "app.py": Path(__file__).with_name("metric_app.py"),
        "evaluate_defi.py": script,
        f"{name}.py": script,  # evaluate.load looks for a script named after the repository
        "requirements.txt": b"evaluate>=0.4.6\n",
    }
    return Artefact("metric", "space", files)


def demo_space() -> Artefact:
    """The Space carries the package's own files, as no registry has it."""
    code = _imported_files(["hsan", "hsan.demo.server"])
    files: dict[str, Path | bytes] = {
        "README.md": _card("HSAN", _DEMO_CARD, "event-factuality"),
        "app.py": _DEMO_APP.encode(),
        "requirements.txt": _requirements("tables", "demo"),
        **select(PACKAGE, [*code, *_DEMO_DATA], "hsan/"),
    }
    for name in _DEMO_MODELS:
        if not (stored := select(WEIGHTS / name, _STORED_MODEL, f"hsan/weights/{name}/")):
            raise HSANError(f"the demo needs the shipped model {WEIGHTS / name}: install hsan again")
        files |= stored
    return Artefact("demo", "space", files)


def _card(title: str, text: str, *tags: str) -> bytes:
    data = SpaceCardData(
        title=title,
        sdk="gradio",
        sdk_version=GRADIO_VERSION,
        python_version="3.11",
        app_file="app.py",
        tags=list(tags),
    )
    return f"---\n{data.to_yaml()}\n---\n\n{text}".encode()


def _requirements(*extras: str) -> bytes:
    """What the package requires with these extras. A Space brings Gradio."""
    project = tomllib.loads((PACKAGE / "pyproject.toml").read_text("utf-8"))["project"]
    lines = chain(project["dependencies"], *(project["optional-dependencies"][extra] for extra in extras))
    return "".join(f"{line}\n" for line in lines if not line.startswith(("hsan[", "gradio>"))).encode()


def _imported_files(modules: Iterable[str]) -> set[str]:
    """The package's files that these modules reach by imports, so that no stray script in a checkout goes."""
    pending, files = list(modules), set()
    while pending:
        module = pending.pop()
        place = PACKAGE.joinpath(*module.split(".")[1:])
        path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
        name = path.relative_to(PACKAGE)
        if name.as_posix() in files or not path.is_file():  # the latter is a name within a module
            continue
        files.add(name.as_posix())
        package = ".".join(("hsan", *name.parent.parts))
        pending.append(package)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                source = resolve_name("." * node.level + (node.module or ""), package)
                pending += [source] if node.module else [f"{source}.{alias.name}" for alias in node.names]
    return files
