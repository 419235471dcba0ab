"""Ids for transactions and postings that survive edits elsewhere in the ledger.

In `Books` an id is a position, which one inserted entry shifts for all that follow.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import replace
from hashlib import blake2b
from operator import attrgetter

from beancount_rag.ledger.books import Books
from router.query import Condition, Key, Query

#: The collections whose rows a query names by position.
POSITIONAL = ("transactions", "postings")

_DATE = attrgetter("date")


class StableIds:
    """2025-03-14-9f3a61c2 for a transaction, and 2025-03-14-9f3a61c2.0 for its first posting."""

    def __init__(self, books: Books) -> None:
        self._books = books
        self._known: dict[int, str] = {}

    def _name_day_of(self, position: int) -> None:
        # A day at a time, so that showing one query does not hash a whole ledger.
        entries, seen = self._books.transactions, Counter[str]()
        day = entries[position].date
        for i in range(bisect_left(entries, day, key=_DATE), bisect_right(entries, day, key=_DATE)):
            legs = [(leg.account, str(leg.number), leg.currency) for leg in self._books.legs_of[i]]
            content = ascii((entries[i].payee, entries[i].narration, legs))
            name = f"{day}-{blake2b(content.encode(), digest_size=4).hexdigest()}"
            seen[name] += 1
            self._known[i] = name if seen[name] == 1 else f"{name}-{seen[name]}"

    def transaction(self, position: int) -> str:
        """The id of the transaction at this position."""
        if position not in self._known:
            self._name_day_of(position)
        return self._known[position]

    def posting(self, position: int) -> str:
        """The id of the posting at this position."""
        transaction = self._books.legs[position].transaction_id
        return (
            f"{self.transaction(transaction)}.{position - self._books.legs_of[transaction][0].id}"
        )

    def every(self, collection: str) -> list[str]:
        """The ids of all "transactions" or "postings", by position."""
        if collection == "postings":
            return list(map(self.posting, range(len(self._books.legs))))
        return list(map(self.transaction, range(len(self._books.transactions))))

    def _condition(self, condition: Condition) -> Condition:
        if condition.source not in POSITIONAL:
            return condition
        name = self.posting if condition.source == "postings" else self.transaction
        return replace(condition, keys=frozenset[Key](name(int(key)) for key in condition.keys))

    def translated(self, query: Query) -> Query:
        """The query with these ids in place of positions."""
        return replace(query, conditions=tuple(map(self._condition, query.conditions)))
