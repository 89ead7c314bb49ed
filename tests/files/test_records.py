"""Writing results, and reading them back."""

import csv
import json

import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hsan.errors import HSANError
from hsan.files import (
    EVIDENCE,
    PREDICTION,
    as_columns,
    check_output,
    read_records,
    with_record_features,
    write_records,
)

SUFFIXES = [".jsonl", ".json", ".csv", ".tsv", ".parquet", ".xlsx"]
SCORES = {"CT+": 0.0, "CT-": 0.7, "PS+": 0.15, "PS-": 0.1, "Uu": 0.05}


def record(event="=1+1", text='港口\r\n"未"重开\x1b[2J'):
    evidence = [{"start": 0, "end": len(text), "text": text, "score": 0.9}]
    spans = {"evidence": evidence, "cue": {"start": 0, "end": 1, "text": text[0]}, "said_by": None}
    return {"id": "007", "event": event, "label": "CT-", "scores": SCORES, **spans}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_records_come_back_as_written(tmp_path, suffix):
    records = [{"id": "-a", "error": "line 2: blank"}, record(), {**record("'=NA"), "evidence": []}]
    write_records(tmp_path / f"out{suffix}", records, PREDICTION)
    assert list(read_records(tmp_path / f"out{suffix}")) == records
    assert [path.name for path in tmp_path.iterdir()] == [f"out{suffix}"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_any_nesting_can_be_written(tmp_path, suffix):
    shape = {"id": str, "stated": PREDICTION, "odd": bool, "against": [{"id": str, "evidence": EVIDENCE}]}
    records = [{"id": "a", "stated": record(), "odd": False, "against": [{"id": "b", "evidence": []}]}]
    write_records(tmp_path / f"out{suffix}", records, shape)
    assert list(read_records(tmp_path / f"out{suffix}", shape)) == records


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.text(st.sampled_from("a=+-@'\",\t\r\n\x1b港"), min_size=1), st.sampled_from(SUFFIXES))
def test_any_event_comes_back(tmp_path_factory, event, suffix):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    write_records(path, [record(event)], PREDICTION)
    assert list(read_records(path)) == [record(event)]


def test_a_formula_stays_text(tmp_path):
    for name in ("out.csv", "out.xlsx"):
        write_records(tmp_path / name, [record(text="@SUM(A1)")], PREDICTION)
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["event"], row["evidence.text"], row["scores.CT-"]) == ("'=1+1", "'@SUM(A1)", "0.7")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells[:4]] == [
        ("007", "s"),
        ("=1+1", "s"),
        ("CT-", "s"),
        (0, "n"),
    ]


def test_a_cell_too_long_for_excel_is_cut_openly(tmp_path, capsys):
    write_records(tmp_path / "out.xlsx", [record("x" * 40_000)], PREDICTION)
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["B2"].value.endswith("x [cut]")
    assert "too long for Excel" in capsys.readouterr().err


def test_parquet_is_nested_and_its_ids_are_text(tmp_path):
    write_records(tmp_path / "out.parquet", [{"id": 1, "error": "blank"}, record()], PREDICTION)
    first, second = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert (first["id"], first["scores"], second) == ("1", None, {**record(), "error": None})


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet"])
def test_a_failed_write_leaves_the_finished_file(tmp_path, suffix):
    def records():
        yield record()
        raise OSError("No space left on device")

    path = tmp_path / f"out{suffix}"
    path.write_text("finished")
    with pytest.raises(OSError, match="No space"):
        write_records(path, records(), PREDICTION)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "finished"


def test_a_link_and_the_permissions_survive(tmp_path):
    target, link = tmp_path / "real.jsonl", tmp_path / "link.jsonl"
    target.touch(0o600)
    link.symlink_to(target)
    write_records(link, [record()], PREDICTION)
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o600
    assert json.loads(target.read_bytes()) == record()


def test_more_rows_than_a_sheet_holds_are_refused(tmp_path):
    check_output(tmp_path / "out.xlsx", rows=1_048_575)
    with pytest.raises(HSANError, match="do not fit"):
        check_output(tmp_path / "out.xlsx", rows=1_048_576)


def test_one_bad_row_does_not_break_datasets_map():
    import datasets

    def judge(batch):
        return as_columns([record() if text else {"error": "blank"} for text in batch["document"]])

    rows = datasets.Dataset.from_dict({"event": ["a", "b", "c"], "document": ["", "It did.", ""]})
    features = with_record_features(rows.features)
    bad, good, _ = rows.map(judge, batched=True, batch_size=1, writer_batch_size=1, features=features)
    assert (bad["event"], bad["label"], bad["error"]) == ("a", None, "blank")
    assert (good["label"], good["evidence"], good["error"]) == ("CT-", record()["evidence"], None)


def test_flat_results_from_before_cues_and_row_numbers_are_read(tmp_path):
    (tmp_path / "out.csv").write_bytes(
        b"\xef\xbb\xbfid,event,label,scores.CT+,scores.CT-,scores.PS+,scores.PS-,scores.Uu,evidence.text,"
        b"evidence,error\r\n'-5,'=e,CT-,0.0,0.7,0.15,0.1,0.05,,[],\r\n"
    )
    expected = {"id": "-5", "event": "=e", "label": "CT-", "scores": SCORES, "evidence": []}
    assert list(read_records(tmp_path / "out.csv")) == [expected]
