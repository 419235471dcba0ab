"""Requests for a report, through the shipped tagger and the real reports."""

import json
from datetime import date
from decimal import Decimal

import pytest
from click.testing import CliRunner
from ledgers import USD, paid, span, usd

from beancount_rag import Assistant, Correction
from beancount_rag.cli import main
from beancount_rag.mcp.answers import paged
from beancount_rag.store import Store
from beancount_rag.text.dates.ahead import length_ahead, next_such

TODAY = date(2026, 1, 5)
MONTHS = [f"2025-{month:02}" for month in range(1, 13)]
#: Each month takes 500.00 from the bank, which holds 4,100.00 at the end.
LEDGER = "".join(
    [
        USD + 'plugin "beancount.plugins.auto_accounts"\n',
        paid("2024-12-31", "Equity:Opening", -10000, None, "Opening", source="Assets:Checking"),
        *(
            paid(f"{month}-{day}", account, amount, payee, source="Assets:Checking")
            for month in MONTHS
            for day, account, amount, payee in (
                (10, "Expenses:Rent", 1400, "Oak Lettings"),
                (20, "Expenses:Groceries", 100, "Grocer"),
                (28, "Income:Salary", -1000, "Northwind"),
            )
        ),
        paid("2024-12-31", "Equity:Opening", -100, None, "Opening", source="Assets:Savings"),
        "2025-12-01 balance Assets:Checking 4500 USD\n2025-12-01 balance Assets:Savings 100 USD\n",
    ]
)


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    path = tmp_path_factory.mktemp("requests") / "main.beancount"
    path.write_text(LEDGER)
    return path


@pytest.fixture(scope="module")
def ask(ledger):
    assistant = Assistant(ledger)
    return lambda question, **more: assistant.ask(question, today=TODAY, **more)


def request_of(answer):
    report = answer.to_json()["report"]
    return report and report["request"]


@pytest.mark.parametrize(
    ("question", "request_"),
    [
        ("How did October go?", {"report": "review", "period": "2025-10"}),
        ("year in review", {"report": "review", "period": "2025"}),
        (
            "P&L for Q4 2025 vs Q3 2025",
            {"report": "review", "sections": ["statement"]}
            | {"period": "2025-Q4", "against": "2025-Q3"},
        ),
        (
            "tax summary for 2025 on a cash basis",
            {"report": "tax", "period": "2025", "basis": "cash"},
        ),
        (
            "when will checking be lowest?",
            {"report": "forecast", "question": "lowest", "accounts": ["Assets:Checking"]},
        ),
        (
            "kann ich mir 1.500 im März leisten?",
            {"report": "forecast", "question": "afford", "period": "2026-03", "amount": "1500"},
        ),
        ("how much did I spend in December?", None),
        ("how was December for groceries?", None),
        ("when was checking lowest in 2025?", None),
    ],
)
def test_a_request_goes_to_its_report_and_a_question_does_not(ask, question, request_):
    assert request_of(ask(question)) == request_


def test_a_review_has_the_result_and_a_query_that_gives_it_again(ask):
    answer = ask("how was December?")
    assert (answer.status, answer.amounts) == ("answered", usd(-500))
    assert ask("", correction=Correction(query=answer.query)).amounts == usd(-500)


def test_a_model_is_given_the_report_as_text_and_a_program_as_json(ask):
    reply = paged(ask("income statement for December"), 0, 0, 1)
    assert "Rent" in json.loads(reply.content[0].text)["report"]
    assert reply.structured_content["report"]["period"]["last"] == "2025-12-31"


def test_a_forecast_has_its_headline_and_is_no_fact(ask):
    due, runway = ask("what is due in the next 30 days?"), ask("how long will the money last?")
    assert (due.amounts, due.count) == (usd(1500), 2)
    assert (runway.date, runway.count) == (date(2026, 7, 10), Decimal("6.1"))
    assert "expected" in due.text
    assert runway.text.startswith("On these assumptions")


def test_a_bare_amount_or_date_asks_for_the_same_report_again(ask):
    first = "can I afford 200 in March?"
    assert ask(first).yes is True
    larger = ask("what about 9,000?", history=[first])
    assert (larger.yes, larger.follows, request_of(larger)["period"]) == (False, True, "2026-03")
    assert request_of(ask("and November?", history=["how was December?"]))["period"] == "2025-11"
    assert request_of(ask("how was December?", history=[first]))["report"] == "review"


@pytest.mark.parametrize(
    ("question", "yes"),
    [
        ("would 200 in March put me in the red?", False),
        ("would 9,000 in March put me in the red?", True),
        ("can I spend 200 in March without going into the red?", True),
    ],
)
def test_yes_answers_the_question_as_it_was_put(ask, question, yes):
    assert ask(question).yes is yes


def test_a_condition_that_is_left_out_leaves_a_doubt_and_no_headline(ask):
    answer = ask("how long will the money last if I lose my job?")
    assert (answer.status, answer.unused, answer.date) == ("flagged", ("if I lose my job",), None)
    assert answer.text.startswith("Leaving out “if I lose my job”")


def test_what_is_unreconciled_cites_the_entries_after_the_last_assertion(ask):
    answer = ask("what is unreconciled?")
    assert (answer.count, {one.entry.date.month for one in answer.entries}) == (3, {12})
    assert "unreconciled accounts (1)" in ask("what's left to close December").text


@pytest.mark.parametrize(
    "conversation",
    [
        ["Did I have any wash sales?"],
        ["can I deduct my rent?"],
        ["any wash sales?", "and in 2024?"],
    ],
)
def test_tax_law_is_declined_and_never_denied(ask, conversation):
    answer = ask(conversation[-1], history=conversation[:-1])
    assert (answer.status, answer.yes, "tax law" in answer.text) == ("declined", None, True)


def test_the_command_prints_the_report_and_does_not_queue_it(ledger):
    def run(*more):
        arguments = ["ask", str(ledger), *more, "--today", str(TODAY)]
        return CliRunner().invoke(main, arguments, catch_exceptions=False).stdout

    assert "December 2025 in review" in run("how was December?")
    assert json.loads(run("can I afford 300 a month?", "--json"))["status"] == "flagged"
    assert not Store(ledger).flagged()


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("3 months", None, "2026-04-05"),
        ("les 30 prochains jours", "2026-01-05", "2026-02-03"),
        ("the rest of the year", None, "2026-12-31"),
        ("三个月后", None, "2026-04-05"),
        ("right now", "2026-01-05", "2026-01-05"),
    ],
)
def test_a_length_of_time_counts_from_today(words, first, last):
    assert length_ahead(words, TODAY) == span(first, last)


def test_only_a_period_without_an_anchor_moves_ahead():
    march = span("2025-03-01", "2025-03-31")
    assert next_such("in March", march, TODAY, (12, 31)) == span("2026-03-01", "2026-03-31")
    assert next_such("last March", march, TODAY, (12, 31)) == march
    assert length_ahead("3 rainy months", TODAY) is None
