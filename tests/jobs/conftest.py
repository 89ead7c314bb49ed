import json
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from hsan.commands.main import main

STAND_IN = Path(__file__).with_name("stand_in.py")


@pytest.fixture(autouse=True)
def single_process(monkeypatch):
    monkeypatch.delenv("RANK", raising=False)
    monkeypatch.delenv("WORLD_SIZE", raising=False)


@pytest.fixture
def stand_in(monkeypatch):
    """Put a judge without weights in the place of every model."""
    judge = runpy.run_path(str(STAND_IN))["StandIn"]()
    monkeypatch.setitem(sys.modules, "hsan.runtime.loading", judge.as_module())
    return judge


@pytest.fixture
def stand_in_command():
    """The command line of `hsan` in a process of its own, with that judge."""
    return [sys.executable, str(STAND_IN)]


@pytest.fixture
def predict(stand_in, capsys, tmp_path, monkeypatch):
    """Run `hsan predict` with the stand-in, in a temporary folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(["predict", *map(str, arguments)])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, err=err, records=[json.loads(x) for x in out.split("\n")[:-1]])

    return run


@pytest.fixture
def write_pairs(tmp_path):
    """Write a table whose events are e0, e1 and so on."""

    def write(count, document="It happened.", name="pairs.jsonl"):
        rows = ({"id": f"r{n}", "event": f"e{n}", "document": f"{document} {n}"} for n in range(count))
        with (tmp_path / name).open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        return tmp_path / name

    return write
