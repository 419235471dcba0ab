"""How the reconciled transactions differ from those that the last audit remembered."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from datetime import date
from typing import NamedTuple

from beancount.core import data
from beancount.core.account import parents

from beancount_rag.audit.case import Case
from beancount_rag.audit.reconciled import FILE, Reconciled, Row, is_sound
from beancount_rag.errors import StoreError
from beancount_rag.history.bookings import Booking
from beancount_rag.review.own_edits import OwnEdit

#: How far a date may have been moved, in one of many like entries.
_DAYS = 14


class Change(NamedTuple):
    """One of the two is None for a transaction that was added or removed."""

    old: Row | None
    new: Booking | None


#: What an edited transaction may have kept, the most telling first.
_KEPT: tuple[Callable[[Row], Iterable[Hashable]], ...] = (
    lambda row: [(row.day, row.name)],
    lambda row: [(row.postings, row.name)],
    lambda row: [(row.day, posting) for posting in row.postings.split(", ")],
    lambda row: [(row.day, *row.sums)],
)


class History:
    """The ledger held against what the last audit remembered as reconciled."""

    def __init__(self, case: Case, before: Reconciled, edits: Iterable[OwnEdit] = ()) -> None:
        """What review did, in `edits`, is no change."""
        self._case = case
        # An account that was renamed starts afresh.
        known = case.books.accounts_and_parents
        self.until = {account: day for account, day in before.until.items() if account in known}
        asserted = dict(self.until)
        for entry in case.books.of_type(data.Balance):
            if entry.diff_amount is None and entry.date.toordinal() <= case.today.toordinal() + 1:
                asserted[entry.account] = max(entry.date, asserted.get(entry.account, entry.date))
        self._asserted = asserted
        self._rows = {booking: Row.of(booking) for booking in case.written} if asserted else {}
        self._edited = Counter((str(e.day), e.name) for edit in edits for e in edit.entries)
        self.changes = [change for change in self._changes(before.rows) if not self._is_own(change)]

    def _is_own(self, change: Change) -> bool:
        """Each note of an edit accounts for one change."""
        rows = change.old, self._rows[change.new] if change.new else None
        keys = Counter((row.day, row.name) for row in rows if row)
        if is_own := all(self._edited[key] >= count for key, count in keys.items()):
            self._edited.subtract(keys)
        return is_own

    def _covered(self, until: Mapping[str, date]) -> list[Booking]:
        ends = {
            account: max(until.get(parent, date.min) for parent in parents(account))
            for account in self._case.books.accounts
        }
        return [b for b in self._rows if any(b.entry.date < ends[key[0]] for key in b.sums)]

    def covering(self, accounts: Iterable[str], day: date) -> str | None:
        """An account that was reconciled beyond `day`."""
        lineage = (parent for account in accounts for parent in parents(account))
        return next((name for name in lineage if day < self.until.get(name, day)), None)

    def _changes(self, rows: list[Row]) -> list[Change]:
        remembered = defaultdict(list)
        for row in sorted(rows, key=lambda row: not row.is_doubted):
            remembered[row[:2]].append(row)
        unknown = []
        for booking in sorted(self._rows, key=lambda booking: booking.position):
            if twins := remembered.get(self._rows[booking][:2]):
                twins.pop()
            else:
                unknown.append(booking)
        gone = [row for twins in remembered.values() for row in twins]
        if broken := next((row for row in gone if not is_sound(row)), None):
            raise StoreError(f"Cannot use {FILE}: the line of {broken.day} is not valid.")
        gone = [row for row in gone if self.covering((key[0] for key in row.sums), row.date)]
        edited = self._paired(gone, unknown)
        paired = {id(row) for row in edited.values()}
        covered = set(self._covered(self.until)) if unknown else set()
        # A finding may ask for an entry, such as the payment after the one it points at.
        awaited = {row.name for row in rows if row.is_doubted}
        added = (b for b in unknown if b in covered and b not in edited)
        changes = [Change(row, booking) for booking, row in edited.items()]
        changes += [Change(row, None) for row in gone if id(row) not in paired]
        changes += [Change(None, b) for b in added if self._rows[b].name not in awaited]
        return [change for change in changes if not (change.old and change.old.is_doubted)]

    def _paired(self, gone: list[Row], unknown: list[Booking]) -> dict[Booking, Row]:
        pairs: dict[Booking, Row] = {}
        recurring = Counter(row[1:3] for row in self._rows.values()) if gone else Counter()
        for kept in _KEPT if gone else ():
            candidates = defaultdict(list)
            for booking in unknown:
                for key in kept(self._rows[booking]):
                    candidates[key].append(booking)
            left = []
            for row in gone:
                free = [b for key in kept(row) for b in candidates[key] if b not in pairs]
                # Next month's rent is not last year's, moved.
                fitting = [b for b in free if _may_be_moved(row.date, b.entry.date)]
                if recurring[row[1:3]] > 1:
                    fitting = [b for b in fitting if abs(b.entry.date - row.date).days < _DAYS]
                if fitting:
                    pairs[min(fitting, key=lambda b: abs(b.entry.date - row.date))] = row
                else:
                    left.append(row)
            gone = left
        return pairs

    def to_remember(
        self, pending: Collection[Change], doubts: Mapping[tuple[str, int], str]
    ) -> Reconciled:
        """Today's history, but with the `pending` changes undone, so that they are found again."""
        unsettled = {change.new for change in pending}
        rows = [
            self._rows[b]._replace(doubt=doubts[b.position])
            if b.position in doubts
            else self._rows[b]
            for b in self._covered(self._asserted)
            if b not in unsettled
        ]
        return Reconciled(self._asserted, rows + [change.old for change in pending if change.old])


def _may_be_moved(old: date, new: date) -> bool:
    return abs(old - new).days <= 2 * _DAYS or (old.month, old.day) in (
        (new.month, new.day),
        (new.day, new.month),
    )
