"""CSV, TSV, JSON and JSONL, as people save them."""

import csv
import gzip
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hsan.errors import HSANError
from hsan.files import BadRow, Columns, ReadOptions, delimited, json_rows, parse_rows, read_table, text

ROWS = [
    ("007", "The port reopened", ' The café’s owner said, "No; it’s shut."\nIt stays so.'),
    ("a2", "NA", "The minister may resign, aides say."),
]
NAMES = ("id", "event", "document")
OBJECTS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]


def as_csv(rows=ROWS, names=NAMES, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([names, *rows])
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **settings):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        rows = read_table(tmp_path / name, **settings)
        return [row if isinstance(row, BadRow) else (row.id, row.event, row.document) for row in rows]

    return read


SAVED = {
    "plain.csv": as_csv(lineterminator="\n"),
    "bom.CSV": as_csv().encode("utf-8-sig"),
    "unicode-text.txt": as_csv(delimiter="\t").encode("utf-16"),
    "no-bom.tsv": as_csv(delimiter="\t").encode("utf-16-le"),
    "windows.csv": as_csv(delimiter=";").encode("cp1252"),
    "pipes.csv": as_csv(delimiter="|", quoting=csv.QUOTE_ALL),
    "old-mac.csv": as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "headers.csv": as_csv(names=(" ID", "Event ", "DOCUMENT")),
    "title.csv": "Event, document and more\n\nExported;today\n" + as_csv(delimiter=";"),
    "sep-line.csv": "sep=;\n" + as_csv(delimiter=";"),
    "empty-rows.csv": as_csv([(), ROWS[0], ("", "", ""), ("  ",), ROWS[1], ()]),
    "joined.csv": as_csv(ROWS[:1]) + as_csv(ROWS[1:]),
    "pandas-index.csv": as_csv([(n, *row, "") for n, row in enumerate(ROWS)], ("", *NAMES, "")),
    "padded.csv": as_csv(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, OBJECTS)),
    "lines.json": "\n".join(map(json.dumps, OBJECTS)),
    "list.json": json.dumps(OBJECTS, indent=2, ensure_ascii=False).encode("utf-16"),
    "list.jsonl": json.dumps(OBJECTS),
    "packed.csv.gz": gzip.compress(as_csv().encode()),
    "packed.jsonl.gz": gzip.compress("\n".join(map(json.dumps, OBJECTS)).encode()),
    "obvious-names.csv": as_csv(names=("id", "Claim", "body")),
    "bad-byte-in-header.csv": b"\xef\xbb\xbf" + as_csv(names=(*NAMES, "né")).encode("cp1252"),
    "pandas-nan.json": json.dumps([{"note": float("nan"), **row} for row in OBJECTS]),
    "jq-output": "\n".join(json.dumps(row, indent=2) for row in OBJECTS),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, name):
    assert read(SAVED[name], name) == ROWS


@pytest.mark.parametrize("encoding", ["gb18030", "big5"])
def test_a_table_from_chinese_excel(read, encoding):
    rows = [("1", "港口重新開放", "港務局表示，港口並未重新開放。"), ("2", "The port reopened", "It’s shut.")]
    assert read(as_csv(rows).encode(encoding)) == rows


def test_options_name_the_columns_and_the_delimiter(read):
    content = as_csv(names=("编号", "Event Text", "body"), delimiter="~")
    columns = Columns(id="编号", event="event_text", document="Body")
    assert read(content, columns=columns, options=ReadOptions(delimiter="~")) == ROWS


def test_rows_without_an_id_are_numbered_and_json_ids_keep_their_type(read):
    assert read("event,document\n\na,b\nc,d\n") == [(1, "a", "b"), (2, "c", "d")]
    assert read('{"id": 0, "event": "a", "document": "b"}', "t.json") == [(0, "a", "b")]


