"""Servers and a browser, shared by all the page's tests because each takes seconds to start."""

from __future__ import annotations

import shutil
from collections.abc import Iterator

import pytest
from fava_server import Site, serve
from page_ledger import ledger
from playwright.sync_api import Browser, Page, expect, sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def sites(tmp_path_factory: pytest.TempPathFactory) -> Iterator[dict[str, Site]]:
    """Two ledgers behind a URL prefix."""
    ledgers = {name: ledger(name) for name in ("home", "scratch")}
    with serve(tmp_path_factory.mktemp("fava"), ledgers, prefix="/books") as running:
        yield running


@pytest.fixture
def home(sites: dict[str, Site]) -> Site:
    """Its ledger never changes, and its store starts empty."""
    shutil.rmtree(sites["home"].state, ignore_errors=True)
    assert sites["home"].settled()["state"] == "ready"
    return sites["home"]


@pytest.fixture
def scratch(sites: dict[str, Site]) -> Site:
    """For tests that write their own ledger."""
    return sites["scratch"]


@pytest.fixture(scope="session")
def guarded(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Site]:
    """Under --read-only and --incognito."""
    folder, flags = tmp_path_factory.mktemp("fava"), ["--read-only", "--incognito"]
    with serve(folder, {"guarded": ledger("guarded")}, flags) as running:
        assert running["guarded"].settled()["state"] == "ready"
        yield running["guarded"]


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "The page's tests need chromium on PATH."
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        yield launched
        launched.close()


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """A script error or a dialog fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    opened, faults = context.new_page(), []
    opened.on("pageerror", lambda error: faults.append(error.message))
    opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield opened
    context.close()
    assert not faults
