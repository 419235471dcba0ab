"""Spans of days, and the calendar arithmetic on them."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

Grain = Literal["day", "week", "month", "quarter", "year"]

ONE_DAY = timedelta(days=1)
STEPS: dict[Grain, relativedelta] = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}


@dataclass(frozen=True)
class Period:
    """The days from `first` to `last`, both included. None leaves that side open."""

    first: date | None = None
    last: date | None = None

    def __contains__(self, day: date) -> bool:
        return (self.first or date.min) <= day <= (self.last or date.max)

    def overlaps(self, other: Period) -> bool:
        """Whether the two have a day in common."""
        first = max(self.first or date.min, other.first or date.min)
        return first <= min(self.last or date.max, other.last or date.max)

    @property
    def grain(self) -> Grain | None:
        """The unit of which this is exactly one, if any."""
        if not (self.first and self.last and self.first <= self.last < date(date.max.year, 1, 1)):
            return None
        after = self.last + ONE_DAY
        return next((grain for grain, step in STEPS.items() if self.first + step == after), None)

    def earlier(self, grain: Grain | None = None) -> Period:
        """This period moved back by one `grain`, or by its own length."""
        if self.first is None or self.last is None or self.last == date.max:
            return self
        grain, after = grain or self.grain, self.last + ONE_DAY
        if grain:
            step = STEPS[grain]
        elif self.first.day == after.day == 1:
            step = relativedelta(after, self.first)
        else:
            step = relativedelta(days=(after - self.first).days)
        # The end of a month moves to the end of a month, however long the two are.
        last = after - step - ONE_DAY if after.day == 1 else self.last - step
        return Period(self.first - step, last)

    def within(self, other: Period) -> Period:
        """The days that both hold."""
        first = max(filter(None, [self.first, other.first]), default=None)
        return Period(first, min(filter(None, [self.last, other.last]), default=None))

    def __str__(self) -> str:
        first, last = self.first, self.last
        if first is None or last is None:
            return f"since {first}" if first else f"up to {last}" if last else "over all time"
        if first == last:
            return f"on {first}"
        grain = self.grain
        if grain in ("month", "quarter", "year") and self == period_of(first, grain):
            return f"in {first:%B %Y}" if grain == "month" else f"in {label(first, grain)}"
        return f"from {first} to {last}"


def period_of(day: date, grain: Grain) -> Period:
    """The calendar day, week (from Monday), month, quarter or year that holds `day`."""
    first = {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "quarter": day.replace(month=(day.month - 1) // 3 * 3 + 1, day=1),
        "year": day.replace(month=1, day=1),
    }[grain]
    try:
        return Period(first, first + STEPS[grain] - ONE_DAY)
    except (OverflowError, ValueError):
        return Period(first, date.max)


def label(day: date, grain: Grain) -> str:
    """The name of the period that holds `day`: 2025, 2025-Q3, 2025-03, 2025-W07 or the date."""
    week = day.isocalendar()
    return {
        "day": day.isoformat(),
        "week": f"{week.year}-W{week.week:02}",
        "month": day.isoformat()[:7],
        "quarter": f"{day.year}-Q{(day.month + 2) // 3}",
        "year": str(day.year),
    }[grain]
