"""`hsan serve`, as a real process."""

import http.client
import json
import shutil
import signal
import socket
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from hsan.benchmarks.serving import send, written_articles
from hsan.commands.main import main
from hsan.demo.service import MAX_BODY_BYTES, MAX_CHARS, MAX_ROWS

STAND_IN = Path(__file__).with_name("stand_in.py")
PAIR = {"event": "The port reopened", "document": "😀 It rained.\r\n The port has not reopened, police said."}
ROWS = [
    {"id": "a", **PAIR},
    {"id": 7, "event": "The port reopened", "document": " "},
    {"event": "The port reopened", "document": "The port reopened on Monday."},
    {"event": "大桥通车", "document": "𠮷田说，大桥已经通车。"},
]


@pytest.fixture(scope="module")
def server(start):
    with start("serve", "--queue", 4) as server:
        yield server


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server.url, timeout=60) as client:
        yield client


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def held(folder, padding=0):
    return [{"event": "It rains", "document": f"WAIT {folder}\n{' ' * padding}"}]


def test_a_real_model_gives_the_commands_records(start, tagging_tiny, trucidator_folder, tmp_path):
    folder = shutil.copytree(trucidator_folder, tmp_path / "model")
    tagging_tiny.save_pretrained(folder / "reader")
    table, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    table.write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    with start("serve", "--model", folder, "--backend", "torch", program=("-m", "hsan")) as server:
        for command in ("predict", "scan", "crosscheck"):
            main([command, str(table), "-o", str(output), "--model", str(folder), "--backend", "torch"])
            lines = output.read_bytes().replace(b"line 2", b"row 2").splitlines()
            records = httpx.post(f"{server.url}/{command}", json=ROWS, timeout=120).json()
            assert records == list(map(json.loads, lines))
            assert any("label" in record for record in records)


def test_the_benchmarks_clients_get_their_own_records(server, model):
    rows = written_articles(30)
    records = send(server.url.removeprefix("http://"), rows, clients=4)[2]
    assert records == [
        {"id": row["id"], **model.predict([row["event"]], [row["document"]])[0]} for row in rows
    ]


def test_it_is_on_loopback_and_describes_itself(server, client):
    assert server.url.startswith("http://127.0.0.1:")
    assert client.get("/health").json() == {"status": "ok", "model": "default", "requests": 0, "places": 4}
    paths = client.get("/openapi.json").json()["paths"]
    assert list(paths) == ["/predict", "/scan", "/crosscheck", "/health"]
    for path in list(paths)[:3]:
        operation = paths[path]["post"]
        example = operation["requestBody"]["content"]["application/json"]["example"]
        fields = operation["responses"]["200"]["content"]["application/json"]["schema"]["items"]["properties"]
        record = client.post(path, json=example).json()[0]
        assert "label" in record and record.keys() <= fields.keys()


def test_the_openapi_page_needs_no_network(server, visit):
    with visit(server.url) as page:
        page.locator(".opblock-summary-path", has_text="/crosscheck").wait_for()


def test_a_bad_row_gives_an_error_record(client):
    rows = [
        5,
        {"event": "x"},
        {"event": "\ud800", "document": "x"},
        {"start": 0, "end": 4, "document": "Rain."},
    ]
    records = client.post("/predict", content=json.dumps(rows)).json()
    assert [record["id"] for record in records] == [1, 2, 3, 4]
    assert records[0]["error"] == "row 1: expected a JSON object, not int"
    assert "no 'document'" in records[1]["error"] and "not valid text" in records[2]["error"]
    assert records[3]["event"] == "Rain"
    assert client.post("/predict", json=[]).json() == []


