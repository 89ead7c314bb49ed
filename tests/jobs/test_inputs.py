"""Folders, watch-lists, and results that fit the user's sheet."""

import csv
import datetime
import io
import json
import sys
import tracemalloc
from pathlib import Path

import openpyxl
import pyarrow.parquet as pq
import pytest

from hsan.files import inputs, open_rows
from hsan.jobs.crosscheck import WithSources


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def table(name):
    return list(csv.DictReader(io.StringIO(Path(name).read_text(encoding="utf-8-sig"))))


def test_a_folder_is_walked_in_order_and_a_bad_file_stops_nothing(predict):
    page = "<html><meta property='og:site_name' content='Courier'><body><p>It did not.</p></body></html>"
    skipped = [".DS_Store", ".git/HEAD", "~$memo.docx", "b_files/frame.html", "Thumbs.db"]
    read = {"b.html": page, "a.txt": "It did.", "case_files/c.md": "It did.", "d.rtf": r"{\rtf1 It did.}"}
    write({f"news/{name}": text for name, text in (dict.fromkeys(skipped, "It did.") | read).items()})
    Path("news/case_files/loop").symlink_to("..")
    Path("news/gone.txt").symlink_to("nowhere")
    result = predict("--event", "e", "news", "https://example.org/a", "--keep", "outlet,document")
    names = ["a.txt", "b.html", "case_files/c.md", "d.rtf", "gone.txt"]
    assert [record["id"] for record in result.records[:-1]] == [f"news/{name}" for name in names]
    assert [result.records[1][key] for key in ("label", "outlet", "document")] == [
        "CT-",
        "Courier",
        "It did not.",
    ]
    causes = ["this is RTF", "No such file", "nothing is fetched"]
    assert all(cause in record["error"] for cause, record in zip(causes, result.records[3:], strict=True))
    assert result.status == 1 and {record["event"] for record in result.records} == {"e"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", "\ufeffIt opened, at last\r\n\r\n  It shut \r\n"),
        ("list.md", "# Ports\n- It opened, at last\n2. It shut\n"),
        ("list.csv", 'topic,Claim\nports,"It opened, at last"\n,\nports,It shut\n'),
        ("list.csv", '"It opened, at last"\nIt shut\n'),
        ("list.txt", "id\tevent\n1\tIt opened, at last\n2\tIt shut\n"),
    ],
)
def test_every_event_meets_every_document(predict, name, content):
    write({name: content, "news/a.txt": "A.", "news/b.txt": "B."})
    records = predict("--events", name, "news").records
    assert [record["id"] for record in records] == [f"news/{x}.txt#{n}" for x in "ab" for n in (1, 2)]
    assert [record["event"] for record in records] == ["It opened, at last", "It shut"] * 2


def test_a_watch_list_meets_a_table_of_documents(predict):
    write({"list.csv": "event,topic\none,ports\ntwo,trains\n", "news.csv": "id,text\na,It did not.\n"})
    records = predict("--events", "list.csv", "news.csv", "--keep", "topic").records
    assert [(r["id"], r["label"], r["topic"]) for r in records] == [
        ("a#1", "CT-", "ports"),
        ("a#2", "CT-", "trains"),
    ]


def test_the_watch_list_and_the_output_may_lie_in_the_folder(predict):
    write({"list.txt": "e", "a.txt": "It did.", "b.html": "<p>It did.</p>"})
    for _ in range(2):
        assert predict("--events", "list.txt", ".", "-o", "out.csv").status == 0
        assert [row["id"] for row in table("out.csv")] == ["a.txt", "b.html"]
    assert "would replace the input" in predict("--events", "list.txt", ".", "-o", "b.html").err


def test_each_document_is_read_once_and_none_is_held(predict, stand_in, monkeypatch):
    class Forgetful(list):
        def append(self, call):
            pass

    read, names = inputs.read_document, []
    monkeypatch.setattr(inputs, "read_document", lambda path, *rest: names.append(path) or read(path, *rest))
    stand_in.calls, peaks = Forgetful(), []
    for count in (1, 10, 40):  # the first run pays for the imports
        write({f"{count}/{number}.txt": f"{number} " + "word " * 40_000 for number in range(count)})
        tracemalloc.start()
        assert (
            predict("--event", "a", "--event", "b", count, "-o", "out.csv", "--keep", "document").status == 0
        )
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert len(names) == len(set(names)) == 51
    assert peaks[2] < 1.3 * peaks[1]


