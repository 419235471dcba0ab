"""Money that is moved out when the balance is high, as to savings or investments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal

import numpy as np

from beancount_rag.reports.forecast.assumptions import MONTH, Assumption, Payment
from beancount_rag.reports.forecast.movements import ZERO, Movement
from beancount_rag.reports.forecast.pool import Pool
from beancount_rag.reports.forecast.routes import Routes
from beancount_rag.text.money import to_cents

#: A transfer is taken to answer the balance of up to so many days before.
_RESPONSE = 14
#: The least and the most of a surplus that is taken to be moved in a day.
_SLOWEST, _FASTEST = 0.002, 0.05


@dataclass(frozen=True)
class Sweep:
    """Each day, `pace` of what the balance has above `level` is moved out."""

    level: Decimal
    pace: Decimal


def sweep_of(
    transfers: Sequence[Movement], past: Sequence[Decimal], routes: Routes
) -> Sweep | None:
    """The sweep by which the transfers followed the `past` daily balances, if they did."""
    if not transfers:
        return None
    places = [len(past) - 1 - (routes.pool.start - movement.day).days for movement in transfers]
    moved = np.bincount(places, [float(routes.net(m)) for m in transfers], len(past)).cumsum()
    following, above = moved[_RESPONSE:] - moved[:-_RESPONSE], np.array(past[:-_RESPONSE], float)
    above -= above.mean()
    # Twice the slope: the transfers themselves cut short the highs that they answer.
    pace = -2 * (above @ following) / (above @ above or 1) / _RESPONSE
    level = to_cents(sum(past, ZERO) / len(past))
    # What is moved at no fixed time is moved by choice, and stops at the lowest that was allowed.
    pace = max(pace, -moved[-1] / len(past) / (float(level - min(past)) or 1))
    return Sweep(level, Decimal(f"{min(pace, _FASTEST):.4f}")) if pace >= _SLOWEST else None


def swept(transfers: Assumption, sweep: Sweep, pool: Pool, others: Sequence[Decimal]) -> Assumption:
    """The typical transfers, given all other flows on each day after the start.

    A low balance only stops what is moved out. It is never taken to bring money in.
    """
    mean, balance, payments = transfers.amount / MONTH, pool.opening, []
    for place, flow in enumerate(others, 1):
        amount = min(mean - sweep.pace * (balance - sweep.level), max(mean, ZERO))
        amount = round(max(amount, -max(balance, ZERO)), 6)
        day = pool.start + timedelta(place)
        payments.append(Payment(day, day, amount))
        balance += flow + amount
    basis = (
        f"Their mean was {transfers.amount:,f} a month. More is taken to be moved out while the"
        f" balance is above its mean of {sweep.level:,.0f}, and less or nothing below."
    )
    monthly = sum((payment.amount for payment in payments), ZERO) * MONTH / len(payments)
    return replace(transfers, amount=round(monthly, 2), basis=basis, payments=payments)
