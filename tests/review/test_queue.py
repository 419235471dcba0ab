"""What is open, and what decisions and edits do to that."""

import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from office import HEAD, LEDGER, TODAY, Office

from beancount_rag.ask import flagging
from beancount_rag.ask.answer import Answer
from beancount_rag.errors import ReviewError, StoreError
from beancount_rag.reflection import Reflection
from beancount_rag.review import diff
from beancount_rag.review import finding as kinds
from beancount_rag.review.finding import Booked, FileExists, Finding, Reminder
from beancount_rag.review.places import error_gone
from beancount_rag.review.queue import Queue
from beancount_rag.review.twins import open_findings

FIXTURE = Path(__file__).parents[1] / "fixtures" / "review-v1"
STALE = Reminder(id="r1", kind="stale-price", message="GLD has no recent price.")
DISMISS = """
import sys
from beancount_rag.review.session import ReviewSession
from beancount_rag.review.items import Item
from beancount_rag.review.queue import Queue

queue = Queue(sys.argv[1])
for number in range(int(sys.argv[3])):
    ReviewSession(queue).dismiss([Item(f"{sys.argv[2]}{number}", "flag", "", "m", None, 2, None)])
    queue.record(queue.report().findings, [], queue.report().today)
"""


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path / "main.beancount")


def test_the_worst_come_first_and_answers_stand_among_findings(office):
    old, new, worst = office.finding(0), office.finding(1), office.finding(2, is_use=1)
    mild = office.finding(2, kind="flag", is_use=3)
    office.record(mild, old, new, worst, reminders=[STALE])
    doubtful = Answer("flagged", "1 EUR.", Reflection(False, None, "partial", 2))
    flagging.flag(office.queue.store, "cabs?", TODAY, [], doubtful)
    [answer] = office.queue.store.flagged()
    assert office.open_ids() == [worst.id, new.id, old.id, answer.id, mild.id]
    assert [item.id for item in office.listing().reminders] == ["r1"]


def test_an_audit_knows_what_is_new_since_the_one_before(office):
    first, second = office.finding(0), office.finding(1)
    assert office.queue.report() is None
    assert office.queue.record([first], [], TODAY).new == (first.id,)
    office.record(first, second, reminders=[STALE])
    assert office.queue.report().new == (second.id, "r1")


def test_a_dismissal_outlasts_audits_edits_elsewhere_reformatting_and_a_move(office):
    office.record(office.finding(1))
    office.session.dismiss(office.listing().open)
    office.edit("Shop", "Market")
    office.edit("Food     12.40 EUR  ; home", "Food  12.400 EUR")
    office.file.with_name("2024.bean").write_text(office.file.read_text().removeprefix(HEAD))
    office.file.write_text(HEAD + 'include "2024.bean"\n')
    office.record(office.finding(1))
    assert office.open_ids() == []
    [aside] = office.listing().aside
    assert (Path(aside.subject.filename).name, aside.subject.lineno) == ("2024.bean", 5)
    office.session.reopen([aside])
    assert office.open_ids() == [aside.id]


def test_a_snooze_runs_out(office):
    ids = office.record(office.finding(1))
    office.session.snooze(office.listing().open, date(2025, 1, 17))
    assert (office.open_ids(date(2025, 1, 16)), office.open_ids(date(2025, 1, 17))) == ([], ids)


def test_undo_goes_back_step_by_step_and_a_second_click_does_nothing(office):
    ids = office.record(office.finding(1))
    [item] = office.listing().open
    office.session.snooze([item], date(2025, 1, 17))
    step = office.session.dismiss([item])
    office.session.undo(step.id)
    with pytest.raises(ReviewError, match="nothing to undo"):
        office.session.undo(step.id)
    assert (office.open_ids(), office.open_ids(date(2025, 2, 1))) == ([], ids)
    office.session.undo()
    assert office.open_ids() == ids


def test_old_entries_are_accepted_in_one_step(office):
    ids = office.record(*map(office.finding, range(3)))
    office.session.accept_before(date(2024, 9, 9))
    assert (office.open_ids(), len(office.listing().accepted)) == ([ids[2]], 2)
    assert [f.id for f in open_findings(office.queue, office.places(), TODAY)] == [ids[2]]
    office.session.undo()
    assert len(office.open_ids()) == 3


def test_a_finding_fixed_by_hand_disappears(office):
    receipt = office.file.with_name("receipt.pdf")
    october = Booked("Expenses:Rent", date(2024, 10, 1), date(2024, 10, 31), "Oak")
    office.record(
        office.finding(1),
        office.finding(2, kind="duplicate", related=[0], needs_related=True),
        office.finding(2, kind="missing-payment", until=october),
        office.finding(2, kind="missing-document", until=FileExists(str(receipt))),
    )
    rent = LEDGER[LEDGER.index("2024-09-09") :].replace("09-09", "10-09")
    remedies = {
        "wrong-category": lambda: office.edit("Food     12", "Taxi     12"),
        "duplicate": lambda: office.edit("10.00", "11.00"),
        "missing-payment": lambda: office.edit(HEAD, HEAD + rent),
        "missing-document": receipt.touch,
    }
    for kind, remedy in remedies.items():
        before = {item.kind for item in office.listing().open}
        remedy()
        assert before - {item.kind for item in office.listing().open} == {kind}


