"""If one of these fails, run `python -m hsan.runtime.ship_graphs`, and commit runtime/graphs."""

import json

import numpy as np
import pytest
import torch

from hsan.runtime.folders import read_config
from hsan.runtime.names import WEIGHTS
from hsan.runtime.onnx_graph import Part
from hsan.runtime.onnx_heads import GRAPHS, fill, graph_name, shape_of
from hsan.runtime.torch_export import without_backbone

SHAPES = json.loads((GRAPHS / "shapes.json").read_bytes())


@pytest.mark.parametrize("name", ["default", "small"])
def test_each_shipped_model_has_its_graphs(name):
    config = read_config(WEIGHTS / name)
    for part in ("head", "tagger") if config.tagger_layer else ("head",):
        assert graph_name(shape_of(part, config)) in SHAPES
    assert (
        {path.name for path in GRAPHS.glob("*.onnx")} == set(SHAPES) == set(map(graph_name, SHAPES.values()))
    )


@pytest.mark.parametrize("name", SHAPES)
@torch.no_grad()
def test_a_graph_computes_what_the_models_code_does(name):
    torch.manual_seed(0)
    model = without_backbone(SHAPES[name])
    for parameter in model.parameters():
        parameter.normal_(std=0.3 if parameter.ndim != 2 else parameter.shape[1] ** -0.5)
    weights = {key: value.numpy() for key, value in model.state_dict().items()}
    graph = Part(lambda: fill(GRAPHS / name, model.config, weights))

    for length in 5, 150:
        states, places = torch.randn(1, length, model.config.hidden_size), torch.arange(length)[None]
        mask, context, sentences = torch.ones_like(places), (places % (length - 2) > 0).long(), places // 7
        if model.tagger:
            inputs = {"states": states, "attention_mask": mask, "sentence_ids": sentences}
            expected = model.tagger(*inputs.values())._asdict()
        else:
            inputs = {"states": states, "attention_mask": mask, "context_mask": context}
            expected = dict(model(*inputs.values()))
            del expected["answer_logits"]  # only training reads it
        found = graph({key: value.numpy() for key, value in inputs.items()})
        for key, value in expected.items():
            np.testing.assert_allclose(found[key], value, rtol=1e-3, atol=1e-3, err_msg=key)
