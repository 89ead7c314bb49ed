"""Jobs of other kinds than `predict`'s, in memory and resumed."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hsan.files import SCAN, BadRow, Row, parse_rows, results
from hsan.jobs import Job, judge_rows, run_job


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
def test_a_cluster_is_one_batch_wherever_its_rows_lie(clusters):
    batches = []

    def judge(rows, progress):
        batches.append(list(rows))
        return [[{"event": row.document}] for row in batches[-1]]

    rows = [Row(number, "", document=str(number)) for number in range(len(clusters))]
    results = list(judge_rows(Job(judge, SCAN, batch_rows=1, name_clusters=lambda rows: clusters), rows))
    assert [(row, record["event"]) for row, [record] in results] == [(row, row.document) for row in rows]
    expected = [[name] * clusters.count(name) for name in dict.fromkeys(clusters)]
    assert [[row.cluster for row in batch] for batch in batches] == expected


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
