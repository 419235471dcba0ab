"""Whether a transaction has a receipt, in any of the ways in which ledgers record one."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from beancount.core import data

from beancount_rag.history.bookings import Booking
from beancount_rag.ledger.books import FLOW_ROOTS, Books
from beancount_rag.ledger.legs import user_metadata

#: Fava links the keys that start with "document".
_KEY = re.compile("document|receipt|attachment|voucher|beleg|quittung|justificatif|recibo", re.I)
_FILE = re.compile(r".+\.(?:pdf|png|jpe?g|gif|tiff?|heic|webp|eml)", re.I)
_URL = re.compile(r"https?://\S+")
_NOTHING = re.compile(
    r"\W*(?:no|none|n/?a|false|missing|lost|todo|tbd|pending|nein|fehlt)?\W*", re.I
)


def _names_one(key: str, value: object) -> bool:
    if _KEY.match(key):
        return not _NOTHING.fullmatch(str(value))
    return isinstance(value, str) and bool(_FILE.fullmatch(value))


def _filed(books: Books) -> set[str | tuple[str, date]]:
    """The links of `document` directives, and their days under income and expense accounts."""
    documents = books.of_type(data.Document)
    days = ((one.account, one.date) for one in documents if books.root(one.account) in FLOW_ROOTS)
    return {*days, *(link for one in documents for link in one.links or ())}


def _marks(entry: data.Transaction) -> list[str | tuple[str, date]]:
    return [*(entry.links or ()), *((posting.account, entry.date) for posting in entry.postings)]


def is_documented(entry: data.Transaction, books: Books) -> bool:
    """Whether its metadata names a receipt, or a `document` directive belongs to it."""
    metadata = map(user_metadata, [entry.meta, *(posting.meta for posting in entry.postings)])
    if any(_names_one(*pair) for own in metadata for pair in own.items()):
        return True
    return not books.derived("filed documents", lambda: _filed(books)).isdisjoint(_marks(entry))


def _papers(booking: Booking) -> Iterator[tuple[str, str]]:
    for meta in (booking.entry.meta, *(leg.posting.meta for leg in booking.legs)):
        # Nearly every posting has only its file and line.
        for key, value in user_metadata(meta).items() if meta and len(meta) > 2 else ():
            if _names_one(key, value) or _URL.fullmatch(str(value)):
                yield key, str(value)


def receipted(books: Books, bookings: Sequence[Booking]) -> set[Booking]:
    """Those with a paper of their own, going by how the whole ledger uses each key.

    A key whose file is the same on many entries names a statement. One with many URLs has receipts.
    """
    values: dict[str, set[str]] = defaultdict(set)
    holders = defaultdict(list)
    for booking in bookings:
        for key, value in _papers(booking):
            values[key].add(value)
            holders[key].append(booking)
    own = (key for key in values if 3 * len(values[key]) > len(holders[key]))
    found, filed = {booking for key in own for booking in holders[key]}, _filed(books)
    return found.union(b for b in bookings if filed and not filed.isdisjoint(_marks(b.entry)))
