"""Entries that the ledger already has for days to come."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date

from beancount_rag.query import tree
from beancount_rag.query.parts import exactly
from beancount_rag.reports.forecast.assumptions import Assumption, Payment
from beancount_rag.reports.forecast.cards import Card
from beancount_rag.reports.forecast.movements import ZERO, Movement, just, query_of
from beancount_rag.reports.forecast.routes import Routes
from beancount_rag.reports.forecast.series import Habit
from beancount_rag.text.periods import Period


def booked_ahead(habit: Habit, ahead: Sequence[Movement]) -> list[date]:
    """The days of the entries that are payments of a series, entered early."""
    payee, usual = habit.movements[-1].entry.payee, habit.amounts[-1]

    def is_one(movement: Movement) -> bool:
        entry, size = movement.entry, max(map(abs, movement.amounts.values()))
        if all(posting.account != habit.account for posting in entry.postings):
            return False
        return (
            entry.payee == payee
            if payee and entry.payee
            else 2 * abs(size - abs(usual)) < abs(usual)
        )

    return [movement.day for movement in ahead if is_one(movement)]


def _payments(movement: Movement, routes: Routes) -> Iterator[Payment]:
    """An invoice or a bill that is dated ahead is among the open ones, and not here."""
    day, cash = movement.day, movement.on(routes.pool.accounts)
    if cash:
        yield Payment(day, day, cash)
    for account, amount in movement.amounts.items():
        if isinstance(card := routes.delayed.get(account), Card):
            if cash < 0 < amount:  # It takes the place of so much of the nearest statement.
                payday = min(card.paydays, key=lambda payday: abs(payday - day))
                yield Payment(day, payday, amount, account)
            else:
                yield card.payment(day, amount)


def dated_ahead(ahead: Sequence[Movement], routes: Routes) -> Iterator[Assumption]:
    """An assumption for each entry that is dated ahead and moves the pool."""
    for movement in ahead:
        if payments := [*_payments(movement, routes)]:
            entry, day = movement.entry, movement.day
            accounts = routes.pool.accounts & movement.amounts.keys() or movement.amounts.keys()
            conditions: list[tree.Expression] = [exactly(accounts), just(movement)]
            yield Assumption(
                kind="dated",
                name=entry.payee or entry.narration or str(day),
                amount=payments[0].amount or ZERO,
                basis=f"Already entered for {day}.",
                query=query_of("postings", Period(day, day), conditions, routes.pool.currency),
                payments=payments,
            )
