"""What comes and goes besides the recurring payments, at its mean of the latest year."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from statistics import median

from beancount_rag.reports.forecast.assumptions import MONTH, Assumption, Payment
from beancount_rag.reports.forecast.movements import ZERO, Movement, just, query_of
from beancount_rag.reports.forecast.others import Others
from beancount_rag.reports.forecast.routes import Routes
from beancount_rag.text.money import to_cents
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import counted

#: The days that a typical flow is the mean of.
WINDOW = 365
#: More large entries than this in a year are the way of these books, and not unusual.
_MOST_UNUSUAL = 3
#: It takes so many months that can be held against the year before to show seasons.
_LEAST_PAIRS = 6
#: The year before must miss those months by at most this share of what its mean misses them by.
_SEASONAL_MISS = Decimal("0.8")
#: How far a month to come then follows the same month of the last year, and not the mean.
_SEASONAL_SHARE = Decimal("0.75")


def _month(age: int) -> int:
    """Twelfths of a year, counted back from the start."""
    return age * 12 // WINDOW


def usual_turnover(history: Sequence[Movement], since: date, routes: Routes) -> Decimal:
    """What goes out in a usual month, or comes in if that is more."""
    months: dict[int, list[Decimal]] = defaultdict(lambda: [ZERO, ZERO])
    for movement in (movement for movement in history if movement.day >= since):
        net = routes.net(movement)
        months[_month((routes.pool.start - movement.day).days)][net > 0] += abs(net)
    return max(median(sums[side] for sums in months.values()) for side in (0, 1))


def is_seasonal(moved: Sequence[Movement], days: int, routes: Routes) -> bool:
    """Whether the months of so many days were more like those a year before than like the mean."""
    sums = [ZERO] * min(_month(days), 24)
    for movement in moved:
        if (month := _month((routes.pool.start - movement.day).days)) < len(sums):
            sums[month] += routes.net(movement)
    pairs = [*zip(sums, sums[12:], strict=False)]
    mean = sum(sums[-12:], ZERO) / 12
    by_year, by_mean = sum(abs(a - b) for a, b in pairs), sum(abs(a - mean) for a, _ in pairs)
    return len(pairs) >= _LEAST_PAIRS and by_year < _SEASONAL_MISS * by_mean


def _unusual(movement: Movement, routes: Routes) -> Assumption:
    entry, day, again = movement.entry, movement.day, movement.day + timedelta(WINDOW)
    conditions = [routes.touched_by([movement]), just(movement)]
    return Assumption(
        kind="unusual",
        name=entry.payee or entry.narration or str(day),
        amount=to_cents(routes.net(movement)),
        basis=f"Booked on {day}. Too large and rare to expect again a year later.",
        query=query_of("postings", Period(day, day), conditions, routes.pool.currency),
        payments=[Payment(again, again, routes.net(movement))],
        is_counted=False,
    )


@dataclass(frozen=True)
class Typical:
    """Makes assumptions of what was booked from `since` on, for the days up to `end`."""

    routes: Routes
    since: date
    end: date
    turnover: Decimal

    def _payments(
        self, way: str | None, sums: Sequence[Decimal], share: Decimal
    ) -> Iterator[Payment]:
        start = self.routes.pool.start
        mean = sum(sums, ZERO) / ((start - self.since).days + 1)
        daily = [share * own * 12 / WINDOW + (1 - share) * mean for own in sums]
        for ahead in range(1, (self.end - start).days + 1):
            yield self.routes.payment(way, start + timedelta(ahead), daily[_month(-ahead % WINDOW)])

    def of(self, sort: str, others: Others, *, by_season: bool) -> Iterator[Assumption]:
        """An entry of over twice a usual month, or twice the other large ones, is unusual.

        It counts only as a large ordinary one does.
        """
        routes, start = self.routes, self.routes.pool.start
        sizes = sorted((abs(routes.net(movement)) for movement in others.movements), reverse=True)
        large = max([self.turnover, *sizes[_MOST_UNUSUAL : _MOST_UNUSUAL + 1]])
        most = to_cents(min(large, next((size for size in sizes if size <= 2 * large), ZERO)))
        sums: dict[str | None, list[Decimal]] = defaultdict(lambda: [ZERO] * 12)
        unusual = []
        for movement in others.movements:
            if abs(net := routes.net(movement)) > 2 * large and not by_season:
                unusual.append(movement)
                net = most.copy_sign(net)
            sums[routes.through(movement)][_month((start - movement.day).days)] += net
        basis = f"The mean {Period(self.since, start)}, "
        basis += "spread over the seasons as it was then" if by_season else "spread evenly"
        if unusual:
            basis += f", with {counted(len(unusual), 'unusual entry')} counted as only {most:,f}"
        share = _SEASONAL_SHARE if by_season else ZERO
        if abs(total := sum((sum(own, ZERO) for own in sums.values()), ZERO)) >= 1:
            monthly = to_cents(total * MONTH / ((start - self.since).days + 1))
            yield Assumption(
                kind="typical",
                name=sort,
                amount=monthly,
                monthly=monthly,
                pace="per month",
                basis=f"{basis}.",
                query=others.query,
                payments=[p for way, own in sums.items() for p in self._payments(way, own, share)],
            )
        yield from (_unusual(movement, routes) for movement in unusual)
