"""A query worked out from the Beancount entries themselves, apart from the mirror."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal

from beancount_rag.ledger.books import Books, Leg, metadata_name
from router.query import Bounds, Cell, Condition, Key, Query

_KEYS: dict[str, Callable[[Leg], Iterable[Key]]] = {
    "accounts": lambda leg: (leg.account,),
    "payees": lambda leg: (leg.transaction.payee or "",),
    "commodities": lambda leg: (leg.currency,),
    "transactions": lambda leg: (leg.transaction_id,),
    "postings": lambda leg: (leg.id,),
    "tags": lambda leg: leg.transaction.tags or (),
    "links": lambda leg: leg.transaction.links or (),
    "metadata": lambda leg: [metadata_name(*pair) for pair in leg.metadata.items()],
}
_OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def _meeting(condition: Condition, legs: Iterable[Leg], books: Books) -> list[Leg]:
    keys_of = _KEYS[condition.source]

    def meets(leg: Leg) -> bool:
        tested = books.legs_of[leg.transaction_id] if condition.counterpart else (leg,)
        return any(not condition.keys.isdisjoint(keys_of(other)) for other in tested)

    return [leg for leg in legs if meets(leg) != condition.negated]


def _bounded(legs: list[Leg], bounds: Bounds) -> list[Leg]:
    sizes: dict[tuple[int, str], Decimal] = defaultdict(Decimal)
    for leg in legs:
        sizes[leg.transaction_id, leg.currency] += leg.number
    limits = bounds.comparisons()

    def within(number: Decimal) -> bool:
        return all(_OPERATORS[op](abs(number), limit) for op, limit in limits)

    return [
        leg
        for leg in legs
        if within(sizes[leg.transaction_id, leg.currency]) or (bounds.exact and within(leg.number))
    ]


def matching_legs(query: Query, books: Books) -> list[Leg]:
    """The postings that a query selects, in ledger order."""
    first, last = query.first or date.min, query.last or date.max
    legs = [leg for leg in books.legs if first <= leg.transaction.date <= last]
    if query.direction:
        legs = [leg for leg in legs if leg.number * query.direction > 0]
    for condition in query.conditions:
        legs = _meeting(condition, legs, books)
    return _bounded(legs, query.bounds) if query.bounds else legs


def cells_of(legs: Iterable[Leg], group: str | None) -> list[Cell]:
    sums: dict[tuple[Key | None, date, str], Decimal] = defaultdict(Decimal)
    for leg in legs:
        for key in _KEYS[group](leg) if group else (None,):
            sums[key, leg.date, leg.currency] += leg.number
    return [Cell(*cell, number) for cell, number in sums.items()]
