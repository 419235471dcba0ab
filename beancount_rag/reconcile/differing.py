"""Pairs the rows and entries that are one payment with two amounts."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from beancount_rag.history.matching.assignment import heaviest
from beancount_rag.history.matching.pairs import same_ids
from beancount_rag.history.matching.wording import AGREEING, agreement, wording_of
from beancount_rag.history.proof.slips import slip_of
from beancount_rag.history.proof.usual import party_of
from beancount_rag.reconcile.pairing import UNRELATED, Match, Pairing
from beancount_rag.reconcile.postings import Posted
from beancount_rag.reconcile.statement import Row
from beancount_rag.text.name_words import Words

#: A row is compared with at most so many postings: beyond that the books are far from it.
_MOST = 40
#: A party with no other posting within so many days is not met by chance.
_RARE_DAYS = 20
#: A tip, or another day's rate of exchange, changes an amount by up to this share.
_CLOSE = 0.3


@dataclass(frozen=True)
class Differing:
    row: Row
    posting: Posted

    @property
    def slip(self) -> str:
        """The slip of the finger that would explain it, in words, or nothing."""
        slip = slip_of(self.posting.number, self.row.number)
        return slip.words if slip else ""


def _bank_name(row: Row) -> Words:
    return next((words[:2] for words, _ in wording_of(row).parts), ())


class _Judge:
    def __init__(self, pairing: Pairing, is_sure: Callable[[Posted], bool]) -> None:
        self._pairing, self._is_sure = pairing, is_sure
        self._is_telling = pairing.is_wording_telling
        #: How this bank words the ledger's parties.
        self._aliases = {
            (_bank_name(own.rows[0]), party_of(own.postings[0].legs[0]))
            for own in pairing.matches
            if own.agreement < AGREEING and _bank_name(own.rows[0])
        }
        self._visits: dict[Words, list[int]] = defaultdict(list)
        for own in pairing.every:
            self._visits[party_of(own.legs[0])].append(own.day)

    def _is_rare(self, posting: Posted) -> bool:
        days, day = self._visits[party_of(posting.legs[0])], posting.day
        return bisect_right(days, day + _RARE_DAYS) - bisect_left(days, day - _RARE_DAYS) <= 1

    def weight(self, row: Row, posting: Posted, *, loose: bool) -> int:
        """0 unless they are one payment."""
        slip, ratio = slip_of(posting.number, row.number), float(posting.number / row.number)
        if row.has_other_id(posting) or (ratio < 0 and not slip) or ratio == 1:
            return 0
        words = agreement(row, posting)
        is_named = (
            words >= AGREEING or (_bank_name(row), party_of(posting.legs[0])) in self._aliases
        )
        is_usual, is_close = self._pairing.delays.is_usual(row, posting), abs(ratio - 1) <= _CLOSE
        # Any two small amounts are one digit apart, or in a ratio of ten.
        digits = len(row.number.normalize().as_tuple().digits)
        is_slip = slip is not None and (digits >= (4 if slip.chance < 0.02 else 3) or ratio == -1)
        if not self._is_sure(posting):
            is_one = is_usual and (is_slip or (is_named and (slip or self._is_rare(posting))))
        elif is_named or is_slip:
            is_one = is_named or is_usual
        else:
            is_hinted = words >= 2 * UNRELATED or not self._is_telling
            is_one = loose and is_usual and is_hinted and (is_close or slip is not None)
        if not is_one or (not is_named and not loose):
            return 0
        is_stranger = not is_named and self._is_telling and words < UNRELATED and posting.payee
        if is_stranger and self._pairing.names_a_payee(row):
            return 0
        merit = 300 * is_named + 200 * words + 300 * is_slip + 100 * bool(slip) + 100 * is_usual
        nearness = 100 * min(abs(ratio), 1 / abs(ratio)) - 3 * abs(row.days_after(posting))
        return round(100 + merit + nearness + 100 * self._is_sure(posting))


def differing(
    pairing: Pairing, is_sure: Callable[[Posted], bool], *, loose: bool
) -> list[Differing]:
    """Takes them out of `pairing`. `is_sure` says of a posting that it must be on this statement.

    Without `loose` the two must have one id, or name one party.
    """
    rows, postings = pairing.rows, sorted(pairing.postings, key=lambda own: own.day)
    if not rows or not postings:
        return []
    judge, days, window = (
        _Judge(pairing, is_sure),
        [own.day for own in postings],
        pairing.delays.window,
    )
    weights: dict[int, dict[int, int]] = defaultdict(dict)
    for at, row in enumerate(rows):
        near = range(bisect_left(days, row.day - window), bisect_right(days, row.day + window))
        middle = bisect_left(days, row.day)
        for other in range(max(near.start, middle - _MOST), min(near.stop, middle + _MOST)):
            if weight := judge.weight(row, postings[other], loose=loose):
                weights[at][other] = weight
    for pair in same_ids(rows, postings):
        weights[pair.row][pair.booked] = 10_000
    found = [Differing(rows[at], postings[other]) for at, other in heaviest(weights).items()]
    pairing.take([Match((own.row,), (own.posting,), 0) for own in found])
    return found
