"""Receipts and ids in metadata, which tell an honest repeat from a copy."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from beancount_rag.history.bookings import Booking
from beancount_rag.ledger.legs import user_metadata

_NAMES_AN_ID = re.compile(r"(?:^|[-_])(?:id|no|nr|tx)$|id$|ref|receipt|invoice|order|che(?:ck|que)")
#: These say where an entry came from, or how it was worded, and differ between copies.
_NAMES_A_SOURCE = re.compile(r"source|import|desc|memo|note|comment|orig|raw|date|posted|csv|line")

#: As banks write them into a text: with at least three digits, and no date or amount.
_REFERENCE = re.compile(r"(?<![A-Za-z\d.,/])(?=(?:[A-Za-z]*\d){3})[A-Za-z\d]{5,}(?![.,/]\d)")

Marks = dict[tuple[str, str], str]


def _marks(booking: Booking) -> Marks:
    """By key, and by the account where it is a posting's."""
    found = {(key, ""): str(value) for key, value in user_metadata(booking.entry.meta).items()}
    for leg in booking.legs:
        found |= {(k, leg.account): str(v) for k, v in user_metadata(leg.posting.meta).items()}
    return found


def _references(booking: Booking) -> set[str]:
    return set(_REFERENCE.findall(f"{booking.entry.payee or ''} {booking.entry.narration or ''}"))


class Identities:
    """The metadata that identifies entries, going by how one ledger uses each key."""

    def __init__(self, bookings: Sequence[Booking]) -> None:
        self._bookings = bookings

    @cached_property
    def _values(self) -> dict[str, Counter[str]]:
        """Of the keys that identify: those named so, and those whose values seldom repeat."""
        values: dict[str, Counter[str]] = defaultdict(Counter)
        for booking in self._bookings:
            for meta in (booking.entry.meta, *(leg.posting.meta for leg in booking.legs)):
                # Nearly every posting has only its file and line.
                if meta and len(meta) > 2:
                    for key, value in user_metadata(meta).items():
                        values[key][str(value)] += 1
        return {
            key: counts
            for key, counts in values.items()
            if _NAMES_AN_ID.search(key.casefold())
            or (2 * len(counts) > counts.total() and not _NAMES_A_SOURCE.search(key.casefold()))
        }

    def of(self, booking: Booking) -> Marks:
        """The ids that a booking has."""
        return {mark: value for mark, value in _marks(booking).items() if mark[0] in self._values}

    def differ(self, first: Booking, second: Booking) -> bool:
        """Whether two bookings have different links, or different values for one id."""
        links = first.entry.links, second.entry.links
        if links[0] and links[1] and links[0].isdisjoint(links[1]):
            return True
        one, other = self.of(first), self.of(second)
        return any(one[mark] != other[mark] for mark in one.keys() & other.keys())

    @staticmethod
    def references_differ(first: Booking, second: Booking) -> bool:
        """Whether each text has a reference that the other lacks."""
        one, other = _references(first), _references(second)
        return bool(one - other and other - one)

    def shared(self, first: Booking, second: Booking) -> str | None:
        """The key whose value these two have and hardly any other: a statement has many."""
        common = sorted(self.of(first).items() & self.of(second).items())
        return next((key for (key, _), value in common if self._values[key][value] <= 3), None)
