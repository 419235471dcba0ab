"""Gathers all the assumptions about a pool from the books."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from beancount_rag.ledger.books import Books
from beancount_rag.query.context import Context
from beancount_rag.query.execute import as_figure, outcome_of
from beancount_rag.query.parts import exactly
from beancount_rag.reports.forecast import invoices
from beancount_rag.reports.forecast.assumptions import Assumption
from beancount_rag.reports.forecast.cards import Card, cards_of, owed_on
from beancount_rag.reports.forecast.caution import caution_of
from beancount_rag.reports.forecast.dated import booked_ahead, dated_ahead
from beancount_rag.reports.forecast.lapses import with_missed
from beancount_rag.reports.forecast.movements import ZERO, Movement, movements, query_of
from beancount_rag.reports.forecast.others import MOVED, others_since
from beancount_rag.reports.forecast.pool import Pool, balances_before
from beancount_rag.reports.forecast.routes import Routes, settled_from
from beancount_rag.reports.forecast.series import Habit, expected_of, habits_of
from beancount_rag.reports.forecast.sweeps import Sweep, sweep_of
from beancount_rag.reports.forecast.typical import WINDOW, Typical, is_seasonal, usual_turnover
from beancount_rag.text.periods import Period

_WORD, _NUMBER = re.compile(r"[^\W_]+"), re.compile(r"\b\d+\b|\w*\d\d\w*")
#: How far back the forecast looks, in days.
_MEMORY = timedelta(3 * 365)
#: It takes entries in this many of the last twelve months, and these days since the first of them.
LEAST_MONTHS, LEAST_DAYS = 3, 75


@dataclass(frozen=True)
class Outlook:
    """What is expected for a pool up to a day, and the history that suggests it."""

    routes: Routes
    end: date
    assumptions: Sequence[Assumption]
    history: Sequence[Movement]
    habits: Sequence[Habit]
    #: Typical flows are the mean from this day on. None if the history is too short for that.
    since: date | None
    sweep: Sweep | None

    @property
    def pool(self) -> Pool:
        """The accounts that are forecast."""
        return self.routes.pool


def _since(history: Sequence[Movement], start: date) -> date | None:
    first = start - timedelta(WINDOW - 1)
    days = [movement.day for movement in history if movement.day >= first]
    if len({(day.year, day.month) for day in days}) < LEAST_MONTHS:
        return None
    # Books that begin, or are taken up again, within the year count from there.
    is_continued = any(first - timedelta(92) < movement.day < first for movement in history)
    first = first if is_continued else days[0]
    return first if (start - first).days >= LEAST_DAYS else None


def _seasonal(
    since: date, history: Sequence[Movement], habits: Sequence[Habit], routes: Routes, books: Books
) -> set[str]:
    """The sorts of other flows that follow the seasons."""
    start = routes.pool.start
    if (start - since).days + 1 < WINDOW:
        return set()
    first = max(history[0].day, since - timedelta(WINDOW))
    others, days = others_since(first, history, habits, routes, books), (start - first).days + 1
    return {
        sort
        for sort, own in others.items()
        if sort != MOVED and is_seasonal(own.movements, days, routes)
    }


def _keyed(assumptions: Iterable[Assumption]) -> Iterator[Assumption]:
    seen: Counter[str] = Counter()
    for one in assumptions:
        # A narration's numbers change from entry to entry, and may be amounts to keep private.
        words = _WORD.findall(one.key) or _WORD.findall(_NUMBER.sub(" ", one.name))[:5]
        key = "-".join(words).lower() or one.kind
        seen[key] += 1
        yield replace(one, key=f"{key}.{seen[key]}" if seen[key] > 1 else key)


def _owed_on(
    card: Card, history: Sequence[Movement], pool: Pool, context: Context
) -> list[Assumption]:
    query = query_of(
        "balances", Period(pool.start, pool.start), [exactly([card.account])], pool.currency
    )
    balance = as_figure(outcome_of(query, context), query).value.valued.get(pool.currency, ZERO)
    return owed_on(card, history, pool, balance)


def outlook_of(pool: Pool, end: date, context: Context) -> Outlook:
    """All that is expected for a pool up to `end`. Nothing after its start is history."""
    context, books, start = context.converting(pool.currency), context.books, pool.start
    cash = context.with_role("cash") & books.legs_in.keys() | pool.accounts
    owed = (context.with_role("receivable", "payable") & books.legs_in.keys()) - pool.accounts
    debts = (books.under("liabilities") & books.legs_in.keys()) - owed - pool.accounts
    moved = movements(cash | owed | debts, Period(start - _MEMORY, start), context)
    ahead = movements(cash | owed | debts, Period(context.today + timedelta(1), None), context)

    is_cash = bool(context.with_role("cash") & pool.accounts) or not context.with_role("cash")
    cards = cards_of(sorted(debts), moved, pool, cash, end) if is_cash else []
    owed = settled_from(owed, moved, pool, cash)
    last = max((m.day for m in ahead if m.day <= end and owed & m.amounts.keys()), default=start)
    written = invoices.invoices_on(last, owed, context)
    terms = invoices.terms_of(owed, written)
    routes = Routes(pool, {**terms, **{card.account: card for card in cards}})

    history = [m for m in moved if not routes.accounts.isdisjoint(m.amounts)]
    habits = [*with_missed(habits_of(history, routes, context), history, routes, books)]
    shown = (habit for habit in habits if habit.is_running or habit.missed)
    found = [expected_of(habit, booked_ahead(habit, ahead), routes, end) for habit in shown]
    found.sort(key=lambda one: (not one.is_counted, one.amount < 0, -abs(one.amount)))
    found += [one for card in cards for one in _owed_on(card, history, pool, context)]
    found += invoices.open_invoices(written, terms, pool, last)
    found += dated_ahead([movement for movement in ahead if movement.day <= end], routes)
    sweep, since = None, _since(history, start)
    if since:
        others = others_since(since, history, habits, routes, books)
        seasonal = _seasonal(since, history, habits, routes, books)
        typical = Typical(routes, since, end, usual_turnover(history, since, routes))
        for sort, own in others.items():
            found += typical.of(sort, own, by_season=sort in seasonal)
        flows = (m for sort, own in others.items() if sort != MOVED for m in own.movements)
        found += caution_of(found, flows, since, routes, end)
        if MOVED in others:
            past = balances_before(pool, history, (start - since).days + 1)
            sweep = sweep_of(others[MOVED].movements, past, routes)
    return Outlook(routes, end, [*_keyed(found)], history, habits, since, sweep)