@pytest.mark.parametrize(
    "content", ["Article\nIt did not open.", "id,text\n1,It did not open.", '{"body": "It did not."}']
)
def test_a_pipe_holds_a_document_or_a_table(predict, monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    (record,) = predict("--event", "e", "-", "--keep", "document").records
    assert (record["document"] == content) == content.startswith("Article")


def test_flat_results_line_up_with_the_sheet(predict):
    write({"t.csv": 'Claims\nStatement,Body,label,Change\na,"It did\nnot.",CT+,-5\n\nb,,Uu,=1\n'})
    result = predict("t.csv", "-o", "out.csv", "--keep", "change, label")
    assert "using the column 'Statement' as the event" in result.err and result.err.count("'Body'") == 1
    first, second = table("out.csv")
    assert list(first)[:5] == ["id", "row", "event", "label", "meaning"]
    keys = ("row", "event", "meaning", "cue.text", "change", "input.label")
    assert [first[key] for key in keys] == ["3", "a", "denied", "not", "-5", "CT+"]
    assert [second[key] for key in keys] == ["5", "b", "", "", "'=1", "Uu"]


def test_two_obvious_columns_need_a_choice_and_data_is_no_header(predict):
    write({"t.csv": "claim,text,body\na,b,c\n", "u.csv": "kind,story\narticle,It did.\nblog,It did.\n"})
    assert "no column 'document'" in predict("t.csv").err
    assert "no column 'document': found 'kind', 'story'" in predict("--event", "e", "u.csv").err


def test_kept_numbers_and_dates_stay_such_in_a_workbook(predict):
    book, day = openpyxl.Workbook(), datetime.datetime(2024, 3, 5)
    for row in (["event", "document", "date", "views"], ["e", "It did.", day, 1.5]):
        book.active.append(row)
    book.save("t.xlsx")
    predict("t.xlsx", "--keep", "date,views", "-o", "out.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx").active[2][-2:]] == [day, 1.5]
    assert predict("t.xlsx", "--keep", "date").records[0]["date"] == "2024-03-05"


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet"])
def test_any_cell_can_be_kept(predict, suffix):
    cells = [["a", {"b": 1}], float("nan"), "\ud83d", 10**30, True]
    write({"t.jsonl": "\n".join(json.dumps({"event": "e", "document": "d", "x": x}) for x in cells)})
    assert predict("t.jsonl", "--keep", "x", "-o", f"out.{suffix}").status == 0
    if suffix == "parquet":
        assert pq.read_table("out.parquet")["x"].to_pylist() == [
            '["a", {"b": 1}]',
            None,
            "?",
            str(10**30),
            "True",
        ]


def test_offsets_stand_in_for_an_event_only_where_there_is_none(predict, stand_in):
    write({"t.csv": "start,end,document\n3,9.0,It opened.\n-1,2,It opened.\n3,,It opened.\n"})
    good, negative, blank = predict("t.csv").records
    assert stand_in.events == [{"start": 3, "end": 9}] and good["event"] == "opened"
    assert "the start must be an offset" in negative["error"] and "the end is blank" in blank["error"]

    write({"t.csv": "event,start,end,document\nIt opened,May,June,It opened.\n,3,9,It opened.\n"})
    good, blank = predict("t.csv").records
    assert good["event"] == "It opened" and "the event is blank" in blank["error"]


@pytest.mark.parametrize(
    ("checked", "trusted", "expected"),
    [
        ("summaries.csv", "sources.csv", [("1", False), ("source 1", True)]),
        ("news", "./news/b.txt", [("news/a.txt", False), ("./news/b.txt", True)]),
    ],
)
def test_only_a_source_s_own_file_is_left_unchecked(tmp_path, monkeypatch, checked, trusted, expected):
    monkeypatch.chdir(tmp_path)
    write({"summaries.csv": "id,text\n1,It did.\n", "sources.csv": "id,text\n1,It did not.\n"})
    write({"news/a.txt": "It did.", "news/b.txt": "It did not."})
    with open_rows([checked]) as rows, open_rows([trusted]) as sources:
        assert [(row.id, row.trusted) for row in WithSources(rows, sources)] == expected


@pytest.mark.parametrize("output", ["out.csv", "out.html"])
def test_a_kept_column_may_be_named_like_another_command_s_field(predict, output):
    write({"t.csv": "event,document,mentions,stated,conflicts\ne,It did.,a,b,c\n"})
    assert predict("t.csv", "--keep", "mentions,stated,conflicts", "-o", output).status == 0
    assert "input.mentions" in Path(output).read_text(encoding="utf-8")


def test_markdown_that_starts_like_a_header_is_one_document(predict):
    write({"a.md": "Article | The Courier\n\nIt did not open.\nShips waited.\n"})
    assert [record["id"] for record in predict("--event", "e", "a.md").records] == ["a.md"]
