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

#: Weights: of a pair that may be one payment, and of one with a party's name and a slip.
POSSIBLE, PLAIN = 100, 2000
#: A row is compared with at most so many postings: beyond that the books are far from it.
_MOST = 40
#: A party with few postings within so many days is not met by chance.
_RARE_DAYS = 20
#: A tip, or another day's rate of exchange, changes an amount by up to this share.
_CLOSE = 0.3
#: Amounts that differ by less than this share are as telling as a slip.
_CENTS = 0.005


@dataclass(frozen=True)
class Differing:
    """A row and a posting that are one payment with two amounts."""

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
        parties: dict[Words, set[Words]] = defaultdict(set)
        for own in (own for own in pairing.matches if not own.postings[1:]):
            parties[_bank_name(own.rows[0])].add(party_of(own.postings[0].legs[0]))
        self._aliases = {(name, *own) for name, own in parties.items() if name and len(own) == 1}
        self._visits: dict[Words, list[int]] = defaultdict(list)
        for posting in pairing.every:
            self._visits[party_of(posting.legs[0])].append(posting.day)

    def _visits_near(self, posting: Posted) -> int:
        days, day = self._visits[party_of(posting.legs[0])], posting.day
        return bisect_right(days, day + _RARE_DAYS) - bisect_left(days, day - _RARE_DAYS)

    def weight(self, row: Row, posting: Posted) -> int:
        """How much speaks for their being one payment: 0, or from `POSSIBLE` up."""
        slip, ratio = slip_of(posting.number, row.number), float(posting.number / row.number)
        if row.has_other_id(posting) or (ratio < 0 and not slip) or ratio == 1:
            return 0
        pairing, words = self._pairing, agreement(row, posting)
        is_alias = (_bank_name(row), party_of(posting.legs[0])) in self._aliases
        is_named, is_usual = words >= AGREEING or is_alias, pairing.delays.is_usual(row, posting)
        is_close, is_sure = abs(ratio - 1) <= _CLOSE, self._is_sure(posting)
        # Any two small amounts are one digit apart, or in a ratio of ten.
        digits = len(row.number.normalize().as_tuple().digits)
        is_slip = slip is not None and (digits >= (4 if slip.chance < 0.02 else 3) or ratio == -1)
        is_slip = is_slip or abs(ratio - 1) < _CENTS
        is_like, visits = is_close or slip is not None, self._visits_near(posting)
        is_inside = pairing.is_inside(posting)
        # A few delays do not show the longest.
        most = pairing.delays.window if is_inside else pairing.delays.most + 1
        is_soon = is_usual or 0 <= row.day - posting.day <= most
        if is_named and is_sure:
            is_one = is_usual or is_like or visits == 1
        elif is_named:  # near an end, where the party's other entries are rightly left over
            is_seldom = visits == 1 or (visits <= 3 and is_inside)
            is_apart = (is_close and is_seldom) or (visits == 1 and is_inside)
            is_one = is_soon and (is_slip or bool(slip) or (is_usual and is_apart))
        elif self._is_telling and words < UNRELATED:
            is_one = (
                is_soon
                and is_slip
                and not (posting.payee and pairing.names_a_payee(row, posting.payee))
            )
        else:
            is_plain = is_slip or (is_inside and slip is not None)
            is_one = (is_soon and is_plain) or (is_usual and is_sure and is_like)
        if not is_one:
            return 0
        merit = 300 * is_named + 200 * words + 300 * is_slip + 100 * bool(slip) + 100 * is_usual
        nearness = 200 * min(abs(ratio), 1 / abs(ratio)) - 3 * abs(row.days_after(posting))
        level = PLAIN if is_named and is_slip else POSSIBLE
        return round(level + merit + nearness + 100 * is_sure)


def differing(pairing: Pairing, is_sure: Callable[[Posted], bool], least: int) -> list[Differing]:
    """The pairs of at least this weight, which it takes out of `pairing`.

    `is_sure` says of a posting that it must be on this statement.
    """
    rows, postings = pairing.rows, sorted(pairing.postings, key=lambda own: own.day)
    if not rows or not postings:
        return []
    judge, days = _Judge(pairing, is_sure), [own.day for own in postings]
    weights: dict[int, dict[int, int]] = defaultdict(dict)
    for at, row in enumerate(rows):
        middle, window = bisect_left(days, row.day), pairing.delays.window
        start, stop = bisect_left(days, row.day - window), bisect_right(days, row.day + window)
        for other in range(max(start, middle - _MOST), min(stop, middle + _MOST)):
            if (weight := judge.weight(row, postings[other])) >= least:
                weights[at][other] = weight
    for pair in same_ids(rows, postings):
        weights[pair.row][pair.booked] = 5 * PLAIN
    found = [Differing(rows[at], postings[other]) for at, other in heaviest(weights).items()]
    pairing.take([Match((own.row,), (own.posting,), 0) for own in found])
    return found
