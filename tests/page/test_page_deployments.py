"""The pages behind a proxy, in several workers, with the plugin on, and with a byte-order mark."""

import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from beancount.core.compare import hash_entry
from fava_server import eventually, fetch, serve
from page_ledger import GROCERIES, MARKUP, ledger
from playwright.sync_api import expect
from test_page_endpoints import query_total
from test_review_page import DECEMBER, PLUGIN, SHOP, current, heading, keys, record, with_queue

from beancount_rag.ledger import files

PLAIN = ledger("scratch").replace(MARKUP, "Cab")


@pytest.fixture
def marked(scratch, monkeypatch):
    scratch.rewrite(PLAIN + PLUGIN)
    site, queue = with_queue(scratch, monkeypatch)
    return site, record(queue)


def test_favas_add_entry_writes_nothing_of_the_plugins(page, marked):
    site = marked[0]
    page.goto(f"{site.base}/journal/#add-transaction")
    dialog = page.get_by_role("dialog")
    dialog.get_by_placeholder("Payee").press_sequentially(SHOP[:5])
    dialog.locator("li", has_text=SHOP).click()
    expect(dialog.get_by_placeholder("Account").first).to_have_value("Expenses:Food:Groceries")
    dialog.get_by_role("button", name="Save").click()
    added = eventually(lambda: site.file.read_text().removeprefix(PLAIN + PLUGIN))
    assert f' * "{SHOP}"' in added
    assert "rag-" not in added


def test_a_context_link_outlives_decisions_and_the_marks_can_be_queried(marked):
    site, ids = marked
    link = site.get("item", id=ids[0])["data"]["context"]
    context = f"{site.base}/api/context?entry_hash={link.removeprefix('#context-')}"

    def query(text, **filters):
        reply = fetch(f"{site.base}/api/query?{urlencode({'query_string': text, **filters})}")
        return json.loads(reply[1])["data"]["rows"]

    status, body = fetch(context)
    assert (status, "rag-" in body, json.loads(body)["data"]["entry"]["flag"]) == (200, False, "*")
    assert query("SELECT DISTINCT payee WHERE entry_meta('rag-kind') ~ 'jump'") == [["Cab"]]
    assert query("SELECT DISTINCT payee", filter="rag-kind:price-jump") == [["Cab"]]
    site.post("dismiss", {"ids": ids})
    assert (fetch(context)[0], query("SELECT payee", filter="rag-kind:price-jump")) == (200, [])


def test_open_in_query_counts_the_entries_that_the_plugin_marked(marked):
    site = replace(marked[0], page="Ask")
    reply = site.ask("How much did I spend on taxis in 2024?")
    assert (reply["figure"], query_total(site, reply["bql"]["url"])) == ("23.75 USD", 23.75)


def test_a_context_link_made_elsewhere_after_an_edit_is_known(marked):
    site = marked[0]
    site.get("queue")
    site.file.write_text("; moves every line\n" + site.file.read_text())
    entry_hash = hash_entry(files.load(site.file).books.transactions[-1])
    assert fetch(f"{site.base}/api/context?entry_hash={entry_hash}")[0] == 200


def test_the_other_copy_of_a_duplicate_is_chosen_on_the_page(page, scratch, monkeypatch):
    richer = DECEMBER.replace('shop"', 'shop" #party')
    scratch.rewrite(PLAIN.replace(DECEMBER, f"{DECEMBER}\n{richer}"))
    site = with_queue(scratch, monkeypatch)[0]
    page.goto(site.url())
    page.get_by_role("button", name="Run audit now").click()
    page.locator(".review-top", has_text="Duplicate").click(timeout=120_000)
    expect(current(page).get_by_role("region", name="Kept")).to_contain_text("#party")
    keys(page, "a")
    assert site.file.read_text() == PLAIN.replace(DECEMBER, richer)
    keys(page, "u", "o")
    expect(current(page).locator("del", has_text="#party")).to_be_visible()
    keys(page, "a")
    assert site.file.read_text() == PLAIN


