"""The period in review, on a ledger whose figures can be worked out by hand."""

from datetime import date
from decimal import Decimal

import pytest
from ledgers import USD, paid, span
from report_ledger import HOSTILE, TODAY, numbers, rows, tables

from beancount_rag.assistant import build_snapshot
from beancount_rag.audit.run import audit_ledger
from beancount_rag.errors import ReportError
from beancount_rag.query.view import View
from beancount_rag.reports.making import make_report
from beancount_rag.reports.request import ReviewRequest
from beancount_rag.review.queue import Queue
from beancount_rag.settings import Settings

STATEMENT = ("statement",)


def test_the_last_month_stands_beside_the_one_before_and_a_year_earlier(december):
    assert december.title == "December 2025 in review"
    assert tables(december, "statement")[0].columns[1:] == [
        *("December 2025", "November 2025", "Change", "December 2024")
    ]
    found = rows(december, "statement")
    assert found["Income"] == numbers("4040 3000 1040 3000")
    assert found["Spending"] == numbers("2305 1680 625 1702")
    assert found["Result"] == numbers("1735 1320 415 1298")
    assert found["Food itself"] == numbers("55 0 55 0")
    assert found["Taxes"] == numbers("600 600 0 600")
    assert "Left out, as no money: HOURS." in december.notes
    assert not december.doubts


@pytest.mark.parametrize("key", ["statement", "changes"])
def test_rows_add_up_to_the_row_above_them(december, key):
    table, checked = tables(december, key)[0].rows, 0
    for place, row in enumerate(table):
        later = table[place + 1 :]
        end = next((n for n, other in enumerate(later) if other.depth <= row.depth), len(later))
        if parts := [other for other in later[:end] if other.depth == row.depth + 1]:
            for column, cell in enumerate(row.cells):
                assert cell.amounts["USD"] == sum(p.cells[column].amounts["USD"] for p in parts)
            checked += 1
    assert checked >= 3


def test_the_largest_change_names_who_it_went_to(december):
    found = rows(december, "changes")
    assert found["Travel"] == numbers("500 0 500")
    assert (found[HOSTILE], found["Taxi"]) == (numbers("400 0 400"), numbers("100 0 100"))


def test_cash_goes_from_opening_to_closing(december):
    bridge = {label: cell for label, (cell,) in rows(december, "cash", 1).items()}
    opening, *moves, closing = bridge.values()
    assert opening + sum(moves) == closing == rows(december, "cash")["All cash"][-1]
    assert bridge["Investments, at cost"] == 1480
    # 950 EUR rose by ten cents each.
    assert bridge["Exchange rates and rounding"] == 95


def test_budgets_include_their_children(december):
    assert rows(december, "budgets") == {"Expenses:Food": numbers("100 127 -27 127")}


def test_what_is_owed_is_aged_by_party(december):
    assert rows(december, "owed") == {
        "Assets:Receivable": [700, None, None, 500, 1200, 500],
        "Birch Ltd": [700, None, None, None, 700, None],
        "Ash Press": [None, None, None, 500, 500, 500],
    }
    assert rows(december, "owed", 1) == {"Liabilities:CreditCard": [46]}


def test_new_ended_and_dearer_payments_are_told_and_payslips_are_none(december):
    assert {party: own[1:] for party, own in rows(december, "recurring").items()} == {
        "Tunes": ["New", date(2025, 10, 7), "month", 9, None],
        "Oak": ["Dearer", date(2025, 12, 2), "month", 1050, 50],
        "Gym": ["Ended", date(2025, 10, 28), "month", 30, None],
    }


@pytest.mark.parametrize(("years", "is_told"), [((2023, 2024), False), ((2022, 2023, 2024), True)])
def test_two_payments_a_year_apart_do_not_end(books_from, tmp_path, years, is_told):
    fees = "".join(paid(f"{year}-03-01", "Expenses:Fees", 25, "Registry") for year in years)
    books = books_from(USD + fees + paid("2025-12-31", "Expenses:Food", 9))
    request, snapshot = (
        ReviewRequest(("recurring",), "2025"),
        build_snapshot(books, Settings(), most=0),
    )
    report = make_report(request, snapshot, Queue(tmp_path / "main.beancount"), TODAY)
    assert bool(tables(report, "recurring")) is is_told


def test_what_is_left_to_close(december, reported, studio, studio_snapshot):
    assert [count for (count,) in rows(december, "to-close").values()] == [1, 1, 0]
    assert rows(december, "to-close", 1)["Assets:Bank:Savings"] == ["2025-12-01", 1]
    audit_ledger(studio, studio_snapshot.books, TODAY, Settings())
    audited = reported(ReviewRequest(("to-close",)))
    assert any("Unknown shop" in entry for entry in rows(audited, "to-close", 2))
    earlier = reported(ReviewRequest(("to-close",), "2024-06"))
    assert rows(earlier, "to-close")["Open findings of the audit"] == [0]


@pytest.mark.parametrize(
    ("against", "spent"), [(None, "1114 1009 105 1000"), ("2025-11", "1114 1009 105")]
)
def test_a_month_that_is_not_over_is_held_against_as_many_days(reported, against, spent):
    report = reported(ReviewRequest(STATEMENT, "this month", against), today=date(2025, 12, 10))
    assert tables(report, "statement")[0].columns[2] == "2025-11-01 to 2025-11-10"
    assert rows(report, "statement")["Spending"] == numbers(spent)


def test_any_two_periods_can_be_compared_at_a_depth(reported):
    report = reported(ReviewRequest(STATEMENT, "November 2025", "2024-Q1", depth=4))
    assert report.title == "Income statement, November 2025"
    assert rows(report, "statement")["Y2024:Federal"] == numbers("0 1800 -1800")


def test_favas_filters_and_currency_apply(reported):
    view = View(span("2025-01-01", "2025-12-31"), "", "#work", "EUR")
    report = reported(ReviewRequest(), view)
    assert rows(report, "statement")["Spending"][0] == {"EUR": Decimal(50)}
    assert rows(report, "to-close")["Flagged entries"] == [0]
    assert (report.title, report.currency) == ("2025 in review", "EUR")


def test_stale_books_are_reviewed_where_they_end_and_later_months_are_in_doubt(reported):
    later = date(2028, 5, 1)
    assert reported(ReviewRequest(STATEMENT), today=later).period == span(
        "2025-12-01", "2025-12-31"
    )
    empty = reported(ReviewRequest(STATEMENT, "last month"), today=later)
    assert empty.summary == "No income or spending is recorded in April 2028."
    assert empty.doubts == ["The books end on 2026-01-08, before this period."]


@pytest.mark.parametrize(
    ("asked", "view", "message"),
    [
        (ReviewRequest(period="2025-13"), None, "this is no period"),
        (ReviewRequest(period="next year"), None, "after today"),
        (ReviewRequest(period="0001"), None, "between the years"),
        (ReviewRequest(("cashflow",)), None, "no section “cashflow”. It has statement, changes"),
        (ReviewRequest(), View(conversion="JPY"), "no price by which to convert to JPY"),
    ],
)
def test_a_senseless_request_says_why(reported, asked, view, message):
    with pytest.raises(ReportError, match=message):
        reported(asked, view)
