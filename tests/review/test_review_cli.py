"""`beancount-rag review`, and flagged answers from the queue to the next question."""

import json
import os
import pty
import subprocess
import sys
import termios
import time
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from click.testing import CliRunner
from office import LEDGER, TODAY, Office

import beancount_rag
from beancount_rag.ask import flagging
from beancount_rag.ask.answer import Answer
from beancount_rag.cli import main
from beancount_rag.reflection import Reflection
from beancount_rag.review import queued
from beancount_rag.review.finding import DeleteEntry, Reminder, SetAccount

TAXI = SetAccount(0, "Expenses:Taxi")
#: The 6th of July or the 7th of June.
AMBIGUOUS = "How much did I spend on 06/07/2024?"


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path / "main.beancount")


@pytest.fixture
def review(office):
    def run(*arguments, status=0):
        result = CliRunner().invoke(
            main, ["review", str(office.file), *arguments, "--today", str(TODAY)]
        )
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments and not status else result.output

    return run


def test_the_list_has_what_is_open_and_reminders_apart(office, review):
    assert "No audit has run yet" in review()
    reminder = Reminder(id="r1", kind="stale-price", message="Old \x1b[2J price.")
    flag = office.finding(0, kind="flag", is_use=3)
    ids = office.record(office.finding(1, TAXI, related=[0]), flag, reminders=[reminder])
    listed = review("--json")
    assert [item["id"] for item in listed["items"]] == ids
    assert listed["items"][0]["related"] == [{"filename": str(office.file), "lineno": 3}]
    assert [item["id"] for item in listed["reminders"]] == ["r1"]
    assert [item["kind"] for item in review("--kind", "flag", "--json")["items"]] == ["flag"]
    assert "2 to review" in review()
    assert "\x1b" not in review()


def test_a_fix_shows_its_diff_waits_for_a_yes_and_can_be_undone(office, review):
    [finding] = office.record(office.finding(1, TAXI))
    assert "+   Expenses:Taxi     12.40 EUR  ; home" in review("show", finding[:4])
    assert "Nothing was changed" in review("fix", finding[:4])
    assert office.file.read_text() == LEDGER
    assert review("fix", finding, "--yes", "--json")["done"].startswith("Fixed")
    assert "Taxi" in office.file.read_text()
    assert "Undone: Fixed" in review("undo")
    assert office.file.read_text() == LEDGER


def test_fixes_that_cannot_be_made_are_named_and_the_others_are_made(office, review):
    office.edit("2024-09-09", "2024-02-01 balance Assets:Cash -10.00 EUR\n\n2024-09-09")
    breaking, fine, bare = office.record(
        office.finding(0, DeleteEntry()), office.finding(1, TAXI), office.finding(2)
    )
    said = review("fix", breaking, fine, bare, "--yes", status=1)
    assert f"Left out {breaking} (Greenleaf, Shop, 10.00 EUR): That would add an error" in said
    assert f"Left out {bare} (Oak, Rent, 900.00 EUR): It has no fix" in said
    assert set(office.open_ids()) == {breaking, bare}


def test_an_imports_doubtful_row_is_queued_without_an_audit_and_takes_an_account(office, review):
    doubt = '  rag-reason: "It is new."\n  rag-guesses: "Expenses:Food 41%, Expenses:Rent 22%"\n'
    row = '\n2024-10-01 {} "XQZV"\n{}  Assets:Cash  -7.00 EUR\n  Expenses:{}  7.00 EUR\n'
    office.file.write_text(LEDGER + row.format("!", doubt, "Food"))
    [item] = review("--json")["items"]
    assert [guess["account"] for guess in item["guesses"]] == ["Expenses:Food", "Expenses:Rent"]
    assert "no account “Expenses:Rnet”" in review(
        "fix", item["id"], "--account", "Expenses:Rnet", status=2
    )
    review("fix", item["id"], "--account", "Expenses:Rent", "--yes")
    assert office.file.read_text() == LEDGER + row.format("*", "", "Rent")
    assert office.open_ids() == []


def test_a_question_is_queued_once_unless_it_follows_up(office):
    answer = Answer("flagged", "Perhaps.", Reflection(False, None, "none", 2))
    for history in [], ["What is my rent?"], ["What did I earn?"]:
        flagging.flag(office.queue.store, AMBIGUOUS, TODAY, history, answer)
    assert len(office.open_ids()) == 1
    flagging.flag(office.queue.store, AMBIGUOUS, TODAY, ["Rent?"], replace(answer, follows=True))
    assert len(office.open_ids()) == 2


