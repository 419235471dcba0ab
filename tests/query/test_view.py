"""Fava's filters and currency hold for every source, and "Open in Query" says how it differs."""

from decimal import Decimal
from pathlib import Path

import beanquery
import pytest
from ledgers import USD, answer, paid, span

from beancount_rag.query import shown_bql as shown
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.text_parser import from_text
from beancount_rag.query.view import View, applied

ROLES = {"Assets:Bank": "cash", "Assets:Broker": "investments", "Assets:Receivable": "receivable"}
WITH_MONEY = [name for name, source in SOURCES.items() if source.main]


@pytest.fixture(scope="module")
def ledger(books_from):
    manual = (Path(__file__).parents[2] / "docs/reference/queries.beancount").read_text()
    return books_from(f'{manual}\n2025-01-05 document Assets:Bank "{Path(__file__).as_posix()}"\n')


def seen(books, text, view):
    query, notes = applied(from_text(text), view)
    return answer(books, query, roles=ROLES), notes


@pytest.mark.parametrize("source", SOURCES)
def test_the_time_filter_holds(ledger, source):
    assert seen(ledger, f"{source} | count", View())[0].count
    result, notes = seen(ledger, f"{source} | count", View(span("2019-01-01", "2019-12-31")))
    assert (result.count, notes) == (0, ["Fava's time filter (in 2019) applies."])


@pytest.mark.parametrize("view", [View(account="Assets:Elsewhere"), View(filter="#elsewhere")])
@pytest.mark.parametrize("source", [name for name in SOURCES if name != "prices"])
def test_the_other_filters_hold(ledger, source, view):
    measure = "sum spent" if source == "budgets" else "count"
    result, (note,) = seen(ledger, f"{source} | {measure}", view)
    assert not result.count
    assert not any((result.amounts or {}).values())
    assert note.startswith("Fava's filters apply")


def test_no_filter_is_claimed_for_prices(ledger):
    result, notes = seen(ledger, "prices | count", View(filter="#elsewhere"))
    assert (result.count, notes) == (answer(ledger, "prices | count").count, [])


@pytest.mark.parametrize("source", WITH_MONEY)
def test_the_currency_holds(ledger, source):
    result, notes = seen(ledger, f"{source} | last", View(conversion="EUR"))
    assert [*result.amounts] == ["EUR"]
    assert notes == ["Fava's currency switch applies: in EUR."]


@pytest.mark.parametrize("text", ["spending | count", "notes", "balances | sum units"])
def test_no_conversion_is_claimed_where_there_is_no_money(ledger, text):
    assert seen(ledger, text, View(conversion="EUR"))[1] == []


def opened(books, text):
    """The last cell of each row on Fava's Query page, and what is said of them."""
    bql, differs = shown.shown_bql(from_text(text), answer(books, text))
    connection = beanquery.connect(
        "beancount:", entries=books.entries, errors=[], options=books.options
    )
    return [row[-1] for row in connection.execute(bql).fetchall()], differs


def numbers(cells):
    return [sum(position.units.number for position in cell) for cell in cells]


def test_income_opens_as_the_same_positive_figure(ledger):
    cells, differs = opened(ledger, "income in 2025 | sum")
    assert (numbers(cells), differs) == ([Decimal(3160)], None)


def test_a_balance_trend_opens_as_balances(ledger):
    text = "balances in 2025-01..2025-04 | where Assets:Bank | sum by month"
    cells, differs = opened(ledger, text)
    assert numbers(cells) == [row.amounts["USD"] for row in answer(ledger, text).rows]
    assert differs == shown.SKIPS_PERIODS


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("spending | sum", shown.UNCONVERTED),
        ("balances | where Assets:Broker | sum", shown.UNCONVERTED),
        ("income | median", shown.LISTS),
        ("transactions | where flagged", shown.LISTS),
        ("income in 2025 | sum per month", shown.ONLY_SUMS),
        ("income | sum by month | running", shown.ONLY_SUMS),
        ("income | sum by payee | top 1", shown.EVERY_ROW),
        ("income | sum by weekday", shown.UNGROUPED),
    ],
)
def test_any_difference_is_named(ledger, text, said):
    cells, differs = opened(ledger, text)
    assert cells
    assert differs == said


def test_a_filter_that_many_entries_pass_is_left_to_fava(books_from):
    books = books_from(USD + paid("2024-01-05", "Expenses:Food", 1, marks="#trip") * 101)
    assert opened(books, 'spending | fava "" "#trip" | sum')[1] == shown.NEEDS_FILTERS
