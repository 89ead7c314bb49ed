"""The columns of each kind of corpus."""

from typing import Any

from datasets import Features, List, Value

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
ATTRIBUTED = Features({**FACTUALITY, "cue": SPANS, "said_by": SPANS})
"""`cue` and `said_by` hold one span, or none where there is none. They are null where it is not known."""
