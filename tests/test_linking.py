"""Ledgers that are kept in untidy ways, and the rules that hold whatever the models say."""

from datetime import date
from decimal import Decimal

import pytest

from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.place import Place
from beancount_rag.ask.parse.actions import START, following
from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.assistant import build_snapshot
from beancount_rag.settings import Settings

LEDGER = """
option "operating_currency" "USD"
2024-03-01 * "Pay"
  Expenses:Taxes:Y2024:Federal  300 USD
  Assets:Checking  700 USD
  Income:Salary
2025-03-01 * "Pay"
  Expenses:Taxes:Y2025:Federal  400 USD
  Assets:Checking  600 USD
  Income:Salary
2025-04-10 * "Filing for 2024"
  Expenses:Taxes:Y2024:Federal  55 USD
  Assets:Checking
2025-05-01 * "Flyers"
  Expenses:Outreach:Printing  20 USD
  Assets:Checking
2025-05-02 * "Forms"
  Expenses:Office:Printing  7 USD
  Assets:Checking
2025-05-03 * "POS BRICKWELL 0041"
  comment: "screws and hinges for the new door, bought at Brickwell by the caretaker"
  Expenses:Repairs  31 USD
  Assets:Checking
2025-06-03 * "POS BRICKWELL 0077"
  Expenses:Repairs  12 USD
  Assets:Checking
2025-06-04 * "Tiler & Son" "Roof"
  Expenses:Repairs  500 USD
  Assets:Checking
2025-06-05 * "Corner Cafe" "Flat white"
  Expenses:Coffee  4 USD
  Assets:Checking
2025-07-01 * "Put aside"
  Assets:Savings  90 USD
  Assets:Checking
2025-07-02 * "Fair"
  Expenses:SpringEvent  60 USD
  Assets:Checking
"""


@pytest.fixture(scope="module")
def pipeline(books_from):
    return Pipeline(build_snapshot(books_from(LEDGER), Settings()))


@pytest.fixture
def ask(pipeline):
    return lambda question: pipeline.answer(Request(question, date(2025, 10, 15)))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("how much did we spend on printing?", 27),
        ("how much did we spend at Brickwell?", 43),
        ("how much federal tax did I pay in tax year 2024?", 355),
        ("how much did I move from checking to savings?", 90),
    ],
)
def test_the_ledgers_own_shape_is_followed(ask, question, expected):
    assert ask(question).amounts == {"USD": Decimal(expected)}


def test_a_year_of_taxes_is_doubtful_where_days_and_accounts_disagree(ask):
    answer = ask("how much federal tax did I pay in 2025?")
    assert (answer.status, answer.amounts) == ("flagged", {"USD": 455})
    assert any("tax year" in note for note in answer.notes)


def test_who_gets_a_name(ask):
    assert ask("who did we pay for the roof?").name == "Tiler & Son"


@pytest.mark.parametrize(
    "question",
    ["how much did I spend at Blue Bottle Roasters?", "what did we spend on events in 2024?"],
)
def test_a_guessed_name_gives_no_sure_figure(ask, question):
    assert ask(question).status != "answered"


def test_a_remark_in_metadata_is_no_name(pipeline):
    links = Linker(pipeline.snapshot, source="metadata").links(
        "Brickwell", Place("spending", "total")
    )
    assert [link.is_nothing for link in links] == [True]


@pytest.mark.parametrize(
    ("actions", "is_allowed"),
    [
        ("step:sum clause:per/1 column:month", True),
        ("step:sum clause:per/1 column:tag", False),
        ("step:top clause:count/1 slot:count", True),
        ("step:top clause:count/1 slot:topic", False),
        ("step:in/1 slot:currency", True),
        ("step:where/1 slot:currency", False),
    ],
)
def test_the_grammar_knows_what_each_place_takes(actions, is_allowed):
    pending = START
    for name in ["from:spending", *actions.split()]:
        pending = pending and following(pending, name)
    assert (pending is not None) == is_allowed