def test_a_comment_in_another_encoding_is_shown_and_kept(office, review):
    office.file.write_bytes(content := LEDGER.replace("home", "昼食、東京").encode("shift_jis"))
    [finding] = office.record(office.finding(1, TAXI))
    assert review("show", finding, "--json")["items"][0]["diff"]
    review("fix", finding, "--yes")
    assert office.file.read_bytes() == content.replace(b"Food     12", b"Taxi     12")


def test_dismiss_snooze_and_reopen(office, review):
    first, second = office.record(office.finding(1), office.finding(0))
    review("dismiss", first)
    assert "until 2025-01-17" in review("snooze", second)
    assert [item["until"] for item in review("--aside", "--json")["items"]] == [None, "2025-01-17"]
    review("reopen", first, second)
    assert office.open_ids() == [first, second]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["dismiss"], "one or more ids"),
        (["dismiss", "a", "nope"], "no item"),
        (["dismiss", ""], "no item"),
        (["undo"], "nothing to undo"),
        (["list", "--yes"], "cannot be used"),
        (["snooze", "a", "--until", "2020-01-01"], "not after today"),
        (["walk"], "needs a terminal"),
    ],
)
def test_a_slip_is_refused_with_its_cause(review, arguments, cause):
    assert cause in review(*arguments, status=2)


def walk(office, keys):
    ours, theirs = pty.openpty()
    code = (
        "import sys; from beancount_rag.cli import main; main(standalone_mode=False);"
        "sys.exit('onnxruntime' in sys.modules)"
    )
    command = [sys.executable, "-c", code, "review", office.file, "walk"]
    with subprocess.Popen(command, stdin=theirs, stdout=subprocess.PIPE, text=True) as walker:
        for key in keys:
            next(line for line in walker.stdout if "q quit" in line)
            wait_for_raw_mode(theirs)
            os.write(ours, key.encode())
    os.close(ours)
    os.close(theirs)
    assert walker.returncode == 0


def test_a_draft_is_added_on_a_walk_but_takes_no_reading(office, review):
    entry = '2025-01-02 * "Bike"\n  Expenses:Food  3.00 EUR\n  Assets:Cash\n'
    queued.table(office.queue.store).put({"d1": queued.QueuedDraft("d1", "", TODAY, entry, "", 2)})
    assert "as it stands" in review("confirm", "d1", "--account", "Expenses:Rent", status=2)
    walk(office, "aq")
    assert office.file.read_text() == f"{LEDGER}\n{entry}"


def test_walking_the_queue_in_a_terminal_needs_no_model(office):
    fixed, dismissed = office.record(office.finding(1, TAXI), office.finding(0))
    walk(office, "jdkauaq")
    assert "Taxi" in office.file.read_text()
    assert list(office.queue.decisions.rows()) == [dismissed]
    assert office.session.last_step().items == (fixed,)


def test_fixing_one_of_two_identical_entries_leaves_the_others_dismissal(office, review):
    ride = LEDGER.split("\n\n")[2]
    office.edit(ride, f"{ride}\n\n{ride}")
    first, second = office.record(office.finding(1, TAXI), office.finding(2, TAXI))
    review("dismiss", second)
    review("fix", first, "--yes")
    assert (office.open_ids(), [item.id for item in office.listing().aside]) == ([], [second])


def test_the_other_copy_of_a_duplicate_is_chosen_on_a_walk(office):
    office.record(
        office.finding(1, DeleteEntry(), kind="duplicate", related=[0], needs_related=True)
    )
    walk(office, "oaq")
    assert [entry.payee for entry in office.books().transactions] == ["Greenleaf", "Oak"]


def wait_for_raw_mode(terminal):
    """Switching to it drops whatever was typed before."""
    deadline = time.monotonic() + 60
    while termios.tcgetattr(terminal)[3] & termios.ICANON:
        assert time.monotonic() < deadline
        time.sleep(0.005)


def flag(office, question, history=()):
    assistant = beancount_rag.Assistant(office.file)
    answer = assistant.ask(question, today=TODAY, history=history)
    flagging.flag(office.queue.store, question, TODAY, history, answer)
    return assistant, answer, office.open_ids()[0]


