"""The command, with a stand-in for the model."""

import io
import json
import re
import sys
import tomllib
import tracemalloc
from pathlib import Path

import pytest

from hsan.commands.main import EXTRAS, main
from hsan.errors import HSANError
from hsan.files import read_records, sources
from hsan.jobs import batches
from hsan.runtime.names import PACKAGE


def pipe_in(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_one_record_a_row_in_order_with_errors_in_place(predict):
    Path("t.csv").write_text(
        f"id,event,document,label\na,e,It did not.,?\nb,e,\nc,{'e' * 101},d\nd,e,It did.\n"
    )
    result = predict("t.csv")
    assert list(result.records[0]) == ["id", "event", "label", "scores", "evidence", "cue", "said_by"]
    assert [record.get("label") for record in result.records] == ["CT-", None, None, "CT+"]
    assert result.records[1:3] == [
        {"id": "b", "event": "e", "error": "line 3: the document is blank"},
        {"id": "c", "event": "e" * 101, "error": "line 4: the event is too long"},
    ]
    assert result.status == 1 and "2 of 4 rows could not be judged" in result.err
    assert predict("t.csv", "-o", "out.xlsx").status == 1
    assert list(read_records("out.xlsx")) == result.records


def test_options_reach_the_model_which_loads_once(predict, stand_in, write_pairs):
    result = predict(write_pairs(130), "--model", "small", "--backend", "torch", "--read-all")
    assert (result.status, result.err) == (0, "")
    assert stand_in.loads == [("small", "torch")]
    assert [(len(events), read_all) for events, _, read_all in stand_in.calls] == [
        (64, True),
        (64, True),
        (2, True),
    ]


def test_long_documents_make_small_batches_but_keep_their_events_together(predict, stand_in, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_CHARS", 10)
    Path("t.csv").write_text(
        "event,document\n" + "e,a long document\n" * 3 + "e,a longer document\ne,short\n"
    )
    predict("t.csv")
    assert [len(events) for events, _, _ in stand_in.calls] == [3, 1, 1]


def test_events_and_text_files(predict, monkeypatch):
    Path("a.txt").write_bytes("官员否认。\r\n".encode("gb18030"))
    pipe_in(monkeypatch, b"It did not.")
    result = predict("--event", "one", "--event", " ", "a.txt", "missing.txt", "-")
    assert [record["id"] for record in result.records] == [
        f"{name}#{number}" for name in ("a.txt", "missing.txt", "-") for number in (1, 2)
    ]
    assert result.records[0]["evidence"][0]["text"] == "官员否认。\r\n"
    assert result.records[1]["error"] == "a.txt: the event is blank"
    assert result.records[2]["error"] == "missing.txt: No such file or directory"
    assert (result.records[4]["label"], result.status) == ("CT-", 1)


@pytest.mark.parametrize("content", [b'{"event": "e", "body": "d"}', "event\tbody\ne\td".encode("utf-16")])
def test_a_table_on_standard_input(predict, monkeypatch, content):
    pipe_in(monkeypatch, content)
    (record,) = predict("--document-column", "body").records
    assert (record["id"], record["label"]) == (1, "CT+")


def test_an_endless_pipe_is_refused(monkeypatch):
    pipe_in(monkeypatch, b"x" * 11)
    with pytest.raises(HSANError, match="limit of 10 bytes"), sources.as_file("-", limit=10):
        pass


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nothing.csv", "nothing.csv: No such file"),
        ("article.txt", "not a table, give --event"),
        ("pairs.jsonl pairs.jsonl", "give --event"),
        ("pairs.jsonl -o ./pairs.jsonl", "would replace the input"),
        ("pairs.jsonl -o link.jsonl", "would replace the input"),
        ("--event e article.txt -o article.txt", "would replace the input"),
        (". -o pairs.jsonl", "would replace the input"),
        (".", "name the events with --event or --events"),
        ("pairs.jsonl --keep nope", "no column 'nope' to keep: found 'id', 'event'"),
        ("pairs.jsonl -o out.doc", "must end in one of .jsonl"),
        ("pairs.jsonl -o nowhere/out.csv", "there is no folder"),
        ("pairs.jsonl -o .", "is a folder"),
        ("pairs.jsonl -o out.xlsx", 'needs xlsxwriter. In the checkout, run: pip install ".[tables]"'),
        ("pairs.jsonl --encoding nope", "unknown encoding"),
    ],
)
def test_mistakes_are_named_before_the_model_loads(
    predict, stand_in, write_pairs, monkeypatch, arguments, message
):
    monkeypatch.setitem(sys.modules, "xlsxwriter", None)
    content = write_pairs(2).read_bytes()
    Path("link.jsonl").symlink_to("pairs.jsonl")
    Path("article.txt").write_text("The port reopened.")
    result = predict(*arguments.split())
    assert (result.status, result.records, stand_in.loads) == (2, [], [])
    assert message in result.err
    assert Path("pairs.jsonl").read_bytes() == content


