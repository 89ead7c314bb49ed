"""Pretrained backbones: loading one into torch."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from transformers import AutoModel, PreTrainedModel
from transformers.utils import logging

from .digests import weights_digest
from .downloads import find_backbone


@contextmanager
def quietly() -> Iterator[None]:
    """Hold back transformers' reports, such as the list of a backbone's unused head weights."""
    verbosity, hook = logging.get_verbosity(), logging.set_tqdm_hook(_hidden_bar)
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def _hidden_bar(factory: type, args: tuple, kwargs: dict) -> object:
    return factory(*args, **{**kwargs, "disable": True})


def load_backbone(name: str) -> PreTrainedModel:
    """Load a backbone in float32, from a folder or the Hub."""
    with quietly():
        backbone = AutoModel.from_pretrained(find_backbone(name), dtype=torch.float32)
    backbone.name_or_path = backbone.config.name_or_path = name  # what is saved must not name our cache
    return backbone


def digest(backbone: PreTrainedModel) -> str:
    """The `backbone_digest` of a model trained over this backbone."""
    weights = backbone.named_parameters()
    return weights_digest((name, weight.detach().float().cpu().numpy()) for name, weight in weights)
