"""`hsan demo`, as a real process: its Gradio API, and what it must not serve."""

import json

import httpx
import pytest

from hsan.demo.service import MAX_BODY_BYTES, MAX_ROWS, MAX_UPLOAD_BYTES

ROWS = [
    {"id": "a", "event": "The port reopened", "document": "😀 It rained.\r\n The port has not reopened."},
    {"id": 7, "event": "The port reopened", "document": " "},
    {"event": "The port reopened", "document": "The port reopened on Monday."},
]


def call(demo, name, *data):
    """As with curl: post, then read the stream. Gives the last event's name and data."""
    endpoint = f"{demo.url}/gradio_api/call/{name}"
    event_id = httpx.post(endpoint, json={"data": data}).raise_for_status().json()["event_id"]
    event, content = httpx.get(f"{endpoint}/{event_id}", timeout=60).text.strip().split("\n")[-2:]
    return event.removeprefix("event: "), json.loads(content.removeprefix("data: "))


def as_file(path):
    return {"path": str(path), "meta": {"_type": "gradio.FileData"}}


@pytest.mark.parametrize(
    ("name", "path"), [("predict_rows", "predict"), ("scan", "scan"), ("crosscheck", "crosscheck")]
)
def test_both_apis_give_the_same_records(demo, name, path):
    expected = httpx.post(f"{demo.url}/{path}", json=ROWS, timeout=60).json()
    assert "label" in expected[0]
    assert call(demo, name, ROWS, False) == ("complete", [expected])


def test_gradios_client_works_as_the_docs_show(demo):
    from gradio_client import Client

    client = Client(demo.url, analytics_enabled=False, verbose=False)
    assert (
        client.predict("The port reopened", "The port has not reopened.", api_name="/predict")["label"]
        == "CT-"
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [("text", "expected a list"), ([], "no rows"), ([ROWS[0]] * (MAX_ROWS + 1), "at most 1,000 rows")],
)
def test_a_bad_request_gets_its_reason(demo, rows, message):
    event, data = call(demo, "predict_rows", rows, False)
    assert event == "error" and message in str(data)


def test_local_files_are_neither_served_nor_read(demo, tmp_path):
    table = tmp_path / "private.jsonl"
    table.write_text(json.dumps({"event": "secret", "document": "secret"}))
    assert httpx.get(f"{demo.url}/gradio_api/file={table}").status_code == 403
    for endpoint, data in [
        ("show_files", [[as_file(table)], "predict", "", None, None, None]),
        ("predict_rows", [[ROWS[0] | {"id": as_file(table)}], False]),
    ]:
        event, content = call(demo, endpoint, *data)
        assert event == "error" and "secret" not in str(content)


def test_a_url_is_not_taken_for_an_upload(demo):
    own = f"{demo.url}/health"
    posted = httpx.post(f"{demo.url}/gradio_api/call/show_files", json={"data": [[as_file(own)], "predict"]})
    for response in (posted, httpx.get(f"{demo.url}/gradio_api/file={own}")):
        assert response.status_code == 403 and "fetches nothing" in response.text


def test_uploads_and_requests_are_limited(demo):
    refused = httpx.post(
        f"{demo.url}/gradio_api/upload", files={"files": ("a.csv", b"x" * (MAX_UPLOAD_BYTES + 1))}
    )
    assert refused.status_code == 413
    assert (
        httpx.post(f"{demo.url}/gradio_api/call/predict", content=b"x" * (MAX_BODY_BYTES + 1)).status_code
        == 413
    )


def test_it_reports_to_nobody_and_holds_no_connection_open(demo):
    config = httpx.get(f"{demo.url}/config").json()
    assert not config["analytics_enabled"]
    assert not config["connect_heartbeat"]  # an open page would then keep SIGTERM waiting
