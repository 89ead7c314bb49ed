"""Versions of what users store, and the migration of earlier ones."""

from typing import Any

from .errors import HSANError

FORMAT_VERSION = 2
"""Of models, checkpoints and training reports."""

ABSENT_FROM_FORMAT_1 = {"use_attribution": False, "use_chooser_evidence": False}

# Format 1 did not record its tokenizer. These are the shipped backbones', by the digest of their weights.
_TOKENIZER_DIGESTS = {
    "02c123d8c181e9cf8f719052194def53bff435d7af2ed666b4735e5fcef1f48a": (
        "9d060970938c899eef6ebabb5dd444f377734af523758ae474c6c4e29a16433c"
    ),
    "81ad2c2ca8e44a46116d71b88c6d97d2bd3bc3eb89cf1ffce8ca4d601b227f1f": (
        "92ffbe954b1eb784513a56ae7207f96849401631af8163daedf7dafa773dcd65"
    ),
}


def check_format(version: int) -> None:
    """Refuse a stored model or checkpoint from a later hsan."""
    if version > FORMAT_VERSION:
        raise HSANError(
            f"format version {version} is newer than this hsan reads ({FORMAT_VERSION}): upgrade it"
        )


def upgrade_hsan_config(settings: dict[str, Any]) -> dict[str, Any]:
    """A stored HSAN's config.json, in today's format. A format-1 model lacks the newer heads."""
    version = settings.get("format_version", FORMAT_VERSION)
    check_format(version)
    if version == 1:
        tokenizer = _TOKENIZER_DIGESTS.get(settings.get("backbone_digest", ""))
        settings = ABSENT_FROM_FORMAT_1 | {"tokenizer_digest": tokenizer} | settings
    return {"tagger_layer": None, "calibration_presence": 0.0} | settings | {"format_version": FORMAT_VERSION}
