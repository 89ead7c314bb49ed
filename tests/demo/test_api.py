import json
import os
import socket
from pathlib import Path

import gradio
import httpx
import pytest

from hsan.commands.main import main
from hsan.demo import service

ROWS = [
    {"id": "a", "event": "The port reopened", "document": "😀 It rained.\r\n The port has not reopened."},
    {"id": 7, "event": "The port reopened", "document": " "},
    {"event": "The port reopened", "document": "The port reopened on Monday."},
    {"event": "大桥通车", "document": "𠮷田说，大桥已经通车。"},
]


def call(url, name, *data):
    """As with curl: post, then read the stream. Gives the last event's name and data."""
    endpoint = f"{url}gradio_api/call/{name}"
    event_id = httpx.post(endpoint, json={"data": data}).raise_for_status().json()["event_id"]
    event, content = httpx.get(f"{endpoint}/{event_id}", timeout=60).text.strip().split("\n")[-2:]
    return event.removeprefix("event: "), json.loads(content.removeprefix("data: "))


def as_file(path):
    return {"path": str(path), "meta": {"_type": "gradio.FileData"}}


@pytest.mark.parametrize(("endpoint", "command"), [("predict_rows", "predict"), ("crosscheck", "crosscheck")])
def test_the_api_gives_the_commands_records(url, trucidator_folder, tmp_path, endpoint, command):
    table, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    table.write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    main([command, str(table), "-o", str(output), "--model", str(trucidator_folder), "--backend", "torch"])
    expected = [json.loads(line) for line in output.read_bytes().replace(b"line 2", b"row 2").splitlines()]
    assert expected[1] == {"id": 7, "error": "row 2: the document is blank"}
    assert call(url, endpoint, ROWS, False) == ("complete", [expected])


def test_offsets_count_code_points(url, model):
    event, document = ROWS[0]["event"], ROWS[0]["document"]
    _, [record] = call(url, "predict", event, document, False)
    assert record == {"id": 1, **model.predict(event, document)}
    assert record["evidence"]
    assert all(document[span["start"] : span["end"]] == span["text"] for span in record["evidence"])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("text", "expected a list"),
        ([], "no rows"),
        ([ROWS[0]] * (service.MAX_ROWS + 1), "at most 1,000 rows"),
    ],
)
def test_a_bad_request_gets_its_reason(url, rows, message):
    event, data = call(url, "predict_rows", rows, False)
    assert event == "error" and message in str(data)


def test_local_files_are_neither_served_nor_read(url, tmp_path):
    table = tmp_path / "private.jsonl"
    table.write_text(json.dumps({"event": "secret", "document": "secret"}))
    assert httpx.get(f"{url}gradio_api/file={table}").status_code == 403
    for endpoint, data in [
        ("show_table", [as_file(table), "predict", "csv"]),
        ("predict_rows", [[ROWS[0] | {"id": as_file(table)}], False]),
    ]:
        event, content = call(url, endpoint, *data)
        assert event == "error" and "secret" not in str(content)


def test_a_url_is_not_taken_for_an_upload(url):
    posted = httpx.post(f"{url}gradio_api/call/show_table", json={"data": [as_file(url), "predict", "csv"]})
    for response in (posted, httpx.get(f"{url}gradio_api/file={url}")):
        assert response.status_code == 403 and "fetches nothing" in response.text


def test_uploads_and_requests_are_limited(url):
    too_much = b"x" * (service.MAX_UPLOAD_BYTES + 1)
    assert httpx.post(f"{url}gradio_api/upload", files={"files": ("big.csv", too_much)}).status_code == 413
    assert httpx.post(f"{url}gradio_api/call/predict", content=too_much * 2).status_code == 413


def test_the_command_is_private_by_default_and_cleans_up(tiny_folder, free_port, monkeypatch, capsys):
    seen = {}

    def look(page):
        seen.update(host=page.server_name, share=page.share, analytics=page.analytics_enabled)
        folders.append(Path(os.environ["GRADIO_TEMP_DIR"]))

    folders = []
    monkeypatch.setattr(gradio.Blocks, "block_thread", look)
    command = ["demo", "--model", str(tiny_folder), "--backend", "torch", "--port"]
    assert main([*command, str(port := free_port())]) == 0
    assert seen == {"host": "127.0.0.1", "share": False, "analytics": False}
    assert not folders[0].exists()
    assert f"serving on http://127.0.0.1:{port}/" in capsys.readouterr().err

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main([*command, str(taken.getsockname()[1])]) == 2
    assert "choose another --port" in capsys.readouterr().err
