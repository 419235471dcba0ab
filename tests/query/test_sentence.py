"""A query's sentence is plain English, and leaves out nothing that changes the figure."""

from itertools import product

import pytest

from beancount_rag.query.sentence import to_sentence
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.text_parser import from_text


def said(query):
    return to_sentence(from_text(query))


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        ("invoices | where overdue | get outstanding", "Amount outstanding on overdue invoices"),
        ("recurring | where active | get monthly", "Monthly amount of active recurring payments"),
        ("prices | where commodity = OAK | last", "The latest price of OAK"),
        ('paid in 2025 | where payee = "Ash" | sum', "Money paid to Ash in 2025"),
        ("debts in 2025-06 | sum", "Amount owed at the end of June 2025"),
        ("spending in last 90 days | sum per week", "Average weekly spending in the last 90 days"),
        (
            "sales in 2025 | where not long_term | sum gain",
            "Realised gain on short-term sales in 2025",
        ),
        ("budgets | any left < 0", "Whether any budget in the current period is over budget"),
        (
            "spending in 2025 | where Expenses:Food and not #rome"
            ' and not has meta("receipt") | sum',
            "Spending on Expenses:Food in 2025, not tagged #rome and without “receipt” metadata",
        ),
        (
            "(spending in 2025 | sum by account) - (spending in 2024 | sum by account) | top",
            "The account with the highest change in spending from 2024 to 2025",
        ),
        (
            "profit in 2025 | sum by month | where value < 0 | count",
            "Number of months whose net income in 2025 is under 0",
        ),
        (
            "balances on (spending in 2025 | top) | sum",
            "Net worth on the date of the largest expense transaction in 2025",
        ),
    ],
)
def test_sentence(query, sentence):
    assert said(query) == sentence


CONDITIONS = [
    *("Expenses:A", "account is Expenses:A", "not Expenses:A", "with Expenses:A"),
    *("not with Expenses:A", "with not Expenses:A", "#a", "^a", "#a and #b", "#a or #b"),
    *("not (#a and #b)", "not #a and #b", "(#a or ^b) and ^c", "#a or (^b and ^c)", "has tag"),
    *('payee = "a"', 'party = "a"', 'payee contains "a"', 'text contains "a"', 'narration = "a"'),
    *('mentions "a"', 'mentions "a" literally', 'mentions "a" loosely', 'about "a"'),
    *("amount > 5", "amount >= 5", "amount = 5", "amount > 5 EUR", "size > 5", "units > 5"),
    *("date in 2025", "date < 2025", "date <= 2025", "covers in 2025", "flagged", "not flagged"),
    *('meta("a") = 1', 'account_meta("a") = 1', 'has meta("a")', "payee in (income)"),
]
STEPS = [
    *("sum", "sum units", "count", "distinct payee", "mean", "median", "min", "max", "first"),
    *("last", "sum per month", "sum per fiscal_year", "count per month", "sum by month"),
    *("sum by month | mean", "sum by month | running", "sum by month | change", "running"),
    *("sum by level(account, 2) | top", "sum by level(account, 3) | top", "sum by account | top"),
    *("count by bucket(amount, 10)", "count by bucket(amount, 10, 20)", "top 2", "bottom 2"),
    *("top 2 skip 1", "top 2 within month", "top 2 of date", "top 2 | sum", "top 2 | count"),
    *("sort", "sort descending", "sort date", "any", "any amount > 5", "all amount > 5"),
    *("sum | in EUR", "sum | in cost", "sum | in units", 'fava "A" "" | sum', 'fava "" "A" | sum'),
    *("sum by payee | where value > 5", "where amount > 5 | sum by payee", "sum by payee, year"),
    *("sum by payee | where count > 5 | count", "sum by payee | where value > 5 | count"),
]


def assert_all_differ(queries):
    seen = {}
    for query in queries:
        assert seen.setdefault(said(query), query) == query


def test_each_condition_and_step_shows():
    assert_all_differ(f"spending | where {c} | {s}" for c, s in product(CONDITIONS, STEPS))


@pytest.mark.parametrize("step", ["sum", "count", "last", "any", "top"])
def test_each_source_and_period_shows(step):
    periods = ("", "in 2025", "in 2025-03", "in ..2024", "in last month")
    assert_all_differ(f"{name} {period} | {step}" for name, period in product(SOURCES, periods))


def test_a_long_list_of_names_is_whole():
    names = [f"Expenses:A{number}" for number in range(12)]
    sentence = said(f"spending | where account in [{', '.join(names)}] | sum")
    assert all(name in sentence for name in names)
