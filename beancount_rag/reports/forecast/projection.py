"""The balance on each day to come, with its range."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate

from beancount_rag.reports.forecast.assumptions import Assumption, Payment
from beancount_rag.reports.forecast.gathering import Outlook
from beancount_rag.reports.forecast.movements import ZERO
from beancount_rag.reports.forecast.others import MOVED
from beancount_rag.reports.forecast.spread import spread_of
from beancount_rag.reports.forecast.sweeps import swept
from beancount_rag.text.money import to_cents


@dataclass(frozen=True)
class Projection:
    """The balance at the start and at the end of each day after it, with its range."""

    start: date
    assumptions: Sequence[Assumption]
    line: Sequence[Decimal]
    #: Without enough history for a range, these are the line.
    low: Sequence[Decimal]
    high: Sequence[Decimal]

    def place(self, day: date) -> int:
        """Where a day is in the sequences."""
        return (day - self.start).days

    def day(self, place: int) -> date:
        """The day at a place in the sequences."""
        return self.start + timedelta(place)

    def less(self, amount: Decimal, day: date) -> Projection:
        """A copy with so much more spent on a day. The start stays as the books have it."""
        first = max(self.place(day), 1)
        line, low, high = (
            [*own[:first], *(number - amount for number in own[first:])]
            for own in (self.line, self.low, self.high)
        )
        return replace(self, line=line, low=low, high=high)

    def lowest(self, first: date, last: date) -> int:
        """The place of the lowest balance from one day to another."""
        return min(range(self.place(first), self.place(last) + 1), key=self.line.__getitem__)

    def below_zero(self, balances: Sequence[Decimal], first: date, last: date) -> date | None:
        """The first of these days on which the line, or an edge of the range, is negative."""
        places = range(self.place(first), self.place(last) + 1)
        return next((self.day(place) for place in places if balances[place] < 0), None)


def _payments(assumptions: Iterable[Assumption]) -> Iterator[Payment]:
    return (payment for one in assumptions if one.is_counted for payment in one.payments)


def _by_day(assumptions: Iterable[Assumption], start: date, end: date) -> list[Decimal]:
    flows = [ZERO] * (end - start).days
    for payment in _payments(assumptions):
        if payment.cash_day <= end:
            flows[(payment.cash_day - start).days - 1] += payment.amount
    return flows


def project(outlook: Outlook, assumptions: Sequence[Assumption]) -> Projection:
    """The balance by day that follows from the assumptions, as the user has changed them."""
    pool, end, assumptions = outlook.pool, outlook.end, [*assumptions]
    for place, one in enumerate(assumptions):
        if (one.kind, one.name) == ("typical", MOVED) and outlook.sweep and not one.is_changed:
            others = _by_day((own for own in assumptions if own is not one), pool.start, end)
            assumptions[place] = swept(one, outlook.sweep, pool, others)
    totals = accumulate(_by_day(assumptions, pool.start, end), initial=pool.opening)
    line = [to_cents(total) + 0 for total in totals]
    if outlook.since is None:
        return Projection(pool.start, assumptions, line, line, line)
    below, above = spread_of(outlook, outlook.since, _payments(assumptions))
    low = [number - to_cents(Decimal(by)) for number, by in zip(line, below, strict=True)]
    # What caution does not count on may well come.
    margin = _by_day((one for one in assumptions if one.kind == "caution"), pool.start, end)
    edges = zip(line, above, accumulate(margin, initial=ZERO), strict=True)
    high = [number + to_cents(Decimal(by) - held_back) for number, by, held_back in edges]
    return Projection(pool.start, assumptions, line, low, high)
