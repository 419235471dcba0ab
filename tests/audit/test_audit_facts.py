"""Errors, assertions, documents, reconciled history, reminders and tuning."""

from datetime import date

import pytest
from beancount import loader
from household import CARD, TODAY
from ledgers import paid

from beancount_rag.errors import StoreError
from beancount_rag.review.items import listing
from beancount_rag.review.session import ReviewSession
from beancount_rag.review.twins import open_findings

QUARTERS = ("2024-04-01", "2024-07-01", "2024-10-01", "2025-01-01", "2025-04-01")


def dismiss(home):
    ReviewSession(home.queue).dismiss(listing(home.queue, home.places, TODAY).open)


def reminders(home, kind, today=TODAY):
    home.audit(today)
    return [reminder.message for reminder in home.report.reminders if reminder.kind == kind]


def test_an_account_never_opened_is_one_finding(home):
    home.head = home.head.replace("2000-01-01 open Expenses:Groceries\n", "")
    finding = home.only("ledger-error")
    assert "Expenses:Groceries" in finding.message
    assert len(finding.related) == 53


def test_a_line_that_cannot_be_parsed_is_a_finding(home):
    home.only("ledger-error", home.insert("2025-03-03 opne Assets:Other\n"))


def test_errors_of_two_entries_stay_apart(home):
    for month in "2025-02", "2025-03":
        home.change(month, "Oak", "Assets:Bank", "Assets:Bank  -890.00 USD")
    assert [finding.kind for finding in home.audit()] == ["ledger-error"] * 2


def test_a_duplicate_and_the_assertions_it_breaks_are_one_finding(home):
    home.reconcile(CARD, *QUARTERS)
    finding = home.only("duplicate", home.insert(home.entry("2024-05", "Fresh")))
    assert finding.is_use == 1
    assert home.line("2024-07-01 balance") in [place.lineno for place in finding.related]
    dismiss(home)
    assert "3 later assertions" in home.only("failed-assertion", "2024-07-01 balance").message


@pytest.mark.parametrize(
    ("true", "typed", "clue"),
    [
        ("31.47", "34.17", "two digits swapped"),
        ("Assets:Bank", "Assets:Savings", "belongs here"),
        ("2024-06-29", "2024-07-02", "cleared before"),
    ],
)
def test_a_failing_assertion_names_the_entry_that_would_explain_it(home, true, typed, clue):
    home.insert(paid("2024-06-29", "Expenses:Restaurants", "31.47", "Bistro"))
    home.reconcile("Assets:Bank", *QUARTERS)
    entry = home.change("2024-06", "Bistro", true, typed)
    finding = home.only("failed-assertion", "2024-07-01 balance")
    assert clue in finding.message
    assert finding.related[0].lineno == home.line(entry)


def test_a_transfer_that_breaks_two_accounts_is_one_finding(home):
    entry = home.insert(paid("2024-05-14", "Assets:Savings", "123.45", "", "Spare change"))
    home.reconcile("Assets:Bank", *QUARTERS)
    home.reconcile("Assets:Savings", *QUARTERS)
    home.entries.remove(entry)
    assert "Assets:Savings is off by as much" in home.only("failed-assertion").message


def test_missing_documents(home):
    (home.file.parent / "here.pdf").touch()
    home.insert('2025-01-02 document Assets:Bank "here.pdf"\n')
    home.change(
        "2025-01", "Oak", '" \n', '"\n  document: "here.pdf"\n  receipt: "in-a-shoebox.pdf"\n'
    )
    assert home.audit() == []
    entry = home.change("2025-02", "Oak", '" \n', '"\n  document: "lease.pdf"\n')
    home.only("missing-document", entry)
    (home.file.parent / "lease.pdf").touch()
    assert open_findings(home.queue, home.places, TODAY) == []
    home.insert(*(f'2025-03-0{n} document Assets:Bank "moved/{n}.pdf"\n' for n in range(1, 8)))
    assert "7 documents" in home.only("missing-document").message


def test_a_document_whose_name_no_file_can_have_is_missing(home):
    entry = home.change("2025-02", "Oak", '" \n', f'"\n  document: "{"x" * 300}.pdf"\n')
    home.only("missing-document", entry)


def test_a_bank_called_tbc_is_no_placeholder(home):
    home.head = home.head.replace("Assets:Bank", "Assets:TBC:Current")
    home.entries = [entry.replace("Assets:Bank", "Assets:TBC:Current") for entry in home.entries]
    assert home.audit() == []


