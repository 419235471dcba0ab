"""Payments that recur."""

from datetime import date

import pytest
from ledgers import USD, answer, paid, table, usd


@pytest.fixture(scope="module")
def habits(books_from):
    entries = [paid("2025-03-09", "Expenses:TV", -10, "Flix", "Refund")]
    entries += [paid(f"{year}-02-11", "Expenses:Cover", 240, "Shield") for year in (2024, 2025)]
    for month in range(1, 7):
        entries += [
            paid(f"2025-0{month}-05", "Expenses:TV", 10 if month < 5 else 12, "Flix"),
            paid(f"2025-0{month}-01", "Expenses:Rent", 800, None, f"Rent {month}/2025"),
            paid(f"2025-0{month}-02", "Income:Pay", -3000, "Acme"),
            paid(f"2024-0{month}-07", "Expenses:Gym", 30, "Gym"),
            paid(f"2025-0{month}-08", "Expenses:Food", 3**month, "Grocer"),
        ]
    return books_from(f"{USD}2024-01-01 price USD 0.5 EUR\n{''.join(entries)}")


MONTHLY = 'recurring | where Expenses and active and rhythm = "month"'


def test_recurring_payments_are_steady_and_still_running(habits):
    result = answer(habits, MONTHLY)
    assert table(result) == [("Expenses:Rent", usd(800)), ("Flix", usd(12))]
    assert result.amounts == usd(812)


def test_another_currency_converts_them(habits):
    result = answer(habits, f"{MONTHLY} | in EUR")
    assert table(result) == [("Expenses:Rent", {"EUR": 400}), ("Flix", {"EUR": 6})]
    assert result.amounts == {"EUR": 406}
    assert "USD" not in result.text


def test_unlike_rhythms_add_up_only_for_one_length_of_time(habits):
    running = "recurring | where Expenses and active"
    listed = answer(habits, running)
    assert (listed.count, listed.amounts, listed.log.doubts) == (3, None, {})
    assert answer(habits, f"{running} | sum").log.doubts
    assert answer(habits, f"{running} | sum by party").amounts is None
    for steps, number in (("get monthly", 832), ("sum monthly", 832), ("sum yearly", 9984)):
        result = answer(habits, f"{running} | {steps}")
        assert (result.amounts, result.log.doubts) == (usd(number), {})


def test_income_and_spending_have_no_total(habits):
    assert answer(habits, "recurring | where active | get monthly").amounts is None


def test_a_change_of_price(habits):
    result = answer(habits, "recurring | where has repriced | get rise")
    assert (result.name, result.amounts) == ("Flix", usd(2))
    assert answer(habits, "recurring | where rise > 0 | get repriced").date == date(2025, 5, 5)
    assert answer(habits, "recurring | any repriced in 2025-06").yes is False


@pytest.mark.parametrize(
    ("period", "days"),
    [
        ("2025-06-11..2025-07-31", ["2025-07-01", "2025-07-05"]),
        ("2025-08", ["2025-08-01", "2025-08-05"]),
        ("..2025-07-02", ["2025-07-01"]),
        ("2025-06-11..2025-06-30", []),
    ],
)
def test_what_is_due(habits, period, days):
    query = f"recurring in {period} | where Expenses and due in {period} | get due | sort"
    assert [str(row.date) for row in answer(habits, query).rows] == days


def test_a_subscription_that_stopped_says_when(habits):
    result = answer(habits, 'recurring | where payee = "Gym" | any active')
    assert (result.yes, result.amounts) == (False, None)
    assert result.text == "No: Gym (30.00 USD every month, last on 2024-06-07)."


def series_in(books, query="recurring | where Expenses and active"):
    return table(answer(books, query))


def test_an_employer_is_no_subscription(books_from):
    pay = '* "Acme"\n  Income:Pay  -3000 USD\n  Expenses:Tax  700 USD\n  Assets:Bank\n'
    books = books_from(USD + "".join(f"2025-0{month}-02 {pay}" for month in range(1, 7)))
    assert series_in(books) == []
    assert series_in(books, "recurring") == [("Acme", usd(3000))]


def test_bank_text_with_dates_is_one_series(books_from):
    days = [date(2023 + n // 12, n % 12 + 1, 5) for n in range(30)]
    entries = (paid(day, "Expenses:Net", 50, None, f"WEB PASS CA {day:%m/%d}") for day in days)
    assert series_in(books_from(USD + "".join(entries))) == [("WEB PASS CA", usd(50))]


def test_one_party_can_bill_two_things(books_from):
    prices = {3: 9, 8: 2}
    days = [(f"2025-0{month}-0{day}", prices[day]) for month in range(1, 7) for day in prices]
    books = books_from(USD + "".join(paid(day, "Expenses:Apps", n, "Pear") for day, n in days))
    assert series_in(books) == [("Pear", usd(9)), ("Pear", usd(2))]


def test_twice_a_month_is_24_times_a_year(books_from):
    days = [f"2025-0{month}-{day}" for month in range(1, 6) for day in (13, 28)]
    books = books_from(USD + "".join(paid(day, "Income:Pay", -100, "Acme") for day in days))
    assert answer(books, "recurring | sum yearly").amounts == usd(2400)
