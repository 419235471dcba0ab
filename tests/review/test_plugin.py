"""Open findings as Beancount's flags and errors."""

import subprocess
import sys
from datetime import date

import beanquery
import pytest
from beancount import loader
from beancount.core import data
from beancount.core.compare import hash_entry
from beancount.parser import printer
from office import LEDGER, Office

from beancount_rag import plugin
from beancount_rag.review.finding import SetAccount

PLUGIN = 'plugin "beancount_rag.plugin"'
PAGE = '2020-01-01 custom "fava-extension" "fava_ext"\n'


def flagged(entries):
    return [e.payee for e in entries if isinstance(e, data.Transaction) and "rag-kind" in e.meta]


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path / "main.beancount", f"{LEDGER}{PLUGIN}\n{PAGE}")


@pytest.fixture
def cached(office):
    """Loads through Beancount's cache, and counts the loads that missed it."""

    def parse(*arguments):
        load.misses += 1
        return loader._uncached_load_file(*arguments)

    def load():
        return through_cache(str(office.file), None, None, None)[0]

    through_cache = loader.pickle_cache_function(lambda name: f"{name}.cache", 0, parse)
    load.misses = 0
    return load


def test_bql_sees_the_kind_and_the_reason(office):
    office.record(office.finding(1))
    query = """SELECT DISTINCT payee, entry_meta('rag-kind'), entry_meta('rag-finding')
        WHERE any_meta('rag-kind') IS NOT NULL"""
    rows = beanquery.connect(f"beancount:{office.file}").execute(query).fetchall()
    assert rows == [("Lyft", "wrong-category", "Look at Lyft, Ride, 12.40 EUR.")]


def test_the_marks_change_neither_a_hash_nor_a_printed_entry(office):
    before = loader.load_file(office.file)[0]
    finding = office.finding(1, SetAccount(0, "Expenses:Taxi"))
    office.record(finding)
    entries, errors, options = loader.load_file(office.file)
    assert (flagged(entries), errors, options["include"]) == (["Lyft"], [], [str(office.file)])
    for form in (hash_entry, printer.format_entry, lambda entry: dict(entry.meta)):
        assert list(map(form, entries)) == list(map(form, before))
    assert office.finding(1).id == finding.id
    office.fix(finding)
    assert office.file.read_text().startswith(LEDGER.replace("Food     12", "Taxi     12"))


def test_bean_check_fails_only_if_asked_to_and_loads_no_model(office):
    office.record(office.finding(1))
    office.edit(PLUGIN, f'{PLUGIN} "errors"')
    command = [sys.executable, "-X", "importtime", "-m", "beancount.scripts.check", office.file]
    checked = subprocess.run(command, capture_output=True, text=True, check=False)
    assert checked.returncode == 1
    assert "main.beancount:7: Look at Lyft" in checked.stderr
    assert "beancount_rag.review.queue" in checked.stderr
    assert "onnxruntime" not in checked.stderr
    assert office.books().errors == []


def test_an_audit_and_a_decision_show_through_the_load_cache(office, cached):
    assert (flagged(cached()), flagged(cached()), cached.misses) == ([], [], 1)
    office.record(office.finding(1))
    assert (flagged(cached()), flagged(cached()), cached.misses) == (["Lyft"], ["Lyft"], 2)
    office.session.dismiss(office.listing().open)
    assert flagged(cached()) == []
    office.session.undo()
    assert flagged(cached()) == ["Lyft"]


def test_the_end_of_a_snooze_shows_through_the_load_cache(office, cached, monkeypatch):
    class Later(date):
        @classmethod
        def today(cls):
            return date(9000, 1, 1)

    office.record(office.finding(1))
    office.session.snooze(office.listing().open, Later.today())
    assert flagged(cached()) == []
    monkeypatch.setattr(plugin, "date", Later)
    assert flagged(cached()) == ["Lyft"]


def test_without_the_page_fava_is_told_which_files_to_watch(office):
    office.record(office.finding(1))
    office.edit(PAGE, "")
    watched = loader.load_file(office.file)[2]["include"]
    assert watched == [str(office.file), str(office.queue.store.path / "findings.jsonl")]


def test_no_queue_is_no_error_and_creates_nothing(office):
    assert loader.load_file(office.file)[1] == loader.load_string(LEDGER + PLUGIN)[1] == []
    assert not office.queue.store.path.exists()


def test_a_bad_config_and_a_damaged_queue_are_one_error_each(office):
    office.record(office.finding(1))
    (office.queue.store.path / "decisions.jsonl").write_text("{")
    [error] = loader.load_file(office.file)[1]
    assert "decisions.jsonl" in error.message
    [error] = loader.load_string(f'{PLUGIN} "loud"')[1]
    assert 'can only be "errors"' in error.message
