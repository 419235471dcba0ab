"""Picks, comparisons and plans in two steps, against values worked out by hand."""

from datetime import date
from decimal import Decimal

import pytest
from beancount_rag.planning.plan import Aggregate, Bind, Compare, Pick, Rank, Select
from ledgers import USD, answer, having, held, paid, span, spending, table, usd

FEBRUARY, MARCH = span("2024-02-01", "2024-02-29"), span("2024-03-01", "2024-03-31")


@pytest.fixture(scope="module")
def home(books_from):
    return books_from(
        f"{USD}2024-01-01 price EUR 2 USD\n2024-01-01 price USD 100 JPY\n"
        + paid("2024-01-01", "Income:Job", -5000, "Boss")
        + paid("2024-02-05", "Expenses:Food", 200, "Grocer")
        + paid("2024-02-06", "Expenses:Fun", 50, "BYTES Ltd")
        + paid("2024-03-05", "Expenses:Food", 150, "Grocer", marks="#fair")
        + paid("2024-03-09", "Expenses:Tech", 900, "Bytes", "Laptop", "#fair")
        + paid("2024-04-12", "Expenses:Power", 80, "Volt", "Bill for Q1")
        + paid("2024-05-02", "Expenses:Food", "100 EUR", "Markt")
        + paid("2024-05-03", "Expenses:Fun", "5000 JPY", "Arcade")
        + paid("2024-11-20", "Expenses:Gifts", "700 INR", "Bazaar", "Scarf for April")
        + paid("2025-09-03", "Expenses:Power", 90, "Volt", "Prepaid")
    )


def total(books, period, under="Expenses", measure="sum"):
    return Aggregate(spending(books, under, period=period), measure)


def test_first_last_and_largest(home):
    food = spending(home, "Expenses:Food")
    first = answer(home, Pick(food, "first"))[0]
    assert first.text == "The first transaction in Expenses:Food: 2024-02-05, Grocer, 200.00 USD."
    assert answer(home, Pick(food, "last"))[0].amounts == {"EUR": 100}
    assert answer(home, Pick(spending(home), "largest"))[0].name == "Bytes"


def test_a_transaction_is_told_by_its_expense_and_not_by_both_sides(home):
    result, _ = answer(
        home, Pick(Select(frozenset(home.accounts), (having("tags", "fair"),)), "find")
    )
    assert result.text == (
        "Found 2 transactions tagged #fair, dated 2024-03-05 to 2024-03-09, 1,050.00 USD in all."
    )


def test_an_invoice_and_its_payment_are_not_added_up(books_from):
    invoice = paid("2024-01-05", "Assets:Owed", 50, "Acme", source="Income:Work")
    books = books_from(USD + invoice + paid("2024-02-05", "Assets:Owed", -50, "Acme"))
    for accounts in (books.accounts, ["Assets:Owed"]):
        result, _ = answer(books, Pick(Select(frozenset(accounts)), "find"))
        assert result.text.endswith(", dated 2024-01-05 to 2024-02-05.")
        assert result.amounts is None


def test_a_bill_belongs_to_the_quarter_it_is_for(home):
    def exists(under, first, last):
        return answer(home, Pick(spending(home, under, period=span(first, last)), "exists"))

    first, _ = exists("Expenses:Power", "2024-01-01", "2024-03-31")
    assert (first.yes, first.date) == (True, date(2024, 4, 12))
    second, notes = exists("Expenses:Power", "2024-04-01", "2024-06-30")
    assert second.text == "No: there is no transaction in Expenses:Power in 2024-Q2."
    assert notes == ["Left out “Bill for Q1” of 2024-04-12: it is for another period."]
    assert exists("Expenses:Power", "2024-04-01", "2024-04-30")[0].yes
    assert exists("Expenses:Power", "2025-09-01", "2025-09-30")[0].yes
    assert exists("Expenses:Gifts", "2024-11-01", "2024-11-30")[0].yes


