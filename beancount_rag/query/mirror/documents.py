"""The schema's rows as MongoDB stores them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from decimal import Context, Decimal
from functools import lru_cache
from itertools import groupby
from typing import Any

from bson import Decimal128

from beancount_rag.errors import MirrorError
from beancount_rag.ledger.books import Books
from beancount_rag.query.mirror.ids import POSITIONAL, StableIds
from beancount_rag.query.mirror.parts import Columns, digest_of, split
from beancount_rag.query.mirror.rows import rows_of
from beancount_rag.text.money import EXACT
from router.mql import DIGITS, Document, midnight
from router.schema import COLLECTIONS, FieldType

#: Without line numbers: one new line would change those of every entry below it.
FIELDS: dict[str, dict[str, FieldType]] = {
    name: {field: kind for field, kind in fields.items() if field != "lineno"}
    for name, fields in COLLECTIONS.items()
}

_REFERS_TO = {
    "account_id": "accounts",
    "payee_id": "payees",
    "commodity_id": "commodities",
    "transaction_id": "transactions",
    "posting_id": "postings",
}


def _check_exact(books: Books) -> None:
    """MongoDB rounds a sum without a word. No query adds up more than one day's postings."""
    for day, legs in groupby(books.legs, key=lambda leg: leg.date):
        sizes: dict[str, Decimal] = {}
        for leg in legs:
            size = leg.number.copy_abs().normalize(EXACT)
            sizes[leg.currency] = EXACT.add(sizes.get(leg.currency, 0), size)
        for currency, size in sizes.items():
            if len(size.as_tuple().digits) > DIGITS:
                raise MirrorError(
                    f"The {currency} postings of {day} need more than the {DIGITS} digits that"
                    " MongoDB can add exactly. The embedded store can hold them."
                )


@lru_cache(maxsize=20_000)
def _decimal(written: str) -> Decimal128:
    """Keyed by its text, since 10 and 10.00 are equal but are not stored alike."""
    return Decimal128(Context(DIGITS).create_decimal(written))


class Documents:
    """One version of a ledger as MongoDB's documents, with a digest of each part."""

    def __init__(self, books: Books) -> None:
        _check_exact(books)
        self.ids = StableIds(books)
        rows: dict[str, list[Any]] = rows_of(books)
        #: For each collection that has ids, the one that it stores for each position.
        self.stored_ids = {name: self.ids.every(name) for name in POSITIONAL}
        for name in "accounts", "payees", "commodities":
            self.stored_ids[name] = [row[1] for row in rows[name]]
        self._parts = {name: split(name, self._columns(name, rows[name])) for name in FIELDS}
        self.counts = {name: len(rows[name]) for name in FIELDS}
        #: For each collection, the digest of each of its parts.
        self.digests = {
            name: {part: digest_of(columns) for part, columns in parts.items()}
            for name, parts in self._parts.items()
        }
        #: Equal for two versions of a ledger that have the same documents.
        self.digest = digest_of(self.digests)

    def _columns(self, collection: str, rows: list[Any]) -> Columns:
        columns = {}
        for index, field in enumerate(COLLECTIONS[collection]):
            column = [row[index] for row in rows]
            if field == "id" or field in _REFERS_TO:
                ids = self.stored_ids[_REFERS_TO.get(field, collection)]
                column = [None if position is None else ids[position] for position in column]
            if field in FIELDS[collection]:
                columns[field] = column
        return columns

    def of(self, collection: str, parts: Iterable[str] | None = None) -> Iterator[Document]:
        """A collection's documents: all of them, or those of some parts."""
        fields, own = FIELDS[collection], self._parts[collection]
        for part in filter(own.__contains__, own if parts is None else parts):
            columns = [
                map(_STORED[kind], own[part][field]) if kind in _STORED else own[part][field]
                for field, kind in fields.items()
            ]
            yield from (dict(zip(fields, row, strict=True)) for row in zip(*columns, strict=True))


_STORED: dict[FieldType, Callable[[Any], object]] = {
    "date": midnight,
    "money": lambda number: _decimal(str(number)),
    # A plugin may leave anything in an entry.
    "text": lambda text: text if text is None else str(text),
}
