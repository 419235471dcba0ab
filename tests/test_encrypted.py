"""Encrypted ledgers, with real gpg: all works, and nothing of them is on disk in the clear."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import date
from pathlib import Path

import pytest
from click.testing import CliRunner
from pymongo import MongoClient

from beancount_rag import Assistant, LedgerError, StoreError
from beancount_rag.cli import main
from beancount_rag.ledger import files
from beancount_rag.review.queue import Queue
from beancount_rag.review.session import ReviewSession
from beancount_rag.store import Store

FIXTURES = Path(__file__).parent / "fixtures"
RIDE = '2024-03-04 * "Zanzibar Cabs" "Ride"\n  Expenses:Taxi  47.11 EUR\n  Assets:Wallet\n\n'
TEXT = f"""\
2024-01-01 open Assets:Wallet
2024-01-01 open Expenses:Taxi
2024-01-01 custom "fava-extension" "fava_ext"

{RIDE}{RIDE.replace("*", "!")}2024-04-01 balance Assets:Wallet  -94.22 EUR
"""
SECRETS = (b"Zanzibar", b"47.11", b"Taxi", b"Wallet", b"2024-03-04")
TO_KEY = ("--recipient", "ann@books.invalid", "--encrypt")


def gpg(*arguments, given=b""):
    command = ["gpg", "--batch", "--quiet", *arguments]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


@pytest.fixture(scope="module", autouse=True)
def keyring():
    # Not under tmp_path, which is too long a path for the agent's socket.
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        patch.setenv("GNUPGHOME", home)
        gpg("--passphrase", "", "--quick-generate-key", "ann@books.invalid", "future-default")
        # In place of the user, whom gpg would ask.
        Path(home, "gpg.conf").write_text("pinentry-mode loopback\npassphrase sesame\n")
        Path(home, "gpg-agent.conf").write_text("s2k-count 65536\n")
        subprocess.run(["gpgconf", "--reload", "gpg-agent"], check=True)
        yield
        subprocess.run(["gpgconf", "--kill", "gpg-agent"], check=True)


@pytest.fixture(autouse=True)
def all_in_one_folder(tmp_path, monkeypatch, state_folder):
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")
    monkeypatch.setenv("BEANCOUNT_RAG_CACHE", str(tmp_path / "cache"))
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")


def encrypted(file, text=TEXT, how=TO_KEY):
    file.write_bytes(gpg(*how, given=text.encode()))
    return file


def run(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--json", "--today", "2024-04-02"])
    assert result.exit_code in (0, 1), result.output
    return json.loads(result.stdout)


def leaks(folder, secrets=SECRETS):
    found = [file for file in folder.rglob("*") if file.is_file()]
    clear = [file for file in found if any(secret in file.read_bytes() for secret in secrets)]
    return clear + [file for file in found if "vectors" in file.name]


@pytest.fixture(params=["key", "armour", "hidden key", "passphrase", "include"])
def ledger(request, tmp_path):
    if request.param == "include":
        encrypted(tmp_path / "private.gpg")
        (tmp_path / "main.beancount").write_text('include "*.gpg"\n')
        return tmp_path / "main.beancount"
    how = {
        "armour": ("--armor", *TO_KEY),
        "hidden key": ("--throw-keyids", *TO_KEY),
        "passphrase": ("--symmetric",),
    }.get(request.param, TO_KEY)
    return encrypted(tmp_path / f"main.beancount.{'asc' if '--armor' in how else 'gpg'}", how=how)


def test_everything_works_and_nothing_is_left_in_the_clear(ledger, tmp_path):
    [finding] = run("audit", ledger)["findings"]
    assert (finding["kind"], Path(finding["filename"]).parent) == ("flag", tmp_path)
    run("review", ledger, "dismiss", finding["id"])
    assert run("audit", ledger)["findings"] == []
    Assistant(ledger).teach("rides", payees=["Zanzibar Cabs"])
    assert run("ask", ledger, "how much did I spend on rides?")["amounts"] == {"EUR": "94.22"}
    assert "Taxi" in run("propose", ledger, "paid Zanzibar Cabs 47.11 yesterday")["entry"]
    store = Store(ledger)
    store.save("Zanzibar?")
    store.remember("Zanzibar?")
    assert store.saved() == store.history() == ["Zanzibar?"]
    assert leaks(tmp_path) == []
    run("review", ledger, "undo")
    assert [again["id"] for again in run("audit", ledger)["findings"]] == [finding["id"]]


def test_documents_and_includes_are_beside_the_ledger(tmp_path):
    (tmp_path / "receipt.pdf").touch()
    inner = encrypted(tmp_path / "inner.gpg", "\ufeff" + TEXT)
    lines = 'include "inner.gpg"\n2024-03-04 document Expenses:Taxi "receipt.pdf"\n'
    loaded = files.load(encrypted(tmp_path / "main.gpg", lines))
    assert (loaded.books.errors, len(loaded.books.transactions)) == ([], 2)
    encrypted(inner, TEXT + RIDE)
    assert not loaded.is_current()


def test_a_ledger_that_cannot_be_decrypted_says_why(tmp_path):
    (tmp_path / "main.gpg").write_text(TEXT)
    with pytest.raises(LedgerError, match=r"Cannot decrypt .*main\.gpg: gpg: "):
        files.load(tmp_path / "main.gpg")


def test_without_gpg_nothing_is_written(tmp_path, monkeypatch):
    store = Store(encrypted(tmp_path / "main.gpg"))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(StoreError, match="gpg is not installed"):
        store.save("Zanzibar?")
    assert leaks(tmp_path) == []


def test_a_store_in_the_clear_opens_whole_and_is_encrypted_by_the_first_write(tmp_path):
    ledger = encrypted(tmp_path / "main.beancount.gpg")
    folder = tmp_path / "main.beancount.rag"
    for fixture in ("store-v1", "review-v1"):
        shutil.copytree(FIXTURES / fixture / "main.rag", folder, dirs_exist_ok=True)
    (folder / ".gitignore").write_text("history.jsonl\nfindings.jsonl\nundo.jsonl\n.lock\n")
    decided = (folder / "decisions.jsonl").read_bytes()

    def contents():
        queue = Queue(ledger)
        store, decisions = queue.store, queue.decisions.rows().values()
        taught = [store.taught(), store.history(), store.flagged(), store.readings.rows()]
        last = ReviewSession(queue).last_step()
        return [*taught, queue.report(), last, [(d.id, d.until, d.before) for d in decisions]]

    before = contents()
    assert all(before)
    assert before[-1][0] == ("accepted", None, date(2024, 2, 1))
    Store(ledger).save("Zanzibar?")
    assert (contents(), len(Store(ledger).saved())) == (before, 3)
    assert leaks(tmp_path, (*SECRETS, b"Oak", b"900.00", b"rent")) == []
    assert gpg("--decrypt", folder / "decisions.jsonl.gpg") == decided
    assert "findings.jsonl.gpg" in (folder / ".gitignore").read_text().split()


def test_a_file_written_by_hand_does_not_overwrite_the_encrypted_one(tmp_path):
    store = Store(encrypted(tmp_path / "main.gpg"))
    store.save("Zanzibar?")
    (store.path / "saved.toml").write_text('version = 1\nquestions = ["mine"]\n')
    store.remember("rent")
    with pytest.raises(StoreError, match=r"differs from saved\.toml\.gpg"):
        store.saved()
    (store.path / "saved.toml").unlink()
    assert store.saved() == ["Zanzibar?"]


IN_FAVA = """
import sys, time
from fava.application import create_app
client = create_app(sys.argv[1:], load=True).test_client()
for name in ("one", "two"):
    page = f"/{name}/extension/Ask"
    while client.get(f"{page}/status").json["data"]["state"] == "loading":
        time.sleep(0.1)
    question = {"q": "how much did I spend at Zanzibar Cabs?"}
    print(client.get(f"{page}/ask", query_string=question).json["data"]["figure"])
