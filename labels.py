"""The five factuality labels."""

import unicodedata

from .errors import HSANError

LABELS = ("CT+", "CT-", "PS+", "PS-", "Uu")
"""Every label, in the order of its id."""

SCORED_LABELS = LABELS[:3]
"""The labels that MacF and MicF cover."""

ROLES = ("cue", "said_by")
"""The spans that explain a label: the words that deny, hedge or confirm, and whose word it is."""

PARTS = ("subject", "predicate", *ROLES)
"""The spans that the tagger finds for an event word. The first two, less the cue, are its clause."""

WORD_TAGS = ("outside", "start", "inside")
"""Where a token lies with respect to an event word."""

MEANINGS = dict(zip(LABELS, ("fact", "denied", "possible", "unlikely", "not stated"), strict=True))

OPPOSITE = {"CT+": "CT-", "CT-": "CT+", "PS+": "PS-", "PS-": "PS+", "Uu": "Uu"}
"""The label that the same document gives to the event's negation."""

SIDES = {"CT+": 1, "PS+": 1, "CT-": -1, "PS-": -1, "Uu": 0}
"""Whether a label speaks for the event or against it."""

_BY_SPELLING = {label.casefold(): label for label in LABELS}
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))

# For an untrained NLI model. Neutral could as well be Uu, but then no row could be PS+, a third of MacF.
FROM_NLI = {"entailment": "CT+", "contradiction": "CT-", "neutral": "PS+"}


def parse_label(text: str) -> str:
    """Return the label that a person meant by `text`, such as "ct+", "CT−" or "UU"."""
    spelling = "".join(unicodedata.normalize("NFKC", text).translate(_DASHES).casefold().split())
    if spelling not in _BY_SPELLING:
        raise HSANError(f"unknown label {text!r}: expected one of {', '.join(LABELS)}")
    return _BY_SPELLING[spelling]
