"""The user's changes to a forecast's assumptions."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from difflib import get_close_matches

from beancount_rag.errors import ReportError
from beancount_rag.reports.forecast.assumptions import EVEN, Assumption, Payment
from beancount_rag.reports.forecast.caution import within_surplus
from beancount_rag.reports.request import ForecastRequest
from beancount_rag.text.money import plain

_LARGEST = Decimal("1e15")


def checked(amount: Decimal) -> Decimal:
    """An amount that the user gave, without its sign. Raises ReportError."""
    if not amount.is_finite() or amount.copy_abs() >= _LARGEST:
        raise ReportError("An amount must be a number with at most 15 digits before the point.")
    return plain(round(abs(amount), 8))


def _check(key: str, known: Collection[str]) -> None:
    if key not in known:
        near = [own for own in known if key.casefold() in own] or get_close_matches(key, known, 1)
        hint = f" The nearest is {near[0]}." if near else " The forecast lists their keys."
        raise ReportError(f"The forecast has no assumption “{key[:60]}”.{hint}")


def _at_amount(one: Assumption, amount: Decimal, start: date) -> Assumption:
    """An amount keeps the direction of the one that it replaces, however it is signed."""
    amount = amount if one.amount >= 0 else -amount
    if one.kind == "recurring":
        payments = [payment._replace(amount=amount) for payment in one.payments]
    elif one.payments and one.amount:
        payments = [p._replace(amount=p.amount * amount / one.amount) for p in one.payments]
    else:
        day = start + timedelta(1)
        payments = [Payment(day, day, amount)]
    monthly = one.monthly * amount / one.amount if one.amount else one.monthly
    return replace(one, amount=amount, monthly=monthly, payments=payments)


def _on_day(one: Assumption, day: date, start: date) -> Assumption:
    """What happens once happens then. What goes on begins then."""
    if not 0 < (day - start).days <= 3650:
        raise ReportError(f"“{one.key}” can only be moved to the ten years after {start}.")
    if one.kind in EVEN:
        return replace(one, payments=[payment for payment in one.payments if payment.day >= day])
    if one.kind != "recurring" or not one.payments:
        return replace(one, payments=[Payment(day, day, one.amount)])
    by = day - one.payments[0].day
    moved = [p._replace(day=p.day + by, cash_day=p.cash_day + by) for p in one.payments]
    return replace(one, payments=moved)


def changed(
    assumptions: Sequence[Assumption], request: ForecastRequest, start: date
) -> list[Assumption]:
    """Changing one that was left out makes it count. Raises ReportError for an unknown key."""
    by_key = {one.key: one for one in assumptions}
    amounts, days = dict(request.change), dict(request.move)
    for key in (*request.drop, *request.keep, *amounts, *days):
        _check(key, by_key)
    for key, amount in amounts.items():
        by_key[key] = _at_amount(by_key[key], checked(amount), start)
    for key, day in days.items():
        by_key[key] = _on_day(by_key[key], day, start)
    for key in (*amounts, *days, *(key for key in request.keep if not by_key[key].is_counted)):
        by_key[key] = replace(by_key[key], is_changed=True, is_counted=True)
    for key in request.drop:
        by_key[key] = replace(by_key[key], is_counted=False, is_dropped=True)
    return within_surplus([*by_key.values()])
