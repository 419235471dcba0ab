"""Fava's account filter and advanced filter, applied to the books."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from fava.core.filters import AccountFilter, AdvancedFilter, FilterError

from beancount_rag.errors import QueryError
from beancount_rag.ledger.books import Books


def _passing(books: Books, account: str, advanced: str) -> frozenset[int]:
    entries: Sequence[Any] = books.entries
    try:
        entries = AccountFilter(account).apply(entries)
        return frozenset(map(id, AdvancedFilter(advanced).apply(entries) if advanced else entries))
    except FilterError as error:
        raise QueryError(f"Fava cannot read its filter. {error.message}") from error


def passing(books: Books, account: str, advanced: str) -> frozenset[int]:
    """The id() of each entry that passes both filters. An empty filter passes all."""
    return books.derived(("filter", account, advanced), lambda: _passing(books, account, advanced))
