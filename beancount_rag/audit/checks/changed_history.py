"""A transaction changed, added or removed after a passing assertion had covered it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator

from beancount.core import data

from beancount_rag.audit.case import Case
from beancount_rag.audit.reconciled import Row
from beancount_rag.audit.reconciled_changes import Change, History
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.history.bookings import Sums
from beancount_rag.review import kinds
from beancount_rag.text import money
from beancount_rag.text.phrasing import listed

ODDS = 20
#: So many changes of one sort are one deed: an account renamed, a file included or left out.
_MANY = 6


def _rows(change: Change) -> list[Row]:
    return [row for row in (change.old, change.new and Row.of(change.new)) if row]


def _spelt(sums: Sums) -> str:
    return listed([f"{a} {money.plain(n):,f} {c}" for (a, c), n in sums.items()])


def _sort(change: Change) -> Hashable:
    if not (change.old and change.new):
        return "removed" if change.old else "added"
    return "changed", frozenset(change.old.sums.keys() ^ change.new.sums.keys())


def _what_changed(old: Row, new: Row) -> str:
    parts = [f"it was dated {old.day}"] if old.day != new.day else []
    if lost := {key: n for key, n in old.sums.items() if new.sums.get(key) != n}:
        parts.append(f"it had {_spelt(lost)}")
    return " and ".join(parts) or "it had fewer postings"


def _anchor(case: Case, account: str, row: Row) -> data.Directive:
    """For a transaction that is gone: the assertion that covered it, if that is still there."""
    about = [e for e in case.books.entries if getattr(e, "account", None) == account]
    later = (e for e in about if isinstance(e, data.Balance) and e.date > row.date)
    return next(later, None) or (about or list(case.books.entries))[-1]


def _suspicion(case: Case, history: History, changes: list[Change]) -> Suspicion:
    (old, new), row = changes[0], _rows(changes[0])[0]
    account = history.covering((key[0] for key in row.sums), row.date) or ""
    since = f"after {account} had been reconciled"
    if changes[1:]:
        deed = "changed" if old and new else "removed" if old else "added"
        days = sorted(_rows(change)[0].day for change in changes)
        message = (
            f"{len(changes):,} reconciled transactions from {days[0]} to {days[-1]} were {deed}."
        )
        message += (
            f" This one, for example: {_what_changed(old, Row.of(new))}." if old and new else ""
        )
    elif old and new:
        message = f"This transaction was changed {since}: {_what_changed(old, Row.of(new))}."
    elif old:
        message = f"“{old.name}” of {old.day} ({_spelt(old.sums)}) was removed {since}."
    else:
        message = f"This transaction was added {since} beyond its date."
    restores = [(c.old.date.toordinal(), c.old.sums) for c in changes if c.old]
    for booking in (change.new for change in changes if change.new):
        taken = {key: -number for key, number in booking.sums.items()}
        restores.append((booking.entry.date.toordinal(), taken))
    return Suspicion(
        kinds.HISTORY,
        new.entry if new else _anchor(case, account, row),
        ODDS,
        message,
        related=[change.new.entry for change in changes[1:] if change.new],
        about=" ".join(f"{old.day} {old.postings}" for old, _ in changes if old),
        is_shared=not new,
        restores=restores,
    )


def check(case: Case, history: History) -> Iterator[tuple[Suspicion, list[Change]]]:
    """Each suspicion, with the changes that it stands for."""
    sorts = defaultdict(list)
    for change in history.changes:
        sorts[_sort(change)].append(change)
    for changes in sorts.values():
        for group in [changes] if len(changes) >= _MANY else [[change] for change in changes]:
            yield _suspicion(case, history, group), group
