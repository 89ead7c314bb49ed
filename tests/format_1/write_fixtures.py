"""Write the fixtures into the working directory. It needs commit da87e8d on PYTHONPATH, not later code."""

import json
import shutil
import string
from contextlib import suppress
from pathlib import Path

import torch
from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

import hsan
from hsan.commands.main import main
from hsan.training import folds
from hsan.training.loop import Trainer

ENDINGS = {"CT+": "opened", "CT-": "never opened", "PS+": "may open", "PS-": "may not open", "Uu": "is old"}
ROWS = [
    {"id": f"{place} {label}", "event": f"The {place} opened", "document": f"The {place} {ending}."}
    | {"label": label, "cluster": place}
    for place in ("port", "school", "bridge", "museum")
    for label, ending in ENDINGS.items()
]
RECIPE = """backbone: backbone
precision: float32
config: {adapter_size: 8, num_heads: 2, max_event_tokens: 32}
lora: {rank: 2, alpha: 4}
calibration: []
target:
  data: [{path: rows.jsonl}]
  batch_size: 4
  checkpoint_every: 3
  learning_rate: 0.01
  backbone_learning_rate: 0.01
"""
TRUCIDATOR = """model: trucidator
reader: merged
precision: float32
config: {hidden_size: 8}
target: {data: [{path: rows.jsonl}], batch_size: 2, epochs: 3, learning_rate: 0.01}
"""


def train(recipe, folder, *overrides):
    assert main(["train", recipe, "--output-dir", folder, *overrides]) == 0
    for path in Path(folder).rglob("*.json"):  # so that the fixtures work from any folder
        path.write_text(path.read_text().replace(f"{Path.cwd()}/", ""))


def interrupted(owner, name, calls, *arguments):
    """Train until `owner.name` has been called `calls` times."""
    original, left = getattr(owner, name), iter(range(calls))

    def counting(*args):
        if next(left, None) is None:
            raise InterruptedError
        return original(*args)

    setattr(owner, name, counting)
    with suppress(AssertionError, InterruptedError):
        train(*arguments)
    setattr(owner, name, original)


Path("rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
Path("recipe.yaml").write_text(RECIPE)
Path("trucidator.yaml").write_text(TRUCIDATOR)
words = sorted({word for row in ROWS for word in row["document"].lower().strip(".").split()})
tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *words, *string.ascii_lowercase]
torch.manual_seed(0)
config = BertConfig(
    vocab_size=len(tokens),
    hidden_size=16,
    num_hidden_layers=2,
    num_attention_heads=2,
    intermediate_size=16,
    max_position_embeddings=96,
    initializer_range=0.3,
    id2label=dict(enumerate(("entailment", "neutral", "contradiction"))),
)
BertForSequenceClassification(config).save_pretrained("backbone")
BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained("backbone")

train("recipe.yaml", "adapter")
train("recipe.yaml", "merged", "save=merged")
shutil.rmtree("merged/checkpoints")
train("trucidator.yaml", "trucidator")
interrupted(Trainer, "_backward", 4, "recipe.yaml", "interrupted")
interrupted(folds, "_run", 2, "recipe.yaml", "folds", "--folds", "3")
shutil.rmtree("folds/round-0")
assert main(["evaluate", "rows.jsonl", "--baseline", "cues", "--result", "result.json"]) == 0

asked = [row["event"] for row in ROWS[:5]], [row["document"] for row in ROWS[:5]]
answers = {name: hsan.load(name, "torch").predict(*asked) for name in ("adapter", "merged")}
answers["trucidator"] = hsan.load("./trucidator", "torch").crosscheck(
    [row | {"event": ROWS[0]["event"], "cluster": "all"} for row in ROWS]
)
Path("answers.json").write_text(json.dumps(answers, indent=1) + "\n")
