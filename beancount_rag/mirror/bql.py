"""The same query in BQL, for Fava's Query page."""

from __future__ import annotations

import re
from collections.abc import Iterable

from beancount.core.compare import hash_entry

from beancount_rag.ledger.books import Books
from router.query import Bounds, Condition, Query

#: Past this many listed entries a query no longer fits in a link.
MAX_LISTED = 100
GROUPS = {
    "account": "account",
    "payee": "payee",
    "commodity": "currency",
    "entry": "date, payee, narration, id",
    "day": "date",
    "week": "date_trunc('week', date)",
    "month": "year, month",
    "quarter": "quarter(date)",
    "year": "year",
}


class _UnsayableError(Exception):
    """BQL has no way to write this."""


def _text(value: object) -> str:
    # BQL strings have no escapes, so a text with both kinds of quote cannot be written.
    for quote in "'\"":
        if quote not in str(value):
            return f"{quote}{value}{quote}"
    raise _UnsayableError


def _any(tests: Iterable[str]) -> str:
    listed = sorted(set(tests))
    if len(listed) > MAX_LISTED:
        raise _UnsayableError
    return listed[0] if len(listed) == 1 else f"({' OR '.join(listed) or 'FALSE'})"


def _accounts(chosen: frozenset[str], books: Books) -> str:
    def pattern(name: str) -> str:
        return re.escape(name) + ("(:|$)" if books.with_children([name]) <= chosen else "$")

    # The ~ operator ignores case unless told otherwise.
    names = "|".join(map(pattern, books.abridged(chosen)))
    return f"account ~ {_text(f'^(?-i:{names})')}" if chosen else "FALSE"


def _posting(index: int, books: Books) -> str:
    leg = books.legs[index]
    test = f"id = '{hash_entry(leg.transaction)}'"
    return f"({test} AND account = {_text(leg.account)} AND number = {leg.posting.units.number:f})"  # type: ignore[union-attr]


def _metadata(name: str) -> str:
    key, _, value = name.partition(": ")
    return f"coalesce(str(any_meta({_text(key)})), '') = {_text(value)}"


def _condition(condition: Condition, books: Books) -> str:
    keys = condition.keys
    match condition.source:
        case "accounts":
            test = _accounts(frozenset(map(str, keys)), books)
        case "payees":
            test = _any(f"coalesce(payee, '') = {_text(key)}" for key in keys)
        case "commodities":
            test = _any(f"currency = {_text(key)}" for key in keys)
        case "tags" | "links":
            test = _any(f"{_text(key)} IN {condition.source}" for key in keys)
        case "metadata":
            test = _any(_metadata(str(key)) for key in keys)
        case _ if len(keys) > MAX_LISTED:
            raise _UnsayableError
        case "transactions":
            test = _any(f"id = '{hash_entry(books.transactions[int(key)])}'" for key in keys)
        case _:
            test = _any(_posting(int(key), books) for key in keys)
    if condition.counterpart:
        test = f"id IN (SELECT id FROM #postings WHERE {test})"
    return f"NOT ({test})" if condition.negated else test


def _bounded(bounds: Bounds, where: str) -> str:
    def within(value: str) -> str:
        return " AND ".join(f"abs({value}) {op} {limit:f}" for op, limit in bounds.comparisons())

    sized = f"SELECT id + currency FROM #postings WHERE {where} GROUP BY 1 HAVING {within('sum(number)')}"
    test = f"id + currency IN ({sized})"
    return f"({test} OR ({within('number')}))" if bounds.exact else test


def to_bql(query: Query, group: str | None, books: Books) -> str | None:
    """The query's sums in units, as booked. None where BQL cannot say it."""
    try:
        tests = [_condition(condition, books) for condition in query.conditions]
    except _UnsayableError:
        return None
    if query.first:
        tests.append(f"date >= {query.first}")
    if query.last:
        tests.append(f"date <= {query.last}")
    if query.direction:
        tests.append("number > 0" if query.direction > 0 else "number < 0")
    if query.bounds:
        tests.append(_bounded(query.bounds, " AND ".join(tests)))
    keys = GROUPS.get(group or "", "account")
    where = " AND ".join(tests)
    return f"SELECT {keys}, sum(units(position)) AS total WHERE {where} GROUP BY {keys} ORDER BY {keys}"
