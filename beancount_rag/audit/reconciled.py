"""The text of reconciled.jsonl: what passing assertions covered at the last audit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from beancount_rag.history.bookings import Booking, Sums
from beancount_rag.review.own_edits import RECONCILED
from beancount_rag.store.folder import ContentError
from beancount_rag.store.formats import parse_lines, render_lines

FILE, DOUBTED = RECONCILED, "doubted"


class Row(NamedTuple):
    """A transaction. Its day and postings are what was reconciled; its name may change freely."""

    day: str
    postings: str
    name: str
    #: DOUBTED if it had an open finding, so that its owner is expected to change it. Or the id of a
    #: finding that was set aside, and may be reopened.
    doubt: str = ""

    @classmethod
    def of(cls, booking: Booking) -> Row:
        """The row of a transaction as it is now."""
        sums = sorted(booking.sums.items())
        postings = ", ".join([f"{key[0]} {n.normalize():f} {key[1]}" for key, n in sums])
        entry = booking.entry
        return cls(entry.date.isoformat(), postings, entry.payee or entry.narration or "")

    @property
    def is_doubted(self) -> bool:
        """Whether it had an open finding when it was recorded."""
        return self.doubt == DOUBTED

    @property
    def date(self) -> date:
        return date.fromisoformat(self.day)

    @property
    def sums(self) -> Sums:
        """Its postings, by account and currency."""
        parts = (posting.split(" ") for posting in self.postings.split(", "))
        return {(account, currency): Decimal(number) for account, number, currency in parts}


@dataclass(frozen=True)
class Reconciled:
    """How far each account is reconciled, and the transactions up to there."""

    #: For each account, the day of its latest passing assertion.
    until: Mapping[str, date] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)

    def reopened(self, ids: Collection[str]) -> Reconciled:
        """A copy in which the rows of these findings are in doubt again."""
        rows = [row._replace(doubt=DOUBTED) if row.doubt in ids else row for row in self.rows]
        return Reconciled(self.until, rows)


def is_sound(row: Row) -> bool:
    """Whether a row's date and numbers can be read. Only rows that differ are checked."""
    try:
        return bool(row.date) and all(number.is_finite() for number in row.sums.values())
    except (ValueError, ArithmeticError):
        return False


def _merged(rows: list[Row], others: list[Row]) -> list[Row]:
    """Two lines of one day, from two git branches. What both have counts once."""
    if not rows:
        return others
    left = Counter(row.postings for row in rows)
    added = []
    for row in others:
        left[row.postings] -= 1
        if left[row.postings] < 0:
            added.append(row)
    return rows + added


def parse(text: str) -> Reconciled:
    """The file's text as a value. Raises ContentError."""
    until: dict[str, date] = {}
    days: dict[date, list[Row]] = {}
    for record in parse_lines(text, {"date": str}):
        try:
            day = date.fromisoformat(record["date"])
            if "account" in record:
                account = str(record["account"])
                until[account] = max(day, until.get(account, day))
            else:
                rows = [
                    Row(record["date"], str(postings), str(name), "".join(doubt[:1]))
                    for postings, name, *doubt in record["entries"]
                ]
                days[day] = _merged(days.get(day, []), rows)
        except (ValueError, TypeError, KeyError) as error:
            raise ContentError(f"the line of {record['date']} is not valid") from error
    return Reconciled(until, [row for rows in days.values() for row in rows])


def _entries(rows: Iterable[Row]) -> list[list[str]]:
    return [[row.postings, row.name, *filter(None, [row.doubt])] for row in rows]


def render(reconciled: Reconciled) -> str:
    """A line for each account and each day, so that a night's change is a few lines of a diff."""
    accounts = [{"account": a, "date": str(day)} for a, day in sorted(reconciled.until.items())]
    days = groupby(sorted(reconciled.rows), key=lambda row: row.day)
    return render_lines([*accounts, *({"date": d, "entries": _entries(r)} for d, r in days)])
