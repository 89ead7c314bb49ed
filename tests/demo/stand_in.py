"""A model of a few rules. Run as a script, this is the `hsan` command with that model behind its server.

A document that starts with "WAIT folder" makes folder/entered, and is judged once folder/go exists.
One that is "FAIL" raises.
"""

import re
import sys
import time
from pathlib import Path

LABELS = ("CT+", "CT-", "PS+", "PS-", "Uu")
CUES = {"CT-": r"\bnot\b|untrue|没有", "PS-": "unlikely", "PS+": r"\bmay\b|reportedly"}


def find(pattern, document, start=0, end=sys.maxsize):
    match = re.compile(pattern).search(document, start, end)
    return match and {"start": match.start(), "end": match.end(), "text": match[0]}


def sentences(document):
    return [match.span() for match in re.finditer(r"[^.。\s][^.。\n]*[.。]?", document)]


def record(event, document, span):
    label, cue, evidence = "Uu", None, []
    if span:
        cues = ((label, find(pattern, document, *span)) for label, pattern in CUES.items())
        label, cue = next(((label, cue) for label, cue in cues if cue), ("CT+", None))
        evidence = [{"start": span[0], "end": span[1], "text": document[slice(*span)], "score": 0.9}]
    return {
        "event": event,
        "label": label,
        "scores": {name: 0.8 if name == label else 0.05 for name in LABELS},
        "evidence": evidence,
        "cue": cue,
        "said_by": span and find(r"\w+(?= said)", document, *span),
    }


class StandIn:
    def __init__(self):
        self.batches = []

    def predict(self, events, documents, read_all=False):
        self.batches.append(events)
        return list(map(self._predict, events, documents))

    def _predict(self, event, document):
        """The last sentence with the event's last word decides."""
        if document == "FAIL":
            raise RuntimeError("a secret")
        if document.startswith("WAIT "):
            folder = Path(document.partition("\n")[0].removeprefix("WAIT "))
            (folder / "entered").touch()
            while not (folder / "go").exists():
                time.sleep(0.01)
        event = event if isinstance(event, str) else document[event["start"] : event["end"]]
        if len(event) > 200:
            return {"error": "the event is too long"}
        spans = [span for span in sentences(document) if event.split()[-1] in document[slice(*span)]]
        return record(event, document, spans[-1] if spans else None)

    def scan(self, document, progress=None):
        """Each sentence with a word in -ed is an event."""
        if isinstance(document, list):
            return list(map(self.scan, document))
        return [
            record(document[slice(*span)].rstrip("."), document, span)
            | {"mentions": [word | {"said_by": None}]}
            for span in sentences(document)
            if (word := find(r"\w+ed\b", document, *span))
        ]

    def crosscheck(self, rows):
        """The majority wins, and the first numbers of two documents conflict if they differ."""
        rows = [row | {"event": row.get("event") or "It happened"} for row in rows]
        for row in rows:
            row["stated"] = {"id": row["id"], **self._predict(row["event"], row["document"])}
            row["number"] = find(r"\d+", row["document"])
        return [self._compare(row, [peer for peer in rows if peer["event"] == row["event"]]) for row in rows]

    def _compare(self, row, peers):
        labels, own = [peer["stated"]["label"] for peer in peers], row["number"]
        label = max(LABELS, key=labels.count)
        numbers = [peer["number"] | {"id": peer["id"]} for peer in peers if peer["number"] and own]
        others = [number for number in numbers if number["text"] != own["text"]]
        against = [
            peer for peer in peers if {peer["stated"]["label"], row["stated"]["label"]} == {"CT+", "CT-"}
        ]
        return {
            "id": row["id"],
            "event": row["event"],
            "cluster": row["event"],
            "label": label,
            "scores": {name: 0.8 if name == label else 0.05 for name in LABELS},
            "hallucination": 0.1 if row["stated"]["label"] == label else 0.7,
            "disputed": {"CT+", "CT-"} <= set(labels),
            "conflicts": [own | {"kind": "number", "others": others}] if others else [],
            "stated": row["stated"],
            "against": [{"id": peer["id"], "evidence": peer["stated"]["evidence"]} for peer in against],
        }


if __name__ == "__main__":
    from hsan.commands.main import main
    from hsan.demo.service import Service

    Service.load = lambda model, backend: Service(model, StandIn(), StandIn)
    sys.exit(main())
