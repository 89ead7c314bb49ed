import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import datasets
import pyarrow.parquet
import pytest

from hsan.commands.main import main
from hsan.dataset_scripts.factualusion import endpoint


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path_factory.getbasetemp() / "corpora")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setattr(endpoint, "RETRY", endpoint.RETRY.new(backoff_factor=0))
    monkeypatch.delenv("HSAN_API_KEY", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


class Project:
    """A folder of tables, and Factualusion built from it."""

    def __init__(self, root):
        self.data, self.out = root / "data", root / "out"
        self.data.mkdir()

    def write(self, rows, split="train"):
        (self.data / f"{split}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    def build(self, *options, base="table"):
        paths = ["--data-dir", str(self.data), "-o", str(self.out)]
        return main(["dataset", "factualusion", "--base", base, *paths, *map(str, options)])

    def rows(self, split="train", method=None):
        rows = pyarrow.parquet.read_table(self.out / f"{split}.parquet").to_pylist()
        return [row for row in rows if method in (None, row["method"])]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


class Chat(BaseHTTPRequestHandler):
    """Plays the server's `script`: a reply's text, or (status, body). Then it repeats `usual`."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append({"path": self.path, "key": self.headers["Authorization"], **body})
        step = self.server.script.pop(0) if self.server.script else self.server.usual
        if isinstance(step, str):
            step = (200, {"choices": [{"message": {"content": step}, "finish_reason": "stop"}]})
        if step is not None:  # None drops the connection
            self.send_response(step[0])
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(step[1]).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Chat) as server:
        server.script, server.seen, server.usual = [], [], "A wizard said that the ferry sank."
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.options = ("--endpoint", server.url, "--rewrite-model", "mock")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
