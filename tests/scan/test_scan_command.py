import json
import sys
from types import SimpleNamespace

import pytest

from hsan.commands.display_scans import show_scans
from hsan.commands.main import main
from hsan.files import Result, Row

TEXT = "The ferry sank. The captain denied that he had fled."


@pytest.fixture
def scan(scripted, monkeypatch, tmp_path, capsys):
    scripted.tell(
        TEXT,
        ("sank", "CT+", "The ferry", "sank"),
        ("fled", "CT-", "he #3", "had fled", "denied", "The captain"),
    )
    monkeypatch.setitem(sys.modules, "hsan.runtime.loading", SimpleNamespace(load=lambda *names: scripted))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ferry.txt").write_text(TEXT)

    def run(*arguments):
        status = main(["scan", *arguments])
        return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def test_each_event_has_its_documents_id(scan):
    status, records = scan("ferry.txt")
    assert status == 0
    assert [(record["id"], record["label"]) for record in records] == [
        ("ferry.txt", "CT+"),
        ("ferry.txt", "CT-"),
    ]


@pytest.mark.parametrize("labels", ["CT-,PS+", "ct−", "denied, possible"])
def test_labels_filter_events_and_never_errors(scan, tmp_path, labels):
    rows = [{"id": "a", "document": TEXT}, {"id": "b", "document": "..."}]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    status, (denied, error) = scan("rows.jsonl", "--label", labels)
    assert (status, denied["event"], error["id"]) == (1, "he had fled", "b")
    assert "line 2" in error["error"]


def test_an_unknown_label_is_refused(scan, capsys):
    with pytest.raises(SystemExit):
        scan("ferry.txt", "--label", "CT")
    assert "unknown label 'CT'" in capsys.readouterr().err


def test_a_terminal_shows_denials_first(scan, scripted, capsys):
    show_scans([Result(Row("ferry\x1b[2J", "line 1", document=TEXT), scripted.scan(TEXT))])
    shown = capsys.readouterr().out
    assert "1 denied, 1 fact" in shown
    assert shown.index("he had fled") < shown.index("said by: The captain") < shown.index("CT+ (fact)")
    assert "\x1b" not in shown


def test_a_terminal_does_not_call_filtered_events_none(capsys):
    show_scans([Result(Row("ferry", "line 1", document=TEXT), [])], labels=["PS+", "PS-"])
    assert "no events labelled PS+ or PS-" in capsys.readouterr().out
