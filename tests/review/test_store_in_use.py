"""The store among other ledgers, after a move, and in git."""

import shutil
import subprocess
from datetime import date
from pathlib import Path

import pytest
from office import HEAD, LEDGER, Office

from beancount_rag.audit import reconciled
from beancount_rag.audit.reconciled import Reconciled, Row
from beancount_rag.errors import StaleError
from beancount_rag.history.taught import Alias
from beancount_rag.review.finding import SetAccount
from beancount_rag.review.queue import Queue
from beancount_rag.review.session import ReviewSession
from beancount_rag.store import Store

VERSION_1 = Path(__file__).parents[1] / "fixtures/store-v1/main.rag"
SAVED = ["what did I spend last month?", "我的净资产是多少"]
UBER = Alias("payees", ("Uber",))


@pytest.fixture(autouse=True)
def beside_the_ledger(monkeypatch, state_folder):
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize("step", [1, -1])
def test_no_two_ledgers_share_a_store(tmp_path, at_once, step):
    names = "books books.2024 books.2025 books.bean books.beancount books.2024.beancount"
    ledgers = [tmp_path / name for name in names.split()[::step]]
    for ledger in ledgers * at_once:
        ledger.touch()
    for ledger in ledgers:
        ledger.touch()
        Store(ledger).save(ledger.name)
    assert [Store(ledger).saved() for ledger in ledgers] == [[ledger.name] for ledger in ledgers]


def test_ledgers_that_shared_a_store_each_get_all_of_it(tmp_path):
    shutil.copytree(VERSION_1, tmp_path / "books.rag")
    ledgers = [tmp_path / name for name in ("books.beancount", "books.2024", "books.2025")]
    for ledger in ledgers:
        ledger.touch()
    assert [Store(ledger).saved() for ledger in ledgers] == [SAVED] * 3
    for ledger in reversed(ledgers):
        Store(ledger).save(ledger.name)
    for ledger in ledgers:
        assert Store(ledger).saved() == [*SAVED, ledger.name]
        assert len(Store(ledger).flagged()) == 1
        assert Store(ledger).taught().roles == {"Assets:Clients": "receivable"}


def test_a_ledger_that_had_its_store_alone_keeps_it(tmp_path):
    shutil.copytree(VERSION_1, tmp_path / "books.rag")
    (tmp_path / "books.2024").touch()
    Store(tmp_path / "books.2024").save("mine")
    (tmp_path / "books.2025").touch()
    assert Store(tmp_path / "books.2024").path == tmp_path / "books.rag"
    assert Store(tmp_path / "books.2025").saved() == []


@pytest.fixture
def fixed(tmp_path):
    """The fix is to an included file that has the main file's name."""
    (tmp_path / "old/2024").mkdir(parents=True)
    (tmp_path / "old/2024/main.beancount").write_text(LEDGER.removeprefix(HEAD))
    office = Office(tmp_path / "old/main.beancount", f'{HEAD}include "2024/main.beancount"\n')
    office.fix(office.finding(1, SetAccount(0, "Expenses:Taxi")))
    return tmp_path / "old"


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_undo_follows_the_ledger(fixed, tmp_path, move):
    move(fixed, tmp_path / "new")
    ReviewSession(Queue(tmp_path / "new/main.beancount")).undo()
    assert (tmp_path / "new/2024/main.beancount").read_text() == LEDGER.removeprefix(HEAD)
    assert not fixed.exists() or "Taxi" in (fixed / "2024/main.beancount").read_text()


def test_undo_after_a_move_still_spares_a_later_edit(fixed, tmp_path):
    file = fixed.rename(tmp_path / "new") / "2024/main.beancount"
    file.write_text(edited := file.read_text() + "; mine\n")
    with pytest.raises(StaleError):
        ReviewSession(Queue(tmp_path / "new/main.beancount")).undo()
    assert file.read_text() == edited


@pytest.fixture
def office(tmp_path):
    office = Office(tmp_path / "main.beancount")
    office.ids = office.record(*map(office.finding, range(3)))
    office.dismiss = lambda i: office.session.dismiss(office.listing().items([office.ids[i]]))
    return office


def merge(office, ours, theirs, *options):
    """Does each on a branch of its own. Tells whether git merged them without a conflict."""

    def git(*arguments, check=True):
        named = ["-c", "user.name=Ann", "-c", "user.email=ann@books.invalid", *options]
        home = {"HOME": str(office.file.parent), "GIT_CONFIG_NOSYSTEM": "1"}
        command = [shutil.which("git"), *named, *arguments]
        return subprocess.run(command, cwd=office.file.parent, env=home, check=check).returncode

    git("init", "-q", "-b", "base")
    for branch, work in (("base", lambda: None), ("theirs", theirs), ("ours", ours)):
        if branch != "base":
            git("checkout", "-q", "-b", branch, "base")
        work()
        git("add", "-A")
        git("commit", "-q", "-m", branch)
    return git("merge", "-q", "--no-edit", "theirs", check=False) == 0


@pytest.mark.parametrize("has_files", [True, False])
def test_what_two_branches_add_is_all_kept(office, has_files):
    def add(index):
        office.dismiss(index)
        office.queue.store.save(f"question {index}")
        office.queue.store.teach(f"rides{index}", UBER)

    if has_files:
        add(0)
    assert merge(office, lambda: add(1), lambda: add(2))
    kept = range(0 if has_files else 1, 3)
    assert office.open_ids() == ([] if has_files else office.ids[:1])
    assert office.queue.store.saved() == [f"question {index}" for index in kept]
    assert office.queue.store.taught().aliases == {f"rides{index}": UBER for index in kept}


@pytest.mark.parametrize("step", [1, -1])
def test_a_merge_does_not_bring_a_lifted_dismissal_back(office, step):
    office.dismiss(0)
    first = office.listing().items(office.ids[:1])
    assert merge(office, *[lambda: office.session.reopen(first), lambda: office.dismiss(1)][::step])
    assert set(office.open_ids()) == {office.ids[0], office.ids[2]}
    office.dismiss(0)
    assert office.open_ids() == [office.ids[2]]


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_conflict_that_git_left_is_read_as_both_sides(office, style):
    office.dismiss(0)
    (office.queue.store.path / ".gitattributes").write_text("")
    works = (lambda: office.dismiss(1), lambda: office.dismiss(2))
    assert not merge(office, *works, "-c", f"merge.conflictStyle={style}")
    assert office.open_ids() == []


def test_merged_history_has_each_transaction_once(office):
    def row(number):
        return Row("2024-01-05", f"Assets:Cash -{number} EUR, Expenses:Food {number} EUR", "Shop")

    def audited(month, *numbers):
        history = Reconciled({"Assets:Cash": date(2024, month, 1)}, [*map(row, numbers)])
        office.queue.store.folder.update(reconciled.FILE, lambda _: reconciled.render(history))

    audited(2, 1, 1)
    assert merge(office, lambda: audited(4, 1, 1, 2), lambda: audited(3, 1, 1, 3))
    merged = office.queue.store.folder.read(reconciled.FILE, reconciled.parse)
    assert merged == Reconciled({"Assets:Cash": date(2024, 4, 1)}, [*map(row, (1, 1, 2, 3))])