"""


def test_under_fava_each_has_its_own_mirror_and_no_cache(tmp_path, mongo_uri):
    one = encrypted(tmp_path / "one.gpg", f'option "title" "one"\n{TEXT}')
    two = encrypted(tmp_path / "two.gpg", f'option "title" "two"\n{TEXT}{RIDE.replace("03", "05")}')
    uri = f"{mongo_uri}/encrypted"
    own = {"BEANCOUNT_RAG_MONGO_URI": uri, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", IN_FAVA, one, two]
    printed = subprocess.check_output(command, env=os.environ | own, text=True)
    assert printed.splitlines() == ["94.22 EUR", "141.33 EUR"]
    with MongoClient(uri) as client:
        made = {name.partition(".")[0] for name in client.encrypted.list_collection_names()}
        names = [run("mirror", ledger, "--mongo-uri", uri)["name"] for ledger in (one, two)]
        assert made - {"system"} == set(names)
        assert [client.encrypted[f"{n}.transactions"].count_documents({}) for n in names] == [2, 3]
    assert leaks(tmp_path) == []


def test_no_fix_is_offered_and_the_finding_says_why(ledger):
    run("audit", ledger)
    [item] = run("review", ledger)["items"]
    assert (item["fix"], "file is encrypted" in item["message"]) == (None, True)
    refused = CliRunner().invoke(main, ["review", str(ledger), "fix", item["id"], "--yes"])
    assert (refused.exit_code, "file is encrypted" in refused.stderr) == (2, True)
