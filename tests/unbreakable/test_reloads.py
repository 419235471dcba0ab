"""A ledger that changes while it is in use."""

import gc
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest
from ledgers import USD, paid

from beancount_rag import Assistant

TODAY = date(2025, 1, 1)
QUESTION = "spending by month in 2024"


def version(number):
    """Every entry has the version's number, and each version has one entry more."""
    months = range(1, 3 + number % 10)
    entries = [paid(f"2024-{month:02}-05", "Expenses:Food", number, "Aldi") for month in months]
    return "".join([USD, 'plugin "beancount.plugins.auto_accounts"\n', *entries])


@pytest.fixture
def ledger(tmp_path):
    (tmp_path / "main.beancount").write_text(version(10))
    return tmp_path / "main.beancount"


def version_of(answer):
    (number,) = {row.amounts["USD"] for row in answer.rows if row.count}
    assert answer.amounts == {"USD": number * (2 + number % 10)}
    assert [c.entry.postings[0].units.number for c in answer.entries] == [
        number
    ] * answer.entry_count
    assert answer.entry_count == 2 + number % 10
    return number


def test_eight_clients_each_get_one_version_while_it_is_rewritten_and_audited(ledger):
    assistant = Assistant(ledger)
    command = [sys.executable, "-m", "beancount_rag", "audit", ledger, "--today", str(TODAY)]
    audit = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    written = [10]

    def client():
        seen = set()
        while written[-1]:
            least = written[-1]
            number = version_of(assistant.ask(QUESTION, today=TODAY))
            assert number >= least
            seen.add(number)
        return seen

    with ThreadPoolExecutor(8) as pool:
        clients = [pool.submit(client) for _ in range(8)]
        while audit.poll() is None or len(written) < 8:
            time.sleep(1)
            ledger.write_text(version(written[-1] + 1))  # as editors do: emptied, then written
            written.append(written[-1] + 1)
        written.append(0)
    assert all(len(done.result()) > 1 for done in clients)
    errors = audit.communicate()[1]
    assert audit.returncode in (0, 1), errors


def test_a_file_that_is_saved_while_it_is_read_is_read_again(ledger, monkeypatch):
    from beancount_rag.ledger import fava_helpers, files

    load, versions = fava_helpers.load, [11]

    def load_and_save(path):
        loaded = load(path)
        if versions:
            ledger.write_text(version(versions.pop()))
        return loaded

    monkeypatch.setattr(fava_helpers, "load", load_and_save)
    assert files.load(ledger).books.legs[0].number == Decimal(11)


def test_an_old_version_is_let_go_without_waiting_for_the_cycle_collector(ledger):
    assistant = Assistant(ledger)
    assistant.ask("did I buy a tent at Aldi?", today=TODAY)
    snapshot = assistant.snapshot()
    parts = [weakref.ref(part) for part in (snapshot.books, snapshot.index, snapshot.mirror)]
    del snapshot
    gc.disable()
    try:
        ledger.write_text(version(11))
        assert version_of(assistant.ask(QUESTION, today=TODAY)) == 11
        assert [part() for part in parts] == [None] * 3
    finally:
        gc.enable()


def test_two_ledgers_share_one_encoder(ledger, tmp_path):
    (tmp_path / "other.beancount").write_text(version(11))
    one, other = (Assistant(file).snapshot() for file in tmp_path.glob("*.beancount"))
    assert one.models.encoder is other.models.encoder


def test_a_file_that_stays_empty_for_a_moment_is_waited_for(ledger):
    from beancount_rag.ledger import files

    files.load(ledger)
    ledger.write_text("")
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(files.load, ledger)
        time.sleep(0.2)
        ledger.write_text(version(11))
        assert loading.result().books.legs[0].number == Decimal(11)
