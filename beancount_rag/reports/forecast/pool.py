"""The accounts whose balance is forecast, and where that balance starts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from difflib import get_close_matches
from itertools import accumulate
from operator import sub

from beancount.core import data

from beancount_rag.errors import ReportError
from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.ledger.legs import Legs
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.execute import as_figure, outcome_of
from beancount_rag.query.parts import exactly
from beancount_rag.query.values import Money
from beancount_rag.reports.forecast.movements import ZERO, Movement, query_of
from beancount_rag.text.periods import Period


@dataclass(frozen=True)
class Pool:
    """Some accounts on the last day that the books tell of."""

    accounts: frozenset[str]
    currency: str
    start: date
    held: Money
    query: tree.Query

    @property
    def opening(self) -> Decimal:
        """The balance at the start, in the pool's currency."""
        return self.held.valued.get(self.currency, ZERO)


def _below(name: str, context: Context) -> frozenset[str]:
    """An account and its children, of which only the cash if there is any."""
    books = context.books
    known = books.under(*BALANCE_ROOTS)
    if not (found := books.with_children([name]) & known):
        nearest = [a for a in sorted(known) if name.casefold() in a.casefold()]
        nearest = nearest or get_close_matches(name, known, 1, 0.3)
        hint = f" The nearest is {nearest[0]}." if nearest else ""
        raise ReportError(f"The ledger has no asset or liability account {name}.{hint}")
    return found & context.with_role("cash") or found


def _currency(accounts: frozenset[str], books: Books, day: date) -> str:
    legs = Legs.joined(books.columns, (books.legs_in[account] for account in accounts))
    used = legs.where(books.columns.day[legs.ids] <= day.toordinal()).currencies.used()
    return used.pop() if len(used) == 1 and not used & books.held_at_cost else books.currency


def _kept_until(accounts: frozenset[str], books: Books, today: date) -> date:
    """A balance assertion shows that nothing is missing up to the day before it."""
    asserted = (
        date.fromordinal(max(entry.date.toordinal() - 1, 1))
        for entry in books.of_type(data.Balance)
        if entry.account in accounts and entry.date <= today
    )
    return max([books.last_day(today), *asserted])


def pool_of(names: Sequence[str], currency: str | None, context: Context) -> Pool:
    """The named accounts, or else all cash."""
    books = context.books
    named = frozenset[str]().union(*(_below(name, context) for name in names))
    accounts = (named or context.with_role("cash")) & books.legs_in.keys()
    if not accounts:
        raise ReportError(
            f"Nothing is booked to {' or '.join(names)}."
            if names
            else "No account is known to hold cash. Name the accounts to forecast."
        )
    if currency and currency not in {*books.commodities, *books.options["operating_currency"]}:
        raise ReportError(f"The ledger has no currency {currency}.")
    start = _kept_until(frozenset(accounts), books, context.today)
    currency = currency or _currency(frozenset(accounts), books, start)
    query = query_of("balances", Period(start, start), [exactly(accounts)], currency)
    held = as_figure(outcome_of(query, context), query).value
    return Pool(frozenset(accounts), currency, start, held, query)


def balances_before(pool: Pool, history: Sequence[Movement], days: int) -> list[Decimal]:
    """The balance at the end of each of so many days, of which the pool's start is the last."""
    by_age = [ZERO] * (days - 1)
    for movement in history:
        if (age := (pool.start - movement.day).days) < days - 1:
            by_age[age] += movement.on(pool.accounts)
    return [*accumulate(by_age, sub, initial=pool.opening)][::-1]
