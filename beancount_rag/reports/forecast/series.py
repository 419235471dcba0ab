"""Recurring income and bills, by what each leaves in the pool."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise, takewhile
from statistics import median

from beancount_rag.history.rhythms import Rhythm
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.parts import exactly
from beancount_rag.query.sources.recurring import SeriesRow
from beancount_rag.query.table import Items
from beancount_rag.reports.forecast.assumptions import MONTH, Assumption
from beancount_rag.reports.forecast.movements import ZERO, Movement, query_of, rows_of
from beancount_rag.reports.forecast.routes import Routes
from beancount_rag.text.money import to_cents
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import counted

_YEAR, _SEASON = timedelta(365), timedelta(91)
#: A bill that varies is expected at the mean of this many, and of at least so many days.
_AVERAGED, _AVERAGED_DAYS = 6, 182


@dataclass(frozen=True)
class Habit:
    """A recurring series, with the transactions by which it moved the pool."""

    name: str
    account: str
    rhythm: Rhythm
    is_running: bool
    movements: Sequence[Movement]
    #: What it came to on each day that it was paid.
    days: Sequence[date]
    amounts: Sequence[Decimal]
    #: Whether nothing else has its account and payee.
    is_alone: bool
    #: The days of all its payments, however old and however paid.
    every_day: Sequence[date]
    #: Whether it was paid from the pool to the last, and has fallen silent with no successor.
    has_lapsed: bool
    #: The days on which it has been due since, if that is worth saying.
    missed: Sequence[date] = ()

    @property
    def averaged(self) -> int:
        """How many of its latest payments say how large the next is."""
        return max(_AVERAGED, round(_AVERAGED_DAYS / self.rhythm.days))

    def near(self, day: date) -> Decimal | None:
        """The payment of about that day."""
        place = bisect_left(self.days, day - timedelta(self.rhythm.days / 2))
        is_near = place < len(self.days) and (self.days[place] - day).days <= self.rhythm.days / 2
        return self.amounts[place] if is_near else None

    def condition(self, since: date) -> tree.Expression:
        """Selects its transactions from a day on."""
        own = [movement.entry for movement in self.movements if movement.day >= since]
        conditions: list[tree.Expression] = [tree.With(exactly([self.account]))]
        if all(entry.payee for entry in own):
            conditions.append(tree.named("payee", [self.name]))
        if not self.is_alone:
            days = tree.OneOf(tuple(tree.When(str(day)) for day in self.days if day >= since))
            conditions.append(tree.Comparison("in", tree.Column("date"), days))
            if len(texts := {entry.narration or "" for entry in own}) == 1 and all(texts):
                conditions.append(tree.named("narration", texts))
        return tree.all_of(conditions)


def _entries_by_name(moved: Sequence[Movement], context: Context) -> Counter[tuple[str, ...]]:
    """How many there are of each account, and of each account and payee."""
    counts: Counter[tuple[str, ...]] = Counter()
    spellings = context.spellings
    for movement in moved:
        payee = spellings.get(movement.entry.payee or "", "")
        for account in {posting.account for posting in movement.entry.postings}:
            counts.update([(account,), (account, payee)])
    return counts


def habits_of(moved: Sequence[Movement], routes: Routes, context: Context) -> list[Habit]:
    """Each transaction is in one at most: a mortgage's interest and principal are one payment."""
    start = routes.pool.start
    table = rows_of(query_of("recurring", Period(start, start), [], context.currency), context)
    assert isinstance(table, Items)
    rows: Sequence[SeriesRow] = table.items
    free, found = {movement.id: movement for movement in moved if routes.net(movement)}, []
    counts = _entries_by_name(moved, context)
    for row in sorted(rows, key=lambda row: not row.is_running):
        series = row.series
        ids = dict.fromkeys(leg.transaction_id for leg in series.legs)
        own = [free[place] for place in ids if place in free]
        sums: dict[date, Decimal] = {}
        for movement in own:
            sums[movement.day] = sums.get(movement.day, ZERO) + routes.net(movement)
        amounts = [*sums.values()]
        drifts = [abs((b - a) / a) for a, b in pairwise(amounts) if a] or [ZERO]
        latest = series.days[-4:]
        is_shared = 2 * len(sums.keys() & latest) <= len(latest)
        # A steady fee may be part of transfers of any size.
        if not own or (row.is_running and is_shared) or 2 * median(drifts) > 1:
            continue
        is_running = row.is_running and series.days[-1] in sums
        is_own = series.days[-1] in sums and not is_shared
        name, account = series.name, row.leg.account
        is_named = all(movement.entry.payee for movement in own)
        is_alone = counts[(account, name) if is_named else (account,)] == len(own)
        found.append(
            Habit(
                name,
                account,
                series.rhythm,
                is_running,
                own,
                [*sums],
                amounts,
                is_alone,
                every_day=series.days,
                has_lapsed=is_own and not row.is_running and not series.is_replaced,
            )
        )
        for movement in own:
            del free[movement.id]
    return found


