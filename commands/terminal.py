"""Messages and progress on standard error, with users' text made harmless to a terminal."""

import re
import sys

# Control codes other than tab and line feed, bidirectional overrides, and halves of surrogate pairs.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    r"""Spell out the characters that a terminal would obey, as JSON does: ESC becomes `\u001b`."""
    return _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def say(message: str) -> None:
    """Tell the user something, on standard error."""
    print(f"hsan: {inert(message)}", file=sys.stderr)
