"""A mock Hub on loopback, with as much of the protocol as uploading and downloading need."""

import base64
import hashlib
import json
import os
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import constants, hf_api

from hsan.commands.main import main

TOKEN = "hf_for_the_mock"
RESOLVE = "/{repo_id}/resolve/{revision}/{filename}"


@dataclass
class Repo:
    private: bool
    sdk: str | None = None
    files: dict = field(default_factory=dict)
    sha: str = "0" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.blobs, self.requests = {}, {}, []
        self.disk_is_full, self.is_paid = False, True


class Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append(path)
        if path.startswith("/blobs/"):
            hub.blobs[path.removeprefix("/blobs/")] = body
            return self.reply({}, 400 if hub.disk_is_full else 200)
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid username or password."}, 401)
        if path == "/api/validate-yaml":
            return self.reply({})
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        if path.endswith("/objects/batch"):
            return self.reply({"objects": [self.lfs_action(item) for item in json.loads(body)["objects"]]})
        match = re.fullmatch(r"(?:/api)?(?:/(model|dataset|space)s)?/([^/]+/[^/]+)/?(\w*)/?[^/]*/?(.*)", path)
        repo = match and hub.repos.get((match[1] or "model", match[2]))
        if not repo:
            return self.reply({}, 404, {"X-Error-Code": "RepoNotFound"})
        return getattr(self, match[3] or "revision")(repo, match[2], match[4], body)

    do_GET = do_HEAD = do_POST = do_PUT = handle_request

    def create(self, wanted):
        kind, name = wanted.get("type", "model"), f"{wanted['organization']}/{wanted['name']}"
        if wanted.get("sdk") == "gradio" and not self.server.is_paid:
            return self.reply({"error": "Payment required."}, 402)
        exists = (kind, name) in self.server.repos
        self.server.repos.setdefault(
            (kind, name), Repo(wanted.get("visibility") == "private", wanted.get("sdk"))
        )
        prefix = "" if kind == "model" else f"{kind}s/"
        return self.reply({"url": f"{self.server.url}/{prefix}{name}"}, 409 if exists else 200)

    def lfs_action(self, item):
        return item | {"actions": {"upload": {"href": f"{self.server.url}/blobs/{item['oid']}"}}}

    def revision(self, repo, name, path, body):
        siblings = [{"rfilename": file} for file in repo.files]
        self.reply({"id": name, "private": repo.private, "sha": repo.sha, "siblings": siblings})

    def preupload(self, repo, name, path, body):
        def mode(file):
            return "lfs" if file.endswith((".safetensors", ".parquet", ".whl")) else "regular"

        files = [file["path"] for file in json.loads(body)["files"]]
        self.reply({"files": [{"path": f, "uploadMode": mode(f), "shouldIgnore": False} for f in files]})

    def commit(self, repo, name, path, body):
        for line in map(json.loads, body.splitlines()[1:]):
            file = line["value"]
            is_lfs = line["key"] == "lfsFile"
            content = self.server.blobs[file["oid"]] if is_lfs else base64.b64decode(file["content"])
            repo.files[file["path"]] = content
        repo.sha = hashlib.sha1(repo.sha.encode() + body).hexdigest()
        self.reply({"commitUrl": f"{self.server.url}/{name}/commit/{repo.sha}", "commitOid": repo.sha})

    def tree(self, repo, name, path, body):
        self.reply(
            [
                {"type": "file", "path": file, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
                for file, content in repo.files.items()
                if file.startswith(path)
            ]
        )

    def resolve(self, repo, name, path, body):
        headers = {"X-Repo-Commit": repo.sha}
        if path not in repo.files:
            return self.reply({}, 404, headers | {"X-Error-Code": "EntryNotFound"})
        content = repo.files[path]
        return self.reply(content, 200, headers | {"ETag": f'"{hashlib.sha1(content).hexdigest()}"'})

    def reply(self, content, status=200, headers=None):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """Every test's Hub, for this process and for those that it starts."""
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in [name for name in os.environ if name.startswith(("HF_", "TRANSFORMERS_"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf-home"))
        monkeypatch.setenv("HF_HUB_DISABLE_XET", "1")
        monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        monkeypatch.setenv("HF_UPDATE_DOWNLOAD_COUNTS", "0")  # or evaluate.load reports to another host
        monkeypatch.setattr(constants, "ENDPOINT", server.url)  # these were read on import
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "own-cache"))
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url + RESOLVE)
        monkeypatch.setattr(hf_api.api, "endpoint", server.url)  # the client behind the module's functions
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # it keeps the endpoint that it first saw
        server.add = lambda kind, name, **state: server.repos.setdefault((kind, name), Repo(**state))
        yield server
        server.shutdown()


@pytest.fixture
def publish(capsys):
    def run(*arguments):
        capsys.readouterr()
        status = main(["publish", *map(str, arguments)])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, err=err, listed=[x.split()[-1] for x in out.splitlines()])

    return run


@pytest.fixture(scope="session")
def exports(tiny_folder, trucidator_folder, tmp_path_factory):
    """A folder with an export of each tiny model."""
    from hsan.hub.export import export_repository

    folder = tmp_path_factory.mktemp("exports")
    export_repository(tiny_folder, folder / "hsan")
    export_repository(trucidator_folder, folder / "trucidator")
    return folder
