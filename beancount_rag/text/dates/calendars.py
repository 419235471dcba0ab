"""Periods in the Gregorian, Jalali and fiscal calendars. None stands for one that cannot exist."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from typing import Literal

import jdatetime
from dateutil.relativedelta import relativedelta

from beancount_rag.text.fiscal import fiscal_year
from beancount_rag.text.periods import ONE_DAY, STEPS, Grain, Period, period_of

Unit = Grain | Literal["half"]
GRAINS: dict[str, Grain] = {grain: grain for grain in STEPS}
GREGORIAN_YEARS = range(1900, 2101)
JALALI_YEARS = range(1300, 1500)
_JALALI_EPOCH = 621
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}


@dataclass(frozen=True)
class Year:
    """A numbered year: Jalali if the number is in that range, fiscal if it has an `end`."""

    number: int
    end: tuple[int, int] | None = None

    @property
    def jalali(self) -> bool:
        """Whether it is a year of the Persian calendar."""
        return self.number in JALALI_YEARS

    def plus(self, years: int) -> Year:
        """The year so many later, in the same calendar."""
        return Year(self.number + years, self.end)

    @property
    def period(self) -> Period | None:
        """Its days."""
        if self.end is None:
            return months(self.number, 1, 12)
        return fiscal_year(self.number, self.end)


def fiscal_year_of(day: date, end: tuple[int, int]) -> Year:
    """The fiscal year that a day lies in, given the month and day on which those end."""
    years = (Year(day.year + offset, end) for offset in (0, 1, -1, -2))
    return next((y for y in years if y.period and day in y.period), Year(day.year, end))


def jalali_year_of(day: date) -> int:
    """The number of the Persian year that a day lies in."""
    return int(jdatetime.date.fromgregorian(date=day).year)


def _date(year: int, month: int, day: int) -> date:
    if year in JALALI_YEARS:
        converted: date = jdatetime.date(year, month, day).togregorian()
        return converted
    return date(year, month, day)


def one_day(year: int, month: int, day: int) -> Period | None:
    """A day of either calendar, or None if there is no such day."""
    try:
        found = _date(year, month, day)
    except ValueError:
        return None
    return Period(found, found)


def months(year: int, month: int, count: int) -> Period:
    """`count` months from `month`, which may lie before or after the twelve of `year`."""
    first, after = (divmod(year * 12 + month - 1 + offset, 12) for offset in (0, count))
    return Period(_date(first[0], first[1] + 1, 1), _date(after[0], after[1] + 1, 1) - ONE_DAY)


def named(year: Year, month: int, day: int | None, jalali: bool) -> Period | None:
    """The month, or day of it, that starts within `year`, which may be of another calendar."""
    if not 1 <= month <= 12 or (year.jalali and not jalali):
        return None
    whole = year.period
    if whole is None or whole.first is None:
        return None
    number = jalali_year_of(whole.first) if jalali else whole.first.year
    for candidate in (number, number + 1):
        found = months(candidate, month, 1) if day is None else one_day(candidate, month, day)
        if found and found.first and found.first in whole:
            return found
    return None


def season(year: Year, month: int) -> Period:
    """The season that starts in `month`. A Gregorian year's winter is the one that ends in it."""
    if year.jalali:
        return months(year.number, month - 2, 3)
    return months(year.number, month % 12, 3)


def jalali_season(year: Year, month: int) -> Period:
    """As `season`, but from equinox to solstice, as Persian speakers count."""
    if year.jalali:
        return season(year, month)
    return season(Year(year.number - _JALALI_EPOCH - (month == 12)), month)


def iso_week(year: Year, week: int) -> Period | None:
    """The week of this number, or None if the year has none."""
    try:
        return (
            None if year.jalali else period_of(date.fromisocalendar(year.number, week, 1), "week")
        )
    except ValueError:
        return None


def cut(whole: Period | None, unit: Unit, offset: int, count: int, jalali: bool) -> Period | None:
    """`count` units of `whole`, `offset` units from its start or, if negative, its end."""
    if whole is None or whole.first is None or whole.last is None:
        return None
    first, after = whole.first, whole.last + ONE_DAY
    if unit == "half" and (after - first).days <= 31:
        middle = first + 15 * ONE_DAY
        halves = Period(first, middle - ONE_DAY), Period(middle, whole.last)
        return halves[offset] if offset in (-1, 0, 1) and middle < after else None
    if unit == "quarter" and first.day != 1 and not jalali:
        return None  # as in Fava, a year that starts mid-month has no quarters
    origin = after if offset < 0 else first
    if jalali and unit in _MONTHS_IN:
        start, size = jdatetime.date.fromgregorian(date=origin), _MONTHS_IN[unit]
        piece = months(start.year, start.month + offset * size, count * size)
    else:
        step = relativedelta(months=6) if unit == "half" else STEPS[unit]
        piece = Period(origin + step * offset, origin + step * (offset + count) - ONE_DAY)
    if piece.first is None or piece.last is None or piece.first not in whole:
        return None
    return Period(piece.first, min(piece.last, whole.last))


def third(whole: Period, which: int) -> Period:
    """The early, middle or late third of a period."""
    if whole.first is None or whole.last is None:
        return whole
    if whole.grain == "year":
        step = relativedelta(months=4)
    else:
        step = relativedelta(days=max(round(((whole.last - whole.first).days + 1) / 3), 1))
    first = min(whole.first + step * which, whole.last)
    return Period(first, whole.last if which == 2 else max(first, first + step - ONE_DAY))


def shifted(today: date, grain: Grain, offset: int) -> Period:
    """The calendar unit that is `offset` from today's."""
    return period_of(today + STEPS[grain] * offset, grain)


def rolling(today: date, grain: Grain, count: int) -> Period:
    """The `count` units that end today; whole months if today starts or ends a month."""
    step = STEPS[grain] * count
    if grain in _MONTHS_IN:
        if today.day == 1:
            return Period(today - step, today - ONE_DAY)
        if (today + ONE_DAY).day == 1:
            return Period(today + ONE_DAY - step, today)
    return Period(today - step + ONE_DAY, today)


def week_of(day: Period) -> Period | None:
    """The week that a day lies in."""
    return period_of(day.first, "week") if day.first else None
