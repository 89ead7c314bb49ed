import gzip
import io
import json
import tarfile
import zipfile

import pytest

from hsan.dataset_scripts import load_corpus
from hsan.dataset_scripts.cmrc2018 import read_contexts
from hsan.errors import HSANError


def archive(members):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as tar:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return stream.getvalue()


def test_squad_spans_are_kept_moved_or_left_out_and_reported_each_time(data, write_squad, caplog):
    write_squad(("Oban", 15), None, ("Oban", 23), ("Mull", 15))
    for _ in range(2):
        caplog.clear()
        rows = load_corpus("squad", data)["validation"]
        assert [(r["id"], r["answer_start"], r["answer_text"]) for r in rows] == [
            ("q0", 15, "Oban"),
            ("q1", -1, ""),
            ("q2", 21, "Oban"),
        ]
        assert "nearest occurrence (1): q2" in caplog.text
        assert "not in the context (1): q3" in caplog.text


def test_xquad_by_language(data, write_squad):
    write_squad(("Oban", 15), name="xquad/xquad.en.json")
    write_squad(("青岛", 4), name="xquad/xquad.zh.json", context="渡轮离开青岛。")
    assert load_corpus("xquad", data)["test"]["answer_text"] == ["Oban"]
    assert load_corpus("xquad", data, language="zh")["test"]["answer_text"] == ["青岛"]


def test_cmrc2018_finds_offsets_also_of_numbers(data, write):
    qas = [{"query_id": "q", "query_text": "哪一年？", "answers": [1990]}]
    write("cmrc2018/cmrc2018_dev.json", [{"context_id": "D1", "context_text": " 桥建于1990年。", "qas": qas}])
    [row] = load_corpus("cmrc2018", data)["validation"]
    assert (row["answer_start"], row["answer_text"]) == (4, "1990")
    assert read_contexts(next(data.rglob("cmrc2018_*.json"))) == {"D1": " 桥建于1990年。"}


def test_newsqa_skips_the_header(data, write):
    answer = {"text": "Oban", "char_spans": [[3, 6]]}
    passage = {
        "context": "In Oban.",
        "qas": [{"qid": "a", "question": "Where?", "detected_answers": [answer]}],
    }
    write(
        "newsqa/dev/NewsQA.jsonl.gz", gzip.compress(f'{{"header": {{}}}}\n{json.dumps(passage)}\n'.encode())
    )
    assert load_corpus("newsqa", data)["validation"].to_list() == [
        {"id": "a", "question": "Where?", "context": "In Oban.", "answer_start": 3, "answer_text": "Oban"}
    ]


def test_race_gives_the_splits_that_its_archive_has(data, write):
    passage = {"article": "Ann rows.", "questions": ["Who?"], "options": [list("wxyz")], "answers": ["C"]}
    write("race/RACE.tar.gz", archive({"RACE/dev/high/7.txt": json.dumps(passage).encode()}))
    assert {name: rows.to_list() for name, rows in load_corpus("race", data).items()} == {
        "validation": [
            {
                "id": "high7-0",
                "question": "Who?",
                "context": "Ann rows.",
                "options": list("wxyz"),
                "answer": 2,
            }
        ]
    }


@pytest.mark.parametrize(("mebibytes", "message"), [(5, "limit of 4 MiB"), (33, "more than 50 times")])
@pytest.mark.parametrize("name", ["race", "newsqa"])
def test_compressed_files_that_expand_hugely_are_refused(data, write, name, mebibytes, message):
    content = b" " * (mebibytes * 2**20)
    if name == "race":
        write("race/RACE.tar.gz", archive({"RACE/train/high/1.txt": content}))
    else:
        write("newsqa/train/NewsQA.jsonl.gz", gzip.compress(content))
    with pytest.raises(HSANError, match=message):
        load_corpus(name, data)


def test_dream_joins_turns_and_reports_a_stray_answer(data, write, caplog):
    questions = [
        {"question": "Tea?", "choice": ["Yes", "No"], "answer": answer} for answer in ("No", "Maybe")
    ]
    write("dream/train.json", [[["M: Tea?", "W: No."], questions, "1-2"]])
    [row] = load_corpus("dream", data)["train"]
    assert (row["id"], row["context"], row["answer"]) == ("train-1-2-0", "M: Tea?\nW: No.", 1)
    assert "not among the options (1): train-1-2-1" in caplog.text


def test_c3_has_both_subsets_unless_one_is_named(data, write):
    question = {"question": "谁？", "choice": ["甲", "乙"], "answer": "甲"}
    for subset in "dm":
        write(f"c3/c3-{subset}-test.json", [[["甲来了。"], [question], "1"]])
    assert load_corpus("c3", data)["test"]["id"] == ["c3-d-test-1-0", "c3-m-test-1-0"]
    assert load_corpus("c3", data, subset="m")["test"]["id"] == ["c3-m-test-1-0"]


def test_cmrc2017_draws_distractors_of_the_answers_length(data, write):
    write("cmrc2017/user.valid.doc_query", "1 ||| 山羊 和 公鸡 在 河边 吃 白菜 。\n<qid_0> ||| 吃 什么 ？\n")
    write("cmrc2017/user.valid.answer", "<qid_0> ||| 白菜\n")
    [row] = load_corpus("cmrc2017", data)["validation"]
    assert (row["question"], row["context"]) == ("吃什么？", "山羊和公鸡在河边吃白菜。")
    assert sorted(row["options"]) == sorted(["山羊", "公鸡", "河边", "白菜"])
    assert row["options"][row["answer"]] == "白菜"


PASSAGES = [f"1 ||| 山羊 和 公鸡 吃 {food} 。\n<qid_{{}}> ||| 吃 什么 ？\n" for food in ("白菜", "萝卜")]
ANSWERS = ["<qid_{}> ||| 白菜\n", "<qid_{}> ||| 萝卜\n"]
BOTH_PASSAGES, BOTH_ANSWERS = ("".join(lines).format(0, 1) for lines in (PASSAGES, ANSWERS))


@pytest.mark.parametrize(
    "zips",
    [
        [{"train.doc_query": BOTH_PASSAGES}, {"train.answer": BOTH_ANSWERS, "__MACOSX/._train.answer": "\0"}],
        [
            {"a/train.doc_query.1": PASSAGES[0].format(0), "a/train.answer": BOTH_ANSWERS},
            {"a/train.doc_query.2": PASSAGES[1].format(1)},
        ],
        [
            {"train.doc_query": passage.format(0), "train.answer": answer.format(0)}
            for passage, answer in zip(PASSAGES, ANSWERS, strict=True)
        ],
    ],
)
def test_cmrc2017_reads_its_train_zips(data, zips):
    for number, members in enumerate(zips):
        with zipfile.ZipFile(data / f"train_{number}.zip", "w") as archive:
            for name, text in members.items():
                archive.writestr(name, text)
    rows = load_corpus("cmrc2017", data)["train"]
    assert [row["options"][row["answer"]] for row in rows] == ["白菜", "萝卜"]
    assert len(set(rows["id"])) == 2
    (data / "train_1.zip").write_text("cut short")
    with pytest.raises(HSANError, match="not in the expected format"):
        load_corpus("cmrc2017", data)
