"""The columns of each kind of corpus."""

from typing import Any

from datasets import Features, List, Value

from ..labels import PARTS

CorpusRow = dict[str, Any]
"""A row of a `datasets.Dataset`, whose columns are one of the sets below."""

TEXT = Value("string")
INDEX = Value("int32")
SPANS = List({"start": INDEX, "end": INDEX})
TRIGGERS = List({"start": INDEX, "end": INDEX, "label": TEXT})

_QUESTION = {"id": TEXT, "question": TEXT, "context": TEXT}
EXTRACTIVE = Features({**_QUESTION, "answer_start": INDEX, "answer_text": TEXT})
MULTIPLE_CHOICE = Features({**_QUESTION, "options": List(TEXT), "answer": INDEX})

LABELLED = Features({"id": TEXT, "event": TEXT, "document": TEXT, "label": TEXT, "cluster": TEXT})
FACTUALITY = Features({**LABELLED, "evidence": SPANS})
BY_OFFSETS = Features({**FACTUALITY, "start": INDEX, "end": INDEX})
"""The event is the trigger at `start` and `end`, and `event` holds only its words."""
ATTRIBUTED = Features({**FACTUALITY, "cue": SPANS, "said_by": SPANS})
"""`cue` and `said_by` hold one span, or none where there is none. They are null where it is not known."""

_EVENT_WORD = {"start": INDEX, "end": INDEX, "exact": Value("bool"), "labels": List(TEXT), "chain": TEXT}
TAGGED = Features(
    {
        **{"id": TEXT, "document": TEXT, "cluster": TEXT, "complete": Value("bool")},
        "events": List(_EVENT_WORD | dict.fromkeys(PARTS, SPANS)),
    }
)
"""Event words, for the tagger. In a `complete` row, words that no event covers are not event words.

An event that is not `exact` stands for any event words within its span, and a later event overrides it.
`labels` are those that it may have. Mentions of one event share a `chain`. What is not known is null.
"""


def event_of(row: CorpusRow) -> Any:
    """A row's event as `predict` takes it: by its offsets, if the row has them."""
    return row["event"] if row.get("start") is None else {"start": row["start"], "end": row["end"]}
