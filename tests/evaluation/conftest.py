import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from hsan.commands.main import main

EVENT = "The port reopened"
ROWS = [
    ("a", "Rain fell. The port reopened on Monday.", "CT+", "x"),
    ("b", "Rain fell. The port has not reopened.", "CT-", "x"),
    ("c", "Rain fell. The port may have reopened.", "PS+", "y"),
    ("d", "Rain fell. The port reopened, a blog wrote. That was a lie.", "CT-", "z"),
]


@pytest.fixture
def hsan(capsys, tmp_path, monkeypatch):
    """Run a command in a temporary folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        status = main([*line.split(), *map(str, more)])
        out, err = capsys.readouterr()
        return SimpleNamespace(
            status=status, out=out, err=err, scores=json.loads(out) if out[:1] == "{" else None
        )

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, rows):
        Path(tmp_path, name).write_text("".join(json.dumps(row) + "\n" for row in rows))

    return write


@pytest.fixture
def gold(write):
    """The rows of gold.jsonl. The cue rule gets all but the last right."""
    rows = [
        {"id": id, "event": EVENT, "document": document, "label": label, "cluster": cluster}
        | {"evidence": [{"start": len(document) - 5, "end": len(document)}]}
        for id, document, label, cluster in ROWS
    ]
    write("gold.jsonl", rows)
    return rows