def _follows_the_seasons(habit: Habit) -> bool:
    """Whether a payment is much more like that of a year before than that of a season before."""
    by_year, by_season, count = ZERO, ZERO, 0
    for day, amount in zip(habit.days, habit.amounts, strict=True):
        if day > habit.days[-1] - _YEAR:
            old, recent = habit.near(day - _YEAR), habit.near(day - _SEASON)
            if old is not None and recent is not None:
                by_year, by_season = by_year + abs(amount - old), by_season + abs(amount - recent)
                count += 1
    return count * habit.rhythm.days >= 180 and 2 * by_year < by_season


def _usual(habit: Habit) -> tuple[Decimal, str]:
    amounts = habit.amounts[-habit.averaged :]
    if len({*amounts[-2:]}) == 1 or habit.rhythm.days > 100:
        return amounts[-1], "The same as its last payment"
    if len(amounts) > 2 and len({*amounts[-4:-1]}) == 1:
        # A new price is near the old one. A bonus or a double payment is not.
        is_new_price = 4 * abs(amounts[-1] - amounts[-2]) <= abs(amounts[-2])
        return (
            (amounts[-1], "The same as its last payment")
            if is_new_price
            else (amounts[-2], "Its usual amount")
        )
    return sum(amounts, ZERO) / len(amounts), f"The mean of its last {len(amounts)} payments"


def _days_due(habit: Habit, start: date, end: date) -> Iterator[date]:
    """One that is late is expected at once, unless the next is nearer, and it was skipped.

    A bill that runs on though it has lapsed is owed, or paid and not booked, so none is skipped.
    """
    is_owed = habit.is_running and habit.has_lapsed
    for day in takewhile(lambda day: day <= end, habit.rhythm.days_after(habit.days)):
        if is_owed or (start - day).days < min(habit.rhythm.days / 2, 2 * habit.rhythm.slack):
            yield max(day, start + timedelta(1))


def _lateness(habit: Habit) -> str:
    if not habit.missed:
        return ""
    what = f"the books lack {counted(len(habit.missed), 'payment')} due since {habit.missed[0]}"
    if habit.is_running:
        return f"It is late: {what}, now expected at once. Drop it if it has ended. "
    return f"It seems to have stopped, and is left out: {what}. "


def expected_of(habit: Habit, booked: Sequence[date], routes: Routes, end: date) -> Assumption:
    """The assumption of a series' payments up to `end`, less those `booked` ahead."""
    pool, rhythm = routes.pool, habit.rhythm
    usual, basis = _usual(habit)
    if is_seasonal := _follows_the_seasons(habit):
        basis = "It follows the seasons, so each is as a year before"
        year = habit.amounts[bisect_left(habit.days, habit.days[-1] - _YEAR + timedelta(3)) :]
        usual = sum(year, ZERO) / len(year)
    through, slack = routes.through(habit.movements[-1]), rhythm.wobble(habit.days)
    payments = []
    for day in _days_due(habit, pool.start, end):
        if all(2 * abs((day - other).days) >= rhythm.days for other in booked):
            years = 1 + (day - habit.days[-1]).days // 365
            amount = habit.near(day - _YEAR * years) if is_seasonal else None
            payments.append(routes.payment(through, day, to_cents(amount or usual), slack))
    first = (
        max(habit.days[-1] - _YEAR, habit.days[0])
        if is_seasonal
        else habit.days[-habit.averaged :][0]
    )
    conditions = [
        routes.touched_by(m for m in habit.movements if m.day >= first),
        habit.condition(first),
    ]
    return Assumption(
        kind="recurring",
        name=habit.name,
        amount=payments[0].amount if payments else to_cents(usual),
        monthly=usual * MONTH / Decimal(rhythm.mean_gap(habit.days)),
        pace="twice a month" if rhythm.is_twice_a_month(habit.days) else f"every {rhythm.name}",
        basis=_lateness(habit)
        + f"{basis}; last on {habit.days[-1]}{f', through {through}' if through else ''}.",
        query=query_of("postings", Period(first, habit.days[-1]), conditions, pool.currency),
        payments=payments,
        is_counted=habit.is_running,
        missed=habit.missed,
    )
