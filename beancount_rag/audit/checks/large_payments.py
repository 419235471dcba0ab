"""A recent payment to a new party, far larger than this ledger's first payments are."""

from __future__ import annotations

from collections.abc import Iterator

from beancount_rag.audit.case import Case
from beancount_rag.audit.suspicion import Suspicion, amount
from beancount_rag.history.bookings import Booking, grouped
from beancount_rag.review import kinds
from beancount_rag.text.name_words import name_alike

#: It takes so many earlier parties to know what is large, and so many times more to be unusual.
_PARTIES, _TIMES = 15, 3


def _high(bookings: list[Booking]) -> Booking:
    """The largest but for one in twenty."""
    return sorted(bookings, key=lambda booking: booking.number)[-1 - len(bookings) // 20]


def check(case: Case) -> Iterator[Suspicion]:
    """Suspects the recent first payments that are unusually large."""
    expenses, party = case.books.under("expenses"), case.conduits.party
    firsts = {group[0] for name, group in grouped(case.originals, party).items() if name}
    paid = (b for b in case.originals if b.account in expenses and b.number > 0 and b.source)
    for currency, payments in grouped(paid, lambda booking: booking.currency).items():
        new = [booking for booking in payments if booking in firsts]
        if len(new) <= _PARTIES or new[-1].day < case.recent:
            continue
        usual = _high(payments).number
        for at, booking in enumerate(new):
            if at < _PARTIES or booking.day < case.recent or booking.number <= usual:
                continue
            high = _high(new[:at]).number
            # The landlord under another name is no stranger, and nor is the rent.
            is_known = any(
                other.day < booking.day
                and 2 * other.number >= booking.number
                and (
                    other.account == booking.account
                    or name_alike(booking.party, other.party, booking.party)
                )
                for other in payments
            )
            if booking.number >= _TIMES * high and not is_known:
                message = (
                    f"{amount(booking.number, currency)} went to {booking.name}, who was never paid"
                    f" before. A first payment is seldom over {amount(high, currency)}."
                )
                odds = min(float(booking.number / high) / _TIMES * 1.5, 4)
                yield Suspicion(kinds.LARGE, booking.entry, odds, message)
