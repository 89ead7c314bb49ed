"""A model as a whole Hub repository: weights, tokenizer, remote code and card."""

import re
import shutil
import tomllib
from pathlib import Path

from huggingface_hub import ModelCard, ModelCardData

from ..configuration_hsan import TASK
from ..disk import replacing
from ..errors import HSANError
from ..evaluate_defi.results import read_results
from ..modeling_trucidator import READER, TrucidatorModel
from ..runtime.backbones import quietly
from ..runtime.folders import find_model
from ..runtime.loading import load
from ..runtime.names import PACKAGE, SHIPPED, is_shipped
from ..runtime.torch_export import export_model
from ..text_details import CROSSCHECK_NEEDS
from .card_results import add_model_index, score_table

_SCORES = re.compile(r"<!-- scores\b.*?-->\n")
_OWN_CARD = """# {name}

Says whether a document presents an event as fact (`CT+`), denies it (`CT-`), hedges it (`PS+`, `PS-`) or
leaves it open (`Uu`), with the sentence that decides it. Trained with the hsan package, over `{backbone}`.

```python
from transformers import AutoModel

model = AutoModel.from_pretrained("this folder or its Hub id", trust_remote_code=True)
model.predict("The port reopened", "The harbour master denied that the port had reopened.")
```

The label is what the document says, not what is true.
"""


def export_repository(name: str | Path, target: Path, onnx: bool = False) -> None:
    """Write the model `name` into `target`, which must be new or empty. It appears whole or not at all."""
    target = target.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise HSANError(f"{target} exists and is not an empty folder: choose a new one")
    source = find_model(name)
    model = load(source, "torch")
    nested = isinstance(model, TrucidatorModel)
    hsan = model.reader if nested else model
    backbone = hsan.config.backbone_name
    if backbone is None or Path(backbone).exists():  # never publish a local path
        backbone = hsan.config.backbone_name = None

    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as draft:
        with quietly():
            model.save_pretrained(draft)
        shutil.copy(Path(__file__).with_name("handler.py"), draft)
        (draft / "requirements.txt").write_text(_endpoint_requirements())
        card = _card(source, type(model).__name__, backbone, list(hsan.config.languages))
        if nested and CROSSCHECK_NEEDS not in card.text:
            card.text += f"\nIts `crosscheck(rows)` also needs `{CROSSCHECK_NEEDS}`.\n"
        card.save(draft / "README.md")
        if onnx:
            graph = draft / (READER if nested else "") / "onnx"
            graph.mkdir()
            export_model(hsan, graph / "model.onnx")


def _endpoint_requirements() -> str:
    """The versions that the remote code needs. An endpoint's own may be older."""
    needed = tomllib.loads((PACKAGE / "pyproject.toml").read_text(encoding="utf-8"))["project"][
        "dependencies"
    ]
    return "".join(
        f"{line}\n" for line in needed if re.match(r"(torch|transformers|babel|cn2an|text2num)\W", line)
    )


def shipped_card(name: str) -> ModelCard:
    """model_card.md with the shipped models' scores from results/. The model-index has those of `name`."""
    results = [result for result in read_results() if result.model.name in SHIPPED]
    card = ModelCard.load(PACKAGE / "model_card.md")
    card.text = _SCORES.sub(lambda _: score_table(results), card.text)
    add_model_index(card, [result for result in results if result.model.name == name], {})
    return card


def _card(source: Path, name: str, backbone: str | None, languages: list[str]) -> ModelCard:
    """The shipped card describes the shipped weights alone, so any other model gets its own."""
    if (source / "README.md").exists():
        return ModelCard.load(source / "README.md")
    if is_shipped(source):
        card = shipped_card(source.resolve().name)
    else:
        card = ModelCard(f"---\n{ModelCardData(library_name='transformers', tags=[TASK]).to_yaml()}\n---\n")
        card.text = _OWN_CARD.format(name=name, backbone=backbone or "a local backbone")
    card.data["base_model"], card.data["language"] = backbone, languages
    return card
