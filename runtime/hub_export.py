"""A model as a whole Hub repository: weights, tokenizer, remote code and card."""

import shutil
import tempfile
from pathlib import Path

from huggingface_hub import ModelCard, ModelCardData
from transformers.dynamic_module_utils import get_relative_import_files

from ..configuration_hsan import PIPELINES, TASK
from ..errors import HSANError
from ..modeling_trucidator import READER, TrucidatorModel
from .backbones import quietly
from .backends import convert
from .folders import find_model
from .loading import load
from .names import PACKAGE, is_shipped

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
    module, config = f"modeling_{model.config.model_type}", model.config
    config.auto_map = {
        "AutoConfig": f"configuration_{config.model_type}.{type(config).__name__}",
        "AutoModel": f"{module}.{type(model).__name__}",
    }
    config.custom_pipelines = PIPELINES
    backbone = hsan.config.backbone_name
    if backbone is None or Path(backbone).exists():  # a folder on this machine is nobody else's business
        backbone = hsan.config.backbone_name = None

    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".hsan-", dir=target.parent) as scratch:
        draft = Path(scratch, "model")
        with quietly():
            model.save_pretrained(draft)
        for path in (PACKAGE / f"{module}.py", *get_relative_import_files(PACKAGE / f"{module}.py")):
            shutil.copy(path, draft)
        _card(source, type(model).__name__, backbone, list(hsan.config.languages)).save(draft / "README.md")
        if onnx:
            graph = draft / (READER if nested else "") / "onnx"
            graph.mkdir()
            convert(hsan, "onnx", graph)
        if target.exists():
            for path in draft.iterdir():  # the empty folder may be someone's working directory
                path.rename(target / path.name)
        else:
            draft.rename(target)


def _card(source: Path, name: str, backbone: str | None, languages: list[str]) -> ModelCard:
    """The shipped card describes the shipped weights alone, so any other model gets its own."""
    if (source / "README.md").exists():
        return ModelCard.load(source / "README.md")
    if is_shipped(source):
        card = ModelCard.load(PACKAGE / "model_card.md")
    else:
        card = ModelCard(f"---\n{ModelCardData(library_name='transformers', tags=[TASK]).to_yaml()}\n---\n")
        card.text = _OWN_CARD.format(name=name, backbone=backbone or "a local backbone")
    card.data.base_model, card.data.language = backbone, languages
    return card
