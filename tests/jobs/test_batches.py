"""Jobs of other kinds than `predict`'s, in memory and resumed."""

import json
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hsan.files import SCAN, BadRow, Row, parse_rows, results
from hsan.jobs import Job, judge_rows, run_job
from hsan.jobs.batches import batch_sizes


def find_words(rows, progress):
    for done, row in enumerate(rows):
        progress(done + 0.5)
        starts = [index for index, letter in enumerate(row.document) if letter == "x"]
        yield [
            {"event": "x", "evidence": [{"start": at, "end": at + 1, "text": "x", "score": 1.0}]}
            for at in starts
        ]


def test_a_row_may_give_any_number_of_records():
    seen = []
    rows = parse_rows([{"document": "x x"}, 7, {"id": "c", "document": "none"}], required=("document",))
    judged = list(judge_rows(Job(find_words, SCAN, batch_rows=2), rows, seen.append))
    assert [[record["id"] for record in records] for _, records in judged] == [[1, 1], [2], []]
    assert isinstance(judged[1].row, BadRow) and judged[2].row.document == "none"
    assert seen == [0.5, 2, 2.5, 3]


def test_evidence_from_a_pdf_has_its_page(tmp_path):
    rows = [Row("a", "a.pdf", document="x x x", pages=(0, 2, 2, 4)), Row("b", "b.txt", document="x")]
    for name in ("out.json", "out.csv"):
        run_job(Job(find_words, SCAN), rows, tmp_path / name, print)
    records = json.loads((tmp_path / "out.json").read_bytes())
    assert [record["evidence"][0].get("page") for record in records] == [1, 3, 4, None]
    assert "evidence.page" in (tmp_path / "out.csv").read_text()


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from("abcdefghij")))
def test_a_group_is_never_split(clusters):
    rows = [Row(number, "", cluster=cluster) for number, cluster in enumerate(clusters)]
    sizes = batch_sizes(Job(find_words, SCAN, batch_rows=1, group=lambda row: row.cluster), rows)
    possible = [cut for cut in range(1, len(rows) + 1) if not set(clusters[:cut]) & set(clusters[cut:])]
    assert list(accumulate(sizes)) == possible


def test_a_writer_sees_every_document_after_a_resume(tmp_path, monkeypatch):
    def stop_at_last(batch, progress):
        if (batch := list(batch))[0].id == 2:
            raise KeyboardInterrupt
        return find_words(batch, progress)

    def write(path, judged, shape):
        path.write_text(" ".join(f"{row.document}:{row.date}:{len(own)}" for row, own in judged))

    monkeypatch.setitem(results.RESULT_WRITERS, ".test", write)
    rows = [Row(number, "", document="x" * number, date=f"200{number}") for number in range(3)]
    with pytest.raises(KeyboardInterrupt):
        run_job(Job(stop_at_last, SCAN, batch_rows=1), rows, tmp_path / "out.test", print)
    run_job(
        Job(lambda batch, progress: [[] for _ in batch], SCAN, batch_rows=1),
        rows,
        tmp_path / "out.test",
        print,
    )
    assert (tmp_path / "out.test").read_text() == ":2000:0 x:2001:1 xx:2002:0"
