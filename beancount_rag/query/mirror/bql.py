"""The same query in BQL, for Fava's Query page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import date

from beancount.core.amount import Amount
from beancount.core.compare import hash_entry

from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Leg
from router.query import Bounds, Condition, Key, Query

#: Past this many listed entries a query no longer fits in a link.
MAX_LISTED = 100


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


def _posting(leg: Leg, chosen: frozenset[Key], books: Books) -> str:
    alike = (
        other.id
        for other in books.legs_of[leg.transaction_id]
        if (other.account, other.number, other.currency) == (leg.account, leg.number, leg.currency)
    )
    # BQL has no name for a posting, so it cannot take one of two that look the same.
    if not chosen.issuperset(alike) or leg.posting.units != Amount(leg.number, leg.currency):
        raise _UnsayableError
    return (
        f"(id = '{hash_entry(leg.transaction)}' AND account = {_text(leg.account)}"
        f" AND number = {leg.number:f} AND currency = {_text(leg.currency)})"
    )


def _metadata(name: str) -> str:
    key, _, value = name.partition(": ")
    spellings = [value, value.upper()] if value in ("True", "False") else [value]
    found = f"coalesce(str(meta({_text(key)})), str(entry_meta({_text(key)})))"
    return _any(f"{found} = {_text(spelling)}" for spelling in spellings)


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
            test = _any(_posting(books.legs[int(key)], keys, books) for key in keys)
    if condition.counterpart:
        test = f"id IN (SELECT id FROM #postings WHERE {test})"
    return f"NOT ({test})" if condition.negated else test


def _bounded(bounds: Bounds, where: str) -> str:
    def within(value: str) -> str:
        return " AND ".join(f"{value} {op} {limit:f}" for op, limit in bounds.comparisons())

    sizes = f"SELECT id + currency FROM #postings WHERE {where} GROUP BY 1"
    return f"id + currency IN ({sizes} HAVING {within('sum(number)')})"


def where_clause(query: Query, books: Books) -> str | None:
    """The test for a query's postings. None where BQL cannot say it."""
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
    if query.bounds and query.bounds.comparisons():
        tests.append(_bounded(query.bounds, " AND ".join(tests) or "TRUE"))
    return " AND ".join(tests) or "TRUE"


def _signed(figure: str, sign: int) -> str:
    return figure if sign > 0 else f"neg({figure})"


def sums(where: str, keys: Sequence[str], sign: int = 1) -> str:
    """The postings' sums in units, as booked."""
    by, total = ", ".join(keys), f"{_signed('sum(units(position))', sign)} AS total"
    if not keys:
        return f"SELECT {total} WHERE {where}"
    return f"SELECT {by}, {total} WHERE {where} GROUP BY {by} ORDER BY {by}"


def balances(where: str, keys: Sequence[str], sign: int, first: date | None) -> str:
    """The units held at the end of each period that has a posting, from `first` on."""
    since = f" HAVING max(date) >= {first}" if first else ""
    by, held = ", ".join(keys), f"{_signed('units(last(balance))', sign)} AS held"
    return f"SELECT {by}, {held} WHERE {where} GROUP BY {by}{since} ORDER BY {by}"


def journal(where: str) -> str:
    """The postings one by one."""
    return f"SELECT date, payee, narration, account, position WHERE {where}"
