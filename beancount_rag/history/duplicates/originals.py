"""Finds the entry that a draft repeats, if the books have it already.

Imports often overlap, so the signs that are only suspicious inside the books decide here.
"""

from __future__ import annotations

from collections import defaultdict
from decimal import Decimal

from beancount.core import data

from beancount_rag.history.duplicates.signs import name_one_party, repeat_rate
from beancount_rag.history.parties import are_numbered_apart
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, Books
from beancount_rag.text.name_words import is_bank_text

#: A card payment can take a long weekend to reach the statement.
WINDOW_DAYS = 4
#: An amount that repeats this often within the window is a habit.
_HABIT = 0.2

Key = tuple[str, Decimal, str]


class Originals:
    """For one run of drafts. An entry of the ledger is the original of at most one of them."""

    def __init__(self, books: Books) -> None:
        self._books = books
        self._taken: set[int] = set()
        self._booked: dict[str, dict[Decimal, list[data.Transaction]]] = {}
        self._imported: dict[Key, list[data.Transaction]] = defaultdict(list)

    def _keys(self, entry: data.Transaction) -> list[Key]:
        return [
            (posting.account, posting.units.number, posting.units.currency)
            for posting in entry.postings
            if posting.units and posting.units.number
            if self._books.root(posting.account) in BALANCE_ROOTS
        ]

    def add(self, entry: data.Transaction) -> None:
        """One from another file of the same import: a transfer is on both banks' statements."""
        for key in self._keys(entry):
            self._imported[key].append(entry)

    def _is_alike(self, entry: data.Transaction, other: data.Transaction) -> bool:
        if are_numbered_apart(entry.payee or "", other.payee or ""):
            return False
        ours, theirs = ({posting.account for posting in e.postings} for e in (entry, other))
        if all(self._books.root(account) not in FLOW_ROOTS for account in theirs):
            return ours <= theirs or entry.date == other.date
        if name_one_party(entry, other):
            return True
        is_other = entry.payee and other.payee and not is_bank_text(entry.payee)
        return ours <= theirs and (not is_other or entry.date == other.date)

    def _posting(self, account: str, number: Decimal) -> list[data.Transaction]:
        if account not in self._booked:
            self._booked[account] = defaultdict(list)
            for leg in self._books.legs_in.get(account, ()):
                self._booked[account][leg.number].append(leg.transaction)
        return self._booked[account][number]

    def _candidates(self, entry: data.Transaction) -> list[data.Transaction]:
        found = []
        for key in self._keys(entry):
            account, number, _ = key
            same = [*self._posting(account, number), *self._imported[key]]
            if all(abs((other.date - entry.date).days) > WINDOW_DAYS for other in same):
                continue
            same = [t for t in same if key in self._keys(t) and self._is_alike(entry, t)]
            # The same fare or coffee every other day is no duplicate of yesterday's.
            days = sorted({other.date.toordinal() for other in same})
            often = repeat_rate(days, WINDOW_DAYS) > _HABIT
            window = 0 if often else WINDOW_DAYS
            found += [other for other in same if abs((other.date - entry.date).days) <= window]
        return found

    def originals(self, entries: list[data.Transaction | None]) -> list[data.Transaction | None]:
        """The closest dates are paired first."""
        pairs = [
            (abs((other.date - entry.date).days), place, other)
            for place, entry in enumerate(entries)
            if entry
            for other in self._candidates(entry)
        ]
        found: list[data.Transaction | None] = [None] * len(entries)
        for _, place, other in sorted(pairs, key=lambda pair: pair[:2]):
            if found[place] is None and id(other) not in self._taken:
                found[place] = other
                self._taken.add(id(other))
        return found
