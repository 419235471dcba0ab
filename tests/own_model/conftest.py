"""A small ledger of each test's own."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def ledger(tmp_path):
    return Path(shutil.copy(Path(__file__).parents[1] / "fixtures/home.beancount", tmp_path))
