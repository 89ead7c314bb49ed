"""The choices in building Factualusion."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import HSANError
from ..corpus import SPLITS

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
"""It writes English only."""

LOCAL_NEW_TOKENS = 200
"""The default length of a local model's rewrite. An endpoint has no limit by default."""

KEY_VARIABLE = "HSAN_API_KEY"
"""Not OPENAI_API_KEY, which would send one provider's key to whichever host is named."""

_LEAST = {"seed": 0, "topics": 1, "rewrites": 0, "excerpt_bytes": 1, "max_new_tokens": 1, "batch_size": 1}


@dataclass(frozen=True)
class Recipe:
    """Each field is an option of `hsan dataset factualusion`, and is described in docs/factualusion.md."""

    generate_from: Sequence[str] = ("train", "validation")
    seed: int = 0
    topics: int | None = None
    rewrites: int | None = None
    rewrite_model: str | None = None
    endpoint: str | None = None
    excerpt_bytes: int = 1000
    max_new_tokens: int | None = None
    batch_size: int = 16

    def __post_init__(self) -> None:
        if unknown := [split for split in self.generate_from if split not in SPLITS]:
            raise HSANError(f"--generate-from takes {', '.join(SPLITS)}, not {unknown[0]!r}")
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None and not least <= value < 2**32:
                raise HSANError(f"--{name.replace('_', '-')} must be from {least} to 2^32 - 1, not {value}")
        if self.endpoint is not None and not self.rewrite_model:
            raise HSANError("name the endpoint's model with --rewrite-model")

    @property
    def model(self) -> str:
        return self.rewrite_model or DEFAULT_MODEL

    @property
    def local_new_tokens(self) -> int:
        return self.max_new_tokens or LOCAL_NEW_TOKENS
