"""The transactions that belong to no recurring series: income, spending and the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.query.parts import exactly
from beancount_rag.reports.forecast.movements import ZERO, Movement, just, query_of
from beancount_rag.reports.forecast.routes import Routes
from beancount_rag.reports.forecast.series import Habit
from beancount_rag.text.periods import Period

INCOME, SPENDING, MOVED = "Other income", "Other spending", "Other transfers and investments"


class Others(NamedTuple):
    """The transactions of one sort, and the query that finds them."""

    movements: Sequence[Movement]
    query: tree.Query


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


def still_comes(habit: Habit, loose: Sequence[Movement], routes: Routes) -> bool:
    """Whether a series has only lost its rhythm, going by its account's `loose` entries."""
    after = sum((routes.net(m) for m in loose if m.day > habit.days[-1]), ZERO)
    missed = Decimal((routes.pool.start - habit.days[-1]).days / habit.rhythm.days)
    return 2 * after / (habit.amounts[-1] or 1) > missed


def _took_over(habit: Habit, loose: Sequence[Movement], since: date, routes: Routes) -> bool:
    """Whether a series is what its account's earlier, `loose` entries have become."""
    first = habit.days[0]
    if first <= since:
        return False
    before = abs(sum((routes.net(m) for m in loose if m.day < first), ZERO))
    later = abs(sum((routes.net(m) for m in loose if m.day >= first), ZERO))
    otherwise = before * (routes.pool.start - first).days / (first - since).days
    return 3 * later < otherwise <= 4 * abs(sum(habit.amounts, ZERO))


def _apart_from(
    habits: Sequence[Habit], recent: Sequence[Movement], since: date, routes: Routes
) -> tuple[list[Movement], list[tree.Expression]]:
    """The movements that no series accounts for, and the conditions that select the rest."""
    taken = {movement.id for habit in habits for movement in habit.movements}
    others = [movement for movement in recent if movement.id not in taken]
    loose, known, dropped = defaultdict(list), [], set()
    for movement in others:
        for account in {posting.account for posting in movement.entry.postings}:
            loose[account].append(movement)
    for habit in (habit for habit in habits if habit.days[-1] >= since):
        own, first = loose[habit.account], habit.days[0]
        if not habit.is_running and still_comes(habit, own, routes):
            others += [movement for movement in habit.movements if movement.day >= since]
            continue
        known.append(habit.condition(since))
        if habit.is_running and _took_over(habit, own, since, routes):
            until = tree.Comparison("<", tree.Column("date"), tree.When(str(first)))
            known.append(tree.And((tree.With(exactly([habit.account])), until)))
            dropped |= {movement.id for movement in own if movement.day < first}
    return [movement for movement in others if movement.id not in dropped], known


def others_since(
    since: date, history: Sequence[Movement], habits: Sequence[Habit], routes: Routes, books: Books
) -> dict[str, Others]:
    """By sort, from a day to the pool's start."""
    recent = [movement for movement in history if movement.day >= since and routes.net(movement)]
    others, known = _apart_from(habits, recent, since, routes)
    sorts, found, pool = defaultdict(list), {}, routes.pool
    for movement in others:
        sorts[_sort_of(movement, books)].append(movement)
    apart = [*known, *map(just, sorts.pop(None, []))]
    for sort in (sort for sort in (INCOME, SPENDING, MOVED) if sort in sorts):
        conditions = [routes.touched_by(sorts[sort]), *_condition(sort, books)]
        conditions += [tree.Not(tree.any_of(apart))] if apart else []
        query = query_of("postings", Period(since, pool.start), conditions, pool.currency)
        found[sort] = Others(sorts[sort], query)
    return found
