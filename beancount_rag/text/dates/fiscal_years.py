"""Rules for fiscal and school years counted from today, and for the end of a year."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from beancount_rag.text.dates.calendars import Year, fiscal_year_of
from beancount_rag.text.dates.numeric import stated_years
from beancount_rag.text.dates.reading import Question, Reading, distinct, whole_year
from beancount_rag.text.dates.tokens import is_han
from beancount_rag.text.periods import ONE_DAY, STEPS, Period

_LAST_MONTH = 31 * ONE_DAY


def fiscal_unit(q: Question, end: int, unit: str, offset: int) -> Reading:
    """The fiscal year, school year or fiscal quarter `offset` from the present one."""
    year = fiscal_year_of(q.today, q.year_end(unit))
    first = year.period.first if year.period else None
    if unit != "quarter" or first is None:
        return whole_year(end, year.plus(offset))
    if first.day != 1:
        return Reading(end)
    quarters = ((q.today.year - first.year) * 12 + q.today.month - first.month) // 3 + offset
    start = first + STEPS["quarter"] * quarters
    return Reading(end, (Period(start, start + STEPS["quarter"] - ONE_DAY),))


def fiscal_periods(q: Question, at: int) -> Iterator[Reading]:
    """The last two tax years, the fiscal year just ended, the school year."""
    yield from _latest_whole(q, at)
    for unit, stop in q.find(at, "fiscal"):
        if end := q.past(stop, "just_ended"):
            yield fiscal_unit(q, end, unit, -1)
        elif unit != "quarter" and q.ends_clause(stop) and _is_definite(q, at, stop):
            this, last = (fiscal_unit(q, stop, unit, offset) for offset in (0, -1))
            yield replace(this, periods=this.periods + last.periods, weak=True)


def _is_definite(q: Question, at: int, end: int) -> bool:
    """Whether this is "the tax year". On its own, "ejercicio" is also exercise."""
    if is_han(q.word(at)):
        return False
    return end > at + 1 or q.follows(at, "article") or q.word(at - 1) == "im"


def _latest_whole(q: Question, at: int) -> Iterator[Reading]:
    """The last full tax year, the past two fiscal years, les deux derniers exercices."""
    counted: list[tuple[int, int]] = []
    for tag in ("rolling", "rolling_counted"):
        counted += [q.number(start, 99) or (1, start) for _, start in q.find(at, tag)]
    number = q.number(at, 99)
    if number and (start := q.past(number[1], "rolling_plural")):
        counted.append((number[0], start))
    spans = []
    for count, start in counted:
        if count > 1 or not (q.word(at) in ("这", "前") or q.past(at, "previous")):
            found = q.find(q.skip(start, "whole"), "fiscal" if count == 1 else "fiscals")
            spans += [(count, unit, q.skip(end, "whole_after")) for unit, end in found]
    for unit, stop in q.find(number[1], "fiscals") if number and q.persian else ():
        if number and (end := q.past(stop, "rolling_after")):
            spans.append((number[0], unit, end))
    for count, unit, end in spans:
        oldest, latest = (fiscal_unit(q, end, unit, offset) for offset in (-count, -1))
        if count == 1:
            yield latest
        elif oldest.periods and latest.periods:
            yield Reading(end, (Period(oldest.periods[0].first, latest.periods[0].last),))


def year_ends(q: Question, at: int) -> Iterator[Reading]:
    """Year end, fiscal year end, fiscal year end 2025."""
    for which, end in q.find(at, "year_end")[:1]:
        stated = list(stated_years(q, q.skip(end, "of")))
        for year in stated if which == "fiscal" else ():
            if year.year:
                own = Year(year.year.number, None if year.jalali else q.fiscal_year_end)
                yield replace(whole_year(year.end, own), edge="end")
        # Not "the year-end bonus".
        is_time = q.ends_phrase(end) or q.word(q.back(at, "article") - 1) == "at"
        if stated or not (is_time or q.past(end, "han_balance")):
            continue
        ends = [q.fiscal_year_end, (12, 31)]
        ends = {"fiscal": ends[:1], "calendar": ends[1:]}.get(which, ends)
        likely, *others = (_nearest_years(q, at, year_end) for year_end in ends)
        periods = distinct([likely[0], *(other[0] for other in others), likely[1]])
        yield Reading(end, periods, edge="end")


def _nearest_years(q: Question, at: int, end: tuple[int, int]) -> list[Period | None]:
    """The year that is over and the present one, which comes first once its end is in view."""
    year = fiscal_year_of(q.today, end)
    this, last = year.period, year.plus(-1).period
    deadline = q.word(q.back(at, "article") - 1) in ("by", "before", "until", "till", "bis")
    closing = this and this.last and this.last - q.today < _LAST_MONTH
    return [this, last] if deadline or closing else [last, this]


def ending_in(q: Question, unit: str, period: Period) -> Period | None:
    """The fiscal or school year whose last day falls in `period`."""
    year = fiscal_year_of(period.first, q.year_end(unit)).period if period.first else None
    return year if year and year.last and year.last in period else None
