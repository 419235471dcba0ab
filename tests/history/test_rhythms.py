from datetime import date, timedelta
from itertools import accumulate, islice

import pytest

from beancount_rag.history.rhythms import rhythm_of


def days(*gaps):
    return [date(2024, 1, 31) + timedelta(n) for n in accumulate(gaps, initial=0)]


@pytest.mark.parametrize(
    ("gaps", "name"),
    [
        ((7, 7, 8, 6), "week"),
        ((14, 17, 14, 15), "fortnight"),
        ((29, 31), "month"),
        ((29, 0, 31, 61, 30), "month"),
        ((91, 92), "quarter"),
        ((366,), "year"),
        ((), None),
        ((30,), None),
        ((7, 7), None),
        ((3, 30, 31, 50, 12), None),
    ],
)
def test_the_rhythm_of_some_days(gaps, name):
    rhythm = rhythm_of(reversed(days(*gaps)))
    assert (rhythm and rhythm.name) == name


def test_a_caller_can_ask_for_more_proof():
    assert rhythm_of(days(29, 31), spare=1) is None
    assert rhythm_of(days(29, 31, 30), spare=1).name == "month"


@pytest.mark.parametrize(
    ("paid", "due"),
    [
        ("01-31 02-29 03-31", "04-30 05-31 06-30"),
        # One payment that was late moves no later one.
        ("01-01 02-01 03-01 04-06", "05-01 06-01 07-01"),
        ("01-05 01-19 02-02 02-16", "03-01 03-15 03-29"),
        ("01-15 01-31 02-15 02-29 03-15 03-31", "04-15 04-30 05-15"),
        ("01-05 02-02 03-01 03-29", "04-26 05-24 06-21"),
    ],
)
def test_the_days_due_keep_to_the_calendar(paid, due):
    paid = [date.fromisoformat(f"2024-{day}") for day in paid.split()]
    assert [f"{day:%m-%d}" for day in islice(rhythm_of(paid).days_after(paid), 3)] == due.split()


def test_the_days_due_end_with_the_calendar():
    assert [*rhythm_of(days(29, 31)).days_after([date(9999, 11, 5)])] == [date(9999, 12, 5)]


def test_a_series_lapses_once_it_is_well_overdue():
    monthly, last = rhythm_of(days(29, 31)), date(2024, 3, 31)
    assert monthly.is_running(last, date(2024, 5, 10))
    assert not monthly.is_running(last, date(2024, 5, 20))
