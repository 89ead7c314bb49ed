"""The columns of each kind of corpus."""

from typing import Any

from datasets import Features, List, Value

Row = dict[str, Any]

TEXT = Value("string")
INDEX = Value("int32")
SPANS = List({"start": INDEX, "end": INDEX})
TRIGGERS = List({"start": INDEX, "end": INDEX, "label": TEXT})

_QUESTION = {"id": TEXT, "question": TEXT, "context": TEXT}
EXTRACTIVE = Features({**_QUESTION, "answer_start": INDEX, "answer_text": TEXT})
MULTIPLE_CHOICE = Features({**_QUESTION, "options": List(TEXT), "answer": INDEX})

LABELLED = Features({"id": TEXT, "event": TEXT, "document": TEXT, "label": TEXT, "cluster": TEXT})
FACTUALITY = Features({**LABELLED, "evidence": SPANS})
