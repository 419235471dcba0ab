"""Loading in the background, reloading, and all the ways in which that can fail."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from fava_server import ROOT, fetch, serve
from page_ledger import EXTENSION, GROCERIES, GROCERIES_2024, ledger
from playwright.sync_api import expect

MORE = """
2024-06-20 * "Greenleaf Market" "Party"
  Expenses:Food:Groceries  100.00 USD
  Liabilities:Card
"""

BROWSE = """
import sys
from fava.application import create_app
client = create_app([sys.argv[1]], load=True).test_client()
for path in ("income_statement/", "extension_js_module/Ask.js", "extension/Ask/"):
    assert client.get(f"/home/{path}").status_code == 200
assert not {"onnxruntime", "numpy", "beancount_rag.ask.pipeline"} & sys.modules.keys()
"""


def test_fava_starts_and_serves_pages_without_models(tmp_path):
    (tmp_path / "home.beancount").write_text(ledger("home"))
    subprocess.run(
        [sys.executable, "-c", BROWSE, tmp_path / "home.beancount"], cwd=ROOT, check=True
    )


def test_an_edited_ledger_is_never_answered_from_its_old_state(scratch):
    scratch.rewrite(ledger("scratch"))
    assert scratch.ask(GROCERIES)["figure"] == GROCERIES_2024
    scratch.rewrite(ledger("scratch") + MORE)
    while not (response := scratch.get("ask", q=GROCERIES))["ok"]:
        assert response["error"]["kind"] == "not-ready"
    assert response["data"]["figure"] == "1,142.80 USD"


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("\"{'min_use': \"", "cannot be read"),
        ('"{min_use: 5}"', "cannot be read"),
        ("5", "is not a dict"),
        ("\"{'min_us': 5}\"", "no setting 'min_us'"),
        ("\"{'min_use': 9}\"", "min_use must be a number from 1 to 5"),
        ("\"{'encoder': 'models'}\"", "lacks tokenizer.json"),
    ],
)
def test_a_bad_config_is_explained_and_fava_still_works(scratch, config, cause):
    scratch.rewrite(ledger("scratch", config))
    assert cause in scratch.settled()["message"]
    assert fetch(f"{scratch.base}/api/income_statement")[0] == 200


def test_an_edited_config_applies_without_a_restart(scratch):
    for threshold, is_searched in ((0, True), (1, False)):
        scratch.rewrite(ledger("scratch", f"\"{{'gate_threshold': {threshold}}}\""))
        assert scratch.ask(GROCERIES)["reflection"]["retrieve"] is is_searched


def test_an_empty_ledger_says_so_and_recovers(page, scratch):
    scratch.rewrite(f'option "title" "scratch"\n{EXTENSION}\n')
    page.goto(scratch.url(q=GROCERIES))
    expect(page.locator("#ask-result")).to_contain_text("no transactions to answer from")
    scratch.rewrite(ledger("scratch"))
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("region", name="Answer")).to_contain_text(GROCERIES_2024)


def test_a_ledger_with_errors_is_answered_with_a_warning(page, scratch):
    scratch.rewrite(ledger("scratch") + "\n2024-12-31 balance Liabilities:Card 1.00 USD\n")
    page.goto(scratch.url(q=GROCERIES))
    expect(page.get_by_role("region", name="Answer")).to_contain_text(GROCERIES_2024)
    expect(page.locator("#ask-result")).to_contain_text("The ledger has 1 error")


@pytest.fixture
def hub():
    """A model hub that holds each request until `release` is set, and then refuses it."""

    class Refuse(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.release.wait()
            self.send_error(403)

        do_GET = do_HEAD  # noqa: N815

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Refuse)
    server.release = threading.Event()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.release.set()
    server.shutdown()
    server.server_close()


def test_a_failed_download_says_what_to_do_and_can_be_retried(page, hub, tmp_path):
    env = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": "0",
        "BEANCOUNT_RAG_ENCODER": "",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    result = page.locator("#ask-result")
    # Its config is one that Fava's own parser would raise on at start-up.
    ledgers = {"home": ledger("home"), "broken": ledger("broken", '"{min_use: 5}"')}
    with serve(tmp_path, ledgers, ["--read-only"], env=env) as sites:
        page.goto(sites["home"].url())
        for _ in range(2):
            expect(result).to_contain_text("Downloading the language model")
            expect(result.get_by_role("progressbar")).to_be_visible()
            assert fetch(f"{sites['home'].base}/api/income_statement")[0] == 200
            hub.release.set()
            expect(result).to_contain_text("the server answered 403 Forbidden")
            expect(result.get_by_role("progressbar")).to_have_count(0)
            hub.release.clear()
            page.get_by_role("button", name="Try again").click()
        expect(result).to_contain_text("Downloading the language model")
    expect(result).to_contain_text("Fava did not answer")
