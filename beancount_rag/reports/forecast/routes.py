"""The ways by which money reaches the pool: directly, by a card, or by an invoice."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

from beancount_rag.query import tree
from beancount_rag.query.parts import exactly
from beancount_rag.reports.forecast.assumptions import Payment
from beancount_rag.reports.forecast.cards import Card
from beancount_rag.reports.forecast.invoices import Terms
from beancount_rag.reports.forecast.movements import Movement
from beancount_rag.reports.forecast.pool import Pool


@dataclass(frozen=True)
class Routes:
    """The pool with the cards and the accounts of invoices that it settles.

    Paying a card or an invoice moves money among these, so it is never counted a second time.
    """

    pool: Pool
    delayed: Mapping[str, Card | Terms]

    @cached_property
    def accounts(self) -> frozenset[str]:
        """The pool's accounts, with its cards and accounts of invoices."""
        return self.pool.accounts.union(self.delayed)

    def net(self, movement: Movement) -> Decimal:
        """What a transaction comes to for the pool, sooner or later."""
        return movement.on(self.accounts)

    def touched_by(self, moved: Iterable[Movement]) -> tree.Expression:
        """The condition for those of the accounts that these transactions are on."""
        return exactly(self.accounts & {account for one in moved for account in one.amounts})

    def through(self, movement: Movement) -> str | None:
        """The card or the account of invoices that most of it goes through."""
        own = (account for account in movement.amounts if account in self.accounts)
        main = max(own, key=lambda account: abs(movement.amounts[account]), default=None)
        return main if main in self.delayed else None

    def payment(self, through: str | None, day: date, amount: Decimal, slack: int = 0) -> Payment:
        """The payment for an amount that is charged on a day, directly or `through` an account."""
        if through is None:
            return Payment(day, day, amount, None, slack)
        return self.delayed[through].payment(day, amount)


def settled_from(
    owed: frozenset[str], moved: Sequence[Movement], pool: Pool, cash: frozenset[str]
) -> frozenset[str]:
    """The receivables and payables that are mostly settled in the pool, and not in other cash."""
    if cash <= pool.accounts:
        return owed
    votes = dict.fromkeys(owed, 0)
    for movement in moved:
        if movement.day > pool.start - timedelta(730) and movement.on(cash):
            for account in owed & movement.amounts.keys():
                votes[account] += 1 if movement.on(pool.accounts) else -1
    return frozenset(account for account, count in votes.items() if count > 0)
