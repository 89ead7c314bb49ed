"""Factualusion's recipe: add topic clusters and hallucinated documents to a factuality corpus.

Section 2 of Zhang et al., "Trucidator". Importing this package imports nothing heavy.
"""

from .recipe import Recipe

NAME = "factualusion"
SUMMARY = "Any factuality corpus, with topic clusters and synthetic, hallucinated documents"

__all__ = ["NAME", "SUMMARY", "Recipe"]
