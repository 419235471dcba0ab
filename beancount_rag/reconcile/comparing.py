"""Compares an account with its statement in one currency."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain, combinations

from beancount.core import flags

from beancount_rag.errors import StatementError
from beancount_rag.history.proof.usual import Register
from beancount_rag.ledger.books import Books
from beancount_rag.reconcile.differing import PLAIN, POSSIBLE, Differing, differing
from beancount_rag.reconcile.pairing import CHEQUE_DAYS, Match, Pairing
from beancount_rag.reconcile.postings import Delays, Posted, as_booked, posted, total
from beancount_rag.reconcile.statement import Row, Statement

#: A stated period that starts so long before the first row is more than the bank has sent.
_QUIET = timedelta(100)
#: So many postings around the first day are tried in twos and threes against the opening balance.
_NEAREST = 12


@dataclass(frozen=True)
class Comparison:
    """Rows against postings. Lists are by date, and numbers have the ledger's sign."""

    statement: Statement
    first: date
    last: date
    matches: Sequence[Match]
    missing: Sequence[Row]
    differing: Sequence[Differing]
    extra: Sequence[Posted]
    #: What may be on the statement after, and what may be on the one before.
    later: Sequence[Posted]
    earlier: Sequence[Posted]
    #: How much more the books have than the opening balance, for a cause that is in no list.
    carried: Decimal | None = None

    @property
    def outstanding(self) -> list[Posted]:
        """The postings that may be on the statement before or after."""
        return [*self.earlier, *self.later]

    @property
    def paired(self) -> list[Posted]:
        """The postings that have a row, of the same amount or another."""
        matched = (posting for own in self.matches for posting in own.postings)
        return [*matched, *(own.posting for own in self.differing)]


def period_of(statement: Statement) -> tuple[date, date]:
    """The first and last day that a statement covers."""
    days = [row.date for row in statement.rows]
    first, last = statement.first, statement.last or statement.closing_day
    if days and (first is None or first < min(days) - _QUIET):
        first = min(days)
    ends = [*days, *filter(None, [first, last])]
    if not ends:
        raise StatementError("The statement has no rows, and does not say which days it covers.")
    return min(ends), max(ends)


def _is_opening(posting: Posted, books: Books, first: date) -> bool:
    """An entry that only sets the balance is on no statement."""
    entry, own = posting.entry, {leg.account for leg in posting.legs}
    others = {books.root(p.account) for p in entry.postings if p.account not in own}
    is_equity = "equity" in others and not others & {"income", "expenses"}
    return entry.flag == flags.FLAG_PADDING or (is_equity and entry.date <= first)


class _Comparer:
    def __init__(self, books: Books, register: Register, statement: Statement) -> None:
        self._books, self._statement = books, statement
        self._first, self._last = first, last = period_of(statement)
        legs = register.within(first.toordinal() - CHEQUE_DAYS, last.toordinal() + 15)
        every = [posted(leg, books) for leg in legs]
        self._postings = [own for own in every if own.entry.flag != flags.FLAG_PADDING]
        pads = (own for own in every if own.entry.flag == flags.FLAG_PADDING)
        self._before = register.balance(first) + total(p for p in pads if first <= p.date <= last)
        self._rows = as_booked(statement.rows, self._postings, statement.currency)
        near = [own for own in self._postings if own.day >= first.toordinal() - 15]
        self._delays = Delays.between(self._rows, near)

    def _is_pending(self, posting: Posted) -> bool:
        return any(
            abs(row.number) == abs(posting.number) and abs(row.day - posting.day) <= 14
            for row in self._statement.pending[:500]
        )

    def compared(self, uncleared: Collection[int] | None = None) -> Comparison:
        """`uncleared` are the postings before the first day that the opening balance lacks."""
        first, last, delays = self._first, self._last, self._delays
        postings = [
            own
            for own in self._postings
            if uncleared is None or own.date >= first or own.key in uncleared
        ]

        def is_inside(own: Posted) -> bool:
            return own.date <= last and (own.date >= first or uncleared is not None)

        def is_sure(own: Posted) -> bool:
            is_uncleared = uncleared is not None and own.date < first
            return is_uncleared or delays.is_due(own.date, first, last)

        pairing = Pairing(self._rows, postings, is_inside, delays)
        pairing.same_amounts(is_sure)
        # Beyond the statement's days so many entries are left that some add up to anything.
        for loose, wide in ((False, False), (False, True), (True, False)):
            pairing.sums(loose=loose, wide=wide)
        changed = differing(pairing, is_sure, PLAIN)
        pairing.sums(loose=True, wide=True)
        changed += differing(pairing, is_sure, POSSIBLE)
        extra, later, earlier, opened = list[Posted](), list[Posted](), list[Posted](), Decimal(0)
        for own in sorted(filter(is_inside, pairing.postings), key=lambda own: own.key):
            if _is_opening(own, self._books, first) and own.date >= first:
                opened += own.number
            elif own.date < first or delays.is_near_end(own.date, last) or self._is_pending(own):
                later.append(own)
            else:
                (earlier if delays.is_near_start(own.date, first) else extra).append(own)
        missing = sorted(pairing.rows, key=lambda row: row.date)
        changed.sort(key=lambda own: own.row.date)
        matches = sorted(pairing.matches, key=lambda own: own.rows[0].date)
        found = Comparison(
            self._statement, first, last, matches, missing, changed, extra, later, earlier
        )
        if (closing := self._statement.closing) is None:
            return found
        opening = self._statement.opening
        opening = closing - self._statement.total if opening is None else opening
        lacking = total(own for own in (*found.paired, *later) if own.date < first)
        return replace(found, carried=self._before + opened - lacking - opening)

    def across_the_start(self, found: Comparison) -> Sequence[Posted] | None:
        """The fewest postings that mend the opening balance by crossing the first day."""
        paired = {leg.id for own in found.paired for leg in own.legs}
        shifts = [
            (own, own.number if own.key not in paired else -own.number)
            for own in reversed(self._postings)
            if own.date < self._first
        ]
        shifts = [*((own, -own.number) for own in found.earlier), *shifts]
        missing = {row.number for row in found.missing}
        # An old posting of the right amount is a coincidence, unless the statement has it.
        singles = (
            (one,) for one in shifts if (self._first - one[0].date).days <= 10 or one[1] in missing
        )
        near = [one for one in shifts if (self._first - one[0].date).days <= 10][:_NEAREST]
        for group in chain([()], singles, combinations(near, 2), combinations(near, 3)):
            if sum(shift for _, shift in group) == found.carried:
                return [own for own, _ in group]
        return None


def compare(books: Books, register: Register, statement: Statement) -> Comparison:
    """Pairs a statement's rows with the postings. Its numbers have the ledger's sign already."""
    comparer = _Comparer(books, register, statement)
    found = comparer.compared()
    if found.carried is None:
        return found
    if (moved := comparer.across_the_start(found)) is None:
        return found
    # The opening balance proves which entries were on the statement before.
    keys = {leg.id for own in moved for leg in own.legs}
    if before := {own.key for own in moved if own.date < found.first}:
        paired = {leg.id for own in found.paired if own.date < found.first for leg in own.legs}
        found = comparer.compared(paired ^ before)
    earlier = [own for own in found.earlier if own.key in keys]
    extra = [*(own for own in found.earlier if own.key not in keys), *found.extra]
    return replace(found, earlier=earlier, extra=extra)
