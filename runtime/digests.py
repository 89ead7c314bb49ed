"""Knowing that a backbone is the one that a model was trained over."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import tokenizers

from ..disk import digest
from ..errors import HSANError

_SAMPLE = 4096


def weights_digest(weights: Iterable[tuple[str, np.ndarray]]) -> str:
    """SHA-256 over evenly spaced values of every weight: quick, and changed by any retraining."""
    # The pooler is unused, and random where the checkpoint has none.
    flat = {name: weight.reshape(-1) for name, weight in weights if not name.startswith("pooler.")}
    samples = (flat[name][:: len(flat[name]) // _SAMPLE + 1] for name in sorted(flat))
    return digest(sample.astype(np.float32).tobytes() for sample in samples)


def tokenizer_digest(tokenizer: tokenizers.Tokenizer) -> str:
    """SHA-256 over the vocabulary, in the order of its ids, whichever files it was read from."""
    tokens = map(tokenizer.id_to_token, range(tokenizer.get_vocab_size()))
    return digest(["\n".join(map(str, tokens))])


def check_weights(config: Any, found: str) -> None:
    _check(config.backbone_digest, found, f"the weights of {config.backbone_name} are not those")


def check_tokenizer(config: Any, tokenizer: tokenizers.Tokenizer) -> None:
    found = tokenizer_digest(tokenizer)
    _check(config.tokenizer_digest, found, f"the tokenizer of {config.backbone_name} is not the one")


def _check(expected: str | None, found: str, problem: str) -> None:
    if expected and found != expected:
        raise HSANError(
            f"{problem} that this model was trained over: download the backbone again, use an exported "
            "copy of the model (`hsan export`), or train it again"
        )