def test_a_backlog_of_flags_is_not_fifty_findings(home):
    home.entries = [e.replace(" * ", " ! ") if "Fresh" in e else e for e in home.entries]
    found = home.audit()
    assert len(found) == 11
    assert sum(bool(finding.fix) for finding in found) == 10


def test_the_plugins_marks_are_not_reported(home):
    home.head += 'plugin "beancount_rag.plugin" "errors"\n'
    home.insert(home.entry("2025-02", "Fresh"))
    first = home.only("duplicate")
    entries, errors, _ = loader.load_file(home.file)
    assert errors
    assert any("rag-kind" in entry.meta for entry in entries)
    assert home.only("duplicate").id == first.id


def test_a_change_to_reconciled_history_stays_until_it_is_undone_or_dismissed(home):
    home.reconcile(CARD, *QUARTERS)
    assert home.audit() == []
    entry = home.change("2024-05", "Netflix", "05-10", "05-12")
    finding = home.only("changed-history", entry)
    assert "2024-05-10" in finding.message
    assert home.only("changed-history").id == finding.id
    home.change("2024-05", "Netflix", "05-12", "05-10")
    assert home.audit() == []
    home.change("2024-05", "Netflix", "05-10", "05-12")
    home.audit()
    dismiss(home)
    assert home.audit() == []
    home.change("2024-05", "Netflix", "05-12", "05-13")
    assert "2024-05-12" in home.only("changed-history").message


def test_a_reconciled_entry_that_is_removed_is_one_finding(home):
    home.reconcile(CARD, *QUARTERS)
    home.audit()
    home.remove("2024-05", "Netflix")
    assert "“Netflix” of 2024-05-10" in home.only("changed-history", "2024-07-01 balance").message


def test_rewording_new_entries_and_mending_a_finding_change_no_history(home):
    home.change("2024-05", "Netflix", "Streaming", "Rent")
    home.reconcile(CARD, *QUARTERS)
    home.only("wrong-category")
    home.change("2024-05", "Netflix", "Rent", "Streaming")
    home.change("2024-06", "Netflix", '""', '"Films"')
    home.change("2025-05", "Netflix", "05-10", "05-11")
    assert home.audit() == []


def test_renaming_a_category_is_one_change(home):
    home.reconcile(CARD, *QUARTERS)
    home.audit()
    home.head = home.head.replace("Groceries", "Food")
    home.entries = [entry.replace("Groceries", "Food") for entry in home.entries]
    assert home.only("changed-history").message.startswith("45 reconciled transactions")


@pytest.mark.parametrize(
    "line", ['{"date": "2024-05-01"}', '{"date": "2024-05-01", "entries": [["x", "y"]]}', "{"]
)
def test_a_damaged_memory_is_reported_and_kept(home, line):
    home.reconcile(CARD, *QUARTERS)
    home.audit()
    file = home.queue.store.path / "reconciled.jsonl"
    file.write_text(damaged := f"{file.read_text()}{line}\n")
    with pytest.raises(StoreError, match=r"reconciled\.jsonl"):
        home.audit()
    assert file.read_text() == damaged


def test_with_too_little_history_it_says_so_and_stays_quiet(home):
    home.entries = [paid(f"2025-0{m}-01", "Expenses:Rent", "900.00", "Oak") for m in (1, 2, 3)]
    home.entries += [paid("2025-05-01", "Expenses:Books", "-9000.00", "Oak")]
    assert home.audit() == []
    assert home.report.notes[0].startswith("Too little history")


@pytest.mark.parametrize("kind", ["transfers", "zeros", "far dates", "no text"])
def test_odd_books_are_audited(home, kind):
    days = [f"2025-{month:02}-{day}" for month in range(1, 7) for day in (10, 11, 25)]
    home.entries = {
        "transfers": [paid(d, "Assets:Savings", n + 1) for n, d in enumerate(days)]
        + [paid("2025-06-26", "Expenses:Uncategorized", 77, "Kiosk")],
        "zeros": [paid(d, "Expenses:Rent", "0.00") for d in days],
        "far dates": [paid(d, "Expenses:Rent", n + 1) for n, d in enumerate(days)]
        + [paid(day, "Expenses:Rent", "9.50") for day in ("0001-01-01", "9999-12-31")],
        "no text": [paid(d, "Expenses:Rent", n + 1, "") for n, d in enumerate(days)],
    }[kind]
    expected = {"transfers": ["placeholder"], "far dates": ["wrong-year"]}.get(kind, [])
    found = home.audit(date.max)
    assert [finding.kind for finding in found] == expected, [f.message for f in found]


