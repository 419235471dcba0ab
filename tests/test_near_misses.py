"""Names that are nearly another's, and words that seem left over and are not."""

from datetime import date
from decimal import Decimal

import pytest
from ledgers import USD, paid

from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.assistant import build_snapshot
from beancount_rag.settings import Settings
from beancount_rag.text.thesaurus import are_rivals

LEDGER = (
    USD
    + paid("2025-01-05", "Expenses:Home:Insurance", 120, "Northgate Mutual")
    + paid("2025-02-01", "Expenses:Software", 9, "Trello", "Boards")
    + paid("2025-03-01", "Expenses:Software", 30, "Pinwheel", "Pinwheel CRM seat")
    + paid("2025-04-01", "Expenses:Software", 30, "Pinwheel", "Pinwheel CRM seat")
    + paid("2025-04-02", "Expenses:Vet", 70, "Paws Clinic")
    + paid("2025-06-02", "Expenses:Vet", 45, "Paws Clinic")
    + paid("2025-05-02", "Expenses:Repairs", 300, "Riverstone Builders")
    + paid("2025-05-03", "Income:Sponsors:USD", -500, "Alder")
    + paid("2025-05-04", "Income:Sponsors:USD", -400, "Birch")
    + paid("2025-05-05", "Income:Sponsors:EUR", "-600 EUR", "Cedar")
    + paid("2025-05-06", "Expenses:Dental:Insurance", 3, "Employer")
    + paid("2025-05-07", "Expenses:Vacation", "8 VACHR", "Employer")
    + paid("2024-05-08", "Expenses:Taxes:Y2024", 900, "Employer")
    + paid("2025-05-08", "Expenses:Taxes:Y2025", 901, "Employer")
    + '2025-06-01 * "Dogwood" "Design"\n  Assets:Receivable:Clients  200 USD\n  Income:Design\n'
    + "2025-01-01 price EUR 1 USD\n"
)


@pytest.fixture(scope="module")
def ask(books_from):
    pipeline = Pipeline(build_snapshot(books_from(LEDGER), Settings()))
    return lambda text, *before: pipeline.answer(Request(text, date(2025, 10, 15), before))


@pytest.mark.parametrize(
    "question",
    [
        "what did we pay Asana in 2025?",
        "how much have we paid for car insurance?",
        "how much did we pay Riverstate Builders?",
        "how much did we spend on software at Paws Clinic?",
        "when did I last go to the dentist?",
        "how much did I spend on travel in 2025?",
        "which category grew most this year?",
        "who is my biggest client?",
    ],
)
def test_a_near_miss_gives_no_sure_figure(ask, question):
    assert ask(question).status != "answered"


def test_a_word_that_holds_for_every_entry_is_not_unused(ask):
    answer = ask("Nobody opens the CRM any more. How much has Pinwheel cost us?")
    assert (answer.amounts, answer.unused) == ({"USD": 60}, ())


def test_sub_accounts_for_currencies_are_not_the_sponsors(ask):
    assert ask("which sponsor gave the most?").name == "Cedar"


def test_one_entry_does_not_surely_become_the_total(ask):
    answer = ask("how much was it", "when was the last vet visit?")
    assert answer.status != "answered" or answer.amounts == {"USD": Decimal(45)}


def test_days_are_no_amount(ask):
    assert ask("vet past 150 days").amounts == {"USD": 45}


@pytest.mark.parametrize(
    ("phrase", "name", "expected"),
    [
        ("car insurance", "Home:Insurance", True),
        ("car insurance", "Insurance", False),
        ("car insurance", "Insurance:Auto", False),
        ("bank fees", "Financial:Fees", False),
    ],
)
def test_rivals_are_two_kinds_of_one_thing(phrase, name, expected):
    assert are_rivals(phrase, name) == expected
