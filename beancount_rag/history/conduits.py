"""Names through which many parties are paid: a payment service, a marketplace, "CHECK".

Such a name has no one category, direction or rhythm. It is known by its entries, not from a list.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from beancount_rag.history.bookings import Booking, grouped
from beancount_rag.text.name_words import Words, is_bank_text

#: It takes so many entries, and so many accounts. With many wordings by a bank, fewer accounts.
_ENTRIES, _ACCOUNTS, _WORDINGS, _FEWER = 8, 5, 8, 3
#: A shop with this share of its entries in one account has a category, and some exceptions.
_MAIN_SHARE = 0.8
#: A word in so many of a conduit's wordings is its own, and names nobody behind it.
_OWN_WORD = 3


def _own_words(entries: Sequence[Booking]) -> frozenset[str]:
    wordings = Counter(one.narration for one in entries)
    spread = Counter(word for wording in wordings for word in set(wording))
    [(commonest, count)] = wordings.most_common(1)
    standard = commonest if 2 * count > len(entries) and not entries[0].entry.payee else ()
    # Nor does a wording name anybody if it comes with all sorts of accounts.
    uses = Counter(wording for wording, _ in {(one.narration, one.account) for one in entries})
    general = (word for wording in uses if uses[wording] >= _FEWER for word in wording)
    common = (word for word in spread if spread[word] >= _OWN_WORD)
    return frozenset([*entries[0].party, *standard, *general, *common])


def _sort(entries: Sequence[Booking]) -> Literal["service", "marketplace"] | None:
    """A payment service carries anything, either way. A marketplace only sells many things."""
    examples = {one.narration: one.entry for one in entries if not one.entry.payee}
    raw = sum(is_bank_text(entry.narration or "") for entry in examples.values())
    accounts = Counter(one.account for one in entries if one.flows or raw)
    if raw >= _WORDINGS and len(accounts) >= _FEWER:
        return "service"
    if len(accounts) < _ACCOUNTS - bool(raw):
        return None
    if len({account.partition(":")[0] for account in accounts}) > 1:
        return "service"
    return "marketplace" if max(accounts.values()) < _MAIN_SHARE * accounts.total() else None


class Conduits:
    """The conduits among a ledger's parties."""

    def __init__(self, bookings: Sequence[Booking]) -> None:
        self._own_words: dict[Words, frozenset[str]] = {}
        self._services: set[Words] = set()
        for party, entries in grouped(bookings, lambda booking: booking.party).items():
            if party and len(entries) >= _ENTRIES and (sort := _sort(entries)):
                self._own_words[party] = _own_words(entries)
                self._services.update([party] * (sort == "service"))

    def carries(self, booking: Booking) -> bool:
        """Whether the entry's party is a conduit."""
        return booking.party in self._own_words

    def behind(self, booking: Booking) -> Words:
        """What the text of a conduit's entry says beyond the conduit's own words, if anything."""
        own = self._own_words.get(booking.party)
        return tuple(word for word in booking.narration if word not in own) if own else ()

    def is_anonymous(self, booking: Booking) -> bool:
        """Whether it came through a conduit, and its text names nobody."""
        return self.carries(booking) and not self.behind(booking)

    def is_service(self, booking: Booking) -> bool:
        """Whether the entry's party is a conduit that carries anything, in either direction."""
        return booking.party in self._services

    def is_anyone(self, booking: Booking) -> bool:
        """Whether it came through a payment service from nobody named, and so may be any sum."""
        return self.is_service(booking) and not self.behind(booking)

    def party(self, booking: Booking) -> Words:
        """Who was really paid, or paid. Empty if a conduit's entry does not say."""
        if not self.carries(booking):
            return booking.party
        behind = self.behind(booking)
        return behind and booking.party + behind
