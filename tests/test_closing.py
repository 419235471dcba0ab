from datetime import date

import pytest
from ledgers import answer, usd

from beancount_rag.ledger.closing import closing_transactions


def entry(day, narration, **numbers):
    """The last account takes what is left."""
    lines = [f"  {a.replace('_', ':')}  {f'{n} USD' if n else ''}" for a, n in numbers.items()]
    return "\n".join([f'{day} * "{narration}"', *lines, ""])


def trade(day):
    return (
        entry(day, "pay", Income_Salary=-5000, Assets_Bank=None)
        + entry(day, "food", Expenses_Food=300, Assets_Bank=None)
        + entry(day, "rent", Expenses_Rent=1000, Assets_Bank=None)
    )


def at_once(day):
    totals = {"Income_Salary": 5000, "Expenses_Food": -300, "Expenses_Rent": -1000}
    return entry(day, "X", **totals, Equity_Capital=None)


def one_each(day, into="Equity_Capital"):
    totals = {"Income_Salary": 5000, "Expenses_Food": -300, "Expenses_Rent": -1000}
    return "".join(entry(day, "X", **{account: n, into: None}) for account, n in totals.items())


def by_summary(day, summary="Equity_Sum"):
    return one_each(day, summary) + entry(day, "X", **{summary: 3700}, Equity_Capital=None)


def by_summary_under_income(day):
    return by_summary(day, "Income_Sum")


@pytest.fixture
def check(books_from):
    """Exactly the entries whose narration begins with X are closing entries."""

    def run(*parts):
        books = books_from("".join(parts))
        marked = {at for at, t in enumerate(books.transactions) if t.narration.startswith("X")}
        assert closing_transactions(books) == marked

    return run


@pytest.mark.parametrize("close", [at_once, one_each, by_summary, by_summary_under_income])
@pytest.mark.parametrize(
    "days",
    [
        ("2023-03-05", "2023-12-31", "2024-12-31", "2024-12-31"),
        ("2023-03-05", "2024-01-01", "2024-01-01", "2025-01-01"),
        ("2023-03-05", "2023-06-30", "2023-08-05", "2024-06-30"),
        ("2023-03-05", "2023-04-05", "2023-08-05", "2024-04-05"),
        ("2023-03-05", "2023-03-31", "2023-04-05", "2023-05-01"),
    ],
)
def test_two_periods_are_closed(check, close, days):
    check(trade(days[0]), trade(days[2]), close(days[1]), close(days[3]))


def test_closing_may_come_before_the_last_days_entries(check):
    check(at_once("2024-12-31"), trade("2024-12-31"))


def test_earlier_years_may_have_been_left_open(check):
    years = (trade(f"{year}-03-05") for year in (2022, 2023, 2024))
    check(*years, one_each("2024-01-01"), one_each("2025-01-01"))


def test_an_entry_added_to_a_closed_year_does_not_hide_the_closing(check):
    late = entry("2024-11-02", "found later", Expenses_Food=200, Assets_Bank=None)
    check(trade("2024-03-05"), late, at_once("2024-12-31"))
    check(trade("2024-03-05"), late, one_each("2024-12-31"))


@pytest.mark.parametrize("day", ["2024-06-12", "2024-12-31", "2025-01-01"])
def test_what_the_owner_paid_or_kept_is_no_closing(check, day):
    paid = entry(day, "paid myself", Expenses_Food=300, Equity_Capital=None)
    kept = entry(day, "kept", Income_Salary=-5000, Equity_Capital=None)
    private = entry(day, "private share", Expenses_Rent=-300, Equity_Capital=None)
    check(trade("2024-03-05"), paid, kept, private)


def test_an_opening_entry_is_no_closing(check):
    totals = {"Expenses_Food": 300, "Income_Salary": -5000}
    check(entry("2024-01-01", "so far", **totals, Equity_Retained=None), trade("2024-03-05"))


@pytest.mark.parametrize("day", ["2024-03-12", "2024-03-31"])
def test_a_refund_to_the_owner_is_no_closing(check, day):
    check(trade("2024-03-05"), entry(day, "returned", Expenses_Food=-300, Equity_Capital=None))


def test_a_reclassification_is_no_closing(check):
    moved = entry("2024-12-31", "moved", Expenses_Food=-300, Expenses_Rent=None)
    check(trade("2024-03-05"), moved)


def test_a_private_share_on_the_day_of_closing_still_counts(check):
    private = entry("2024-12-31", "private share", Expenses_Rent=-300, Equity_Capital=None)
    closing = one_each("2024-12-31").replace("-1000", "-700")
    check(trade("2024-03-05"), private, closing)


def test_books_without_transactions_have_none(check):
    check("2024-01-01 open Assets:Bank\n")


@pytest.mark.parametrize("close", [at_once, one_each, by_summary, by_summary_under_income])
@pytest.mark.parametrize("day", ["2024-12-31", "2025-01-01"])
def test_closing_cancels_no_figure(books_from, close, day):
    books = books_from(trade("2024-06-02") + close(day))
    for period in "", "in 2024":
        assert answer(books, f"spending {period} | sum").amounts == usd(1300)
        assert answer(books, f"income {period} | sum").amounts == usd(5000)
    assert answer(books, "spending | where Expenses:Rent | last").date == date(2024, 6, 2)
