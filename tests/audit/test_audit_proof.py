"""What a running balance and a passing assertion clear, and where they point."""

import re
from decimal import Decimal

import pytest
from household import CARD
from ledgers import paid
from test_audit_precedents import fixed, squeezed

from beancount_rag.history.proof.noted import numbers_in

BANK = "Assets:Bank"
NOTES = {
    "metadata": lambda n: f'\n  memo: "${n:,} at 2 pm"',
    "German": lambda n: (
        '\n  info: "Umsatz 7, Saldo ' + f'{n:,} EUR"'.translate(str.maketrans(",.", ".,"))
    ),
    "a number": lambda n: f"\n  yue: {n} USD",
    "a comment": lambda n: f"; 余额{n}",
}


def note_balances(home, style="metadata", account=BANK, sign=1):
    """Notes the balance on each of the account's entries as they now stand."""
    total = Decimal("5000.00")
    for at, entry in enumerate(home.entries):
        if entry.endswith(f"  {account}\n"):
            total -= Decimal(re.search(r"(\S+) USD", entry)[1])
            home.entries[at] = entry.replace("\n", NOTES[style](sign * total) + "\n", 1)


def meal(day, amount):
    return paid(day, "Expenses:Restaurants", amount, "Bistro")


@pytest.mark.parametrize("style", NOTES)
def test_a_running_balance_points_at_a_mistyped_amount_and_mends_it(home, style):
    home.insert(meal("2025-03-14", "61.14"))
    note_balances(home, style)
    home.write()
    sound = home.file.read_text()
    finding = home.only("running-balance", home.change("2025-03", "Bistro", " 61.14", " 16.14"))
    assert finding.is_use == 1
    assert squeezed(fixed(home)) == squeezed(sound)


def test_a_card_whose_debt_is_noted_as_positive(home):
    note_balances(home, account=CARD, sign=-1)
    home.only("running-balance", home.change("2025-03", "Netflix", " 12.99", " 12.69"))


@pytest.mark.parametrize("proof", ["running balance", "assertions", "none"])
def test_what_the_bank_bears_out_is_no_mistake(home, proof):
    home.insert(home.entry("2024-05", "Trattoria"))
    home.change("2024-08", "Oak", "900.00", "90.00")
    home.change("2024-11", "Initech", "-3000.00", "3000.00")
    home.remove("2025-01", "Oak")
    if proof == "running balance":
        note_balances(home)
    elif proof == "assertions":
        home.reconcile(BANK, "2025-04-01")
    doubts = {"duplicate", "slipped-decimal", "reversed-sign", "missing-payment"}
    assert {finding.kind for finding in home.audit()} == (doubts if proof == "none" else set())


def test_a_pad_clears_nothing(home):
    home.head += "2000-01-01 open Equity:Opening\n"
    copy = home.insert(home.entry("2024-05", "Trattoria"))
    home.insert(f"2024-01-01 pad {BANK} Equity:Opening\n", f"2025-04-01 balance {BANK} 1.00 USD\n")
    home.only("duplicate", copy)


def test_a_mistyped_balance_and_another_order_within_a_day_are_no_finding(home):
    home.insert(meal("2025-03-01", "12.40"), meal("2025-03-01", "7.15"))
    note_balances(home)
    home.change("2024-06", "Oak", '"$', '"$1')
    home.change("2025-06-26", "savings", '"$', '"$7')
    home.entries.reverse()
    assert home.audit() == []


def test_each_of_several_reversed_entries_in_a_row_is_found(home):
    amounts = {"2025-03-14": "33.68", "2025-03-15": "57.96", "2025-03-16": "91.64"}
    home.insert(*(paid(day, "Expenses:Books", n, f"Shop {day}") for day, n in amounts.items()))
    note_balances(home)
    wrong = [home.change(day, "Shop", f" {n} USD", f" -{n} USD") for day, n in amounts.items()]
    found = [(finding.kind, finding.lineno) for finding in home.audit()]
    assert sorted(found) == [("reversed-sign", home.line(entry)) for entry in wrong]


def test_a_copy_of_a_daily_fare_is_known_by_its_balance(home):
    days = [f"2025-03-{day:02}" for day in range(2, 24)]
    home.insert(*(paid(day, "Expenses:Transit", "2.75", "Metro") for day in days + days[::2]))
    note_balances(home)
    finding = home.only("duplicate", home.insert(home.entry("2025-03-11", "Metro")))
    assert "same running balance" in finding.message


def test_an_entry_left_out_breaks_the_balance_at_the_next(home):
    home.insert(meal("2025-03-24", "48.37"))
    note_balances(home)
    home.remove("2025-03", "Bistro")
    finding = home.only("running-balance", home.entry("2025-03", "Initech"))
    assert "48.37 USD more" in finding.message


@pytest.mark.parametrize("noted", [True, False])
def test_several_entries_in_a_row_with_last_years_date(home, noted):
    days = [f"2025-01-0{day}" for day in range(2, 8)]
    home.entries = [entry for entry in home.entries if entry[:10] not in days]
    home.insert(*(meal(day, f"2{day[-1]}.4{day[-1]}") for day in days))
    if noted:
        note_balances(home)
    for day in days:
        home.change(day, "Bistro", "2025-", "2024-")
    if noted:
        home.entries.sort(key=lambda entry: entry[:10])
    assert {finding.fix.label for finding in home.audit()} == {
        f"Change the date to {day}" for day in days
    }


def test_a_failing_assertion_lists_its_rivals_and_blames_the_unusual_entry_first(home):
    home.entries = [entry.replace("900.00", "538.90") for entry in home.entries]
    home.insert(paid("2025-03-14", "Expenses:Groceries", "61.14", "Fresh Market"))
    other = home.insert(paid("2025-03-20", "Expenses:Books", "27.30", "Stall"))
    home.reconcile(BANK, "2025-03-01", "2025-04-01")
    entry = home.change("2025-03-14", "61.14", "61.14", "16.14")
    finding = home.only("failed-assertion")
    assert [place.lineno for place in finding.related] == [home.line(entry), home.line(other)]
    assert "should be 61.14" in finding.message
    assert "should be 72.30" in finding.message


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("$1,515.31", "1515.31"),
        ("Saldo: -1.234,56 EUR", "-1234.56"),
        ("solde 1 234,56 €", "1234.56"),
        ("Bal:1,23,456.78", "123456.78"),
        ("CHF 1'200.50", "1200.50"),
        ("12,50-", "-12.50"),
        ("($12.00)", "-12.00"),
        ("残高12,000円", "12000"),
    ],
)
def test_a_balance_is_read_as_banks_write_it(text, number):
    assert numbers_in(text) == [Decimal(number)]