@pytest.mark.parametrize(
    ("query", "labels"), [("", ["CT+", "CT-"]), ("?label=CT+", ["CT+"]), ("?label=ct-,PS%2B", ["CT-"])]
)
def test_scan_gives_a_record_for_each_event(client, query, labels):
    records = client.post(f"/scan{query}", json=[{"id": "a", "document": PAIR["document"]}]).json()
    assert [(record["id"], record["label"]) for record in records] == [("a", label) for label in labels]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_body_saved_on_windows_is_read(client, encoding):
    assert client.post("/predict", content=json.dumps([PAIR]).encode(encoding)).json()[0]["label"] == "CT-"


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/predict", b"", 400, "it is empty"),
        ("/predict", b'[{"event": }]', 400, "line 1, column 12"),
        ("/predict", b"{}\n{}", 400, "not JSON Lines"),
        ("/predict", b'["caf\xe9"]', 400, "not UTF-8"),
        ("/predict", b"[" * 100_000, 400, "nested too deeply"),
        ("/scan", b'{"document": "x"}', 422, 'even for one: [{"document": "..."}]'),
        ("/scan?label=true", b"[]", 422, "unknown label 'true'"),
        ("/predict?read_all=perhaps", b"[]", 422, "read_all: "),
        ("/predict", json.dumps([PAIR] * (MAX_ROWS + 1)), 413, "at most 1,000 rows"),
        ("/scan", json.dumps([{"document": "x" * (MAX_CHARS + 1)}]), 413, "5,000,000 characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_told_why(client, path, body, status, cause):
    response = client.post(path, content=body)
    assert response.status_code == status and cause in response.json()["detail"]


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused_before_its_end(server, chunked):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    connection.putrequest("POST", "/predict")
    connection.putheader(*(("Transfer-Encoding", "chunked") if chunked else ("Content-Length", 10**12)))
    connection.endheaders()
    if chunked:
        connection.send(b"%x\r\n%b\r\n" % (MAX_BODY_BYTES + 1, b" " * (MAX_BODY_BYTES + 1)))
    response = connection.getresponse()
    assert response.status == 413 and b"20 MB" in response.read()
    connection.close()


def test_a_client_that_reads_only_after_sending_sees_its_413(server):
    with pytest.raises(urllib.error.HTTPError, match="413"):
        urllib.request.urlopen(f"{server.url}/predict", b" " * (MAX_BODY_BYTES + 1))


def test_a_failure_is_logged_and_not_shown(server, client):
    response = httpx.post(f"{server.url}/predict", json=[{"event": "x", "document": "FAIL"}])
    assert response.status_code == 500 and "secret" not in response.json()["detail"]
    wait_until(lambda: "a secret" in server.log())
    assert client.post("/predict", json=[PAIR]).status_code == 200


def test_short_requests_pass_a_long_document_until_the_queue_is_full(client, tmp_path):
    with ThreadPoolExecutor() as threads:
        try:
            long = [threads.submit(client.post, "/predict", json=held(tmp_path, 1_000_000))]
            wait_until((tmp_path / "entered").exists)
            assert client.post("/predict", json=[PAIR]).json()[0]["label"] == "CT-"
            long += [
                threads.submit(client.post, "/predict", json=held(tmp_path, 1_000_000)) for _ in range(3)
            ]
            wait_until(lambda: client.get("/health").json()["requests"] == 4)
            refused = client.post("/predict", json=[PAIR])
            assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        finally:
            (tmp_path / "go").touch()
    assert [answer.result().status_code for answer in long] == [200] * 4
    assert client.post("/predict", json=[PAIR]).status_code == 200


def test_a_client_that_hangs_up_gives_back_its_place(server, client):
    with socket.create_connection(("127.0.0.1", client.base_url.port)) as connection:
        connection.sendall(b"POST /predict HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n[")
        wait_until(lambda: client.get("/health").json()["requests"] == 1)
    wait_until(lambda: client.get("/health").json()["requests"] == 0)
    assert "ClientDisconnect" not in server.log()


def test_a_busy_port_is_named(client, capsys):
    assert main(["serve", "--port", str(client.base_url.port)]) == 2
    assert "choose another --port" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGTERM")
def test_sigterm_finishes_what_is_in_flight(start, tmp_path):
    def refuses_connections():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", httpx.URL(server.url).port)) != 0

    with ThreadPoolExecutor() as threads, start("serve", program=("-X", "importtime", STAND_IN)) as server:
        answer = threads.submit(httpx.post, f"{server.url}/predict", json=held(tmp_path), timeout=60)
        wait_until((tmp_path / "entered").exists)
        server.process.send_signal(signal.SIGTERM)
        wait_until(refuses_connections)
        (tmp_path / "go").touch()
        assert answer.result().json()[0]["label"] == "Uu"
        assert server.process.wait(60) == 0
    imported = {line.rpartition("|")[2].strip() for line in server.log().splitlines()}
    assert "fastapi" in imported and not imported & {"gradio", "torch", "transformers"}
