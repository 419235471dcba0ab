"""What the books say of the ways to read a statement: the right one has rows that they hold."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from decimal import Decimal
from typing import TypeVar

from beancount_rag.history.matching.pairs import WINDOW_DAYS
from beancount_rag.ledger.legs import Leg

Key = TypeVar("Key")
#: A row's day, if it is known, and its amount.
Dated = tuple[date | None, Decimal]


class Evidence:
    """The days and amounts of some postings."""

    def __init__(self, legs: Iterable[Leg]) -> None:
        """`legs` are in the order of their dates."""
        self._days: dict[Decimal, list[int]] = defaultdict(list)
        self.currencies: Counter[str] = Counter()
        for leg in legs:
            self._days[leg.number].append(leg.date.toordinal())
            self.currencies[leg.currency] += 1

    def has(self, day: date | None, number: Decimal) -> bool:
        """Whether a posting has this amount near this day, or without a day at all."""
        days = self._days.get(number, ())
        if day is None:
            return bool(days)
        at = bisect_left(days, day.toordinal() - WINDOW_DAYS)
        return at < len(days) and days[at] <= day.toordinal() + WINDOW_DAYS

    def hits(self, rows: Iterable[Dated], *, signed: bool = True) -> set[Dated]:
        """The rows that a posting has. Without `signed`, either sign will do."""
        return {
            (day, number)
            for day, number in rows
            if number and (self.has(day, number) or (not signed and self.has(day, -number)))
        }

    @property
    def outward_share(self) -> float | None:
        """The share of postings that are negative, or None if they are too few."""
        count = self.currencies.total()
        outward = sum(len(days) for number, days in self._days.items() if number < 0)
        return outward / count if count >= 5 else None


def clear_winner(hits: Mapping[Key, Collection[Dated]], least: int = 2) -> Key | None:
    """The reading that has, against each rival, `least` hits of its own and thrice the rival's."""
    best = max(hits, key=lambda key: len(hits[key]))
    own = set(hits[best])
    for key, rival in hits.items():
        ahead, behind = len(own.difference(rival)), len(set(rival) - own)
        if key != best and ahead < max(least, 3 * behind):
            return None
    return best
