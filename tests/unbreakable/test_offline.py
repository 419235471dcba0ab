"""Once the models are there, nothing asks for the network, from Python or from native code."""

import json
import os
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from isolation import isolated

from beancount_rag.models.hub import ENCODER, GENERATOR

ROOT = Path(__file__).parents[2]
SCRIPT = """
import json, sys
from click.testing import CliRunner
from beancount_rag.cli import main

def run(command, *rest):
    arguments = [command, sys.argv[1], *rest, "--json", "--today", "2025-10-15"]
    return json.loads(CliRunner().invoke(main, arguments).stdout)
figure = run("ask", "how much did I spend on groceries this year?")
opened = run("ask", "what was the last Lidl payment for?", "--generate")
print(json.dumps([figure, opened, run("audit"), run("propose", "paid Lidl 12.40 yesterday")]))
"""


@pytest.fixture
def environment(tmp_path):
    """A user's. ONNX Runtime keeps quiet where it sees CI=true, so nothing is inherited."""
    kept = ("PATH", "BEANCOUNT_RAG_CACHE", "BEANCOUNT_RAG_STATE")
    own = {"HOME": str(tmp_path), "HF_HUB_CACHE": HF_HUB_CACHE, "PYTHONPATH": str(ROOT)}
    return {name: os.environ[name] for name in kept} | own | {"OMP_NUM_THREADS": "1"}


def test_every_command_works_and_makes_no_request(environment, tmp_path):
    ENCODER.folder(), GENERATOR.folder()
    ledger = ROOT / "tests/fixtures/home.beancount"
    ran = isolated([sys.executable, "-c", SCRIPT, ledger], environment)
    assert ran["status"] == 0, ran["stderr"]
    assert (ran["requests"], ran["attempts"]) == ([], 0)
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == []
    figure, opened, audited, drafted = json.loads(ran["stdout"])
    assert figure["amounts"] == {"EUR": "115.25"}
    assert "Lidl" in opened["prose"][0]["text"]
    assert "findings" in audited
    assert "12.40" in drafted["entry"]


def test_a_request_would_be_noticed(environment):
    request = "from urllib.request import urlopen; urlopen('https://hub.invalid', timeout=0.2)"
    ran = isolated([sys.executable, "-c", request], environment)
    assert [line.split()[:2] for line in ran["requests"]] == [["CONNECT", "hub.invalid:443"]]
    assert ran["attempts"] == 1
