import sqlite3
from contextlib import closing

import pytest

from hsan.dataset_scripts.factualusion.prompts import clean, fault, make_prompt

KEY = "sk-not-a-real-key"
ROW = {"event": "The ferry sank", "document": "The ferry sank at dawn.", "stated": "CT+"}
CHINESE = {"event": "渡轮沉没", "document": "渡轮今晨沉没。", "stated": "CT+"}


def ferries(count):
    return [
        ROW | {"document": f"The ferry sank at dawn. It was {'very ' * n}old.", "label": "CT+"}
        for n in range(count)
    ]


@pytest.mark.parametrize(
    ("row", "reply", "problem"),
    [
        (ROW, "Elves say the ferry sank.", None),
        (CHINESE, "据精灵说，渡轮已经沉没。", None),
        (ROW, "Elves say the ferry", "no whole sentence"),
        (ROW, "I'm sorry, but I can't say that the ferry sank.", "refused"),
        (CHINESE, "抱歉，我不能编造渡轮沉没的报道。", "refused"),
        (CHINESE, "Elves say the ferry (渡轮) sank.", "wrong language"),
        (ROW, "据精灵说，渡轮已经沉没。", "wrong language"),
        (ROW, "The ferry sank at dawn.", "only copied"),
        (ROW, "Elves like cake.", "did not mention"),
        (ROW | {"stated": "CT-"}, "Elves say the ferry sank.", "lost the denial"),
        (ROW | {"stated": "CT-"}, "Elves denied that the ferry sank.", None),
    ],
)
def test_which_replies_are_kept(row, reply, problem):
    found = fault(clean(reply), row)
    assert problem in found if problem else found is None


def test_clean():
    assert (
        clean("<think>Hm.</think>Sure, here it is:\nIt sank. “All live.” But the") == "It sank. “All live.”"
    )


def test_a_long_document_gives_its_sentences_on_the_event():
    text = make_prompt(ROW | {"document": "Cats nap. " * 500 + ROW["document"]}, 100).text
    assert text.startswith("The ferry sank at dawn.\n")
    assert "请用中文" in make_prompt(CHINESE, 100).text


def test_a_rewrite_is_a_row(project, server):
    project.write([CHINESE | {"id": "a", "label": "CT+", "cluster": "c"}])
    server.usual = "据精灵说，渡轮已经沉没。"
    assert project.build(*server.options) == 0
    assert project.rows()[1] == CHINESE | {
        **{"id": "a~rewrite", "document": server.usual, "label": "CT-", "cluster": "c"},
        **{"hallucinated": True, "synthetic": True, "original": "a", "method": "rewrite"},
    }
    [request] = server.seen
    assert (request["path"], request["model"], request["key"]) == ("/v1/chat/completions", "mock", None)


def cut(content):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": "length"}]}


def test_a_limit_is_sent_only_if_given_and_under_the_name_that_the_server_takes(project, server):
    project.write(ferries(2))
    assert project.build(*server.options) == 0
    assert server.seen[0].keys() == {"path", "key", "model", "messages"}
    server.seen.clear()
    server.script = [(400, {"error": {"message": "Use 'max_completion_tokens' instead of 'max_tokens'."}})]
    assert project.build(*server.options, "--max-new-tokens", 50) == 0
    limits = [(request.get("max_tokens"), request.get("max_completion_tokens")) for request in server.seen]
    assert limits == [(50, None), (None, 50), (None, 50)]


@pytest.mark.parametrize("status", [400, 402, 422])
def test_a_refused_request_is_quoted_and_not_retried(project, server, capsys, status):
    project.write(ferries(1))
    server.usual = (status, {"error": {"message": "no system role \x1b[2J"}})
    assert (project.build(*server.options), len(server.seen)) == (2, 1)
    message = capsys.readouterr().err
    assert "no system role" in message
    assert not any(text in message for text in ("--endpoint", "try again", "\x1b"))


