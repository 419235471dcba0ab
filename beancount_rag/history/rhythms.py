"""How often something recurs, worked out from the days on which it happened."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count, pairwise
from statistics import median_low

from dateutil.relativedelta import relativedelta

#: The share of the gaps that must be on time. A series has to survive a few missed payments.
_ON_TIME_SHARE = 0.6
#: So many of the latest payments say on which day the next falls. One that was late does not.
_LATEST = 5
_MONTH = relativedelta(months=1)


def _beats(days: Sequence[date], step: relativedelta, length: float) -> Iterator[date]:
    """Each of the days, carried forward in steps, has a vote on every later day."""
    behind = [round((days[-1] - day).days / length) for day in days]
    for steps in count(1):
        try:
            yield median_low(day + step * (n + steps) for day, n in zip(days, behind, strict=True))
        except (OverflowError, ValueError):
            return


@dataclass(frozen=True)
class Rhythm:
    """An interval at which payments recur."""

    #: As in "every month".
    name: str
    step: relativedelta
    #: The mean length of a step, and by how many days a gap may differ and still be on time.
    days: float
    slack: float
    #: The gaps on time that it takes to show this rhythm.
    least: int

    def is_on_time(self, gap: int) -> bool:
        """Whether a gap of so many days is one step."""
        return abs(gap - self.days) <= self.slack

    def is_twice_a_month(self, days: Sequence[date]) -> bool:
        """Whether a fortnightly series keeps to two days of the month, and so comes 24 times."""
        gaps = [(b - a).days for a, b in pairwise(days[-9:])]
        on_time = [*filter(self.is_on_time, gaps)]
        return self.name == "fortnight" and sum(on_time) > 14.6 * len(on_time)

    def mean_gap(self, days: Sequence[date]) -> float:
        """The days from one payment to the next, of a series that was paid on these."""
        if self.name != "fortnight":
            return self.days
        return MONTHLY.days / 2 if self.is_twice_a_month(days) else 14

    def days_after(self, days: Sequence[date]) -> Iterator[date]:
        """The days due after these, which are in order. It ends with the year 9999."""
        step, length, latest = self.step, self.mean_gap(days), days[-_LATEST:]
        gaps = [(b - a).days for a, b in pairwise(latest)]
        if self.is_twice_a_month(days):
            halves = (_beats(days[back::-2][2::-1], _MONTH, MONTHLY.days) for back in (-2, -1))
            return (day for pair in zip(*halves, strict=False) for day in pair)
        if self.name == "month" and gaps.count(28) >= 3:
            step, length = relativedelta(weeks=4), 28
        return _beats(latest, step, length)

    def wobble(self, days: Sequence[date]) -> int:
        """By how many days the latest of these days, which are in order, missed their beat."""
        gaps = [(b - a).days for a, b in pairwise(days[-_LATEST - 1 :])]
        off = [abs(gap - self.days) for gap in gaps if self.is_on_time(gap)]
        return int(max(off, default=self.slack))

    def is_running(self, last: date, day: date) -> bool:
        """Whether a series last seen on `last` has not yet lapsed on `day`."""
        return (day - last).days <= self.days + 2 * self.slack


MONTHLY = Rhythm("month", _MONTH, 30.44, 7.6, 2)
RHYTHMS = (
    Rhythm("week", relativedelta(weeks=1), 7, 2, 4),
    # Wide enough for twice a month.
    Rhythm("fortnight", relativedelta(weeks=2), 14.6, 3.6, 3),
    MONTHLY,
    Rhythm("two months", relativedelta(months=2), 60.9, 10, 2),
    Rhythm("quarter", relativedelta(months=3), 91.3, 14, 2),
    Rhythm("half year", relativedelta(months=6), 182.6, 18, 2),
    Rhythm("year", relativedelta(years=1), 365.25, 22, 1),
)


def rhythm_of(days: Iterable[date], spare: int = 0) -> Rhythm | None:
    """The rhythm that most gaps between the days keep to. Order and repeats do not matter.

    It takes `spare` more gaps on time than the rhythm's least, for a caller that must be surer.
    """
    gaps = [(b - a).days for a, b in pairwise(sorted(set(days)))]
    usual = median_low(gaps or [0])
    for rhythm in RHYTHMS:
        if rhythm.is_on_time(usual):
            enough = max(rhythm.least + spare, _ON_TIME_SHARE * len(gaps))
            return rhythm if sum(map(rhythm.is_on_time, gaps)) >= enough else None
    return None
