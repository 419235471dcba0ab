"""How usual an amount is in an account, and for one party in it."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property

from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.ledger.legs import Leg
from beancount_rag.text.name_words import Words, undated_words

#: So many of a party's postings on each side in time are weighed.
_AROUND = 20


def party_of(leg: Leg) -> Words:
    """The words of a posting's payee, or else the first ones of its narration."""
    entry = leg.transaction
    return undated_words(entry.payee) if entry.payee else undated_words(entry.narration or "")[:4]


def _grain(number: Decimal) -> float:
    """The chance of this very amount among those within a factor of ten. People like round ones."""
    size = float(abs(number))
    steps = [(0.65, 0.01), (0.25 * (number % 1 == 0), 1), (0.1 * (number % 10 == 0), 10)]
    return sum(share * min(step / size / math.log(10), 1) for share, step in steps)


class Register:
    """The postings of one currency to an account and its children, in date order."""

    def __init__(self, books: Books, account: str, currency: str) -> None:
        self._books, self._currency = books, currency
        self._accounts = books.with_children([account])
        own = (books.legs_in.get(name, ()) for name in self._accounts)
        legs = (leg for some in own for leg in some if leg.currency == currency and leg.number)
        self.legs = sorted(legs, key=lambda leg: leg.id)
        self._days = [leg.date.toordinal() for leg in self.legs]

    @classmethod
    def of(cls, books: Books, account: str, currency: str) -> Register:
        """The register of an account and currency, worked out once."""
        return books.derived(("register", account, currency), lambda: cls(books, account, currency))

    def within(self, first: int, end: int) -> Sequence[Leg]:
        """The postings from one day's ordinal up to, but without, another's."""
        return self.legs[bisect_left(self._days, first) : bisect_left(self._days, end)]

    def balance(self, day: date) -> Decimal:
        """The balance at the start of the day."""
        return sum((leg.number for leg in self.within(0, day.toordinal())), Decimal(0))

    @cached_property
    def by_number(self) -> dict[Decimal, list[Leg]]:
        """The postings, by their number."""
        found = defaultdict(list)
        for leg in self.legs:
            found[leg.number].append(leg)
        return dict(found)

    @cached_property
    def _by_party(self) -> dict[Words, list[Leg]]:
        """From every account, since a shop's prices are the same whichever card pays."""
        books, found = self._books, defaultdict(list)
        paying = books.columns.account.among(books.under(*BALANCE_ROOTS) | self._accounts)
        for leg in books.legs.where(paying & books.columns.currency.among({self._currency})):
            found[party_of(leg)].append(leg)
        return found

    @staticmethod
    def chance_of_any(number: Decimal) -> float:
        """The chance of an amount if nothing is known: it has either sign, and four sizes."""
        return _grain(number) / 8

    def chance(self, leg: Leg, number: Decimal) -> float:
        """The chance that the posting is for `number`, going by its party's others."""
        party = self._by_party[party_of(leg)]
        at = bisect_left(party, leg.id, key=lambda other: other.id)
        others = [o.number for o in party[max(at - _AROUND, 0) : at + _AROUND] if o is not leg]
        # Of a stranger, only the direction can be guessed: it is mostly that of the whole account.
        fresh = self.chance_of_any(number) * (1.5 if number < 0 else 0.5)
        near = sum(
            1.9 * (1 + (math.log10(number / other) / 0.2) ** 2 / 3) ** -2
            for other in others
            if other * number > 0
        )
        fresh = (near * _grain(number) + fresh) / (len(others) + 1)
        repeats = (len(others) - len(set(others)) + 0.3) / (len(others) + 1) if others else 0
        return repeats * others.count(number) / max(len(others), 1) + (1 - repeats) * fresh
