"""Versions of what users store, and the migration of earlier ones."""

from typing import Any

from .errors import HSANError

FORMAT_VERSION = 2
"""Of models, checkpoints and training reports."""

_ABSENT_FROM_FORMAT_1 = {"use_attribution": False}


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
    return (_ABSENT_FROM_FORMAT_1 if version == 1 else {}) | settings | {"format_version": FORMAT_VERSION}
