"""The page on MongoDB, and without it."""

import subprocess
import sys

from fava_server import ROOT, eventually
from mongo_server import free_port
from page_ledger import GROCERIES, GROCERIES_2024, ledger
from playwright.sync_api import expect
from pymongo import MongoClient
from test_page_loading import MORE

SECRET = "hunter2"

UNOPENED = """
import sys, threading
from fava.application import create_app
create_app([sys.argv[1]], load=True)
for thread in threading.enumerate():
    if thread.name == "beancount-rag":
        thread.join()
assert "onnxruntime" not in sys.modules
"""


def configured(uri):
    return ledger("scratch", f"\"{{'mongo_uri': '{uri}'}}\"")


def parties(uri, database):
    with MongoClient(uri) as client:
        names = client[database].list_collection_names()
        views = [n for n in names if n.endswith(".transactions") and ".rows." not in n]
        return [client[database][name].count_documents({"narration": "Party"}) for name in views]


def test_the_page_keeps_mongodb_in_step_and_shows_the_pipeline(scratch, page, mongo_uri):
    scratch.rewrite(configured(f"{mongo_uri}/page"))
    answer = scratch.ask(GROCERIES)
    assert (answer["figure"], answer["warnings"]) == (GROCERIES_2024, [])
    assert parties(mongo_uri, "page") == [0]

    scratch.rewrite(configured(f"{mongo_uri}/page") + MORE)
    eventually(lambda: parties(mongo_uri, "page") == [1])
    page.goto(scratch.url())
    expect(page.get_by_text("as mirrored on your MongoDB at 127.0.0.1")).to_be_visible()
    page.goto(scratch.url(q=GROCERIES))
    expect(page.locator(".ask-sentence")).to_contain_text("1,142.80 USD")
    page.get_by_text("How this was checked").click()
    expect(page.get_by_label("MongoDB pipeline")).to_contain_text('["Expenses:Food:Groceries"]')


def test_fava_mirrors_a_ledger_whose_page_was_never_opened(tmp_path, mongo_uri):
    file = tmp_path / "scratch.beancount"
    file.write_text(configured(f"{mongo_uri}/unopened") + MORE)
    subprocess.run([sys.executable, "-c", UNOPENED, file], cwd=ROOT, check=True)
    assert parties(mongo_uri, "unopened") == [1]


def test_without_the_server_the_page_answers_and_says_so(scratch, page):
    address = f"127.0.0.1:{free_port()}"
    scratch.rewrite(configured(f"mongodb://me:{SECRET}@{address}/?serverSelectionTimeoutMS=300"))
    page.goto(scratch.url(q=GROCERIES))
    expect(page.locator(".ask-sentence")).to_contain_text(GROCERIES_2024)
    warning = page.get_by_text(f"Cannot reach MongoDB at {address}")
    expect(warning).to_contain_text("The embedded store answers instead.")
    log = (scratch.file.parent / "fava.log").read_text()
    assert SECRET not in page.content() + str(scratch.settled()) + log


def test_a_faulty_config_is_explained_without_its_password(scratch):
    uri = f"mongodb://me:{SECRET}@127.0.0.1:{free_port()}"
    for config in f"\"{{'mongo_uri': '{uri}}}\"", f'"{uri}"', f"\"{{'min_use': '{uri}'}}\"":
        scratch.rewrite(ledger("scratch", config))
        message = scratch.settled()["message"]
        assert message.startswith("Fix the config")
        assert SECRET not in message