@pytest.fixture
def proxied(browser, marked):
    """A page for which books.test is Fava, over plain HTTP and with Host rewritten."""
    upstream, opener = urlsplit(marked[0].base).netloc, build_opener(ProxyHandler({}))

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            url = urlsplit(self.path)
            status, headers, body = 200, {"Content-Type": "text/html"}, b"Another site"
            if url.netloc == "books.test":
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
                own = {**self.headers, "Host": upstream}
                target = url._replace(netloc=upstream).geturl()
                try:
                    reply = opener.open(Request(target, sent, own, method=self.command))
                except OSError as error:
                    reply = error
                with reply:
                    status, headers, body = reply.status, reply.headers, reply.read()
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_OPTIONS = forward  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        context = browser.new_context(proxy={"server": f"http://127.0.0.1:{server.server_port}"})
        yield context.new_page(), replace(marked[0], base="http://books.test/books/scratch")
        context.close()
        server.shutdown()


def test_behind_a_proxy_the_page_can_write_and_another_site_cannot(proxied, marked):
    page, site = proxied
    page.goto(site.url())
    keys(page, "d")
    expect(heading(page)).to_have_text("2 to review")
    page.goto("http://elsewhere.test/")
    page.evaluate(
        """async ([url, body]) => {
          const headers = { "Content-Type": "application/json", "X-Page-Origin": location.origin };
          for (const mode of ["cors", "no-cors"]) {
            await fetch(url, { method: "POST", mode, headers, body }).catch(() => null);
          }
        }""",
        [site.url("dismiss"), json.dumps({"ids": marked[1][1:]})],
    )
    assert marked[0].get("count")["data"]["count"] == 2


#: Holds up the audit's own reading of the ledger for as long as a file exists.
GATE = """\
import pathlib, threading, time
__plugins__ = ["wait"]
def wait(entries, options):
    while "_run" in threading.current_thread().name and pathlib.Path(__file__ + ".shut").exists():
        time.sleep(0.05)
    return entries, []
"""


def test_every_worker_knows_of_an_audit_that_runs_and_of_one_that_was_killed(tmp_path):
    (tmp_path / "gate.py").write_text(GATE)
    (tmp_path / "gate.py.shut").touch()
    text = ledger("home") + 'option "insert_pythonpath" "True"\nplugin "gate"\n'
    with serve(tmp_path, {"home": text}) as sites:
        other = replace(sites["home"], page="Review")

        def running():
            return other.get("progress")["data"]["running"]

        with serve(tmp_path, {"home": text}) as killed:
            replace(killed["home"], page="Review").post("run")
            eventually(lambda: running()["stage"] == "Reading the ledger")
            assert other.post("run")["data"]["running"]["stage"] == "Reading the ledger"
        assert "stopped before it ended" in running()["message"]
        (tmp_path / "gate.py.shut").unlink()
        other.post("run")
        eventually(lambda: running() is None)
        assert other.get("queue")["data"]["audit"]


def test_entries_that_fava_drops_at_a_byte_order_mark_are_counted(page, scratch):
    year, more = (scratch.file.with_name(name) for name in ("year.bean", "more.bean"))
    year.write_text('include "more.bean"\n', encoding="utf-8-sig")
    more.write_text(DECEMBER.replace("92.40", "100.00"), encoding="utf-8-sig")
    scratch.rewrite(PLAIN + 'include "year.bean"\n')
    reply = scratch.ask(GROCERIES)
    assert (reply["status"], reply["figure"]) == ("answered", "1,142.80 USD")
    more.write_text(DECEMBER.replace("92.40", "200.00"), encoding="utf-8-sig")
    assert scratch.ask(GROCERIES)["figure"] == "1,242.80 USD"
    page.goto(replace(scratch, page="Review").url())
    expect(page.get_by_text("year.bean starts with a byte-order mark")).to_be_visible()