def test_an_error_is_followed_to_its_new_line_and_goes_when_mended(office):
    office.edit(HEAD, HEAD + "nonsense\n\n2025-01-01 balance Assets:Cash  -900.00 EUR\n\n")
    books, places = office.books(), office.places()
    syntax, balance = books.errors
    common = {"message": "m", "is_use": 1}
    office.record(
        Finding(id="s", kind="ledger-error", place=places.of_error(syntax), **common),
        Finding(
            id="b",
            kind="failed-assertion",
            place=places.of(balance.entry),
            until=error_gone(balance),
            **common,
        ),
    )
    office.edit(HEAD, HEAD + "\n")
    office.edit("10.00", "11.00")
    assert [item.subject.lineno for item in office.listing().open] == [4, 6]
    office.edit("nonsense", "")
    office.edit("Rent    900.00", "Rent    876.60")
    assert office.open_ids() == []


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("decisions.jsonl", '{"version": 1}\n<<<<<<< HEAD\n'),
        ("decisions.jsonl", '{"version": 1}\n{"id": "a", "until": "soon"}\n'),
        ("decisions.jsonl", '{"version": 2}\n'),
        ("undo.jsonl", '{"version": 1}\n{"id": "a"}\n'),
        ("findings.jsonl", '{"version": 1}\n{"id": "a", "type": "finding"}\n'),
    ],
)
def test_a_damaged_file_is_reported_and_never_overwritten(office, name, damage):
    finding = office.finding(1)
    office.record(finding)
    items = office.listing().open
    (office.queue.store.path / name).write_text(damage)
    with pytest.raises(StoreError, match=name):
        office.record(finding) if name == "findings.jsonl" else office.session.dismiss(items)
    assert (office.queue.store.path / name).read_text() == damage
    assert len(office.listing().faults) == (name != "undo.jsonl")


def test_every_part_of_a_finding_is_stored(office):
    edits = (
        kinds.DeleteEntry(),
        kinds.SetAccount(0, "A:B"),
        kinds.SetNumber(0, Decimal("1.50")),
        kinds.SetDate(TODAY),
        kinds.SetPayee("午\u2028"),
        kinds.SetNarration(""),
        kinds.ClearFlags(),
    )
    plain = office.finding(1, *edits, related=[0], until=FileExists("/elsewhere/a.pdf"))
    finding = replace(plain, precedents=(kinds.Precedent(plain.place, 0.5),), is_sup="partial")
    assert office.queue.record([finding], [STALE], TODAY, ["Short."]) == office.queue.report()
    assert str(office.file.parent) not in (office.queue.store.path / "findings.jsonl").read_text()


def test_a_version_1_queue_opens_wherever_its_folder_lies(tmp_path, monkeypatch):
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")
    file = shutil.copytree(FIXTURE, tmp_path / "books") / "main.beancount"
    office = Office(file, file.read_bytes())
    found = office.listing()
    assert [(item.kind, item.subject.filename) for item in found.open] == [
        ("wrong-category", str(file))
    ]
    assert [len(group) for group in (found.aside, found.accepted, found.reminders)] == [1, 1, 1]
    assert office.queue.store.readings.rows()
    assert office.preview(office.open_ids())
    office.session.undo()
    assert len(office.open_ids()) == 2


def test_a_reviewer_and_an_audit_in_each_of_two_processes_lose_nothing(office):
    ids = office.record(office.finding(1))
    command = [sys.executable, "-c", DISMISS, str(office.file)]
    writers = [subprocess.Popen([*command, name, "12"]) for name in "ab"]
    assert [writer.wait(120) for writer in writers] == [0, 0]
    assert set(office.queue.decisions.rows()) == {f"{n}{i}" for n in "ab" for i in range(12)}
    assert office.open_ids() == ids


FIX_AND_DIE = """
import os, sys
from datetime import date
from beancount_rag.review.session import ReviewSession
from beancount_rag.review.queue import Queue

renames, rename = iter(range(9)), os.replace
def replace(*paths):
    if next(renames) == int(sys.argv[4]):
        os.kill(os.getpid(), 9)
    rename(*paths)
os.replace = replace
ReviewSession(Queue(sys.argv[1])).fix(sys.argv[2].split(), sys.argv[3], date.today())
"""


@pytest.mark.parametrize("renames", range(3))
def test_a_kill_at_each_stage_of_a_fix_to_two_files_can_be_undone(tmp_path, renames):
    other = tmp_path / "2023.bean"
    other.write_text(LEDGER.removeprefix(HEAD).replace("2024", "2023"))
    office = Office(tmp_path / "main.beancount", LEDGER + 'include "2023.bean"\n')
    before = office.file.read_bytes(), other.read_bytes()
    ids = office.record(*(office.finding(i, kinds.DeleteEntry()) for i in (0, 3)))
    arguments = [str(office.file), " ".join(ids), diff.fingerprint(office.preview(ids))]
    killed = subprocess.run([sys.executable, "-c", FIX_AND_DIE, *arguments, str(renames)])
    assert killed.returncode == -signal.SIGKILL
    assert len(office.open_ids()) == (1 if renames == 2 else 2)
    if renames:
        office.session.undo()
    assert (office.file.read_bytes(), other.read_bytes()) == before


def test_decisions_are_lines_that_git_and_people_can_read(tmp_path, monkeypatch):
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")
    office = Office(tmp_path / "main.beancount")
    [finding] = office.record(office.finding(1))
    office.session.dismiss(office.listing().open)
    lines = (Queue(office.file).store.path / "decisions.jsonl").read_text().splitlines()
    about = "wrong-category: 2024-06-07 Lyft, Ride, 12.40 EUR"
    assert list(map(json.loads, lines)) == [{"version": 1}, {"id": finding, "about": about}]


def test_accepting_old_entries_does_not_hide_what_is_done_to_them_later(office):
    ids = office.record(office.finding(0, kind="changed-history"), office.finding(1))
    office.session.accept_before(date(2024, 9, 9))
    assert office.open_ids() == [ids[0]]
