"""The part of a surplus that may be chance, or get spent, and so is not counted on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from statistics import median

from beancount_rag.query import tree
from beancount_rag.reports.forecast.assumptions import MONTH, Assumption, Payment
from beancount_rag.reports.forecast.movements import ZERO, exactly, query_of
from beancount_rag.reports.forecast.pool import Pool
from beancount_rag.text.money import to_cents
from beancount_rag.text.periods import Period

#: Turns a median deviation into a standard one, which a single large month does not sway.
_STANDARD = Decimal("1.4826")


def _surplus(assumptions: Iterable[Assumption]) -> Decimal:
    return max(sum((one.monthly for one in assumptions if one.is_counted), ZERO), ZERO)


def caution_of(
    assumptions: Sequence[Assumption], past: Sequence[Decimal], pool: Pool, end: date
) -> list[Assumption]:
    """Up to the standard error of the mean month in the `past` balances. A deficit counts whole."""
    changes = [later - earlier for later, earlier in pairwise(past[::-30])]
    usual, surplus = median(changes), _surplus(assumptions)
    error = _STANDARD * median(abs(own - usual) for own in changes) / Decimal(len(changes)).sqrt()
    if (amount := round(min(error, surplus), 2)) < 1:
        return []
    days = (pool.start + timedelta(n + 1) for n in range((end - pool.start).days))
    period = Period(pool.start - timedelta(len(past) - 1), pool.start)
    query = query_of("postings", period, [exactly(pool.accounts)], pool.currency)
    caution = Assumption(
        kind="caution",
        name="Margin of caution",
        amount=-amount,
        pace="per month",
        basis=f"The rest leaves {to_cents(surplus):,f} a month. This much of that is within the"
        " balance's usual ups and downs, and is not counted on.",
        query=tree.piped(query, tree.Aggregate("sum", by=(tree.Column("month"),))),
        payments=[Payment(day, day, -amount / MONTH) for day in days],
    )
    return [caution]


def within_surplus(assumptions: Sequence[Assumption]) -> list[Assumption]:
    """With no more of a margin than the surplus that the user's changes have left."""
    surplus, found = _surplus(assumptions), []
    for one in assumptions:
        if one.kind == "caution" and not one.is_changed and round(surplus, 2) < -one.amount:
            payments = [payment._replace(amount=-surplus / MONTH) for payment in one.payments]
            basis = "It is no more than the surplus that your changes leave."
            found.append(replace(one, amount=0 - round(surplus, 2), basis=basis, payments=payments))
        else:
            found.append(one)
    return found
