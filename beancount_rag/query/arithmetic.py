"""Sums, differences, products and quotients of figures and of dates."""

from __future__ import annotations

import operator
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.comparing import as_span, numbers_of
from beancount_rag.query.context import Context
from beancount_rag.query.sizes import doubt_unpriced, sizes_of, sole_currency
from beancount_rag.query.table import Values
from beancount_rag.query.valuation import valued
from beancount_rag.query.values import AMOUNTS, Money, Type
from beancount_rag.text.phrasing import listed

_PLAIN: tuple[Type, ...] = ("number", "percent")
_SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def _each(kind: Type, work: Callable[[Any, Any], Any], left: Values, right: Values) -> Values:
    pairs = zip(left.values, right.values, strict=True)
    return Values(kind, [None if a is None or b is None else work(a, b) for a, b in pairs])


def _plain(column: Values) -> Values:
    """20% is 0.2."""
    if column.type != "percent":
        return column
    return Values("number", [None if value is None else value / 100 for value in column.values])


def _counted_units(column: Values, context: Context) -> Values:
    def number(value: Money | None) -> Decimal | None:
        held = {name: n for name, n in value.booked.items() if n} if value else {}
        if len(held) > 1:
            context.doubt(f"Units of {listed(sorted(held))} cannot be counted together.")
        return next(iter(held.values())) if len(held) == 1 else None

    return Values("number", [*map(number, column.values)])


def divided(value: Money | Decimal, by: Decimal | int) -> Money | Decimal | None:
    """The quotient, or None for a division by zero."""
    if not by:
        return None
    if isinstance(value, Money):
        booked, valued = (
            {c: n / by for c, n in own.items()} for own in (value.booked, value.valued)
        )
        return Money(booked, valued, value.notes, is_quotient=True)
    return value / by


def ratios(left: Values, right: Values, context: Context) -> Values:
    """How many times each figure on the left holds the one on the right."""
    if "units" in (left.type, right.type):
        left, right = (
            _counted_units(c, context) if c.type == "units" else c for c in (left, right)
        )
    ours, theirs = sizes_of([left.values, right.values], context)
    doubt_unpriced([*ours.unpriced.values(), *theirs.unpriced.values()], context)
    return _each("number", divided, *(Values("number", [*own.numbers]) for own in (ours, theirs)))


def _of_dates(sign: str, left: Values, right: Values) -> Values | None:
    def day(value: Any) -> date | None:
        span = None if isinstance(value, Decimal) else as_span(value)
        return span.first if span else None

    def moved(start: date, days: Decimal) -> date | None:
        try:
            return start + timedelta(int(days if sign == "+" else -days))
        except OverflowError:
            return None

    days = Values("date", [*map(day, left.values)])
    if sign == "-" and right.type in ("date", "any"):
        others = Values("date", [*map(day, right.values)])
        return _each("number", lambda a, b: Decimal((a - b).days), days, others)
    return _each("date", moved, days, right) if sign in "+-" and right.type == "number" else None


def _as_money(column: Values, other: Values, context: Context) -> Values:
    """A bare number beside money is in that money's currency."""
    if column.type != "number" or other.type not in AMOUNTS:
        return column

    sole = sole_currency([other.values], context)

    def amount(number: Decimal, beside: Money) -> Money:
        if other.type == "units" and len(beside.booked) == 1:
            return Money.unvalued(dict.fromkeys(beside.booked, number))
        amounts = {sole or context.currency: number}
        return valued(amounts, context.as_of, context.currency, context.books)

    return _each(other.type, amount, column, other)


def _of_figures(sign: str, left: Values, right: Values, context: Context) -> Values | None:
    if sign in "+-":
        left, right = _as_money(left, right, context), _as_money(right, left, context)
        is_alike = left.type == right.type and left.type in (*AMOUNTS, *_PLAIN)
        return _each(left.type, _SIGNS[sign], left, right) if is_alike else None
    left, right = _plain(left), _plain(right)
    if sign == "*" and left.type != "money" and right.type in AMOUNTS:
        left, right = right, left
    if left.type == "money" and right.type == "units":
        right = _counted_units(right, context)
    if right.type == "number" and left.type in (*AMOUNTS, "number"):
        product = Money.scaled if left.type in AMOUNTS else operator.mul
        return _each(left.type, divided if sign == "/" else product, left, right)
    is_ratio = sign == "/" and left.type in (right.type, "number") and right.type in AMOUNTS
    return ratios(left, right, context) if is_ratio else None


def calculated(node: tree.Arithmetic, left: Values, right: Values, context: Context) -> Values:
    """The result for each pair of values. It is None where one is missing, or a divisor is zero."""
    if "date" in (left.type, right.type) and left.type in ("date", "any"):
        found = _of_dates(node.operator, left, right)
    else:
        found = _of_figures(node.operator, numbers_of(left), numbers_of(right), context)
    if found is None:
        raise QueryError(f"there is no {left.type} {node.operator} {right.type}", node)
    return found


def subtracted(left: Values, right: Values, context: Context) -> Values:
    """Each value on the left less the one beside it on the right."""
    node = tree.Arithmetic("-", tree.Column("left"), tree.Column("right"))
    return calculated(node, left, right, context)
