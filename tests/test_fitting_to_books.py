"""Queries fitted to how a ledger is kept, and readings that agree with each other."""

from datetime import date
from decimal import Decimal

import pytest
from ledgers import paid

from beancount_rag.ask.judge.attempts import attempt
from beancount_rag.ask.judge.doubts import _is_dated_by_itself
from beancount_rag.ask.link.candidates import Candidate
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.lookup import Lookup
from beancount_rag.ask.link.shaping import NOT_IN_UNITS, Shaper
from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.assistant import build_snapshot
from beancount_rag.query.text_parser import read_query
from beancount_rag.query.view import View
from beancount_rag.settings import Settings

TODAY = date(2025, 10, 15)
LEDGER = (
    'option "operating_currency" "GBP"\n'
    + paid("2024-04-05", "Income:Interest", "-1 GBP", "Bank")
    + paid("2024-04-06", "Income:Interest", "-20 GBP", "Bank")
    + paid("2025-04-05", "Income:Interest", "-300 GBP", "Bank")
    + paid("2025-04-06", "Income:Interest", "-4000 GBP", "Bank")
    + paid("2025-02-01", "Expenses:Roof", "640 GBP", "Slaters")
    + paid("2025-03-01", "Expenses:Food", "10 GBP", "Corner shop")
    + paid("2025-03-02", "Expenses:Food", "15 GBP", "Market")
    + """
2025-01-01 * "Alder" "Gift"
  Assets:Wallet  5 ETH {1000 GBP}
  Income:Gifts
2025-05-01 * "Birch" "Grant"
  Assets:Wallet  -1.5 ETH {1000 GBP}
  Expenses:Grants
2025-06-01 * "Cedar" "Prize, with the network's fee"
  Assets:Wallet  -0.51 ETH {1000 GBP}
  Expenses:Prizes  500 GBP
  Expenses:Fees  10 GBP
"""
)


@pytest.fixture(scope="module")
def snapshot(books_from):
    return build_snapshot(books_from(LEDGER), Settings())


@pytest.fixture(scope="module")
def run(snapshot):
    context = Linker(snapshot).context(TODAY)

    def shaped(text):
        shaper = Shaper(Lookup(context), frozenset())
        query = shaper.shaped(read_query(text))
        return attempt(Candidate(query, caveats=tuple(shaper.caveats)), context, View())

    return shaped


@pytest.mark.parametrize(
    ("query", "units"),
    [
        ("spending | where commodity = ETH and Expenses:Grants | sum units", "1.5"),
        ('income | where commodity = ETH and payee = "Alder" | sum units', "5"),
    ],
)
def test_what_was_paid_in_coins_is_counted_in_coins(run, query, units):
    one = run(query)
    assert (one.result.amounts, one.candidate.caveats) == ({"ETH": Decimal(units)}, ())


def test_coins_that_also_paid_a_fee_are_doubted(run):
    one = run("spending | where commodity = ETH and Expenses:Prizes | sum units")
    assert one.candidate.caveats == (NOT_IN_UNITS,)


@pytest.mark.parametrize(
    "period", ["the 2024/25 tax year", "last tax year", "the tax year 6 April 2024 to 5 April 2025"]
)
def test_a_tax_year_is_that_of_the_currency(snapshot, period):
    answer = Pipeline(snapshot).answer(Request(f"interest earned in {period}", TODAY))
    assert (answer.status, answer.amounts) == ("answered", {"GBP": 320})


@pytest.mark.parametrize(
    ("account", "meant", "given", "agrees"),
    [
        ("Roof", "last payee", "sum by payee", True),
        ("Roof", "sum by payee", "last payee", True),
        ("Roof", "last date", "sum by payee", False),
        ("Food", "sum by payee", "last payee", False),
        ("Food", "last payee", "first payee", False),
    ],
)
def test_two_readings_agree_if_they_tell_the_same(run, account, meant, given, agrees):
    one, other = (run(f"spending | where Expenses:{account} | {step}") for step in (meant, given))
    assert one.is_answered_by(other) == agrees


