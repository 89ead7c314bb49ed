"""Results as HTML: a file that stands alone, or a part of the demo's page."""

from .marking import as_text
from .rendering import STYLE, TEMPLATES, render_cards, render_results, write_report

__all__ = ["STYLE", "TEMPLATES", "as_text", "render_cards", "render_results", "write_report"]