HOSTILE = "Before \x1b]0;title\x07 [bold]it\x9b2J did \u202enot."


def test_piped_records_are_inert_yet_exact(stand_in, tmp_path, capsys):
    (tmp_path / "a.txt").write_text(HOSTILE, encoding="utf-8")
    main(["predict", "--event", "e", str(tmp_path / "a.txt")])
    out = capsys.readouterr().out
    assert out[:-1].isprintable() and json.loads(out)["evidence"][0]["text"] == HOSTILE


def test_a_terminal_shows_inert_highlighted_evidence_and_progress(stand_in, tmp_path, capsys, monkeypatch):
    (tmp_path / "a.txt").write_text(HOSTILE, encoding="utf-8")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "200")
    for stream in (sys.stdout, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    assert main(["predict", "--event", "It \x1b[2Jopened", str(tmp_path / "a.txt")]) == 0
    out, err = capsys.readouterr()
    assert "CT- (denied)" in out and "CT- 0.60" in out and r"It \u001b[2Jopened" in out
    assert "\x1b[1;4m" + r"Before \u001b]0;title\u0007 [bold]it\u009b2J did \u202e" in out
    assert "1/1" in err


def test_a_terminal_marks_the_cue_and_the_speaker(stand_in, tmp_path, capsys, monkeypatch):
    (tmp_path / "a.txt").write_text("Police said it did not open.")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    main(["predict", "--event", "It opened", str(tmp_path / "a.txt")])
    out = capsys.readouterr().out
    assert "\x1b[1;4;7;31mnot" in out and "\x1b[1;3;4;36mPolice" in out
    assert "cue: not   said by: Police" in re.sub(r"\x1b.*?m", "", out)


def test_memory_is_flat_in_the_number_of_rows(predict, stand_in, write_pairs):
    class Forgetful(list):
        def append(self, call):
            pass

    stand_in.calls = Forgetful()
    peaks = []
    for count in (1, 200, 2000):  # the first run pays for the imports
        path = write_pairs(count, "word " * 400)
        tracemalloc.start()
        assert predict(path, "-o", "out.csv").status == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < path.stat().st_size * 0.75


def test_the_advice_on_extras_follows_pyproject():
    extras = tomllib.loads((PACKAGE / "pyproject.toml").read_text("utf-8"))["project"][
        "optional-dependencies"
    ]
    renamed = {"python-docx": "docx", "scikit-learn": "sklearn", "fastapi-offline": "fastapi_offline"}
    declared = {
        extra: {renamed.get(name, name) for name in (re.match(r"[\w-]+", line)[0] for line in extras[extra])}
        for extra in EXTRAS
    }
    assert all(set(modules) <= declared[extra] for extra, modules in EXTRAS.items())
    unnamed = set().union(*declared.values()).difference(*EXTRAS.values())
    assert unnamed == {"hsan", "pyyaml", "setuptools"}  # transformers and torch bring the last two
