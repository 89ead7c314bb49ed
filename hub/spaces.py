"""The metric as a static Space, and the demo as a Gradio Space."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from huggingface_hub import SpaceCardData
from markdown_it import MarkdownIt

from ..errors import HSANError
from ..runtime.names import PACKAGE
from .repository import Repository
from .wheel import build_wheel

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
import sys
import tempfile
import zipfile
from pathlib import Path

# A Space installs requirements.txt before it has the repository's files, so the wheel cannot be listed there.
with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(Path(__file__).with_name("{wheel}")) as wheel:
    wheel.extractall(folder)
    sys.path.insert(0, folder)

    from hsan.commands.main import main

    address = os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")  # a Space sets it
    model = os.environ.get("HSAN_MODEL", "trucidator")
    sys.exit(main(["demo", "--host", address, "--model", model, *sys.argv[1:]]))
"""


def metric_space(repo_id: str) -> Repository:
    """`evaluate.load` only downloads the script, so the Space needs no server."""
    name = repo_id.partition("/")[2]
    if "." in name:
        raise HSANError(f"evaluate cannot import a metric called {name!r}: try evaluate_defi")
    title, text = "Event factuality F1", _METRIC_CARD.format(repo_id=repo_id)
    page = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>\n'
    files: dict[str, Path | bytes] = {
        "README.md": _card(
            text, title=title, sdk="static", app_file="index.html", tags=["evaluate", "metric"]
        ),
        "index.html": (page + MarkdownIt().render(text)).encode(),
        f"{name}.py": PACKAGE / "evaluate_defi" / "evaluate_defi.py",  # it must have the repository's name
    }
    return Repository("metric", "space", files, sdk="static")


def demo_space() -> Repository:
    """The Space carries the package's wheel, with the shipped weights, as no registry has it."""
    name, wheel = build_wheel(PACKAGE)
    project = tomllib.loads((PACKAGE / "pyproject.toml").read_text("utf-8"))["project"]
    required = dict.fromkeys([*project["dependencies"], *_extra(project["optional-dependencies"], "demo")])
    files: dict[str, Path | bytes] = {
        "README.md": _card(
            _DEMO_CARD,
            title="HSAN",
            sdk="gradio",
            sdk_version=GRADIO_VERSION,
            python_version="3.11",
            app_file="app.py",
            tags=["event-factuality"],
        ),
        "app.py": _DEMO_APP.format(wheel=name).encode(),
        "requirements.txt": "".join(
            f"{line}\n" for line in required if not line.startswith("gradio>")
        ).encode(),
        name: wheel,
    }
    return Repository("demo", "space", files, sdk="gradio")


def _card(text: str, **metadata: Any) -> bytes:
    return f"---\n{SpaceCardData(**metadata).to_yaml()}\n---\n\n{text}".encode()


def _extra(extras: dict[str, list[str]], name: str) -> Iterator[str]:
    """What an extra requires, with a line such as "hsan[tables]" written out."""
    for line in extras[name]:
        if line.startswith("hsan["):
            for other in line.removeprefix("hsan[").removesuffix("]").split(","):
                yield from _extra(extras, other.strip())
        else:
            yield line