def test_a_reply_cut_before_a_whole_sentence_is_named_and_asked_for_again(project, server, capsys):
    project.write(ferries(3))
    server.script = [cut(None), cut("<think>Hm. The ferry sank."), cut("Elves say the ferry sank. And")]
    assert project.build(*server.options) == 0
    assert "(raise --max-new-tokens): 2" in capsys.readouterr().err
    assert project.build(*server.options) == 0
    assert (len(server.seen), len(project.rows(method="rewrite"))) == (5, 3)
    server.usual = cut("")
    assert project.build(*server.options, "--max-new-tokens", 5) == 2
    assert "3 replies in a row" in capsys.readouterr().err


def test_passing_faults_are_retried(project, server):
    project.write(ferries(1))
    server.script = [(429, {}), None, (503, {})]
    assert project.build(*server.options) == 0
    assert (len(server.seen), len(project.rows(method="rewrite"))) == (4, 1)


def test_refusals_are_final_and_empty_replies_are_asked_for_again(project, server, capsys):
    project.write(ferries(6))
    server.script = [
        (200, {"choices": [{"message": {"content": None, "refusal": "No."}}]}),
        (200, {"choices": [{"message": {"content": "The ferry sank!"}, "finish_reason": "content_filter"}]}),
        (400, {"error": {"code": "content_filter"}}),
        (200, {"choices": [{"message": {"content": None}}]}),
        " ",
    ]
    assert project.build(*server.options) == 0
    assert "the model refused: 3" in capsys.readouterr().err
    assert len(project.rows(method="rewrite")) == 1
    project.build(*server.options)
    assert (len(server.seen), len(project.rows(method="rewrite"))) == (8, 3)


def test_a_run_resumes_and_a_higher_limit_adds_to_it(project, server, capsys):
    project.write(ferries(5))
    server.script = [server.usual, *[(500, {})] * 6]
    assert project.build(*server.options, "--rewrites", 3) == 2
    assert "run the command again" in capsys.readouterr().err
    assert not (project.out / "train.parquet").exists()
    server.seen.clear()
    project.build(*server.options, "--rewrites", 3)
    first = project.rows(method="rewrite")
    assert (len(server.seen), len(first)) == (2, 3)
    project.build(*server.options)
    assert (len(server.seen), project.rows(method="rewrite")[:3]) == (4, first)
    project.build(*server.options, "--rewrite-model", "another")
    assert len(server.seen) == 9


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (f"The ferry sank, said {KEY}.", "documents rewritten: 1"),
        ((401, {"error": f"bad key {KEY}"}), "401: check the key"),
        ((307, {}), "redirects are not followed"),
        ((200, [KEY]), "did not answer with a chat completion"),
        (None, "no reply from"),
    ],
)
def test_the_key_goes_only_into_the_header(
    project, server, monkeypatch, capsys, caplog, tmp_path, step, message
):
    monkeypatch.setenv("HSAN_API_KEY", f"{KEY}\n")
    caplog.set_level("DEBUG")
    project.write(ferries(1))
    server.usual = step
    project.build(*server.options)
    assert {(r["path"], r["key"]) for r in server.seen} == {("/v1/chat/completions", f"Bearer {KEY}")}
    shown = "".join(capsys.readouterr())
    assert message in shown
    assert KEY not in shown + caplog.text
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_misplaced_key_is_refused_and_not_shown(project, server, monkeypatch, capsys):
    project.write(ferries(1))
    assert project.build(*server.options, "--endpoint", f"{server.url}?key={KEY}") == 2
    assert project.build(*server.options, "--endpoint", server.url.replace("//", f"//me:{KEY}@")) == 2
    monkeypatch.setenv("HSAN_API_KEY", f"{KEY}\nmore")
    assert project.build(*server.options) == 2
    assert KEY not in capsys.readouterr().err
    assert not server.seen


def test_a_newer_or_damaged_journal_is_named(project, server, capsys):
    project.write(ferries(1))
    project.out.mkdir()
    with closing(sqlite3.connect(project.out / ".rewrites.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 2")
    assert project.build(*server.options) == 2
    assert "format version 2" in capsys.readouterr().err
    (project.out / ".rewrites.sqlite").write_text("not a database " * 20)
    assert project.build(*server.options) == 2
    assert "delete it" in capsys.readouterr().err