@pytest.mark.parametrize(
    ("typed", "date"),
    [
        *(
            (text, "2024-03-25")
            for text in ("2024/3/25", "2024年3月25日", "25/03/2024", "3/25/2024", "25.3.2024")
        ),
        *((text, "2024-03-05") for text in ("5-Mar-2024", "March 5, 2024", "Tue, 05 Mar 2024 09:00:00 GMT")),
        ("2024-03-05T09:00:00Z", "2024-03-05T09:00:00Z"),
        ("2024年3月5日09:30", "2024-03-05 09:30"),
        ("05/03/2024", "05/03/2024"),
        ("#N/A", None),
    ],
)
def test_a_date_is_never_guessed(typed, date):
    (row,) = parse_rows([{"event": "e", "document": "d", "date": typed}], optional=("date",))
    assert row.date == date


def test_labels_clusters_and_other_columns(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(
        "event,document,label,cluster,Is True\na,b,ct+,01,yes\na,b,CT−,,\na,b, UU,,\na,b,,,\na,b,CT,,\n",
        encoding="utf-8",
    )
    *rows, bad = read_table(path)
    assert [row.label for row in rows] == ["CT+", "CT-", "Uu", None]
    assert (rows[0].cluster, rows[0].get("is_true"), rows[1].cluster) == ("01", "yes", None)
    assert bad.error.startswith("line 6: unknown label 'CT'")
    assert not any(isinstance(row, BadRow) for row in read_table(path, optional=()))


@pytest.mark.parametrize(
    ("line", "error"),
    [
        (b'{"event": "a", "docu', "broken JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[1]", "expected a JSON object, not list"),
        (b'{"event": "a", "story": "b"}', "no 'document' among the fields 'event', 'story'"),
        (b'{"event": "a", "document": " "}', "the document is blank"),
        (b'{"event": NaN, "document": "b"}', "the event is blank"),
        (b'{"event": "a", "document": ["b"]}', "the document must be text, not list"),
        (b'{"event": "a", "Event": "b", "document": "c"}', "more than one field is called 'event'"),
        (b'{"event": "a", "document": "\\ud83d"}', "the document is not valid text"),
        (b'{"event": "a", "document": "\xff"}', "the document is not valid text"),
    ],
    ids=lambda value: str(value)[:30],
)
@pytest.mark.parametrize("name", ["t.jsonl", "piped"])
def test_a_bad_json_line_spoils_only_itself(read, line, error, name):
    good = '{"event": "港口", "document": "重开"}'.encode()
    first, bad, last = read(b"\n".join([good, line, good]), name, options=ReadOptions("utf-8"))
    assert (first, bad.id, last) == ((1, "港口", "重开"), 2, (3, "港口", "重开"))
    assert bad.error.startswith("line 2: ") and error in bad.error


def test_json_lines_without_a_suffix_may_start_with_a_broken_one(read):
    bad, good = read('ent": "a"}\n{"event": "a", "document": "b"}\n', "piped")
    assert "line 1: broken JSON" in bad.error and good == (2, "a", "b")


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ('x,a,"never closed', "a quote is not closed"),
        ("x,a,one, two", "4 cells under 3 columns"),
        ("x,a", "the document is blank"),
        ("x,a,#N/A", "the document is the spreadsheet error #N/A"),
    ],
)
@pytest.mark.parametrize("last", ["z,e,f", 'z,e,"f"'])
def test_a_bad_csv_row_spoils_only_itself(read, line, error, last):
    bad, *rest = read(f"id,event,document\n{line}\ny,c,d\n{last}\n")
    assert bad.id == "x" and bad.error.startswith(f"line 2: {error}")
    assert rest == [("y", "c", "d"), ("z", "e", "f")]


