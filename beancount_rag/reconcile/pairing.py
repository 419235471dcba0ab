"""Pairs a statement's rows with the books' postings, the surest pairs first.

A posting from outside the statement's days is most likely on its neighbour, so it takes more to
pair it.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from beancount_rag.history.matching.pairs import Pair, match
from beancount_rag.history.matching.sums import match_sums
from beancount_rag.history.matching.wording import AGREEING, agreement, shares_a_reference
from beancount_rag.history.merchants import LEADING, Merchants
from beancount_rag.reconcile.postings import Delays, Posted, by_entry
from beancount_rag.reconcile.statement import Row
from beancount_rag.text.name_words import name_key

#: How late a payment may be that names its party, and a cheque.
_LATE_DAYS, CHEQUE_DAYS = 14, 185
#: Below this agreement two texts have nothing in common.
UNRELATED = 0.1
_CHEQUE = re.compile(r"\b(?:che(?:ck|que)|chèque|chq|scheck|assegno)\b\W*(?:\w+\W+)?\d+$", re.I)


@dataclass(frozen=True)
class Match:
    """One row with one or more entries, or one entry with several rows."""

    rows: tuple[Row, ...]
    postings: tuple[Posted, ...]
    #: Of their words, from 0 to 1.
    agreement: float


class Pairing:
    """The matches so far. `rows` and `postings` are what is still without a partner."""

    def __init__(
        self,
        rows: Sequence[Row],
        postings: Sequence[Posted],
        is_inside: Callable[[Posted], bool],
        delays: Delays,
    ) -> None:
        self.rows, self.postings, self.matches = list(rows), list(postings), list[Match]()
        self.is_inside, self.delays, self.every = is_inside, delays, postings
        self._days: dict[Decimal, list[int]] = defaultdict(list)
        for own in postings:
            self._days[own.number].append(own.day)

    def take(self, found: Sequence[Match]) -> None:
        """Takes these rows and postings out of those that are left."""
        rows = {id(row) for own in found for row in own.rows}
        keys = {posting.key for own in found for posting in own.postings}
        self.rows = [row for row in self.rows if id(row) not in rows]
        self.postings = [own for own in self.postings if own.key not in keys]

    def _add(self, found: Sequence[Match]) -> None:
        self.matches += found
        self.take(found)

    def _pair(self, days: int, accept: Callable[[Row, Posted, Pair], bool]) -> None:
        rows, postings = self.rows, self.postings
        pairs = match(
            rows, postings, days=days, accept=lambda p: accept(rows[p.row], postings[p.booked], p)
        )
        self._add([Match((rows[p.row],), (postings[p.booked],), p.agreement) for p in pairs])

    def _is_alone(self, posting: Posted, days: int) -> bool:
        """Whether no other posting has its amount within so many days."""
        same = self._days[posting.number]
        return bisect_right(same, posting.day + days) - bisect_left(same, posting.day - days) <= 1

    @cached_property
    def _merchants(self) -> Merchants:
        return Merchants({own.payee for own in self.every if own.payee})

    def names_a_payee(self, row: Row, but: str = "") -> bool:
        """Whether the row names one of the ledger's payees, other than `but`."""
        found = self._merchants.match(row.words[:80])
        return found.score >= LEADING and name_key(but) not in found.keys

    @property
    def is_wording_telling(self) -> bool:
        """Whether the bank's words mostly agree with the books'."""
        agreeing = sum(own.agreement >= AGREEING for own in self.matches)
        return agreeing >= max(0.7 * len(self.matches), 3)

    def _is_near(self, row: Row, posting: Posted, pair: Pair) -> bool:
        if self.is_inside(posting) or self.delays.is_usual(row, posting):
            return True
        return pair.agreement >= UNRELATED and self._is_alone(posting, 2 * _LATE_DAYS)

    def _is_late(self, row: Row, posting: Posted, pair: Pair) -> bool:
        is_cheque = pair.delay > 0 and _CHEQUE.search(row.words)
        if is_cheque and shares_a_reference(row, posting):
            return True
        if not self._is_alone(posting, 2 * _LATE_DAYS):
            return False
        if is_cheque and self.is_inside(posting):
            return not _CHEQUE.search(posting.words)
        is_late = pair.delay > 0 or self.is_inside(posting)
        return is_late and abs(pair.delay) <= _LATE_DAYS and pair.agreement >= AGREEING

    def _names_two_parties(self, own: Match) -> bool:
        row, posting = own.rows[0], own.postings[0]
        is_unrelated = own.agreement < UNRELATED and not own.postings[1:]
        return is_unrelated and bool(posting.payee) and self.names_a_payee(row, posting.payee)

    def same_amounts(self, is_sure: Callable[[Posted], bool]) -> None:
        """Pairs equal amounts. `is_sure` says that a posting must be on this statement."""
        rows, postings = self.rows, self.postings
        self._pair(self.delays.window, self._is_near)
        # A deposit may have taken an entry of its amount, and left its own parts without a row.
        wholes = [*self.rows, *(own.rows[0] for own in self.matches if own.agreement < AGREEING)]
        left = [own for own in self.postings if is_sure(own)]
        sums = match_sums(wholes, left, days=self.delays.window)
        if max(sums, default=-1) >= len(self.rows):
            self.rows, self.postings, self.matches = rows, postings, []
            self._add_sums([([wholes[at]], [left[p] for p in own]) for at, own in sums.items()])
            self._pair(self.delays.window, self._is_near)
        self.postings = by_entry(self.postings)
        if any(own.legs[1:] for own in self.postings):
            self._pair(self.delays.window, self._is_near)
        # Hulu's row is not Netflix's entry, if the books know both and the bank spells names out.
        if self.is_wording_telling:
            apart = [own for own in self.matches if self._names_two_parties(own)]
            parted = set(map(id, apart))
            self.matches = [own for own in self.matches if id(own) not in parted]
            self.rows += [own.rows[0] for own in apart]
            self.postings += [own.postings[0] for own in apart]
        for days in (_LATE_DAYS, CHEQUE_DAYS):
            self._pair(days, self._is_late)

    def _add_sums(self, found: Sequence[tuple[Sequence[Row], Sequence[Posted]]]) -> None:
        self._add(
            [
                Match((*rows,), (*own,), max(agreement(r, p) for r in rows for p in own))
                for rows, own in found
            ]
        )

    def sums(self, *, loose: bool, wide: bool) -> None:
        """Pairs sums with their parts, which without `loose` must share words or a day.

        Without `wide`, only those within the statement's days.
        """
        days = self.delays.window

        def postings() -> list[Posted]:
            return [own for own in self.postings if wide or self.is_inside(own)]

        # A row that names a shop is no sum of other shops' entries.
        rows = [row for row in self.rows if not (loose and wide and self.names_a_payee(row))]
        sums = match_sums(rows, own := postings(), days=days, loose=loose)
        self._add_sums([([rows[at]], [own[p] for p in parts]) for at, parts in sums.items()])
        sums = match_sums(own := postings(), rows := self.rows, days=days, loose=loose and not wide)
        self._add_sums([([rows[p] for p in parts], [own[at]]) for at, parts in sums.items()])
