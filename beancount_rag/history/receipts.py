"""Which entries have a receipt, in whichever way this ledger keeps them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from beancount.core import data

from beancount_rag.history.bookings import Booking
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import user_metadata

_PAPER = re.compile(r"\w+://\S+|.+\.(?:pdf|png|jpe?g|gif|tiff?|heic|webp|eml|html?)", re.I)
#: For receipts that are kept on paper, by number.
_NAMES_A_RECEIPT = re.compile(
    "^document|receipt|voucher|beleg|quittung|kvitt|justificatif|recibo|comprobante|ricevuta|fapiao"
)


def _values(booking: Booking) -> Iterator[tuple[str, str]]:
    for meta in (booking.entry.meta, *(leg.posting.meta for leg in booking.legs)):
        # Nearly every posting has only its file and line.
        if meta and len(meta) > 2:
            yield from ((key, str(value)) for key, value in user_metadata(meta).items() if value)


def receipted(books: Books, bookings: Sequence[Booking]) -> set[Booking]:
    """Those that name a paper of their own in metadata, or share a link with a `document` line.

    A key whose file is the same on many entries names a statement, and no receipt.
    """
    values: dict[str, Counter[str]] = defaultdict(Counter)
    holders = defaultdict(list)
    for booking in bookings:
        for key, value in _values(booking):
            values[key][value] += 1
            holders[key].append(booking)
    filed = {link for entry in books.of_type(data.Document) for link in entry.links or ()}
    found = {booking for booking in bookings if not filed.isdisjoint(booking.entry.links or ())}
    for key, counts in values.items():
        are_papers = 2 * sum(bool(_PAPER.fullmatch(value[-300:])) for value in counts) > len(counts)
        if (are_papers or _NAMES_A_RECEIPT.search(key.lower())) and 3 * len(
            counts
        ) > counts.total():
            found.update(holders[key])
    return found