def test_a_difference_is_the_first_minus_the_second(home):
    sides = (total(home, period, "Expenses:Food") for period in (MARCH, FEBRUARY))
    result, _ = answer(home, Compare(*sides, "difference"))
    assert (result.amounts, result.percent) == (usd(-50), -25)
    assert table(result) == [("2024-03", usd(150)), ("2024-02", usd(200))]
    assert result.text == (
        "Spending on Expenses:Food in March 2024 (150.00 USD) is 50.00 USD (25.00%)"
        " less than in February 2024 (200.00 USD)."
    )


@pytest.mark.parametrize(
    ("how", "yes", "name"), [("more", True, "2024-03"), ("less", False, "2024-02")]
)
def test_more_and_less(home, how, yes, name):
    result, _ = answer(home, Compare(total(home, MARCH), total(home, FEBRUARY), how))
    assert (result.yes, result.name) == (yes, name)


def test_shares(home):
    food = total(home, MARCH, "Expenses:Food")
    assert answer(home, Compare(food, total(home, MARCH), "share"))[0].percent == Decimal("14.29")
    nothing = total(home, span("2020-01-01", "2020-12-31"))
    assert answer(home, Compare(food, nothing, "share"))[0].percent is None


def test_why_names_only_what_moved_that_way(home):
    result, _ = answer(home, Compare(total(home, MARCH), total(home, FEBRUARY), "why"))
    assert result.text.endswith("The largest change is Expenses:Tech (900.00 USD).")
    assert [row.amounts["USD"] for row in result.rows] == [900, -50, -50]
    assert [entry.narration for entry in result.evidence] == ["Laptop"]


def test_why_compares_both_sides_in_one_currency(home):
    in_euros = total(home, span("2024-05-02", "2024-05-02"))
    result, _ = answer(home, Compare(in_euros, total(home, FEBRUARY), "why"))
    assert table(result) == [("Expenses:Fun", usd(-50))]


def test_a_side_without_a_price_gets_no_verdict(home):
    rupees = total(home, span("2024-11-01", "2024-11-30"))
    result, _ = answer(home, Compare(rupees, total(home, FEBRUARY), "more"))
    assert (result.yes, result.amounts) == (None, None)
    assert "cannot be compared" in result.text


@pytest.mark.parametrize(
    ("passes", "expected"),
    [("month", 1050), ("tag", 1050), ("before", 400), ("after", 80), ("payee", 950)],
)
def test_the_first_step_narrows_the_second(home, passes, expected):
    laptop = Pick(spending(home, "Expenses:Tech"), "last")
    plan = Bind(laptop, passes, total(home, span(None, "2024-04-30")))
    result, _ = answer(home, plan, spellings={"BYTES Ltd": "Bytes", "Bytes": "Bytes"})
    assert result.amounts == usd(expected)
    assert "Laptop" in result.steps[0]


@pytest.mark.parametrize(
    ("passes", "expected"), [("before", 4600), ("after", 3700), ("month", 3700)]
)
def test_a_balance_around_an_event_keeps_its_history(home, passes, expected):
    laptop, balance = Pick(spending(home, "Expenses:Tech"), "last"), held(home)
    for then in Aggregate(balance, "balance"), Rank(Aggregate(balance, "balance", "account")):
        assert answer(home, Bind(laptop, passes, then))[0].amounts == usd(expected)


def test_the_peak_month_can_be_the_first_step(home):
    peak = Rank(Aggregate(spending(home), "sum", "month"))
    plan = Bind(peak, "month", Aggregate(spending(home, "Expenses:Food")))
    assert answer(home, plan)[0].amounts == usd(150)


def test_a_first_step_that_leads_nowhere_gives_no_figure(home):
    untagged = Pick(spending(home, "Expenses:Power"), "first")
    missing = Pick(spending(home, "Expenses", having("payees", "Nobody")), "first")
    for anchor, cause in (untagged, "has no tag"), (missing, "found nothing"):
        result, _ = answer(home, Bind(anchor, "tag", Aggregate(spending(home))))
        assert result.amounts is None
        assert cause in result.text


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
