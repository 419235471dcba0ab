"""Series whose latest payments are not in the books: late bills, and what seems to have stopped."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import takewhile

from beancount.core import data

from beancount_rag.ledger.books import Books
from beancount_rag.reports.forecast.movements import ZERO, Movement
from beancount_rag.reports.forecast.others import still_comes
from beancount_rag.reports.forecast.routes import Routes
from beancount_rag.reports.forecast.series import Habit

#: A bill is long-standing after so many payments, over so many days.
_LEAST_PAYMENTS, _LEAST_DAYS = 4, 80
#: It has ended once it has missed more payments than this, or one that was due a year ago.
_MOST_MISSED, _YEAR = 2, 365
#: Income that has stopped is mentioned for at least so many days.
_MENTIONED = 183


def _is_succeeded(habit: Habit, habits: Sequence[Habit]) -> bool:
    """Whether a series of like size has begun in its account since."""
    return any(
        other.account == habit.account
        and other.days[0] > habit.days[-1]
        and 0.5 <= other.amounts[-1] / (habit.amounts[-1] or 1) <= 2
        for other in habits
    )


def _is_wound_up(habit: Habit, routes: Routes, books: Books) -> bool:
    """Whether its account is closed, or the loan that it paid is paid off."""
    start = routes.pool.start
    if any(own.account == habit.account and own.date <= start for own in books.of_type(data.Close)):
        return True
    paid = {leg.account for leg in books.legs_of[habit.movements[-1].id] if leg.number > 0}
    loans = (paid & books.under("liabilities")) - routes.accounts
    owed = [[leg.number for leg in books.legs_in[loan] if leg.date <= start] for loan in loans]
    # An account that was never in debt is a loan whose opening balance is not in the books.
    return bool(owed) and all(min(own) < 0 and abs(sum(own, ZERO)) < 1 for own in owed)


def _marked(habit: Habit, start: date) -> Habit:
    missed = [*takewhile(lambda day: day <= start, habit.rhythm.days_after(habit.days))]
    ages = [(start - day).days for day in missed]
    if not ages or ages[0] >= _YEAR:
        return habit
    is_recent = sum(age > habit.rhythm.slack for age in ages) <= _MOST_MISSED
    if sum(habit.amounts) > 0:
        return replace(habit, missed=missed) if is_recent or ages[0] <= _MENTIONED else habit
    days = habit.every_day
    is_old = len(days) >= _LEAST_PAYMENTS and (days[-1] - days[0]).days >= _LEAST_DAYS
    return replace(habit, missed=missed, is_running=is_old) if is_recent else habit


def with_missed(
    habits: Sequence[Habit], history: Sequence[Movement], routes: Routes, books: Books
) -> Iterator[Habit]:
    """The habits, with what the lapsed ones have missed. A long-standing bill runs on.

    One whose end the books explain, or that goes on without its rhythm, has missed nothing.
    """
    taken = {movement.id for habit in habits for movement in habit.movements}

    def has_missed(habit: Habit) -> bool:
        later = (m for m in history if m.day > habit.days[-1] and m.id not in taken)
        loose = [m for m in later if any(p.account == habit.account for p in m.entry.postings)]
        return not (
            still_comes(habit, loose, routes)
            or _is_succeeded(habit, habits)
            or _is_wound_up(habit, routes, books)
        )

    for habit in habits:
        marked = _marked(habit, routes.pool.start) if habit.has_lapsed else habit
        yield marked if marked.missed and has_missed(habit) else habit
