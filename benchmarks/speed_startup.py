"""What it takes to get one answer: `hsan predict`, beside plain Transformers on the same backbone."""

import os
import statistics
from pathlib import Path

from ..evaluate_defi.tables import markdown_table
from ..runtime.downloads import find_backbone
from ..runtime.folders import read_config
from ..runtime.names import WEIGHTS
from .timing import run_python

_EVENT, _DOCUMENT = "The port reopened", "The harbour master denied that the port had reopened."
_PLAIN_TRANSFORMERS = """
import sys, torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging
logging.disable_progress_bar()
name, event, document = sys.argv[1:]
model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32)
with torch.inference_mode():
    print(model(**AutoTokenizer.from_pretrained(name)(document, event, return_tensors="pt")).logits)
"""
_LATER_STARTS = 3


def startup_table(models: list[str], folder: Path) -> str:
    article = folder / "article.txt"
    article.write_text(_DOCUMENT)
    lines = []
    for name in models:
        backbone, cache = find_backbone(read_config(WEIGHTS / name).backbone_name), folder / f"cache-{name}"
        command = ("-m", "hsan", "predict", "--model", name, "--event", _EVENT, article)
        environment = os.environ | {"HSAN_CACHE": str(cache)}
        first, *others = (run_python(*command, environment=environment) for _ in range(1 + _LATER_STARTS))
        later = statistics.median(run.seconds for run in others)
        plain = run_python("-c", _PLAIN_TRANSFORMERS, backbone, _EVENT, _DOCUMENT)
        lines.append(
            (
                name,
                f"{plain.seconds:.1f}",
                *(f"{wait:.1f} ({wait / plain.seconds:.2f} times)" for wait in (first.seconds, later)),
                f"{max(run.megabytes for run in (first, *others)):,.0f}",
                f"{sum(path.stat().st_size for path in cache.rglob('*')) / 1e6:,.0f}",
            )
        )
    header = (
        "Model",
        "Plain Transformers, s",
        "First answer, s",
        "Later starts, s",
        "Peak memory, MB",
        "Cache, MB",
    )
    return markdown_table(header, lines)
