"""The single payments that are expected, day by day."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from beancount_rag.reports.forecast.assumptions import EVEN, Assumption, Payment
from beancount_rag.reports.forecast.cards import Card
from beancount_rag.reports.forecast.routes import Routes
from beancount_rag.text.money import to_cents


@dataclass(frozen=True)
class Due:
    """A payment on the day that it falls due, which for an open invoice may be past."""

    day: date
    name: str
    amount: Decimal
    remark: str
    assumption: Assumption | None
    #: False for a charge to a card, which is part of a later payment of that card.
    is_cash: bool = True
    is_overdue: bool = False


def _of(one: Assumption, start: date) -> Iterator[Due]:
    """Many small open items of one party are listed once."""
    amount, first = to_cents(one.amount), min(one.payments)
    if first.day == first.cash_day:
        yield Due(first.day, one.name, amount, "no due date" * (not one.is_changed), one)
    else:
        is_overdue = first.day <= start
        remark = f"{'overdue; ' * is_overdue}expected about {first.cash_day}"
        yield Due(first.day, one.name, amount, remark, one, is_overdue=is_overdue)


def _is_on_card(payment: Payment, routes: Routes) -> bool:
    return isinstance(routes.delayed.get(payment.through or ""), Card)


def due_of(assumptions: Sequence[Assumption], routes: Routes) -> list[Due]:
    """The payments in date order. Typical flows count only as part of a card's payment."""
    found, cards = list[Due](), defaultdict[tuple[str, date], Decimal](Decimal)
    owed = {one.name: one for one in assumptions if one.kind == "card"}
    for one in (one for one in assumptions if one.is_counted):
        if one.kind == "invoice":
            found += _of(one, routes.pool.start)
            continue
        for payment in one.payments:
            amount, remark = (
                to_cents(payment.amount),
                one.pace or "already entered" * (one.kind == "dated"),
            )
            if one.missed and (payment.day - routes.pool.start).days == 1:
                remark = f"late; {remark}"
            if _is_on_card(payment, routes):
                cards[payment.through or "", payment.cash_day] += payment.amount
                if one.kind in ("recurring", "dated") and payment.amount * one.amount > 0:
                    remark = f"{remark}, charged to {payment.through}"
                    found.append(Due(payment.day, one.name, amount, remark, one, is_cash=False))
            elif one.kind not in EVEN:
                found.append(Due(payment.cash_day, one.name, amount, remark, one))
    for (card, day), amount in cards.items():
        if amount <= -1:
            found.append(Due(day, card, to_cents(amount), "the card's payment", owed.get(card)))
    return sorted(found, key=lambda due: (due.day, due.amount))


def within(dues: Sequence[Due], first: date, last: date, now: date) -> list[Due]:
    """The payments from one day to another. What is overdue is due now."""
    return [due for due in dues if first <= (now if due.is_overdue else due.day) <= last]
