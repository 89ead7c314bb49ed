"""Excel, Parquet and datasets."""

import datetime
import zipfile

import datasets
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hsan.errors import HSANError
from hsan.files import ReadOptions, limits, read_table

TABLE = {"id": ["007", "b"], "Event": ["NA", "港口重开"], "document": ["One.\nTwo.", "官员否认。"]}
ROWS = list(zip(*TABLE.values(), strict=True))


def read(source, **options):
    return [(row.id, row.event, row.document) for row in read_table(source, options=ReadOptions(**options))]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the data"])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def edit_sheet(path, edit):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, edit(content) if name.endswith("sheet2.xml") else content)


def test_the_table_is_found_on_a_later_sheet_under_a_title(tmp_path):
    rows = [["Report"], [], [None, *TABLE], [None, *ROWS[0], "a note"], [], [None, *ROWS[1]]]
    assert read(workbook(tmp_path / "t.xlsx", data=rows)) == ROWS


def test_cells_read_as_excel_shows_them(tmp_path):
    book = openpyxl.Workbook()
    for row in [list(TABLE), [7, True, "a_x000D_\nb"], [datetime.date(2024, 2, 1), 2.0, 1.5]]:
        book.active.append(row)
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx") == [("007", "TRUE", "a\r\nb"), ("2024-02-01", "2", "1.5")]


def test_two_sheets_with_the_columns_need_a_choice(tmp_path):
    path = workbook(tmp_path / "t.xlsx", May=[list(TABLE), ROWS[0]], June=[list(TABLE), ROWS[1]])
    assert read(path, sheet="june") == ROWS[1:]
    with pytest.raises(HSANError, match=r"'May', 'June' all have the columns\n.*--sheet"):
        read(path)
    with pytest.raises(HSANError, match="no sheet 'July'"):
        read(path, sheet="July")


def test_a_sheet_that_understates_its_size_is_read_whole(tmp_path):
    path = workbook(tmp_path / "t.xlsx", data=[list(TABLE), *ROWS])
    edit_sheet(path, lambda xml: xml.replace(b"A1:C3", b"A1:C2"))
    assert read(path) == ROWS


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda xml: xml.replace(b"Two.", b"x" * 3_000_000), "would expand"),
        (lambda xml: b'<!DOCTYPE w [<!ENTITY a "aa">]>' + xml[xml.index(b"<worksheet") :], "not a readable"),
        (lambda xml: xml[:-40], "not a readable Excel workbook"),
    ],
)
def test_a_swelling_or_broken_workbook_is_refused(tmp_path, monkeypatch, edit, message):
    monkeypatch.setattr(limits, "SAFE_EXPANDED_BYTES", 1_000_000)
    path = workbook(tmp_path / "t.xlsx", data=[list(TABLE), *ROWS])
    edit_sheet(path, edit)
    with pytest.raises(HSANError, match=message):
        read(path)


def test_parquet(tmp_path):
    pq.write_table(pa.table(TABLE), tmp_path / "t.parquet", row_group_size=1)
    assert read(tmp_path / "t.parquet") == ROWS


def test_a_time_that_python_cannot_hold_spoils_nothing(tmp_path):
    times = {"seen": pa.array([1, 2], pa.timestamp("ns")), "never": pa.array([2**62, 0], pa.timestamp("us"))}
    pq.write_table(pa.table(TABLE | times), tmp_path / "t.parquet")
    assert read(tmp_path / "t.parquet") == ROWS


def test_excels_errors_are_not_text(tmp_path):
    rows = [list(TABLE), ["a", "#REF!", "It did."], ["b", "It did", "#N/A"]]
    assert [row.error for row in read_table(workbook(tmp_path / "t.xlsx", data=rows))] == [
        "row 2: the event is the spreadsheet error #REF!. Mend its formula",
        "row 3: the document is the spreadsheet error #N/A. Mend its formula",
    ]


def test_a_swelling_or_broken_parquet_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SAFE_EXPANDED_BYTES", 1_000_000)
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"event": ["a"], "document": ["x" * 3_000_000]}), path, compression="zstd")
    with pytest.raises(HSANError, match="would expand"):
        read(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(HSANError, match="not a readable Parquet file"):
        read(path)


def test_a_small_file_that_repeats_a_huge_cell_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SAFE_REPEATED_CHARS", 1_000_000)
    pq.write_table(pa.table({"event": ["a"] * 200, "document": ["x" * 10_000] * 200}), tmp_path / "t.parquet")
    with pytest.raises(HSANError, match="would expand"):
        read(tmp_path / "t.parquet")


def test_a_saved_dataset_gives_its_class_labels_by_name(tmp_path):
    dataset = datasets.Dataset.from_dict({**TABLE, "label": [1, -1]})
    dataset.cast_column("label", datasets.ClassLabel(names=["Uu", "CT-"])).save_to_disk(tmp_path)
    assert read(tmp_path) == ROWS
    assert [row.label for row in read_table(tmp_path)] == ["CT-", None]


def test_several_splits_need_a_choice(tmp_path):
    dataset = datasets.Dataset.from_dict(TABLE)
    datasets.DatasetDict(train=dataset.take(1), test=dataset.skip(1)).save_to_disk(tmp_path)
    assert read(tmp_path, split="test") == ROWS[1:]
    with pytest.raises(HSANError, match="'train', 'test' with --split"):
        read(tmp_path)


def test_a_folder_laid_out_like_a_hub_dataset(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    folder = tmp_path / "news"
    folder.mkdir()
    for count in (1, 2):  # and a change is never hidden by the cache
        pq.write_table(pa.table(TABLE).slice(0, count), folder / "test.parquet")
        assert read(folder) == ROWS[:count]


def test_only_a_name_like_a_hub_id_is_asked_of_the_hub(monkeypatch, tmp_path):
    asked = []

    def load_dataset(name, subset):
        asked.append((name, subset))
        return datasets.DatasetDict(test=datasets.Dataset.from_dict(TABLE))

    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    monkeypatch.chdir(tmp_path)
    assert read("someone/news", subset="zh") == ROWS
    with pytest.raises(FileNotFoundError):
        read("data/pairs.csv")
    assert asked == [("someone/news", "zh")]
