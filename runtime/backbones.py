"""Pretrained backbones: fetching one, and knowing that it is the same one."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from transformers import AutoModel, PreTrainedModel
from transformers.utils import logging

from ..errors import HSANError

_SAMPLE = 4096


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


def load_backbone(name: str, expected_digest: str | None = None) -> PreTrainedModel:
    """Load a backbone in float32, from a folder or the Hub."""
    with quietly():
        backbone = AutoModel.from_pretrained(name, dtype=torch.float32)
    if expected_digest and digest(backbone) != expected_digest:
        raise HSANError(
            f"the weights of {name} are not those that this model was trained over: "
            "use an exported copy of the model (`hsan export`), or train it again"
        )
    return backbone


def digest(backbone: PreTrainedModel) -> str:
    """SHA-256 over evenly spaced values of every weight: quick, and changed by any retraining."""
    hasher = hashlib.sha256()
    for name, parameter in sorted(backbone.named_parameters()):
        if not name.startswith("pooler."):  # unused, and random where the checkpoint has none
            values = parameter.detach().flatten()
            hasher.update(values[:: len(values) // _SAMPLE + 1].float().cpu().numpy().tobytes())
    return hasher.hexdigest()
