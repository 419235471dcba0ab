"""Money as single numbers, by which it is ordered and compared, and as it is shown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import repeat
from operator import is_not
from typing import Any

import numpy as np

from beancount_rag.ledger.legs import Mask
from beancount_rag.query.context import AS_BOOKED, AT_COST, Context
from beancount_rag.query.valuation import FlowSums
from beancount_rag.query.values import Money, Objects, Repeated, objects
from beancount_rag.text import money
from beancount_rag.text.money import Amounts
from beancount_rag.text.phrasing import listed

Column = Sequence[Any]


def _commodities(column: Column) -> set[str]:
    if isinstance(column, FlowSums):
        return column.used()
    values = column.distinct if isinstance(column, Repeated) else column
    return {name for value in values if isinstance(value, Money) for name in value.booked}


def sole_currency(columns: Iterable[Column], context: Context) -> str | None:
    """The one currency in which all this money was booked, if it is to stay in that."""
    used = set[str]().union(*map(_commodities, columns))
    is_plain = len(used) == 1 and used.isdisjoint(context.books.held_at_cost)
    stays = is_plain and context.conversion in (None, AS_BOOKED, AT_COST, *used)
    return used.pop() if stays else None


@dataclass(frozen=True)
class Sizes:
    """A number for each row, and by row the money that is not in it for want of a price."""

    numbers: Objects
    unpriced: dict[int, Amounts]

    @cached_property
    def known(self) -> Mask:
        """Which rows have a number."""
        return np.fromiter(map(is_not, self.numbers.tolist(), repeat(None)), bool)


def _unpriced(values: Iterable[tuple[int, Any]], currency: str) -> dict[int, Amounts]:
    rests = (
        (row, {name: n for name, n in value.valued.items() if n and name != currency})
        for row, value in values
        if isinstance(value, Money)
    )
    return {row: rest for row, rest in rests if rest}


def sizes_of(columns: Sequence[Column], context: Context, *, units: bool = False) -> list[Sizes]:
    """Columns on one scale. A value that is no money stays as it is, and `units` are counted."""
    sole, target = sole_currency(columns, context), context.currency

    def size(value: Any) -> Any:
        if not isinstance(value, Money):
            return value
        if units and len(held := sorted(name for name, n in value.booked.items() if n)) > 1:
            context.doubt(f"Units of {listed(held)} cannot be counted together.")
        if sole or units:
            return money.without_residue(sum(value.booked.values(), Decimal(0)))
        return money.without_residue(value.valued.get(target, Decimal(0)))

    def sized(column: Column) -> Sizes:
        if isinstance(column, FlowSums):
            if sole:
                return Sizes(column.booked_sizes(), {})
            return Sizes(column.valued_sizes(), _unpriced(column.foreign.items(), target))
        if isinstance(column, Repeated):
            numbers = objects([*map(size, column.distinct)])[column.codes]
            is_priced = not _unpriced(enumerate(column.distinct), target)
        else:
            numbers, is_priced = objects([*map(size, column)]), False
        rests = {} if sole or units or is_priced else _unpriced(enumerate(column), target)
        return Sizes(numbers, rests)

    return [*map(sized, columns)]


def doubt_unpriced(rests: Iterable[Amounts], context: Context) -> None:
    """No ranking, share or yes is sure while money without a price could change it."""
    if names := sorted({name for rest in rests for name in rest}):
        verb = "have" if names[1:] else "has"
        context.doubt(
            f"{listed(names)} {verb} no price in {context.currency}, and could change this answer."
        )


class Display:
    """Shows the money of one answer alike: as booked if that is one currency, or else valued."""

    def __init__(self, values: Column, context: Context) -> None:
        self._context = context
        self._as_booked = context.conversion == AS_BOOKED or sole_currency([values], context)

    def amounts(self, value: Money) -> Amounts:
        """The amounts to show, rounded once and only if converted or divided."""
        home = self._context.currency
        exact = value.booked if self._as_booked else value.valued
        for note in () if self._as_booked else sorted(value.notes):
            self._context.note(note)
        shown = {}
        for name in sorted(exact, key=lambda name: (name != home, name)):
            is_inexact = value.is_quotient or exact[name] != value.booked.get(name)
            if number := money.plain(money.to_cents(exact[name]) if is_inexact else exact[name]):
                shown[name] = number
        return shown or {next(iter(exact)) if len(exact) == 1 else home: Decimal("0.00")}
