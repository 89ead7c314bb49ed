import json

import pytest

from hsan.training.recipe import read_recipe

ENDINGS = {
    "CT+": "opened",
    "CT-": "never opened",
    "PS+": "may open",
    "PS-": "is unlikely to open",
    "Uu": "is old",
}


@pytest.fixture(scope="session")
def rows():
    return [
        {
            "id": f"{place} {label}",
            "event": f"The {place} opens",
            "document": f"The {place} {ending}.",
            "label": label,
        }
        for place in ("port", "school", "bridge", "museum")
        for label, ending in ENDINGS.items()
    ]


@pytest.fixture(scope="session")
def table(rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "rows.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture(scope="session")
def recipe(table):
    """The smoke recipe on a few rows, with overrides."""
    data = [
        f"target.data=[{{path: '{table}'}}]",
        "target.validation=[]",
        "source.data.0.limit=16",
        "source.validation=[]",
    ]
    return lambda *overrides: read_recipe("recipes/smoke.yaml", [*data, *overrides])


@pytest.fixture(scope="session")
def nli_backbone(tiny, tmp_path_factory):
    """A tiny NLI classifier on disk, to stand for a pretrained backbone."""
    import copy

    import torch
    from transformers import BertForSequenceClassification

    config = copy.deepcopy(tiny.config.encoder_config)
    config.id2label = {0: "CONTRADICTION", 1: "entailment", 2: "neutral"}
    config.initializer_range = 0.2
    torch.manual_seed(1)
    folder = tmp_path_factory.mktemp("backbone")
    BertForSequenceClassification(config).save_pretrained(folder)
    tiny.processor.tokenizer.save_pretrained(folder)
    return folder
