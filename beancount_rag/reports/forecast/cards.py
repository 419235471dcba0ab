"""Credit cards: what is spent on one reaches cash on the day that its statement is paid."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate, takewhile

from beancount_rag.history.rhythms import MONTHLY, rhythm_of
from beancount_rag.query.parts import exactly
from beancount_rag.query.tree import Not, With
from beancount_rag.reports.forecast.assumptions import Assumption, Payment
from beancount_rag.reports.forecast.movements import ZERO, Movement, query_of
from beancount_rag.reports.forecast.pool import Pool
from beancount_rag.text.periods import Period

#: The most days from a statement to its payment.
_LONGEST_GRACE = 35
#: So many of the latest payments show how a card is paid.
_LATEST = 6


@dataclass(frozen=True)
class Card:
    """A card that the pool pays."""

    account: str
    #: The days on which it will be paid. Each payment is for charges at least `grace` days old.
    paydays: Sequence[date]
    grace: int
    #: The last day whose charges its latest payment covered. Older debt is taken to stay.
    paid_until: date | None
    slack: int

    def payment(self, day: date, amount: Decimal) -> Payment:
        """The payment that a charge on this day leads to."""
        place = bisect_left(self.paydays, day + timedelta(self.grace))
        payday = self.paydays[min(place, len(self.paydays) - 1)]
        return Payment(day, payday, amount, self.account, self.slack)


class _Totals:
    """The running total of some movements on one account."""

    def __init__(self, moved: Sequence[Movement], account: str, opening: Decimal = ZERO) -> None:
        self._days = [movement.day for movement in moved]
        self._sums = [*accumulate((m.amounts[account] for m in moved), initial=opening)]

    def until(self, day: date) -> Decimal:
        return self._sums[bisect_right(self._days, day)]


def _grace(paid: Sequence[Movement], account: str, charged: _Totals) -> int:
    """The delay with which the latest payments best match what was charged between them."""

    def misfit(grace: int) -> Decimal:
        totals = [charged.until(payment.day - timedelta(grace)) for payment in paid]
        due = zip(paid[1:], totals, totals[1:], strict=False)
        return sum((abs(p.amounts[account] - (before - now)) for p, before, now in due), ZERO)

    return min(range(_LONGEST_GRACE + 1), key=misfit)


def _card(account: str, own: Sequence[Movement], pool: Pool, end: date) -> Card:
    paid = [m for m in own if m.amounts[account] > 0 > m.on(pool.accounts)][-_LATEST:]
    days = sorted({payment.day for payment in paid})
    rhythm = rhythm_of(days)
    is_regular = bool(rhythm and rhythm.days < 45)
    rhythm = rhythm if rhythm and is_regular else MONTHLY
    due = rhythm.days_after((days if is_regular else days[-1:]) or [pool.start])
    soonest, latest = pool.start + timedelta(1), end + timedelta(2 * _LONGEST_GRACE + 31)
    paydays = sorted({max(day, soonest) for day in takewhile(lambda day: day <= latest, due)})
    charges = [m for m in own if not m.on(pool.accounts)]
    grace = _grace(paid, account, _Totals(charges, account)) if is_regular else 0
    until = days[-1] - timedelta(grace) if days else None
    return Card(account, paydays, grace, until, rhythm.wobble(days) if is_regular else 10)


def _is_paid_by_instalments(account: str, paid: Sequence[Movement]) -> bool:
    return len(paid) > 2 and len({payment.amounts[account] for payment in paid[-3:]}) == 1


def cards_of(
    liabilities: Sequence[str],
    moved: Sequence[Movement],
    pool: Pool,
    cash: frozenset[str],
    end: date,
) -> list[Card]:
    """Those liabilities that are charged again and again, and mostly paid from the pool.

    One that is paid a fixed sum is a loan to the forecast: only that sum reaches cash.
    """
    found, since = [], pool.start - timedelta(365)
    for account in liabilities:
        own = [m for m in moved if account in m.amounts and m.day > since]
        charged = [m for m in own if m.amounts[account] < 0 and len(m.amounts) == 1]
        paid = [m for m in own if m.amounts[account] > 0 > m.on(cash)]
        ours = [payment for payment in paid if payment.on(pool.accounts) < 0]
        is_ours = 2 * len(ours) > len(paid) or cash <= pool.accounts
        is_used = len(charged) > max(len(paid), 2)
        if is_ours and is_used and not _is_paid_by_instalments(account, paid):
            found.append(_card(account, own, pool, end))
    return found


def owed_on(
    card: Card, moved: Sequence[Movement], pool: Pool, balance: Decimal
) -> list[Assumption]:
    """What has been charged and is still to be paid, given the card's balance."""
    account, since = card.account, card.paid_until or pool.start
    charges = [
        m for m in moved if account in m.amounts and m.day > since and not m.on(pool.accounts)
    ]
    sums: dict[date, Decimal] = {}
    for charge in charges:
        payday = card.payment(charge.day, ZERO).cash_day
        sums[payday] = sums.get(payday, ZERO) + charge.amounts[account]
    if card.paid_until is None:
        sums = {card.paydays[0]: balance}
        query = query_of(
            "balances", Period(pool.start, pool.start), [exactly([account])], pool.currency
        )
        basis = "Its balance. It has not been paid yet, so the day is a guess."
    else:
        conditions = [exactly([account]), Not(With(exactly(pool.accounts)))]
        period = Period(since + timedelta(1), pool.start)
        query = query_of("postings", period, conditions, pool.currency)
        basis = f"Charged since {period.first}, which its last payment is taken not to cover."
    if (total := sum(sums.values(), ZERO)) >= 0 or balance >= 0:
        return []
    if balance > total:  # Some of it has been paid early.
        sums, total = {day: amount * balance / total for day, amount in sums.items()}, balance
        basis += " No more than its balance is owed."
    payments = [Payment(day, day, amount, account, card.slack) for day, amount in sums.items()]
    return [
        Assumption(
            kind="card", name=account, amount=total, basis=basis, query=query, payments=payments
        )
    ]
