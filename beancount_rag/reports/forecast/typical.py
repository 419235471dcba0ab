"""What comes and goes besides the recurring payments, at its mean of the latest months."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from statistics import median
from typing import NamedTuple

from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.reports.forecast.assumptions import MONTH, Assumption, Payment
from beancount_rag.reports.forecast.movements import ZERO, Movement, exactly, just, query_of
from beancount_rag.reports.forecast.routes import Routes
from beancount_rag.reports.forecast.series import Habit
from beancount_rag.text.money import to_cents
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import counted

#: The days that a typical flow is the mean of.
WINDOW = 365
#: More large entries than this in a year are the way of these books, and not unusual.
_MOST_UNUSUAL = 3

INCOME, SPENDING, MOVED = "Other income", "Other spending", "Other transfers and investments"


class Days(NamedTuple):
    """The days that the means are taken over, their number, and the days to spread them over."""

    window: Period
    past: int
    ahead: Sequence[date]


def _sort_of(movement: Movement, books: Books) -> str | None:
    """None for an opening balance or a correction, which says nothing of the future."""
    postings = movement.entry.postings
    roots = {books.root(posting.account) for posting in postings}
    if "equity" in roots and (movement.entry.flag == "P" or _opens(movement, books)):
        return None
    if any(leg.currency in books.held_at_cost for leg in books.legs_of[movement.id]):
        return MOVED
    return INCOME if "income" in roots else SPENDING if "expenses" in roots else MOVED


def _opens(movement: Movement, books: Books) -> bool:
    """Whether it is the first entry of one of its accounts. An owner's draw is not."""
    return any(books.legs_in[a][0].transaction_id == movement.id for a in movement.amounts)


def _condition(sort: str, books: Books) -> list[tree.Expression]:
    earns, spends = (tree.With(tree.named("root", [root])) for root in ("income", "expenses"))
    lots = sorted(books.held_at_cost)
    trades = [tree.With(tree.named("commodity", lots))] if lots else []
    if sort == MOVED:
        return [tree.any_of([tree.Not(tree.Or((earns, spends))), *trades])]
    return [*([earns] if sort == INCOME else [spends, tree.Not(earns)]), *map(tree.Not, trades)]


def _apart_from(
    habits: Sequence[Habit], recent: Sequence[Movement], window: Period, routes: Routes
) -> tuple[list[Movement], list[tree.Expression]]:
    """The movements that no series accounts for, and the conditions that select the rest."""
    assert window.first
    taken = {movement.id for habit in habits for movement in habit.movements}
    others = [movement for movement in recent if movement.id not in taken]
    loose, known, dropped = defaultdict(list), [], set()
    for movement in others:
        for account in {posting.account for posting in movement.entry.postings}:
            loose[account].append(movement)
    for habit in (habit for habit in habits if habit.days[-1] in window):
        own, first = loose[habit.account], habit.days[0]
        after = sum((routes.net(m) for m in own if m.day > habit.days[-1]), ZERO)
        missed = Decimal((routes.pool.start - habit.days[-1]).days / habit.rhythm.days)
        if not habit.is_running and 2 * after / (habit.amounts[-1] or 1) > missed:
            # It has only lost its rhythm, and still comes.
            others += [movement for movement in habit.movements if movement.day in window]
            continue
        known.append(habit.condition(window.first))
        if habit.is_running and own and own[-1].day < first:
            # It is what the account's earlier entries have become.
            before = tree.Comparison("<", tree.Column("date"), tree.When(str(first)))
            known.append(tree.And((tree.With(exactly([habit.account])), before)))
            dropped |= {movement.id for movement in own}
    return [movement for movement in others if movement.id not in dropped], known


def _usual_turnover(moved: Sequence[Movement], routes: Routes) -> Decimal:
    """What goes out in a usual month, or comes in if that is more."""
    months: dict[int, list[Decimal]] = defaultdict(lambda: [ZERO, ZERO])
    for movement in moved:
        net = routes.net(movement)
        months[(routes.pool.start - movement.day).days // 30][net > 0] += abs(net)
    return max(median(sums[side] for sums in months.values()) for side in (0, 1))


def _most_counted(own: Sequence[Movement], turnover: Decimal, routes: Routes) -> Decimal:
    """An entry of more than twice this size is unusual, and counts as only this much."""
    sizes = sorted((abs(routes.net(movement)) for movement in own), reverse=True)
    return to_cents(max([turnover, *sizes[_MOST_UNUSUAL : _MOST_UNUSUAL + 1]]))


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


def _typical(
    sort: str, own: Sequence[Movement], most: Decimal, query: tree.Query, routes: Routes, days: Days
) -> Iterator[Assumption]:
    sums: dict[str | None, Decimal] = defaultdict(Decimal)
    unusual = [movement for movement in own if abs(routes.net(movement)) > 2 * most]
    for movement in own:
        net = routes.net(movement)
        sums[routes.through(movement)] += most.copy_sign(net) if abs(net) > 2 * most else net
    basis = f"The mean {days.window}, spread evenly"
    if unusual:
        basis += f", with {counted(len(unusual), 'unusual entry')} counted as only {most:,f}"
    if abs(total := sum(sums.values(), ZERO)) >= 1:
        daily = [(through, own / days.past) for through, own in sums.items()]
        yield Assumption(
            kind="typical",
            name=sort,
            amount=to_cents(total * MONTH / days.past),
            pace="per month",
            basis=f"{basis}.",
            query=query,
            payments=[routes.payment(way, day, n) for way, n in daily for day in days.ahead],
        )
    yield from (_unusual(movement, routes) for movement in unusual)


def typical_of(
    history: Sequence[Movement], habits: Sequence[Habit], routes: Routes, days: Days, books: Books
) -> tuple[list[Assumption], list[Movement]]:
    """The typical flows, and the irregular transfers among what they are the mean of."""
    recent = [m for m in history if m.day in days.window and routes.net(m)]
    others, known = _apart_from(habits, recent, days.window, routes)
    sorts, found = defaultdict(list), list[Assumption]()
    for movement in others:
        sorts[_sort_of(movement, books)].append(movement)
    apart = [*known, *map(just, sorts.pop(None, []))]
    for sort in (sort for sort in (INCOME, SPENDING, MOVED) if sort in sorts):
        conditions = [routes.touched_by(sorts[sort]), *_condition(sort, books)]
        conditions += [tree.Not(tree.any_of(apart))] if apart else []
        query = query_of("postings", days.window, conditions, routes.pool.currency)
        most = _most_counted(sorts[sort], _usual_turnover(recent, routes), routes)
        found += _typical(sort, sorts[sort], most, query, routes, days)
    return found, sorts[MOVED]
