"""Once the models are there, nothing asks for the network."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from beancount_rag.models.hub import ENCODER, GENERATOR

LEDGER = Path(__file__).parents[1] / "fixtures/home.beancount"
SCRIPT = """
import json, sys
from click.testing import CliRunner

requests = []
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        requests.append(event)
        raise OSError("no network")
sys.addaudithook(refuse)

from beancount_rag.cli import main
def run(command, *rest):
    arguments = [command, sys.argv[1], *rest, "--json", "--today", "2025-10-15"]
    return json.loads(CliRunner().invoke(main, arguments).stdout)
figure = run("ask", "how much did I spend on groceries this year?")
loaded = "transformers" in sys.modules
others = [run("ask", "who is Lidl?"), run("audit"), run("propose", "paid Lidl 12.40 yesterday")]
print(json.dumps([requests, loaded, figure, *others]))
"""


def test_every_command_works_and_makes_no_request():
    ENCODER.folder(), GENERATOR.folder()
    # Native code does not pass Python's hook, but it would come to this stand-in for the hub.
    with socket.create_server(("127.0.0.1", 0)) as hub:
        environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}"}
        command = [sys.executable, "-c", SCRIPT, LEDGER]
        printed = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
    requests, loaded_for_a_figure, figure, opened, audited, drafted = json.loads(printed)
    assert (requests, loaded_for_a_figure) == ([], False)
    assert figure["amounts"] == {"EUR": "115.25"}
    assert "Lidl" in opened["prose"][0]["text"]
    assert "findings" in audited
    assert "12.40" in drafted["entry"]