def test_a_picked_reading_answers_the_next_such_question_until_it_is_undone(office, review):
    assistant, answer, item = flag(office, AMBIGUOUS, ["How much was the rent in 2024?"])
    assert answer.status == "flagged"
    readings = review("show", item, "--json")["items"][0]["readings"]
    for day, amounts in (("2024-07-06", None), ("2024-06-07", {"EUR": Decimal("12.40")})):
        number = next(n for n, one in enumerate(readings, 1) if day in one["reading"])
        review("confirm", item, "--reading", str(number))
        again = assistant.ask(AMBIGUOUS.lower(), today=date(2026, 3, 1))
        assert (again.status, str(again.reading.first), office.open_ids()) == ("answered", day, [])
        assert again.amounts == amounts or not again.entries
        review("undo")
        assert (assistant.ask(AMBIGUOUS).status, office.open_ids()) == ("flagged", [item])


def test_a_confirmed_answer_is_no_longer_in_doubt(office, review):
    assistant, answer, item = flag(office, AMBIGUOUS)
    assert "no reading 9" in review("confirm", item, "--reading", "9", status=2)
    review("confirm", item)
    again = assistant.ask(AMBIGUOUS, today=TODAY)
    assert (again.status, again.text) == ("answered", answer.text)
    assert "confirmed in the review queue" in again.notes[-1]


def test_a_named_account_teaches_the_word_and_the_period_moves_on(office, review):
    assistant, _, item = flag(office, question := "How much did I spend on yachts last year?")
    assert "no account" in review("confirm", item, "--account", "Expenses:Nope", status=2)
    review("confirm", item, "--account", "Expenses:Rent")
    rent = {"EUR": Decimal("900.00")}
    assert assistant.ask(question, today=TODAY).amounts == rent
    assert assistant.ask("How much did I spend on yachts in 2024?").amounts == rent
    assert assistant.ask(question, today=date(2026, 1, 1)).reading.first == date(2025, 1, 1)
    review("undo")
    assert not office.queue.store.taught().aliases


def test_a_named_period_holds_until_the_question_means_other_days(office, review):
    assistant, _, item = flag(office, question := "How much did I spend last year?")
    backwards = ["--from", "2024-09-01", "--to", "2024-01-01"]
    assert "before it begins" in review("confirm", item, *backwards, status=2)
    review("confirm", item, "--from", "2024-04-01", "--to", "2024-08-31")
    assert assistant.ask(question, today=date(2025, 12, 31)).amounts == {"EUR": Decimal("12.40")}
    later = assistant.ask(question, today=date(2026, 1, 1))
    assert later.reading.first == date(2025, 1, 1)


def test_a_flagged_answer_can_be_dismissed_but_not_fixed(office, review):
    doubtful = Answer("flagged", "1 EUR.", Reflection(False, None, "partial", 2))
    flagging.flag(office.queue.store, "cabs?", TODAY, [], doubtful)
    [item] = office.open_ids()
    assert "Only a finding" in review("fix", item, status=2)
    review("dismiss", item)
    flagging.flag(office.queue.store, "Cabs", date(2025, 2, 1), [], doubtful)
    assert office.open_ids() == []


def test_a_query_settles_a_question_and_its_last_year_moves_on(office, review):
    assistant, _, item = flag(office, question := "What were my fixed costs last year?")
    assert "nearest is sum" in review("confirm", item, "--query", "spending | summ", status=2)
    review("confirm", item, "--query", "spending in 2024 | where Expenses:Rent | sum")
    assert assistant.ask(question, today=TODAY).amounts == {"EUR": Decimal("900.00")}
    later = assistant.ask(question, today=date(2026, 1, 1)).reading
    assert (later.accounts, later.first) == (["Expenses:Rent"], date(2025, 1, 1))


def test_a_query_for_a_follow_up_holds_in_its_own_conversation_only(office, review):
    earlier = ["How much was the rent in 2023?"]
    assistant, _, item = flag(office, question := "and in 2024?", earlier)
    review("confirm", item, "--query", "spending in 2024 | where Expenses:Rent | count")
    assert assistant.ask(question, today=TODAY, history=earlier).count == 1
    other = assistant.ask(question, today=TODAY, history=["How much was food in 2023?"])
    assert other.amounts == {"EUR": Decimal("22.40")}


def test_a_period_that_was_only_assumed_moves_on(office, review):
    assistant, answer, item = flag(office, question := "Why did my spending change?")
    assert answer.reading.first == date(2025, 1, 1)
    review("confirm", item)
    later = assistant.ask(question, today=date(2026, 5, 1))
    assert (later.reading.first, "confirmed" in later.notes[-1]) == (date(2026, 1, 1), True)
