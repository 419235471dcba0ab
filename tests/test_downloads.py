"""Fetching a pretrained model, from a stand-in for the hub."""

import os
import socket
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from beancount_rag.models.hub import ENCODER, GENERATOR

FETCH = """
import sys, time
from beancount_rag.errors import ModelError
from beancount_rag.models import hub
time.sleep = lambda seconds: None  # between the client's retries
{}
try:
    print(getattr(hub, sys.argv[1]).folder())
except ModelError as error:
    print(error)
"""
SIZE = 4096


class Handler(BaseHTTPRequestHandler):
    """Its `main` has moved on to another commit."""

    def do_HEAD(self):
        self.server.paths.append(self.path)
        if self.server.status != 200 or "/resolve/" not in self.path:
            return self.send_error(self.server.status if self.server.status != 200 else 404)
        revision, name = self.path.split("/")[-2:]
        self.send_response(200)
        self.send_header("X-Repo-Commit", "f" * 40 if revision == "main" else revision)
        self.send_header("ETag", sha256(self.path.encode()).hexdigest())
        self.send_header("Content-Length", str(SIZE))
        self.end_headers()
        if self.command == "GET" and name != self.server.cut:
            self.wfile.write(b"x" * SIZE)
        return None

    do_GET = do_HEAD  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.status, server.cut = [], 200, None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(hub, tmp_path):
    def run(model="ENCODER", prelude="", **more):
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        }
        command = [sys.executable, "-B", "-c", FETCH.format(prelude), model]
        root = Path(__file__).parents[1]
        return subprocess.check_output(command, env=environment | more, cwd=root, text=True).strip()

    return run


@pytest.mark.parametrize(("name", "model"), [("ENCODER", ENCODER), ("GENERATOR", GENERATOR)])
def test_the_pinned_revision_is_fetched_once_wherever_main_points(fetch, hub, name, model):
    folder = Path(fetch(name))
    assert folder.name == model.revision
    (folder.parents[1] / "refs").mkdir(exist_ok=True)
    (folder.parents[1] / "refs/main").write_text("f" * 40)
    hub.paths.clear()
    assert fetch(name) == str(folder)
    assert hub.paths == []


def test_an_interrupted_download_says_so_and_is_finished_later(fetch, hub):
    hub.cut = "model.safetensors"
    assert "closed connection" in fetch()
    hub.cut, hub.paths = None, []
    assert (Path(fetch()) / "model.safetensors").stat().st_size == SIZE
    assert not any("tokenizer" in path for path in hub.paths)


@pytest.mark.parametrize(("status", "cause"), [(403, "403 Forbidden"), (429, "429 Too Many")])
def test_a_refusal_is_named(fetch, hub, status, cause):
    hub.status = status
    assert f"from 127.0.0.1: the server answered {cause}" in fetch()


def test_a_server_that_is_not_there_is_named(fetch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        message = fetch(HF_ENDPOINT=f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert "Connection refused. Check the connection" in message


def test_offline_mode_is_named(fetch):
    assert "HF_HUB_OFFLINE is set" in fetch(HF_HUB_OFFLINE="1")


def test_a_full_disk_is_not_blamed_on_the_connection(fetch, tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    assert f"{tmp_path / 'hub'} is full" in fetch(prelude=limit)


def test_a_cache_that_cannot_be_written_is_named(fetch, tmp_path):
    (tmp_path / "hub").touch()
    assert f"{tmp_path / 'hub'} cannot be written" in fetch()
