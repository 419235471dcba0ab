"""Follow-ups and corrections edit the query before them, whoever wrote it."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from beancount_rag import Assistant, Settings
from beancount_rag.ask.correction import Correction
from beancount_rag.errors import CorrectionError
from beancount_rag.text.periods import Period

TODAY = date(2025, 10, 15)
YEAR_2024 = Period(date(2024, 1, 1), date(2024, 12, 31))
MEDIAN = "spending in 2025 | where Expenses:Food and amount > 40 | median"
SURPLUS = "(income in 2025) - (spending in 2025)"
RENT_RISE = "(spending in 2025 | where Expenses:Home) - (spending in 2024 | where Expenses:Home)"
MARCH = "spending | where date >= 2025-03-01 and date < 2025-04-01 | sum"
SHOPS = (
    'compare(spending | where payee = "Lidl", spending | where payee = "Aldi",'
    ' spending | where payee = "Bolt")'
)


@pytest.fixture(scope="module")
def assistant():
    return Assistant(Path(__file__).parent / "fixtures/home.beancount", Settings(prose=False))


@pytest.fixture
def after(assistant):
    """Asks a follow-up to a written query."""
    return lambda query, question: assistant.ask(
        question, today=TODAY, history=[("", Correction(query=query))]
    )


def figures(answer):
    return [sum(row.amounts.values()) for row in answer.rows]


@pytest.mark.parametrize(
    ("query", "follow_up", "expected"),
    [
        (MEDIAN, "and in 2024?", "60"),
        (MEDIAN, "over 60", "75"),
        (MEDIAN, "only at Lidl", "80"),
        (MEDIAN, "what about rent?", "950"),
        (SURPLUS, "in 2024", "2040"),
        (RENT_RISE, "and groceries?", "55.25"),
        ("spending | sum", "on weekends", "1065.50"),
        ('spending | where payee = "Lidl" | last', "in 2024", "60"),
        ("invoices | where unpaid | sum outstanding", "over 500", "650"),
        ('spending | where about "eating out" | sum', "in May", "70"),
    ],
)
def test_a_follow_up_keeps_all_that_it_does_not_change(after, query, follow_up, expected):
    answer = after(query, follow_up)
    assert (answer.status, answer.amounts) == ("answered", {"EUR": Decimal(expected)}), answer.text


@pytest.mark.parametrize(
    ("query", "follow_up", "expected"),
    [
        (MARCH, "in 2024", "960"),
        (SURPLUS, "excluding rent", "3568.25"),
        ('spending | where weekday = "Tuesday" | sum', "what about groceries?", "140"),
        ("spending in 2025 | where Expenses:Food:Groceries | sum", "excluding March", "35.25"),
    ],
)
def test_a_follow_up_to_an_unusual_query_is_right_or_doubtful(after, query, follow_up, expected):
    answer = after(query, follow_up)
    assert answer.status == "flagged" or answer.amounts == {"EUR": Decimal(expected)}, answer.text


def test_a_follow_up_that_changes_nothing_is_doubtful(after):
    assert after("spending in 2025 | sum", "and in 2025?").status == "flagged"


@pytest.mark.parametrize(("words", "status"), [("tent", "answered"), ("campfire", "flagged")])
def test_a_written_search_that_finds_only_look_alikes_is_doubtful(assistant, words, status):
    answer = assistant.query(f'spending | where mentions "{words}" | sum', today=TODAY)
    assert (answer.status, answer.amounts) == (status, {"EUR": 199})


def test_only_narrows_every_side(after):
    assert figures(after(SHOPS, "only food")) == [140, Decimal("35.25"), 0]


def test_a_new_grouping_keeps_the_measure_and_both_sides(after):
    assert after(MEDIAN, "by month").reading.query.endswith("median by month")
    assert figures(after(SURPLUS, "by month"))[:2] == [3100, -950]
    assert sum(figures(after(RENT_RISE, "by month"))) == 50


@pytest.mark.parametrize(
    ("query", "follow_up"),
    [
        ("2 + 3", "in 2024"),
        (SHOPS, "and rent?"),
        ("prices | where commodity = VWCE | last", "excluding Lidl"),
        ("budgets in 2025-03 | sum left", "at Lidl"),
        ("accounts", "over 100"),
        ("spending | sum by party | top 3", "the bottom 3"),
    ],
)
def test_a_follow_up_that_cannot_be_applied_is_never_sure(after, query, follow_up):
    assert after(query, follow_up).status != "answered"


@pytest.mark.parametrize(
    ("query", "change", "expected"),
    [
        (MEDIAN, {"accounts": ["Expenses:Home"]}, "950"),
        (SURPLUS, {"accounts": ["Expenses:Home"]}, "3200"),
        ("invoices | where unpaid | sum", {"accounts": ["Assets:Receivable"]}, "650"),
        (MARCH, {"period": YEAR_2024}, "960"),
        (RENT_RISE, {"period": YEAR_2024}, "900"),
    ],
)
def test_a_correction_keeps_all_that_it_does_not_change(assistant, query, change, expected):
    answer = assistant.ask("", today=TODAY, correction=Correction(query=query, **change))
    assert answer.amounts == {"EUR": Decimal(expected)}, answer.text


@pytest.mark.parametrize(
    ("query", "change"),
    [
        ("2 + 3", {"period": YEAR_2024}),
        ("2 + 3", {"accounts": ["Expenses:Home"]}),
        ("prices | last", {"accounts": ["Expenses:Home"]}),
    ],
)
def test_a_correction_that_cannot_be_applied_is_refused(assistant, query, change):
    with pytest.raises(CorrectionError, match="cannot be given"):
        assistant.ask("", today=TODAY, correction=Correction(query=query, **change))
