"""Names through which many parties are paid: a payment service, a marketplace, "CHECK".

Such a name has no one category, direction or rhythm. It is known by its entries, not from a list.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from beancount_rag.history.bookings import Booking, grouped
from beancount_rag.text.name_words import Words, is_bank_text

#: It takes so many entries, and so many accounts. With many wordings by a bank, fewer accounts.
_ENTRIES, _ACCOUNTS, _WORDINGS, _FEWER = 8, 5, 8, 3
#: A shop with this share of its entries in one account has a category, and some exceptions.
_MAIN_SHARE = 0.8
#: A word in so many of a conduit's wordings is its own, and names nobody behind it.
_OWN_WORD = 3


def _is_conduit(entries: Sequence[Booking]) -> bool:
    flowing = [one for one in entries if one.flows]
    accounts = Counter(one.account for one in flowing)
    if len(entries) < _ENTRIES or len(accounts) < _FEWER:
        return False
    examples = {one.narration: one.entry for one in entries if not one.entry.payee}
    raw = sum(is_bank_text(entry.narration or "") for entry in examples.values())
    if raw >= _WORDINGS:
        return True
    runs_both_ways = len({account.partition(":")[0] for account in accounts}) > 1
    is_spread = max(accounts.values()) < _MAIN_SHARE * len(flowing)
    return len(accounts) >= _ACCOUNTS - bool(raw) and (runs_both_ways or is_spread)


class Conduits:
    def __init__(self, bookings: Sequence[Booking]) -> None:
        self._own_words: dict[Words, frozenset[str]] = {}
        for party, entries in grouped(bookings, lambda booking: booking.party).items():
            if party and _is_conduit(entries):
                wordings = Counter(one.narration for one in entries)
                spread = Counter(word for wording in wordings for word in set(wording))
                [(commonest, count)] = wordings.most_common(1)
                is_standard = 2 * count > len(entries) and not entries[0].entry.payee
                common = (word for word in spread if spread[word] >= _OWN_WORD)
                self._own_words[party] = frozenset([*party, *common, *commonest * is_standard])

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

    def party(self, booking: Booking) -> Words:
        """Who was really paid, or paid. Empty if a conduit's entry does not say."""
        if not self.carries(booking):
            return booking.party
        behind = self.behind(booking)
        return behind and booking.party + behind
