"""The part of a surplus that may be chance, and so is not counted on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from statistics import median

from beancount_rag.query import tree
from beancount_rag.query.parts import exactly
from beancount_rag.reports.forecast.assumptions import MONTH, Assumption, Payment
from beancount_rag.reports.forecast.movements import ZERO, Movement, query_of
from beancount_rag.reports.forecast.routes import Routes
from beancount_rag.text.money import to_cents
from beancount_rag.text.periods import Period

#: Turns a median deviation into a standard one, which a single large month does not sway.
_STANDARD = Decimal("1.4826")


def _surplus(assumptions: Iterable[Assumption]) -> Decimal:
    return max(sum((one.monthly for one in assumptions if one.is_counted), ZERO), ZERO)


def caution_of(
    assumptions: Sequence[Assumption],
    others: Iterable[Movement],
    since: date,
    routes: Routes,
    end: date,
) -> list[Assumption]:
    """The margin: a surplus, up to the standard error of the mean month of the `others`."""
    pool = routes.pool
    months = [ZERO] * (((pool.start - since).days + 1) // 30)
    for movement in others:
        if (month := (pool.start - movement.day).days // 30) < len(months):
            months[month] += routes.net(movement)
    usual, surplus = median(months), _surplus(assumptions)
    error = _STANDARD * median(abs(own - usual) for own in months) / Decimal(len(months)).sqrt()
    if (amount := round(min(error, surplus), 2)) < 1:
        return []
    days = (pool.start + timedelta(n + 1) for n in range((end - pool.start).days))
    period = Period(since, pool.start)
    query = query_of("postings", period, [exactly(pool.accounts)], pool.currency)
    caution = Assumption(
        kind="caution",
        name="Margin of caution",
        amount=-amount,
        pace="per month",
        basis=f"The rest leaves {to_cents(surplus):,f} a month. This much of that is within the"
        " ups and downs of other income and spending, and is not counted on.",
        query=tree.piped(query, tree.Aggregate("sum", by=(tree.Column("month"),))),
        payments=[Payment(day, day, -amount / MONTH) for day in days],
    )
    return [caution]


def within_surplus(assumptions: Sequence[Assumption]) -> list[Assumption]:
    """The assumptions, with no more margin than the surplus that the user's changes leave."""
    surplus, found = _surplus(assumptions), []
    for one in assumptions:
        if one.kind == "caution" and not one.is_changed and round(surplus, 2) < -one.amount:
            payments = [payment._replace(amount=-surplus / MONTH) for payment in one.payments]
            basis = "It is no more than the surplus that your changes leave."
            found.append(replace(one, amount=0 - round(surplus, 2), basis=basis, payments=payments))
        else:
            found.append(one)
    return found
