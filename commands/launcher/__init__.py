"""The `hsan` console script."""

from hsan.commands.main import main

__all__ = ["main"]
