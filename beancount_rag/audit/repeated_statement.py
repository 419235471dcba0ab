"""The one finding, with one fix, for a statement that was imported twice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from beancount_rag.audit.fixes import deletion
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.history.bookings import Booking, grouped
from beancount_rag.review.places import fingerprint

#: If this share of a period's entries have an identical twin, all of it was imported twice.
_NEARLY_ALL = 0.8


def copies_in(run: Sequence[Suspicion], period: Sequence[Booking]) -> list[Suspicion]:
    """A suspicion for each entry to delete. `period` holds its accounts' entries of those days.

    Two honest fares of one day are four entries now, of which two go, whatever each one's odds.
    """
    in_order = sorted(period, key=lambda booking: booking.position)
    groups = [g for g in grouped(in_order, lambda b: fingerprint(b.entry)).values() if g[1:]]
    is_whole = sum(map(len, groups)) >= _NEARLY_ALL * len(period)
    suspected, fix = {id(one.entry) for one in run}, deletion()
    model = replace(run[0], fix=fix, needs_related=True, precedents=(), assertions=[])
    copies = [
        replace(model, entry=copy.entry, related=[first.entry])
        for twins in groups
        if is_whole or any(id(twin.entry) in suspected for twin in twins)
        for first, copy in zip(twins, twins[(len(twins) + 1) // 2 :], strict=False)
    ]
    taken = {id(twin.entry) for twins in groups for twin in twins}
    for one in run:
        pair = {id(entry) for entry in (one.entry, *one.related[:1])}
        if one.fix and one.fix.edits == fix.edits and taken.isdisjoint(pair):
            taken |= pair
            copies.append(one)
    return copies
