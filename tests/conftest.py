"""Fixtures for every test. Nothing here loads a model, so collecting stays quick."""

from __future__ import annotations

import gc
import os
import re
from collections.abc import Callable, Iterator
from tempfile import mkdtemp
from textwrap import dedent

import pytest
from beancount import loader
from hypothesis import HealthCheck, settings
from mongo_server import mongod

from beancount_rag.ledger.books import Books

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")
# With torch imported, a full collection walks a million objects. These make it rare and short.
gc.set_threshold(50_000)

#: Folders and files whose tests start servers or processes, or train.
_SLOW = re.compile(
    r"tests/(page/|mongo/|own_model/|rl/|unbreakable/|prose/|test_\w*(training|encoder|encrypted))"
)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """The slow files go first, so that the workers finish together."""
    items.sort(key=lambda item: not _SLOW.match(item.nodeid))


def pytest_collection_finish() -> None:
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def cache_folder(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """One cache for the whole run, apart from the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BEANCOUNT_RAG_CACHE", str(tmp_path_factory.mktemp("cache")))
        # Fixtures that outlive a test are set up before `state_folder`.
        patch.setenv("BEANCOUNT_RAG_STATE", str(tmp_path_factory.mktemp("state")))
        patch.delenv("BEANCOUNT_RAG_MONGO_URI", raising=False)
        for name in [name for name in os.environ if "LLM" in name and "BEANCOUNT_RAG" in name]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def mongo_uri(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    with mongod(tmp_path_factory.mktemp("mongod")) as server:
        yield server.uri


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    """What one test teaches or saves, no other sees."""
    # Not `mktemp`, which lists all the earlier folders to number the next.
    (states := tmp_path_factory.getbasetemp() / "states").mkdir(exist_ok=True)
    monkeypatch.setenv("BEANCOUNT_RAG_STATE", mkdtemp(dir=states))


@pytest.fixture(scope="session")
def books_from() -> Callable[[str], Books]:
    """Loads a ledger from a string. Accounts open themselves; any error fails the test."""

    def load(text: str) -> Books:
        books = Books(
            *loader.load_string(dedent(text) + '\nplugin "beancount.plugins.auto_accounts"\n')
        )
        assert not books.errors, [error.message for error in books.errors]
        return books

    return load


@pytest.fixture
def books(request: pytest.FixtureRequest, books_from: Callable[[str], Books]) -> Books:
    """The ledger in the test's own docstring."""
    return books_from(request.function.__doc__)


def pytest_sessionfinish(session: pytest.Session) -> None:
    """In CI a skipped test is a check that did not happen."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") == "true" and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which CI does not allow.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
