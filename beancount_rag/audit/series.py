"""Whole transactions that recur at a steady pace, and the holes in them.

Unlike `history.recurrences`, it takes amounts of any spread and the days as the audit has corrected
them, since a stray amount or date is what the checks look for. Both use `history.rhythms`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from beancount_rag.history.bookings import Booking, grouped
from beancount_rag.history.conduits import Conduits
from beancount_rag.history.rhythms import Rhythm, rhythm_of

#: After more payments left out than this, a series had paused or ended.
MOST_MISSED = 3


class Hole(NamedTuple):
    """Payments that a series left out."""

    before: Booking
    #: The days on which the payments left out were due.
    due: list[int]
    #: None at the end of the series.
    after: Booking | None


@dataclass(eq=False)
class Series:
    """Bookings that recur at one rhythm."""

    rhythm: Rhythm
    #: In date order, one for each day.
    payments: list[Booking]
    members: Sequence[Booking]

    @cached_property
    def gaps(self) -> list[int]:
        """The days from each payment to the next."""
        return [b.day - a.day for a, b in pairwise(self.payments)]

    @cached_property
    def on_time(self) -> list[int]:
        """The gaps that keep to the rhythm."""
        return [gap for gap in self.gaps if self.rhythm.is_on_time(gap)]

    @cached_property
    def period(self) -> float:
        """The mean of those gaps, in days."""
        return fmean(self.on_time)

    @cached_property
    def has_one_party(self) -> bool:
        """Whether all its entries have one party."""
        return len({booking.party for booking in self.members}) == 1

    @cached_property
    def is_steady(self) -> bool:
        """Whether its amounts mostly repeat."""
        return len({payment.number for payment in self.payments}) <= 1 + len(self.payments) / 2

    @cached_property
    def drifts(self) -> bool:
        """Whether it keeps to no part of the month."""
        days = Counter(date.fromordinal(payment.day).day for payment in self.payments)
        near = (sum(n for d, n in days.items() if (d - first) % 31 <= 8) for first in days)
        return max(near) < 0.85 * len(self.payments)

    def missed(self, gap: int) -> int:
        """How many payments a gap leaves out, if the next one falls on the beat again."""
        beats = round(gap / self.period)
        on_beat = abs(gap - beats * self.period) <= 1.3 * self.rhythm.slack
        return beats - 1 if on_beat and 1 < beats <= MOST_MISSED + 1 else 0

    def holes(self) -> Iterator[Hole]:
        """The payments that were left out between two that were made."""
        for (before, after), gap in zip(pairwise(self.payments), self.gaps, strict=True):
            if missed := self.missed(gap):
                due = [before.day + gap * beat // (missed + 1) for beat in range(1, missed + 1)]
                yield Hole(before, due, after)


def _series(members: Sequence[Booking]) -> Series | None:
    daily = {booking.day: booking for booking in reversed(members)}
    payments = [daily[day] for day in sorted(daily)]
    # A finding needs more proof of a habit than an answer does.
    rhythm = rhythm_of(map(date.fromordinal, daily), spare=1)
    return Series(rhythm, payments, members) if rhythm else None


def _stream(booking: Booking) -> Hashable:
    other_side = "" if booking.flows else booking.source
    return booking.account, other_side, booking.currency, booking.number > 0


_WAYS: tuple[Callable[[Booking], Hashable], ...] = (
    lambda booking: booking.party,
    # One payee may bill for several things.
    lambda booking: (booking.party, booking.narration),
    lambda booking: (booking.party, booking.number),
    # "Rent" and "Paid the landlord" have only their account in common.
    lambda booking: booking.number if booking.entry.payee else None,
)


def series_of(bookings: Sequence[Booking], conduits: Conduits) -> list[Series]:
    """The series among the bookings. Each booking is in one at most."""
    found: list[Series] = []
    for stream in grouped(bookings, _stream).values():
        rest, sizes = stream, Counter(one.party for one in stream if conduits.carries(one))
        for way in _WAYS:
            groups = grouped(rest, way)
            # Among all that a conduit brings to an account, some amount keeps a beat by chance.
            sizable = (
                members
                for members in groups.values()
                if members[2:]
                and (conduits.behind(members[0]) or 4 * len(members) >= sizes[members[0].party])
            )
            new = [series for members in sizable if (series := _series(members))]
            if new:
                found += new
                taken = {booking for series in new for booking in series.members}
                rest = [booking for booking in rest if booking not in taken]
    return found
