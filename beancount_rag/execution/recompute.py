"""A query worked out from the Beancount entries themselves, apart from the mirror."""

from __future__ import annotations

import operator
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal, localcontext

from beancount_rag.ledger.books import KEYS, Books, Leg
from beancount_rag.money import EXACT
from router.query import Bounds, Cell, Condition, Key, Query

_OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_DATE = operator.attrgetter("transaction.date")


def _dated(query: Query, books: Books) -> range:
    first = bisect_left(books.legs, query.first or date.min, key=_DATE)
    return range(first, bisect_right(books.legs, query.last or date.max, key=_DATE))


def _reach(condition: Condition, books: Books) -> int:
    """Roughly how many legs meet a condition."""
    having = books.index(condition.source).having
    found = sum(len(having.get(key, ())) for key in condition.keys)
    return 3 * found if condition.counterpart else found


def _all_meeting(condition: Condition, books: Books) -> set[int]:
    having = books.index(condition.source).having
    ids = set[int]().union(*(having.get(key, ()) for key in condition.keys))
    if not condition.counterpart:
        return ids
    transactions = {books.legs[i].transaction_id for i in ids}
    return {leg.id for transaction in transactions for leg in books.legs_of[transaction]}


def _meeting(condition: Condition, ids: Sequence[int], books: Books) -> list[int]:
    lacks, keys_of = condition.keys.isdisjoint, books.index(condition.source).keys_of
    if not condition.counterpart:
        return [i for i in ids if lacks(keys_of[i]) == condition.negated]
    legs, legs_of = books.legs, books.legs_of
    transactions = {legs[i].transaction_id for i in ids}
    met = {t for t in transactions for leg in legs_of[t] if not lacks(keys_of[leg.id])}
    return [i for i in ids if (legs[i].transaction_id in met) != condition.negated]


def _bounded(legs: list[Leg], bounds: Bounds) -> list[Leg]:
    sizes: dict[tuple[int, str], Decimal] = defaultdict(Decimal)
    for leg in legs:
        sizes[leg.transaction_id, leg.currency] += leg.number
    limits, exact = bounds.comparisons(), bounds.exact

    def within(number: Decimal) -> bool:
        return all(_OPERATORS[op](abs(number), limit) for op, limit in limits)

    return [
        leg
        for leg in legs
        if within(sizes[leg.transaction_id, leg.currency]) or (exact and within(leg.number))
    ]


def matching_legs(query: Query, books: Books) -> list[Leg]:
    """The postings that a query selects, in ledger order."""
    dated = _dated(query, books)
    reach = {c: len(books.legs) if c.negated else _reach(c, books) for c in query.conditions}
    conditions = sorted(reach, key=reach.__getitem__)
    ids: Sequence[int] = dated
    if conditions and reach[conditions[0]] < len(dated):
        ids = sorted(filter(dated.__contains__, _all_meeting(conditions.pop(0), books)))
    for condition in conditions:
        ids = _meeting(condition, ids, books)
    legs = [books.legs[i] for i in ids]
    if query.direction:
        legs = [leg for leg in legs if leg.number * query.direction > 0]
    with localcontext(EXACT):
        return _bounded(legs, query.bounds) if query.bounds else legs


def cells_of(legs: Iterable[Leg], group: str | None) -> list[Cell]:
    sums: dict[tuple[Key | None, date, str], Decimal] = defaultdict(Decimal)
    with localcontext(EXACT):
        for leg in legs:
            for key in KEYS[group](leg) if group else (None,):
                sums[key, leg.date, leg.currency] += leg.number
    return [Cell(*cell, number) for cell, number in sums.items()]
