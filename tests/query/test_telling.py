"""The headline and the text of each shape of result."""

from datetime import date, timedelta

import pytest
from ledgers import USD, answer, paid, usd

from beancount_rag.query.sentence.account_groups import briefly


@pytest.fixture(scope="module")
def home(books_from):
    return books_from(
        f"{USD}2025-01-01 price EUR 1 USD\n"
        + paid("2025-01-01", "Income:Pay", -3000, "Acme", "Salary")
        + paid("2025-01-05", "Expenses:Rent", 1200, "Oak", "Rent")
        + paid("2025-01-09", "Expenses:Food", 50, "Grocer")
        + paid("2025-02-09", "Expenses:Food", 150, "Grocer")
        + paid("2025-02-10", "Expenses:Fun", 20, "Cinema")
        + paid("2025-03-01", "Assets:Euros", "2000 EUR @ 1 USD", None, "Exchange")
    )


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("spending in 2025-01 | sum", "Spending in January 2025: 1,250.00 USD."),
        ("spending in 2024 | sum", "Spending in 2024: nothing is recorded."),
        ("spending in 2024", "Expense transactions in 2024: none."),
        (
            "spending in 2025 | where Expenses:Food",
            "Transactions on Expenses:Food in 2025:"
            " 2 transactions from 2025-01-09 to 2025-02-09, 200.00 USD in all.",
        ),
        ("spending | where Expenses:Rent | any", "Yes: 2025-01-05, Oak, “Rent”, 1,200.00 USD."),
        (
            "spending in 2025 | any amount > 5000",
            "No: no expense transaction in 2025 has an amount over 5000.",
        ),
        (
            "spending in 2025 | top skip 1",
            "The second largest expense transaction in 2025: 2025-02-09, Grocer, 150.00 USD.",
        ),
        (
            "spending in 2025 | sum by payee | where value > 100",
            "Spending in 2025 by payee, only those over 100: Oak (1,200.00 USD) and"
            " Grocer (200.00 USD). That is 2 payees, 1,400.00 USD in all.",
        ),
        (
            "share(spending in 2025-01, income in 2025-01)",
            "Spending in January 2025 as a share of income in January 2025:"
            " 41.67% (1,250.00 USD of 3,000.00 USD).",
        ),
        (
            "(spending | last date) - (spending | first date)",
            "The latest date of expense transactions less the first date of expense transactions:"
            " 36 days (from 2025-01-05 to 2025-02-10).",
        ),
        (
            "(spending in 2025-02 | sum by account) - (spending in 2025-01 | sum by account)",
            "Spending in February 2025 (170.00 USD) is 1,080.00 USD (86.40%) less than spending in"
            " January 2025 (1,250.00 USD). The largest differences are Expenses:Rent"
            " (-1,200.00 USD), Expenses:Food (100.00 USD) and Expenses:Fun (20.00 USD).",
        ),
    ],
)
def test_text(home, query, text):
    assert answer(home, query).text == text


def test_the_largest_purchase_has_an_amount_a_date_and_a_name(home):
    result = answer(home, "spending | top")
    assert (result.amounts, result.date, result.name) == (usd(1200), date(2025, 1, 5), "Oak")


def test_a_comparison_is_the_first_less_the_second(home):
    result = answer(home, "(spending in 2025-02) > (spending in 2025-01)")
    assert (result.yes, result.amounts, result.name) == (False, usd(-1080), "2025-01")
    assert [row.label for row in result.rows] == ["2025-02", "2025-01"]


def test_transactions_over_an_amount_include_payments(home):
    result = answer(home, "transactions in 2025 | where amount > 1000")
    found = {leg.transaction.narration for leg in result.evidence.legs(home)}
    assert (result.count, found) == (3, {"Salary", "Rent", "Exchange"})


def test_income_spending_and_transfers_have_no_total(home):
    listed = answer(home, "transactions")
    assert (listed.count, listed.amounts, listed.log.doubts) == (6, None, {})
    assert answer(home, "transactions | sum").log.doubts


@pytest.mark.parametrize("source", ["spending", "transactions"])
def test_a_long_list_keeps_its_total_when_one_entry_has_cashback(books_from, source):
    days = (date(2022, 1, 1) + timedelta(number) for number in range(1100))
    cashback = paid("2025-03-01", "Expenses:Food", 20) + "  Income:Cashback  -1 USD\n"
    books = books_from(USD + "".join(paid(day, "Expenses:Food", 10) for day in days) + cashback)
    result = answer(books, f'{source} | where payee = "Shop"')
    assert (result.count, result.amounts) == (1101, usd(11020))


def test_compared_breakdowns_stand_side_by_side_with_the_unchanged_last(books_from):
    books = books_from(
        USD
        + "".join(paid(f"2025-0{month}-05", "Expenses:Rent", 900) for month in (1, 2))
        + paid("2025-01-09", "Expenses:Food", 50)
        + paid("2025-02-10", "Expenses:Fun", 80)
    )
    query = "(spending in 2025-02 | sum by account) - (spending in 2025-01 | sum by account)"
    assert [(row.label, row.amounts, row.sides) for row in answer(books, query).rows] == [
        ("Expenses:Fun", usd(80), {"2025-02": usd(80), "2025-01": usd(0)}),
        ("Expenses:Food", usd(-50), {"2025-02": usd(0), "2025-01": usd(50)}),
        ("Expenses:Rent", usd(0), {"2025-02": usd(900), "2025-01": usd(900)}),
    ]


def test_a_trend_of_net_income_has_both_sides_where_they_make_its_figures(home):
    assert [row.sides for row in answer(home, "profit in 2025-Q1 | sum by month").rows] == [
        {"Income": usd(3000), "Expenses": usd(1250)},
        {"Income": usd(0), "Expenses": usd(170)},
        {"Income": usd(0), "Expenses": usd(0)},
    ]
    for other in ("sum by month | running", "mean by month", "count by month"):
        assert not any(row.sides for row in answer(home, f"profit in 2025-Q1 | {other}").rows)


@pytest.mark.parametrize(
    ("query", "amount"),
    [("received in 2025 | sum", 5000), ("recurring | where Income | sum yearly", 12000)],
)
def test_vacation_hours_stay_out_of_money(books_from, query, amount):
    hours = "  Income:Vacation  -5 VACHR\n  Assets:Vacation  5 VACHR\n"
    months = (paid(f"2025-0{m}-20", "Income:Pay", -1000, "Acme") + hours for m in range(1, 6))
    result = answer(books_from(USD + "".join(months)), query)
    assert result.amounts == usd(amount)
    assert "Left out, as no money: VACHR." in result.log.notes


@pytest.mark.parametrize(
    ("tails", "said"),
    [
        ("Food Rent", "Expenses:Food and Expenses:Rent"),
        ("Home:Rent Home:Power Home:Water", "Rent, Power and Water under Expenses:Home"),
        ("Office:Food Events:Food Travel:Food", "Food (3 accounts under Expenses)"),
        ("A:Tea B:Tea Jam Egg Ham Oil", "Tea, Jam, Egg and others (6 accounts under Expenses)"),
    ],
)
def test_a_group_of_accounts_is_named_briefly(tails, said):
    assert briefly([f"Expenses:{tail}" for tail in tails.split()], "and", 4) == said
