"""Limits on what a model is given."""

MAX_DOCUMENT_CHARS = 10_000_000
"""About three times War and Peace."""

MAX_EVENT_CHARS = 2_000
"""Checked before tokenising. The model's own limit, `config.max_event_tokens`, is tighter."""
