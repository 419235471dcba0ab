"""A small ledger and a stand-in LLM of each test's own."""

import shutil
from pathlib import Path

import pytest
from llm_server import stand_in

from beancount_rag.mcp import served


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """On a busy machine a first call would be told that the ledger is not ready yet."""
    monkeypatch.setattr(served, "PATIENCE", 600)


@pytest.fixture
def ledger(tmp_path):
    return Path(shutil.copy(Path(__file__).parents[1] / "fixtures/home.beancount", tmp_path))


@pytest.fixture
def llm():
    with stand_in() as server:
        yield server
