"""The balance on each day to come, with its range."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate

from beancount_rag.reports.forecast.assumptions import Assumption, Payment
from beancount_rag.reports.forecast.gathering import Outlook
from beancount_rag.reports.forecast.movements import ZERO
from beancount_rag.reports.forecast.spread import spread_of
from beancount_rag.reports.forecast.sweeps import swept
from beancount_rag.reports.forecast.typical import MOVED


@dataclass(frozen=True)
class Projection:
    """Each sequence has a balance for the start, and for the end of each day after it."""

    start: date
    assumptions: Sequence[Assumption]
    line: Sequence[Decimal]
    #: Without enough history for a range, these are the line.
    low: Sequence[Decimal]
    high: Sequence[Decimal]

    def place(self, day: date) -> int:
        return (day - self.start).days

    def day(self, place: int) -> date:
        return self.start + timedelta(place)


def _payments(assumptions: Iterable[Assumption]) -> Iterator[Payment]:
    return (payment for one in assumptions if one.is_counted for payment in one.payments)


def _by_day(assumptions: Iterable[Assumption], start: date, end: date) -> list[Decimal]:
    flows = [ZERO] * (end - start).days
    for payment in _payments(assumptions):
        if payment.cash_day <= end:
            flows[(payment.cash_day - start).days - 1] += payment.amount
    return flows


def project(outlook: Outlook, assumptions: Sequence[Assumption]) -> Projection:
    """By the outlook's assumptions, as the user has changed them."""
    pool, end, assumptions = outlook.pool, outlook.end, [*assumptions]
    for place, one in enumerate(assumptions):
        if (one.kind, one.name) == ("typical", MOVED) and outlook.sweep and not one.is_changed:
            others = _by_day((own for own in assumptions if own is not one), pool.start, end)
            assumptions[place] = swept(one, outlook.sweep, pool, others)
    totals = accumulate(_by_day(assumptions, pool.start, end), initial=pool.opening)
    line = [round(total, 2) + 0 for total in totals]
    if outlook.window is None:
        return Projection(pool.start, assumptions, line, line, line)
    below, above = spread_of(outlook, _payments(assumptions))
    low = [number - Decimal(f"{by:.2f}") for number, by in zip(line, below, strict=True)]
    high = [number + Decimal(f"{by:.2f}") for number, by in zip(line, above, strict=True)]
    return Projection(pool.start, assumptions, line, low, high)
