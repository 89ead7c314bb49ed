import re

import openpyxl
import pytest

from hsan.demo.actions import DOWNLOADS, Actions
from hsan.demo.service import MAX_CHARS, Service
from hsan.demo.uploads import Layout, table_layout
from hsan.errors import HSANError
from hsan.files import read_records

TABLE = "id,event,document\n=1+1,It rained,It rained.\nb,It rained,\nc,It rained,It has not rained.\n"


@pytest.fixture
def actions(service, tmp_path):
    return Actions(service, tmp_path)


@pytest.fixture
def upload(tmp_path):
    def save(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / name)

    return save


def test_a_table_comes_back_in_each_format(actions, upload):
    page, paths = actions.show_files([upload("in.csv", TABLE)], "predict", "", Layout())
    assert "1 input could not be judged" in page and len(paths) == len(DOWNLOADS)
    for path in paths[1:]:
        first, second, third = read_records(path)
        assert (first["id"], first["label"], third["label"]) == ("=1+1", "CT+", "CT-")
        assert "the document is blank" in second["error"]


@pytest.mark.parametrize("task", ["predict", "scan", "crosscheck"])
def test_documents_go_by_their_own_names(actions, upload, tmp_path, task):
    files = [
        upload("1/a.txt", "It rained."),
        upload("2/a.txt", "It has not rained."),
        upload("b.rtf", r"{\rtf1 x}"),
    ]
    page, paths = actions.show_files(files, task, "It rained\n", Layout())
    assert [record["id"] for record in read_records(paths[3])] == ["a.txt", "a.txt (2)", "b.rtf"]
    assert "b.rtf: this is RTF" in page and str(tmp_path) not in page


def test_sheets_and_columns_are_offered(actions, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "By"])
    for name in ("May", "June"):
        sheet = book.create_sheet(name)
        for row in (["Weather"], ["What We Heard", "Body"], ["It rained", f"It rained in {name}."]):
            sheet.append(row)
    book.save(path := str(tmp_path / "in.xlsx"))
    layout = table_layout(path)
    assert layout == Layout(["Sheet", "May", "June"], "May", ["What We Heard", "Body"], {"document": "Body"})
    with pytest.raises(HSANError, match="choose the column that holds the event"):
        actions.show_files([path], "predict", "", layout)
    chosen = Layout(sheet="June", chosen=layout.chosen | {"event": "What We Heard"})
    assert "It rained in June." in actions.show_files([path], "predict", "", chosen)[0]
    assert "It rained in May." in actions.show_files([path], "predict", "It rained", layout)[0]


def test_the_fields_of_json_are_offered(upload):
    assert table_layout(upload("in.jsonl", '{"Claim": "a", "Story": "b"}')) == Layout(
        columns=["Claim", "Story"], chosen={"event": "Claim"}
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (
            "photo.png",
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
            r"HTML, PDF or Word .* one table in CSV",
        ),
        ("old.xls", b"\xd0\xcf\x11\xe0" + bytes(99), r"Save it as a plain \.xlsx"),
        ("other.csv", "a,b\n1,2\n", "choose the column that holds the document"),
        ("empty.csv", "", "empty.csv: "),
    ],
)
def test_a_wrong_file_is_explained_without_flags_or_folders(actions, upload, tmp_path, name, content, cause):
    with pytest.raises(HSANError, match=cause) as caught:
        actions.show_files([upload(name, content)], "predict", "It rained", Layout())
    assert not re.search(r"--\w", str(caught.value)) and str(tmp_path) not in str(caught.value)


def test_only_a_file_counts_as_an_upload(actions, tmp_path):
    for names in ([], [str(tmp_path / "gone.csv")], ["-"], [str(tmp_path)]):
        with pytest.raises(HSANError, match="upload a table or some documents"):
            actions.show_files(names, "scan", "", Layout())


@pytest.mark.parametrize("rule", ["---", " ----- \r", "—", "—-", "***", "= = =", "___", "——"])
def test_reports_are_parted_by_any_rule(actions, rule):
    assert "2 reports on 1 event" in actions.show_cluster(
        "It rained", f"It rained.\n{rule}\nIt rained - a lot.", False
    )


def test_mistakes_are_explained_once(actions, model, tmp_path):
    for show, arguments, cause in [
        (actions.show_article, (" \n", "one\ntwo", False), "paste an article"),
        (actions.show_article, ("It rained.", " \n", False), "at least one event"),
        (actions.show_article, ("x" * MAX_CHARS, "one\ntwo", False), "at most"),
        (actions.show_scan, (None,), "paste an article"),
        (actions.show_cluster, ("It rained", "It rained.\n\nIt did not.", False), "reads as one report"),
        (
            Actions(Service("small", model), tmp_path).show_cluster,
            ("x", "a\n---\nb", False),
            "cannot cross-check",
        ),
    ]:
        with pytest.raises(HSANError, match=cause):
            show(*arguments)
    assert "the event is too long" in actions.show_article("It rained.", "x" * 300, False)