def test_a_reminder_for_an_active_account_without_a_recent_assertion(home):
    assert len(reminders(home, "no-recent-assertion")) == 1
    for account in "Assets:Bank", "Assets:Savings":
        home.reconcile(account, "2025-06-01")
    home.reconcile(CARD, "2025-01-01")
    [message] = reminders(home, "no-recent-assertion")
    assert f"{CARD} was last asserted on 2025-01-01" in message


def test_a_reminder_for_prices_of_what_is_still_held(home):
    home.insert(paid("2025-01-15", "Assets:Savings", "3 GLD {200.00 USD}", "Broker"))
    assert "no price" in reminders(home, "stale-price")[0]
    home.insert("2025-06-20 price GLD 210.00 USD\n")
    assert reminders(home, "stale-price") == []
    assert "2025-06-20" in reminders(home, "stale-price", date(2025, 9, 1))[0]
    home.insert(paid("2025-06-21", "Assets:Savings", "-3 GLD {200.00 USD}", "Broker"))
    assert reminders(home, "stale-price", date(2025, 9, 1)) == []


def test_a_reminder_for_what_has_long_been_open(home):
    home.insert(
        paid("2025-01-15", "Assets:Receivable", "80.00", "Ana", "Lent"),
        paid("2025-02-15", "Assets:Receivable", "55.00", "Bo", "Lent"),
        paid("2025-03-15", "Assets:Receivable", "-55.00", "Bo", "Paid back"),
        paid("2025-06-15", "Assets:Receivable", "70.00", "Cy", "Lent"),
        paid("2025-02-01", "Assets:Clearing", "-19.00", "PayPal"),
    )
    assert reminders(home, "long-open") == [
        "Assets:Clearing has 19.00 USD uncleared, the oldest since 2025-02-01.",
        "Assets:Receivable has 80.00 USD unpaid, the oldest since 2025-01-15.",
    ]


def test_checks_are_switched_off_and_on_again_by_account(home):
    home.change("2025-02", "Oak", " * ", " ! ")
    entry = home.change("2025-02", "Netflix", " * ", " ! ")
    home.tune('[accounts.Expenses]\noff = ["all"]\n[accounts."Expenses:Streaming"]\non = ["flag"]')
    home.only("flag", entry)
    home.tune('off = ["flag", "no-recent-assertion"]\n[accounts."Expenses:Typo"]')
    assert home.audit() == []
    assert not home.report.reminders
    assert "Expenses:Typo" in home.report.notes[0]


def test_checks_are_tuned_by_account(home):
    entry = home.change("2025-06", "Oak", "900.00", "945.00")
    home.tune('[accounts."Expenses:Rent"]\nprice_jump_percent = 3')
    home.only("price-jump", entry)
    home.tune('[accounts."Expenses:Dentist"]\nplaceholder = true')
    assert [finding.kind for finding in home.audit()] == ["placeholder"] * 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('off = ["dupes"]', "“dupes” is no check"),
        ('off = "flag"', "must be a list"),
        ("duplicate_days = -1", "from 0 to 60"),
        ('[accounts."Assets:Bank"]\nmin_us = 3', "“min_us” of Assets:Bank"),
        ("accounts = 3", "must hold tables"),
    ],
)
def test_tuning_that_makes_no_sense_is_refused(home, text, cause):
    home.tune(text)
    with pytest.raises(StoreError, match=cause):
        home.audit()


def test_an_id_and_its_dismissal_survive_edits_elsewhere(home):
    home.change("2025-02", "Netflix", "Streaming", "Rent")
    finding = home.only("wrong-category")
    home.head += "; a comment\n\n"
    home.insert(paid("2024-02-14", "Expenses:Restaurants", "33.17", "Trattoria"))
    moved = home.only("wrong-category")
    assert (moved.id, moved.lineno) == (finding.id, finding.lineno + 5)
    dismiss(home)
    assert home.audit() == []


@pytest.mark.parametrize("config", ['"{"mongo_uri":"%s"}"', "%s"])
def test_an_error_does_not_repeat_a_password(home, config):
    line = (
        '2024-01-01 custom "fava-extension" "fava_ext" ' + config % "mongodb://me:hunter2@localhost"
    )
    home.change("2025-02", "Oak", "Assets:Bank", f"Assets:Bank\n{line}")
    messages = [f.message for f in home.audit() if f.kind == "ledger-error"]
    assert messages
    assert "hunter2" not in "".join(messages)