@pytest.mark.parametrize(("inner", "expected"), [("Food", True), ("Roof", False)])
def test_a_period_may_not_leave_out_the_entry_that_dates_it(inner, expected):
    period = f"before(spending | where Expenses:{inner} | last)"
    query = read_query(f"spending in {period} | where Expenses:Food | sum")
    assert _is_dated_by_itself(query) == expected


BUSINESS = (
    'option "operating_currency" "USD"\n'
    + paid("2025-01-10", "Income:Interest", -7, "Bank")
    + paid("2025-01-20", "Assets:Broker:Cash", 500, "", "Top up")
    + "".join(
        paid(f"2025-0{month}-01", "Expenses:Software", 15 if month > 3 else 5, "Zapper")
        for month in range(1, 10)
    )
    + paid("2025-01-11", "Expenses:AmazonWebServices", 9, "", "AWS EMEA")
    + paid("2025-01-12", "Expenses:Supplies", 40, "", "AMAZON MKTPL 2K4 SEATTLE WA")
    + paid("2025-01-13", "Expenses:Supplies", 25, "", "POS 0617 THE HOME DEPOT 1950 CHICAGO IL")
    + paid("2025-02-01", "Expenses:Wages", 100, "Ada Quill")
    + paid("2025-02-02", "Expenses:Wages", 200, "Bo Marsh")
    + paid("2025-03-01", "Expenses:Rent", 300, "Kestrelworks")
    + paid("2025-04-01", "Expenses:Rent", 400, "Foundry Lofts")
    + """
2025-02-01 * "Dogwood" "Design" ^inv-1
  Assets:Receivable  900 USD
  Income:Design
2025-03-01 * "Dogwood" "Payment" ^inv-1
  Assets:Bank  900 USD
  Assets:Receivable
2025-01-01 event "location" "Leeds"
2025-03-05 * "Buy"
  Assets:Broker:VTI  2 VTI {100 USD}
  Assets:Broker:Cash
"""
)


@pytest.fixture(scope="module")
def ask(books_from):
    pipeline = Pipeline(build_snapshot(books_from(BUSINESS), Settings()))
    return lambda text: pipeline.answer(Request(text, TODAY))


@pytest.mark.parametrize(
    ("question", "amount"),
    [
        ("how much did I invoice in 2025?", 900),
        ("what was my income in 2025?", 907),
        ("how much did we spend at Home Depot?", 25),
        ("how much did I pay into the broker account in 2025?", 500),
    ],
)
def test_a_total_has_only_what_its_words_take_in(ask, question, amount):
    assert ask(question).amounts == {"USD": amount}


def test_a_name_beside_a_question_about_events_is_no_fault(ask):
    assert "Leeds" in ask("Dogwood wants to know. List my location events").text


def test_a_part_that_exceeds_its_whole_is_not_sure(ask):
    answer = ask("what percent of software was rent?")
    assert answer.status != "answered" or answer.percent <= 100


def test_one_account_is_broken_down_by_payee(ask):
    assert [row.label for row in ask("wages by account").rows] == ["Bo Marsh", "Ada Quill"]


def test_an_average_shows_its_months(ask):
    answer = ask("average software per month from March to April 2025")
    assert answer.amounts == {"USD": 10}
    assert [row.amounts["USD"] for row in answer.rows] == [5, 15]


@pytest.mark.parametrize(
    ("question", "amount"),
    [
        ("how much did we spend at Amazon?", 49),
        ("what is Zapper costing us a month?", 15),
        ("we may move out of Kestrelworks soon, how much rent have we paid them altogether?", 300),
    ],
)
def test_a_figure_other_than_the_one_meant_is_not_sure(ask, question, amount):
    answer = ask(question)
    assert answer.status == "flagged" or answer.amounts == {"USD": amount}
