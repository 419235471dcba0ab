"""A query worked out from the Beancount entries themselves, apart from the mirror."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Collection
from datetime import date
from decimal import Decimal, localcontext

import numpy as np
from numpy.typing import NDArray

from beancount_rag.ledger.books import KEYS, Books
from beancount_rag.ledger.legs import Ids, Legs, Mask, run_starts
from beancount_rag.text.money import EXACT
from router.query import Bounds, Cell, Condition, Key, Pooling, Query, pooled

_OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_EPOCH = date(1970, 1, 1).toordinal()


def _mask(ids: Collection[Key], count: int) -> Mask:
    mask = np.zeros(count, bool)
    mask[np.fromiter(ids, np.intp, len(ids))] = True
    return mask


def _meeting(condition: Condition, rows: slice, books: Books) -> Mask:
    columns, source, keys = books.columns, condition.source, condition.keys
    if source in books.coded:
        met = books.coded[source].at(rows).among(keys)
    elif source == "transactions":
        met = _mask(keys, len(books.transactions)).take(columns.transaction[rows])
    elif source == "postings":
        met = _mask(keys, len(books.legs))[rows]
    else:
        having = books.index(source).having
        met = _mask([i for key in keys for i in having.get(key, ())], len(books.legs))[rows]
    if condition.counterpart:
        met = columns.sharing_a_transaction(met, rows)
    return ~met if condition.negated else met


def _sums(legs: Legs, keys: Ids) -> tuple[Ids, Ids, NDArray[np.object_]]:
    """An order that puts equal keys together, where each key begins in it, and its exact sum."""
    order = np.argsort(keys, kind="stable")
    starts = run_starts(keys[order])
    with localcontext(EXACT):
        return order, starts, np.add.reduceat(legs.columns.number[legs.ids[order]], starts)


def _bounded(legs: Legs, bounds: Bounds) -> Legs:
    currencies = legs.currencies
    order, starts, sums = _sums(
        legs, legs.transaction_of * len(currencies.names) + currencies.codes
    )
    met, kept = np.ones(len(sums), bool), np.empty(len(legs), bool)
    for name, limit in bounds.comparisons():
        met &= _OPERATORS[name](sums, limit)
    kept[order] = np.repeat(met, np.diff(starts, append=len(legs)))
    return legs.where(kept)


def _matching(query: Query, books: Books) -> Ids:
    columns = books.columns
    first, last = (query.first or date.min).toordinal(), (query.last or date.max).toordinal()
    start, stop = np.searchsorted(columns.day, [first, max(first, last + 1)])
    rows, met = slice(start, stop), np.ones(stop - start, bool)
    for condition in query.conditions:
        met &= _meeting(condition, rows, books)
    if query.direction:
        met &= columns.size[rows] * query.direction > 0
    legs = Legs(columns, start + np.flatnonzero(met))
    return (_bounded(legs, query.bounds) if query.bounds and legs else legs).ids


def matching_legs(query: Query, books: Books) -> Legs:
    """The postings that a query selects, in ledger order."""
    selection = Query(query.conditions, query.first, query.last, query.direction, query.bounds)
    return Legs(books.columns, books.selections.get(selection, lambda: _matching(selection, books)))


def _stretches(legs: Legs, pooling: Pooling | None) -> Ids:
    """For each leg, a number that it shares with those of its currency that it is summed with."""
    days = legs.columns.day[legs.ids]
    if pooling is None:
        return days
    months = (
        (days - _EPOCH).astype("M8[D]").astype("M8[M]").view(np.int64) if pooling.monthly else 0
    )
    return np.where(legs.currencies.among({pooling.currency}), months + _EPOCH, days)


def _cells_by_mark(legs: Legs, query: Query, group: str, books: Books) -> list[Cell]:
    """A leg may have any number of tags, links or metadata."""
    sums: dict[tuple[Key, date, str], Decimal] = defaultdict(Decimal)
    with localcontext(EXACT):
        for leg in legs.where(books.index(group).marked[legs.ids]):
            for key in KEYS[group](leg):
                sums[key, leg.date, leg.currency] += leg.number
        return pooled((Cell(*cell, number) for cell, number in sums.items()), query.pooling)


def _keys(legs: Legs, group: str | None, books: Books) -> tuple[Ids, list[str] | None]:
    if group in books.coded:
        return books.coded[group].codes[legs.ids], books.coded[group].names
    numbered = {"transactions": legs.transaction_of, "postings": legs.ids}
    return numbered.get(group or "", np.zeros(len(legs), np.intp)), None


def cells_of(query: Query, books: Books) -> list[Cell]:
    """The cells that a mirror should give for a query."""
    legs, group = matching_legs(query, books), query.group
    if not legs:
        return []
    if group in ("tags", "links", "metadata"):
        return _cells_by_mark(legs, query, group, books)
    columns = books.columns
    (keys, names), currencies = _keys(legs, group, books), legs.currencies
    cell = (keys * len(currencies.names) + currencies.codes) << 22 | _stretches(legs, query.pooling)
    order, starts, sums = _sums(legs, cell)
    firsts = order[starts]
    found = keys[firsts].tolist(), columns.day[legs.ids[firsts]].tolist()
    return [
        Cell(
            None if group is None else names[key] if names else key,
            date.fromordinal(day),
            currencies.names[currency],
            number,
        )
        for key, day, currency, number in zip(
            *found, currencies.codes[firsts].tolist(), sums, strict=True
        )
    ]
