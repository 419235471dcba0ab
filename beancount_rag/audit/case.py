"""All that the checks have to go on."""

from __future__ import annotations

import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

from beancount.core import getters

from beancount_rag.audit.language import Language
from beancount_rag.audit.series import Series, series_of
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.audit.tuning import Tuning
from beancount_rag.history.accounts.prediction import AccountPredictor
from beancount_rag.history.bookings import Booking, bookings_of, day_of
from beancount_rag.history.conduits import Conduits
from beancount_rag.history.placeholders import is_placeholder
from beancount_rag.history.proof.proved import Proof
from beancount_rag.history.receipts import receipted
from beancount_rag.index.text_index import TextIndex
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.closing import closing_transactions

#: With fewer transactions there are no habits to judge by.
LEAST_HISTORY = 10
#: Of so many entries nearest in time, so many are shown as precedents.
_WEIGHED, _SHOWN = 20, 4
#: The owner has had time to look at entries that are older than this.
_RECENT_DAYS = 90


@dataclass
class Case:
    """One ledger on one day, with what the checks have worked out about it."""

    books: Books
    today: date
    tuning: Tuning
    #: What the owner has declared accounts to be.
    roles: Mapping[str, str]
    language: Language
    #: Whether the owner has dismissed it, or accepted the books of its time.
    is_settled: Callable[[Suspicion], bool] = lambda suspicion: False
    is_dismissed: Callable[[Suspicion], bool] = lambda suspicion: False
    #: The duplicates found, which are no precedent and no part of a series.
    copies: set[Booking] = field(default_factory=set)

    @cached_property
    def written(self) -> list[Booking]:
        """Every transaction in the ledger's files, for the checks that report facts."""
        return bookings_of(self.books)

    @cached_property
    def booking_of(self) -> dict[int, Booking]:
        """The written transactions, by the `id` of their entry."""
        return {id(booking.entry): booking for booking in self.written}

    @cached_property
    def bookings(self) -> list[Booking]:
        """The transactions that can be judged by precedent: all but closing entries."""
        closing = closing_transactions(self.books)
        return [b for b in self.written if b.legs[0].transaction_id not in closing]

    @cached_property
    def originals(self) -> list[Booking]:
        """The bookings by date, without copies. For the checks that follow `duplicates`."""
        return sorted((b for b in self.bookings if b not in self.copies), key=day_of)

    @cached_property
    def series(self) -> list[Series]:
        """The payments that recur."""
        return series_of(self.originals, self.conduits)

    @cached_property
    def conduits(self) -> Conduits:
        """The payment services and marketplaces among the parties."""
        return Conduits(self.bookings)

    @cached_property
    def receipted(self) -> set[Booking]:
        """The bookings that have a receipt of their own."""
        return receipted(self.books, self.bookings)

    @cached_property
    def proof(self) -> Proof:
        """Which postings the bank bears out."""
        return Proof.of(self.books)

    def proved_in(self, booking: Booking) -> set[str]:
        """The accounts whose bank bears out what the entry posts to them."""
        return {leg.account for leg in booking.legs if self.proof.proves(leg)}

    @cached_property
    def recent(self) -> int:
        """The first day, as an ordinal, that is not yet settled history."""
        return self.books.last_day(self.today).toordinal() - _RECENT_DAYS

    @cached_property
    def placeholders(self) -> frozenset[str]:
        """The accounts that stand in for another, by their names or by audit.toml."""
        declared = {a: self.tuning.of([a]).placeholder for a in self.books.accounts}
        named = {a for a in declared if declared[a] is None and is_placeholder(a, self.books)}
        return frozenset(named.union(a for a in declared if declared[a]))

    @property
    def has_history(self) -> bool:
        """Whether there are enough transactions to judge by precedent."""
        return len(self.bookings) >= LEAST_HISTORY

    @cached_property
    def predictor(self) -> AccountPredictor:
        """The precedents, and the account that they would give an entry, as for a draft."""
        understand = self.language.understand
        index = TextIndex(self.books, understand)
        return AccountPredictor(
            self.books, index, understand, self.language.taxonomy, self.placeholders
        )

    def like(self, booking: Booking, others: Sequence[Booking]) -> list[tuple[Booking, float]]:
        """`others` with the IsRel of each, the most relevant first."""
        one, *rest = (own.legs[0].transaction_id for own in (booking, *others))
        scored = zip(others, self.predictor.relevance(one, rest), strict=True)
        return sorted(scored, key=lambda pair: -pair[1])

    def cite(self, booking: Booking, others: Iterable[Booking]) -> list[tuple[Booking, float]]:
        """The best few of `others` to show: the most relevant of those nearest in time."""
        if not self.has_history:
            return []
        rest = (other for other in others if other is not booking)
        near = heapq.nsmallest(_WEIGHED, rest, key=lambda other: abs(other.day - booking.day))
        return self.like(booking, near)[:_SHOWN]

    def cite_dated(
        self, booking: Booking, others: Sequence[Booking]
    ) -> list[tuple[Booking, float]]:
        """As `cite`, but quick for very many `others`, which must be in date order."""
        at = bisect_left(others, booking.day, key=day_of)
        start = bisect_left(others, others[at - _WEIGHED].day, key=day_of) if at > _WEIGHED else 0
        return self.cite(booking, others[start : at + _WEIGHED + 1])

    def is_open(self, account: str, day: date) -> bool:
        """Whether the account is open on that day."""
        opened, closed = self._lives.get(account, (None, None))
        return (not opened or opened.date <= day) and (not closed or day <= closed.date)

    @cached_property
    def _lives(self) -> Mapping[str, Any]:
        return dict(getters.get_account_open_close(self.books.entries))

    def is_shown(self, suspicion: Suspicion) -> bool:
        """Whether its owner would see it, were it likely enough."""
        is_off = suspicion.kind in self.tuning.of(suspicion.accounts).off
        return not is_off and not self.is_settled(suspicion)

    def queues(self, suspicion: Suspicion) -> bool:
        """Whether the suspicion is likely enough for the queue, and its check is on."""
        limits = self.tuning.of(suspicion.accounts)
        return suspicion.kind not in limits.off and suspicion.is_use < limits.min_use
