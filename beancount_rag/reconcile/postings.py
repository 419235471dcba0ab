"""The books' side of a comparison: an account's postings around a statement's days."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from decimal import Decimal

from beancount.core import data

from beancount_rag.history.matching.movements import Movement, movement_of
from beancount_rag.history.matching.pairs import WINDOW_DAYS
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Leg
from beancount_rag.reconcile.statement import Row

_FIELDS = [field.name for field in fields(Movement)]
#: Fewer delays than this tell nothing of the bank, and longer ones are exceptions.
_FEWEST, _LONGEST = 8, 10


@dataclass(frozen=True, slots=True)
class Posted(Movement):
    """A posting, or the sum of one entry's postings to the account."""

    legs: tuple[Leg, ...] = ()

    @property
    def entry(self) -> data.Transaction:
        """The transaction that it is part of."""
        return self.legs[0].transaction

    @property
    def key(self) -> int:
        """The id of its first posting."""
        return self.legs[0].id

    @property
    def words(self) -> str:
        """Its payee and narration, on one line."""
        return " ".join(f"{self.payee} {self.entry.narration or ''}".split())


def posted(leg: Leg, books: Books) -> Posted:
    """A posting, ready to be matched with rows."""
    own = movement_of(leg.transaction, leg.posting, books)
    return Posted(**{name: getattr(own, name) for name in _FIELDS}, legs=(leg,))


def total(movements: Iterable[Movement]) -> Decimal:
    """The sum of their numbers."""
    return sum((own.number for own in movements), Decimal(0))


def by_entry(postings: Iterable[Posted]) -> list[Posted]:
    """The postings summed by entry. A move between two of the account's children is dropped."""
    entries = defaultdict(list)
    for own in postings:
        entries[own.legs[0].transaction_id].append(own)
    return [
        replace(own[0], number=total(own), legs=tuple(p.legs[0] for p in own))
        if own[1:]
        else own[0]
        for own in entries.values()
        if total(own)
    ]


def as_booked(rows: Sequence[Row], postings: Sequence[Posted], currency: str) -> list[Row]:
    """The rows with the books' decimals, and with their ids under the books' keys.

    Only keys that have some of these ids: another may hold ids of another kind, which all differ.
    """
    amounts = {(row.bank_id, row.number) for row in rows if row.bank_id}
    keys = {
        key
        for own in postings
        for key, value in (*own.ids.items(), *own.other_ids.items())
        if (value, own.number) in amounts
    }
    places = Counter(own.number.as_tuple().exponent for own in postings).most_common(1)
    zero = Decimal(0).scaleb(int(places[0][0]) if places else -2)
    return [
        replace(
            row,
            number=row.number + zero,
            currency=currency,
            ids=dict.fromkeys(keys, row.bank_id) if row.bank_id else row.ids,
        )
        for row in rows
    ]


@dataclass(frozen=True)
class Delays:
    """The fewest and the most days by which this bank is later than the books."""

    least: int = 0
    most: int = 0
    is_known: bool = False

    @classmethod
    def between(cls, rows: Sequence[Row], postings: Sequence[Posted]) -> Delays:
        """The delays of the amounts that each side has once."""
        ours, theirs = (Counter(own.number for own in side) for side in (rows, postings))
        days = {own.number: own.day for own in postings if theirs[own.number] == 1}
        once = (
            row.day - days[row.number]
            for row in rows
            if ours[row.number] == 1 and row.number in days
        )
        seen = sorted(delay for delay in once if abs(delay) <= _LONGEST)
        if not seen:
            return cls()
        low, high = seen[len(seen) // 10], seen[-1 - len(seen) // 10]
        seen = [delay for delay in seen if low - 2 <= delay <= high + 2]
        return cls(min(seen[0], 0), max(seen[-1], 0), len(seen) >= _FEWEST)

    @property
    def window(self) -> int:
        """The most days by which a row and its posting are usually apart."""
        return max(WINDOW_DAYS, self.most, -self.least)

    def is_usual(self, row: Row, posting: Posted) -> bool:
        """Whether the row follows the posting by one of this bank's usual delays."""
        least, most = (self.least, self.most) if self.is_known else (-2, self.window)
        return least <= row.day - posting.day <= most

    def is_near_start(self, day: date, first: date) -> bool:
        """Whether an entry of this day counts as outstanding from the statement before."""
        return (day - first).days <= max(2, -self.least)

    def is_near_end(self, day: date, last: date) -> bool:
        """Whether an entry of this day may only be on the statement after."""
        return (last - day).days <= max(3, self.most)

    def is_due(self, day: date, first: date, last: date) -> bool:
        """Whether the bank's usual delays put an entry of this day within these."""
        least, most = (self.least, self.most) if self.is_known else (-1, max(3, self.most))
        return (day - first).days >= -least and (last - day).days >= most
