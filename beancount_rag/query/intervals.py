"""Calendar and fiscal intervals, and the periods that a query names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import get_args

from dateutil.relativedelta import relativedelta

from beancount_rag.errors import QueryError
from beancount_rag.query.tree import Interval, When
from beancount_rag.text.fiscal import fiscal_year
from beancount_rag.text.periods import ONE_DAY, STEPS, Grain, Period, label, period_of

INTERVALS: tuple[Interval, ...] = get_args(Interval)
YearEnd = tuple[int, int]

_GRAINS: dict[str, Grain] = {name: grain for grain in STEPS for name in (grain, f"fiscal_{grain}")}
_RELATIVE = re.compile(rf"(this|last|next) (?:([1-9]\d*) )?({'|'.join(INTERVALS)})s?")
_FORMS = "2025, 2025-03, 2025-Q3, FY2025, 2025-03-14, last month, next 30 days or 2024..2025-06"


@dataclass(frozen=True, order=True)
class Span:
    """A named run of days, such as 2025-Q3. Spans are ordered by their first day."""

    first: date
    last: date
    label: str = field(compare=False)

    @property
    def period(self) -> Period:
        """The same days as a period, whose open sides are None."""
        first, last = self.first, self.last
        return Period(None if first == date.min else first, None if last == date.max else last)

    @classmethod
    def of(cls, period: Period, name: str | None = None) -> Span:
        """The span of a period, by default named as a range of days."""
        return cls(period.first or date.min, period.last or date.max, name or _range(period))


def _range(period: Period) -> str:
    return f"{period.first or ''}..{period.last or ''}" if period != Period() else "all time"


def _fiscal(day: date, interval: str, year_end: YearEnd) -> Span | None:
    for year in range(day.year - 1, day.year + 2):
        whole = fiscal_year(year, year_end)
        if whole and whole.first and day in whole:
            if interval == "fiscal_year":
                return Span.of(whole, f"FY{year}")
            starts = [whole.first + relativedelta(months=3 * n) for n in range(5)]
            number = sum(start <= day for start in starts)
            return Span(starts[number - 1], starts[number] - ONE_DAY, f"FY{year}-Q{number}")
    return None


@lru_cache(maxsize=20_000)
def span_of(day: date, interval: str, year_end: YearEnd) -> Span:
    """The day, week, month, quarter or year that holds `day`."""
    fiscal = _fiscal(day, interval, year_end) if interval.startswith("fiscal") else None
    return fiscal or Span.of(period_of(day, _GRAINS[interval]), label(day, _GRAINS[interval]))


def spans_between(first: date, last: date, interval: str, year_end: YearEnd) -> Iterator[Span]:
    """Every interval that holds a day from `first` to `last`."""
    while True:
        yield (span := span_of(first, interval, year_end))
        if span.last >= last:
            return
        first = span.last + ONE_DAY


def united(spans: Iterable[Span]) -> list[Span]:
    """The same days, as runs that neither overlap nor touch."""
    runs: list[Span] = []
    for span in sorted(spans):
        if runs and (span.first - runs[-1].last).days <= 1:
            runs[-1] = Span.of(Period(runs[-1].first, max(runs[-1].last, span.last)))
        else:
            runs.append(span)
    return runs


def finest(names: Iterable[str]) -> str | None:
    """The shortest of the intervals among these names."""
    intervals = [name for name in names if name in INTERVALS]
    return min(intervals, key=lambda name: INTERVALS.index(_GRAINS[name]), default=None)


def _relative(which: str, count: str | None, interval: str, today: date, year_end: YearEnd) -> Span:
    if count and which != "this":
        step = STEPS[_GRAINS[interval]] * int(count)
        ends = (today - step + ONE_DAY, today) if which == "last" else (today, today + step)
        return Span.of(Period(*ends))
    if count:
        raise ValueError(count)
    now = span_of(today, interval, year_end)
    day = {"this": today, "last": now.first - ONE_DAY, "next": now.last + ONE_DAY}[which]
    return span_of(day, interval, year_end)


def _one(text: str, today: date, year_end: YearEnd) -> Span:
    if relative := _RELATIVE.fullmatch(text):
        return _relative(relative[1], relative[2], relative[3], today, year_end)
    if text in ("today", "yesterday"):
        return span_of(today - ONE_DAY * (text == "yesterday"), "day", year_end)
    if fiscal := re.fullmatch(r"FY(\d{4})(?:-Q([1-4]))?", text):
        first = (fiscal_year(int(fiscal[1]), year_end) or Period()).first
        if first is None:
            raise ValueError(text)
        day = first + relativedelta(months=3 * int(fiscal[2] or 1) - 3)
        return span_of(day, "fiscal_quarter" if fiscal[2] else "fiscal_year", year_end)
    if not (parts := re.fullmatch(r"(\d{4})(?:-Q(\d)|-W(\d\d)|-(\d\d)(?:-(\d\d))?)?", text)):
        raise ValueError(text)
    year, (quarter, week, month, of_month) = int(parts[1]), parts.groups()[1:]
    if week:
        return span_of(date.fromisocalendar(year, int(week), 1), "week", year_end)
    day = date(year, 3 * int(quarter) if quarter else int(month or 1), int(of_month or 1))
    interval = "day" if of_month else "month" if month else "quarter" if quarter else "year"
    return span_of(day, interval, year_end)


def resolved(when: When, today: date, year_end: YearEnd) -> Span:
    """The days that a period of a query names."""
    if when.value == "all time":
        return Span.of(Period())
    start, is_range, end = when.value.partition("..")
    try:
        if not is_range:
            return _one(start, today, year_end)
        first = _one(start, today, year_end).first if start else None
        last = _one(end, today, year_end).last if end else None
    except (ValueError, OverflowError) as error:
        raise QueryError(f"this is no period. Write one like {_FORMS}", when) from error
    if first and last and first > last:
        raise QueryError("the period ends before it begins", when)
    return Span.of(Period(first, last))


def when_of(period: Period, year_end: YearEnd = (12, 31)) -> When:
    """The shortest way in which a query names a period."""
    if period.first and period.last:
        for interval in ("day", "month", "quarter", "year", "fiscal_year", "fiscal_quarter"):
            span = span_of(period.first, interval, year_end)
            if span.period == period and period.first.year > 999:
                return When(span.label)
    return When(_range(period))