def test_two_stray_quotes_swallow_no_rows(read):
    rows = [
        ("It sails", '"It will sail, he said.'),
        ("It shuts", "It will not shut."),
        ("It rose", 'It has risen."'),
    ]
    text = "".join(f"{event}\t{document}\n" for event, document in [NAMES[1:], *rows])
    assert [row[1:] for row in read(text, "t.tsv")] == rows
    bad, *rest = read(text.replace(", he", " he").replace("\t", ","))
    assert bad.error.startswith("line 2: a quote is not closed") and [row[1:] for row in rest] == rows[1:]


def test_quotes_in_unquoted_tsv_are_text(read):
    rows = read('event\tdocument\na\t"No," he said.\nb\t"Open\nc\td\n', "t.tsv")
    assert rows == [(1, "a", '"No," he said.'), (2, "b", '"Open'), (3, "c", "d")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "t.csv: there are no rows"),
        ("t.csv", "event,document\n", "there are no rows"),
        ("t.json", "[]", "there are no rows"),
        (
            "t.csv",
            "Title\nevent;story\na;b\n",
            "no column 'document': found 'event', 'story'\nname the right",
        ),
        ("t.csv", "event,document,Document\na,b,c\n", "more than one column is called 'document'"),
        ("t.json", '[\n{"event": "a", "document": "b"},\n{"event": }]', "line 3: broken JSON"),
        ("t.json", '[{"event": "a", "document": "b"}', "the list is not closed"),
        ("t.jsonl.gz", b"\x1f\x8b\x08\0\0\0\0\0", "not a readable gzip file"),
        ("t.xls", b"\xd0\xcf\x11\xe0", "Save it as a plain .xlsx"),
    ],
)
def test_a_fault_in_the_whole_file_is_named(read, name, content, message):
    with pytest.raises(HSANError, match=re.escape(message)):
        read(content, name)


def test_a_byte_that_does_not_decode_in_a_header_spoils_nothing(read):
    assert read(b"event,document,n\xe9\na,b,\n", options=ReadOptions("utf-8")) == [(1, "a", "b")]


def test_a_named_id_column_must_exist(read):
    with pytest.raises(HSANError, match="--id-column"):
        read(as_csv(), columns=Columns(id="key"))


def test_a_book_fits_in_a_cell(read):
    book = "A line, of a book.\n" * 170_000
    assert read(as_csv([("1", "a", book)])) == [("1", "a", book)]


def test_a_row_past_the_limit_is_refused(read, monkeypatch):
    for module in (text, delimited, json_rows):
        monkeypatch.setattr(module, "MAX_ROW_CHARS", 100)
    monkeypatch.setattr(json_rows, "_CHUNK", 16)
    objects = [{"event": "a", "document": "x" * 500}, {"event": "a", "document": "b"}]
    limit = csv.field_size_limit()
    try:
        for content in (f"event,document\na,{'x' * 500}\na,b\n", "\n".join(map(json.dumps, objects))):
            bad, good = read(content, "table")
            assert "longer than the limit" in bad.error and good == (2, "a", "b")
    finally:
        csv.field_size_limit(limit)
    with pytest.raises(HSANError, match="longer than the limit"):
        read(json.dumps(objects), "t.json")


CELLS = st.text(st.sampled_from("ab ,;\t|\"'\\\r\n{}[]é港😀\u2028"), min_size=1).filter(str.strip)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(CELLS, min_size=1, max_size=5), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-16"]))
def test_any_documents_survive_any_text_format(tmp_path_factory, documents, delimiter, encoding):
    rows = [(str(n), "e", document) for n, document in enumerate(documents)]
    objects = [dict(zip(NAMES, row, strict=True)) for row in rows]
    path = tmp_path_factory.getbasetemp() / "any-table"
    lines = "\n".join(json.dumps(row, ensure_ascii=False) for row in objects)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_rows, "_CHUNK", 7)  # so that values straddle chunks
        for content in (as_csv(rows, delimiter=delimiter), json.dumps(objects), lines):
            path.write_bytes(content.encode(encoding))
            assert [row.document for row in read_table(path)] == documents
