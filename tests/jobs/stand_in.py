"""A judge that needs no weights. Run as a script, this is the `hsan` command with that judge in it.

CALLS names a file that logs each event judged. DIE_AT names an event at which the process is killed.
"""

import os
import signal
import sys
import types
from pathlib import Path

LABELS = ("CT+", "CT-", "PS+", "PS-", "Uu")


class StandIn:
    def __init__(self):
        self.loads = []
        self.calls = []
        self.fail_at = None

    def as_module(self):
        module = types.ModuleType("hsan.runtime.loading")
        module.load = self.load
        return module

    def load(self, model="default", backend="auto"):
        self.loads.append((model, backend))
        return self

    @property
    def events(self):
        return [event for events, _, _ in self.calls for event in events]

    def predict(self, events, documents, read_all=False):
        if self.fail_at in events:
            raise KeyboardInterrupt
        if os.environ.get("DIE_AT") in events:
            os.kill(os.getpid(), signal.SIGKILL)
        if log := os.environ.get("CALLS"):
            with Path(log).open("a") as file:
                file.write("".join(f"{os.environ.get('RANK', 0)} {event}\n" for event in events))
        self.calls.append((events, documents, read_all))
        return list(map(judge, events, documents))


def judge(event, document):
    if isinstance(event, dict):
        event = document[event["start"] : event["end"]]
    if len(event) > 100:
        return {"error": "the event is too long"}
    label = "CT-" if "not" in document else "CT+"
    text, cue = document[:200], document.find("not")
    return {
        "event": event,
        "label": label,
        "scores": {name: 0.6 if name == label else 0.1 for name in LABELS},
        "evidence": [{"start": 0, "end": len(text), "text": text, "score": 0.5}],
        "cue": {"start": cue, "end": cue + 3, "text": "not"} if cue >= 0 else None,
        "said_by": {"start": 0, "end": 6, "text": "Police"} if document.startswith("Police") else None,
    }


if __name__ == "__main__":
    from hsan.commands.main import main

    sys.modules["hsan.runtime.loading"] = StandIn().as_module()
    sys.exit(main())
