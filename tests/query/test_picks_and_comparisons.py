"""Picks, comparisons and queries in two steps, against values worked out by hand."""

from datetime import date
from decimal import Decimal

import pytest
from ledgers import USD, answer, paid, span, table, usd

FOOD = "where Expenses:Food"
LAPTOP = "spending | where Expenses:Tech | last"


@pytest.fixture(scope="module")
def home(books_from):
    return books_from(
        f"{USD}2024-01-01 price EUR 2 USD\n2024-01-01 price USD 100 JPY\n"
        + paid("2024-01-01", "Income:Job", -5000, "Boss")
        + paid("2024-02-05", "Expenses:Food", 200, "Grocer")
        + paid("2024-02-06", "Expenses:Fun", 50, "BYTES")
        + paid("2024-03-05", "Expenses:Food", 150, "Grocer", marks="#fair")
        + paid("2024-03-09", "Expenses:Tech", 900, "Bytes", "Laptop", "#fair")
        + paid("2024-04-12", "Expenses:Power", 80, "Volt", "Bill for Q1")
        + paid("2024-05-02", "Expenses:Food", "100 EUR", "Markt")
        + paid("2024-05-03", "Expenses:Fun", "5000 JPY", "Arcade")
        + paid("2024-11-20", "Expenses:Gifts", "700 INR", "Bazaar", "Scarf for April")
        + paid("2025-09-03", "Expenses:Power", 90, "Volt", "Prepaid")
    )


def test_first_last_and_largest(home):
    assert answer(home, f"spending | {FOOD} | first").text.endswith(
        "2024-02-05, Grocer, 200.00 USD."
    )
    assert answer(home, f"spending | {FOOD} | last").amounts == {"EUR": 100}
    assert answer(home, "spending | top").date == date(2024, 3, 9)


def test_a_transaction_is_told_by_its_expense_and_not_by_both_sides(home):
    result = answer(home, "transactions | where #fair")
    assert (result.count, result.amounts) == (2, usd(1050))


def test_an_invoice_and_its_payment_are_not_added_up(books_from):
    invoice = paid("2024-01-05", "Assets:Owed", 50, "Acme", source="Income:Work")
    books = books_from(USD + invoice + paid("2024-02-05", "Assets:Owed", -50, "Acme"))
    result = answer(books, "transactions")
    assert (result.count, result.amounts) == (2, None)


def test_a_bill_belongs_to_the_quarter_it_is_for(home):
    def found(condition):
        return answer(home, f"spending | where {condition} | any").yes

    assert found("Expenses:Power and covers in 2024-Q1")
    assert not found("Expenses:Power and covers in 2024-Q2")
    assert found("Expenses:Gifts and covers in 2024-11")


def test_a_difference_is_the_first_minus_the_second(home):
    result = answer(home, f"(spending in 2024-03 | {FOOD}) - (spending in 2024-02 | {FOOD})")
    assert (result.amounts, result.percent) == (usd(-50), -25)
    assert table(result) == [("2024-03", usd(150)), ("2024-02", usd(200))]
    assert result.text == (
        "Spending on Expenses:Food in March 2024 (150.00 USD) is 50.00 USD (25.00%)"
        " less than spending on Expenses:Food in February 2024 (200.00 USD)."
    )


@pytest.mark.parametrize(("sign", "yes", "name"), [(">", True, "2024-03"), ("<", False, "2024-02")])
def test_more_and_less(home, sign, yes, name):
    result = answer(home, f"(spending in 2024-03) {sign} (spending in 2024-02)")
    assert (result.yes, result.name) == (yes, name)


def test_shares(home):
    food = f"spending in 2024-03 | {FOOD}"
    assert answer(home, f"share({food}, spending in 2024-03)").percent == Decimal("14.29")
    assert answer(home, f"share({food}, spending in 2020)").percent is None


def by_account(first, second):
    return f"(spending in {first} | sum by account) - (spending in {second} | sum by account)"


def test_a_difference_of_breakdowns_leads_with_the_largest_change(home):
    result = answer(home, by_account("2024-03", "2024-02"))
    assert [row.amounts["USD"] for row in result.rows] == [900, -50, -50]
    assert result.name == "Expenses:Tech"
    assert result.evidence.citations(home, {})[0].entry.narration == "Laptop"


def test_both_breakdowns_are_taken_in_one_currency(home):
    changes = dict(table(answer(home, by_account("2024-05-02", "2024-02"))))
    assert changes == {"Expenses:Fun": usd(-50), "Expenses:Food": usd(0)}


def test_a_side_without_a_price_gets_no_sure_verdict(home):
    result = answer(home, "(spending in 2024-11) > (spending in 2024-02)")
    assert any("INR" in doubt for doubt in result.log.doubts)


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (f"spending in month({LAPTOP})", 1050),
        (f"spending | where tag in ({LAPTOP} | get tag)", 1050),
        (f"spending in before({LAPTOP})", 400),
        (f"spending in after({LAPTOP}) | where date < 2024-05", 80),
        (f"spending | where payee in ({LAPTOP} | get payee)", 950),
        (f"balances in before({LAPTOP})", 4600),
        (f"balances in month({LAPTOP})", 3700),
    ],
)
def test_the_first_step_narrows_the_second(home, selection, expected):
    result = answer(home, f"{selection} | sum")
    assert result.amounts == usd(expected)
    assert len(result.steps) == 2


def test_the_peak_month_can_be_the_first_step(home):
    peak = "spending | sum by month | top"
    assert answer(home, f"spending in ({peak}) | {FOOD} | sum").amounts == usd(150)


def test_a_first_step_that_leads_nowhere_gives_no_figure(home):
    result = answer(home, "spending in month(spending in 2020 | first) | sum")
    assert result.amounts is None
    assert "found nothing" in result.text


@pytest.mark.parametrize(
    ("period", "grain", "earlier"),
    [
        (("2025-01-01", "2025-06-30"), None, ("2024-07-01", "2024-12-31")),
        (("2025-03-01", "2025-03-31"), None, ("2025-02-01", "2025-02-28")),
        (("2025-03-01", "2025-03-30"), "month", ("2025-02-01", "2025-02-28")),
        (("2025-02-01", "2025-02-28"), "year", ("2024-02-01", "2024-02-29")),
        (("2025-03-11", "2025-03-20"), None, ("2025-03-01", "2025-03-10")),
    ],
)
def test_the_period_before(period, grain, earlier):
    assert span(*period).earlier(grain) == span(*earlier)


def test_the_winner_of_each_group_is_listed_under_that_group(home):
    rows = answer(home, f"spending in 2024-02..2024-03 | {FOOD} | top within month").rows
    assert [(row.label, row.amounts) for row in rows] == [
        ("2024-02", usd(200)),
        ("2024-03", usd(150)),
    ]
