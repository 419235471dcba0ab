"""All that the checks have to go on."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TypeVar

from beancount_rag.audit.bookings import Booking, bookings_of
from beancount_rag.audit.language import Language
from beancount_rag.audit.precedents import Precedents
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.audit.tuning import Tuning
from beancount_rag.ledger.books import Books

#: With fewer transactions there are no habits to judge by.
LEAST_HISTORY = 10
SHOWN_PRECEDENTS = 4

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


@dataclass
class Case:
    books: Books
    today: date
    tuning: Tuning
    #: What the owner has declared accounts to be.
    roles: Mapping[str, str]
    language: Language

    @cached_property
    def bookings(self) -> list[Booking]:
        return bookings_of(self.books)

    @property
    def has_history(self) -> bool:
        return len(self.bookings) >= LEAST_HISTORY

    @cached_property
    def precedents(self) -> Precedents:
        return Precedents(self.bookings, self.language.understand)

    def cite(self, booking: Booking, others: Iterable[Booking]) -> list[tuple[Booking, float]]:
        """The best few of `others` to show: the most relevant of those nearest in time."""
        if not self.has_history:
            return []
        rest = (other for other in others if other is not booking)
        near = heapq.nsmallest(20, rest, key=lambda other: abs(other.day - booking.day))
        scored = [(other, self.precedents.relevance(booking, other)) for other in near]
        return sorted(scored, key=lambda pair: -pair[1])[:SHOWN_PRECEDENTS]

    def queues(self, suspicion: Suspicion) -> bool:
        limits = self.tuning.of(suspicion.accounts)
        return suspicion.kind not in limits.off and suspicion.is_use < limits.min_use
