"""A real Fava in a process of its own, and a small client for the page's endpoints."""

from __future__ import annotations

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

ROOT = Path(__file__).parents[2]
PATIENCE = 120
_opener = build_opener(ProxyHandler({}))


def fetch(url: str, body: bytes | None = None, headers: Mapping[str, str] = {}) -> tuple[int, str]:
    try:
        with _opener.open(Request(url, body, dict(headers)), timeout=PATIENCE) as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        with error:
            return error.code, error.read().decode()


def eventually(probe: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return found


@dataclass(frozen=True)
class Site:
    """One ledger of a running Fava."""

    base: str
    file: Path
    state: Path
    page: str = "Ask"

    def url(self, endpoint: str = "", **params: Any) -> str:
        query = urlencode(params, doseq=True)
        return f"{self.base}/extension/{self.page}/{endpoint}?{query}".rstrip("?")

    def get(self, endpoint: str, **params: Any) -> dict[str, Any]:
        return json.loads(fetch(self.url(endpoint, **params))[1])

    def post(self, endpoint: str, body: object = None, **params: Any) -> dict[str, Any]:
        sent = json.dumps({} if body is None else body).encode()
        headers = {"Content-Type": "application/json"}
        return json.loads(fetch(self.url(endpoint, **params), sent, headers)[1])

    def settled(self) -> dict[str, Any]:
        def status() -> dict[str, Any] | None:
            data = self.get("status")["data"]
            return None if data["state"] == "loading" else data

        return eventually(status)

    def ask(self, question: str, **params: Any) -> dict[str, Any]:
        self.settled()
        response = self.get("ask", q=question, **params)
        assert response["ok"], response
        return response["data"]

    def rewrite(self, text: str) -> None:
        """Returns once Fava has noticed."""
        before = json.loads(fetch(f"{self.base}/api/changed")[1])["mtime"]
        self.file.write_text(text)
        eventually(lambda: json.loads(fetch(f"{self.base}/api/changed")[1])["mtime"] != before)

    def stored(self) -> dict[str, str]:
        files = self.state.glob(f"{self.file.stem}-*/[!.]*")
        return {file.name: file.read_text() for file in files}


def _is_up(url: str, process: subprocess.Popen[bytes]) -> bool:
    assert process.poll() is None, "Fava exited"
    try:
        return fetch(url)[0] == 200
    except URLError:
        return False


@contextmanager
def serve(
    folder: Path,
    ledgers: Mapping[str, str],
    flags: Sequence[str] = (),
    prefix: str = "",
    env: Mapping[str, str] = {},
) -> Iterator[dict[str, Site]]:
    """Each ledger's title must be its name."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    base, state = f"http://127.0.0.1:{port}{prefix}", folder / "state"
    sites = {name: Site(f"{base}/{name}", folder / f"{name}.beancount", state) for name in ledgers}
    for name, text in ledgers.items():
        sites[name].file.write_text(text)
    command = [sys.executable, "-m", "fava.cli", "--host", "127.0.0.1", "--port", str(port), *flags]
    command += ["--prefix", prefix] if prefix else []
    command += [str(site.file) for site in sites.values()]
    environment = {**os.environ, "BEANCOUNT_RAG_STATE": str(state), **env}
    with (folder / "fava.log").open("wb") as log:
        process = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=log, stderr=log)
    try:
        eventually(lambda: _is_up(f"{next(iter(sites.values())).base}/errors/", process))
        yield sites
    finally:
        process.kill()
        process.wait()
