from datetime import date, timedelta
from itertools import accumulate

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


def test_the_next_day_keeps_to_the_calendar():
    monthly, last = rhythm_of(days(29, 31)), date(2024, 3, 31)
    assert monthly.next_day(last) == date(2024, 4, 30)
    assert monthly.next_day(last, date(2020, 1, 1)) == date(2024, 4, 30)
    assert monthly.next_day(last, date(2030, 5, 31)) == date(2030, 5, 31)
    assert monthly.next_day(date(9999, 12, 5)) is None


def test_a_series_lapses_once_it_is_well_overdue():
    monthly, last = rhythm_of(days(29, 31)), date(2024, 3, 31)
    assert monthly.is_running(last, date(2024, 5, 10))
    assert not monthly.is_running(last, date(2024, 5, 20))
