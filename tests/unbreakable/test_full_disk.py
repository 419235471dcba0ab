"""A full disk loses nothing, and is named as the cause."""

import errno
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from datetime import date
from itertools import count

import pytest
from ledgers import paid

from beancount_rag.errors import StoreError, WriteError
from beancount_rag.history.taught import Alias
from beancount_rag.ledger.source import LineEdit, SourceFile
from beancount_rag.review.queue import DECISIONS, Decision, Queue
from beancount_rag.review.session import ReviewSession
from beancount_rag.review.steps import Put

TODAY = date(2025, 10, 15)
MAIN = 'plugin "beancount.plugins.auto_accounts"\ninclude "2025.bean"\n'
#: Many times the size of any other file.
YEAR = paid("2025-01-05", "Expenses:Food", 5) + ";" * 40_000 + "\n"

#: The kernel itself refuses to let a file grow past the limit.
LIMITED = """
import json, resource, sys
from test_full_disk import WRITES, ReviewSession, Queue, StoreError, WriteError

resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
errors = {}
for name in sys.argv[3:]:
    try:
        WRITES[name](ReviewSession(Queue(sys.argv[1])), "second")
    except (StoreError, WriteError) as error:
        errors[name] = str(error)
print(json.dumps(errors))
"""


def fix(session, word):
    both = session.queue.ledger, session.queue.ledger.with_name("2025.bean")
    session.take(
        word, changes=[SourceFile(f).change([LineEdit(1, 0, [f"; {word}"])]) for f in both]
    )


WRITES = {
    "decisions": lambda session, word: session.queue.decisions.put({word: Decision(word)}),
    "taught": lambda session, word: session.queue.store.teach(word, Alias("payees", ("Shop",))),
    "saved": lambda session, word: session.queue.store.save(word),
    "findings": lambda session, word: session.queue.record([], [], TODAY, [word]),
    "dismissal": lambda session, word: session.take(
        word, updates=[Put(DECISIONS, f"item {word}", Decision(f"item {word}"))]
    ),
    "fix": fix,
    "undo": lambda session, word: session.undo(),
}


@pytest.fixture
def session(tmp_path, monkeypatch):
    """With something in every file, and a fix as its last step."""
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")
    (tmp_path / "main.beancount").write_text(MAIN)
    (tmp_path / "2025.bean").write_text(YEAR)
    session = ReviewSession(Queue(tmp_path / "main.beancount"))
    for name in list(WRITES)[:-1]:
        WRITES[name](session, "first")
    return session


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != ".lock")
    return {file.name: file.read_bytes() for file in files}


def limited(session, size, *names):
    command = [sys.executable, "-B", "-c", LIMITED, str(session.queue.ledger), str(size), *names]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    return json.loads(done.stdout)


def test_a_write_that_is_cut_short_changes_no_file(session, tmp_path):
    before = contents(tmp_path)
    errors = limited(session, 10, *WRITES)
    assert errors.keys() == WRITES.keys()
    assert all(os.strerror(errno.EFBIG) in error for error in errors.values())
    assert "make room and try again" in errors["decisions"]
    assert contents(tmp_path) == before


def test_a_fix_with_room_for_only_one_of_its_files_changes_neither(session, tmp_path):
    before = contents(tmp_path)
    cause = f"Cannot write {tmp_path / '2025.bean'}: {os.strerror(errno.EFBIG)}."
    assert limited(session, len(YEAR) // 2, "fix", "undo") == {"fix": cause, "undo": cause}
    assert contents(tmp_path) == before


@contextmanager
def no_space(at, *, for_good):
    """Fails the call with this number among those that can need room. Gives the failed calls."""
    numbers, failed = count(), []

    def failing(name):
        real = getattr(os, name)

        def call(*arguments, **more):
            if name != "open" or arguments[1] & os.O_CREAT:
                number = next(numbers)
                if number == at or (for_good and number > at):
                    failed.append(name)
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*arguments, **more)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("open", "mkdir", "fsync", "chmod", "replace"):
            patch.setattr(os, name, failing(name))
        yield failed


def attempt(write, session, at, *, for_good):
    """Whether the disk was found full, and the error if there was one."""
    with no_space(at, for_good=for_good) as failed:
        try:
            write(session, "second")
        except (StoreError, WriteError) as error:
            return True, str(error)
    return bool(failed), None


def restore(folder, store, saved):
    for name, content in saved.items():
        (folder / name if ".bean" in name else store / name).write_bytes(content)


@pytest.mark.parametrize("for_good", [False, True], ids=["for a moment", "for good"])
@pytest.mark.parametrize("name", ["decisions", "taught", "findings", "dismissal", "fix"])
def test_no_space_at_any_point_keeps_what_was_there(session, tmp_path, name, for_good):
    before, last, refusals = contents(tmp_path), session.last_step(), 0
    for at in count():
        restore(tmp_path, session.queue.store.path, before)
        was_full, error = attempt(WRITES[name], session, at, for_good=for_good)
        after = contents(tmp_path)
        assert after.keys() == before.keys()
        if error:
            refusals += 1
            assert os.strerror(errno.ENOSPC) in error
            # With no room even to take the first file back, the step is kept for later.
            if for_good and session.last_step() != last:
                session.undo()
            assert contents(tmp_path) | {"undo.jsonl": b""} == before | {"undo.jsonl": b""}
            assert after["undo.jsonl"].startswith(before["undo.jsonl"])
        else:
            changed = [f for f in after if b"second" in after[f] and f != "undo.jsonl"]
            assert len(changed) == (2 if name == "fix" else 1)
        if not was_full:
            break
    assert refusals >= 4


def test_an_undo_that_finds_no_space_can_be_tried_again(session, tmp_path):
    before = contents(tmp_path)
    for at in count():
        restore(tmp_path, session.queue.store.path, before)
        was_full, error = attempt(WRITES["undo"], session, at, for_good=True)
        if error:
            assert os.strerror(errno.ENOSPC) in error
            session.undo()
        after = contents(tmp_path)
        assert (after["main.beancount"].decode(), after["2025.bean"].decode()) == (MAIN, YEAR)
        assert after[DECISIONS] == before[DECISIONS]
        if not was_full:
            break


def test_a_store_begun_on_a_full_disk_still_keeps_its_logs_out_of_git(tmp_path):
    for at in count():
        session = ReviewSession(Queue(tmp_path / f"{at}.beancount"))
        was_full, _ = attempt(WRITES["saved"], session, at, for_good=True)
        session.queue.store.remember("rent")
        assert "history.jsonl" in (session.queue.store.path / ".gitignore").read_text()
        if not was_full:
            break
