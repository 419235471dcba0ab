"""A large collection falls into months, so that a sync reads back only those that have changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from hashlib import blake2b

from beancount_rag.text.periods import period_of
from router.mql import Document, midnight

#: The field that tells a row's month. The ids of transactions and postings begin with their date.
_DATED_BY = {
    "transactions": "id",
    "postings": "id",
    "tags": "transaction_id",
    "links": "transaction_id",
    "metadata": "posting_id",
    "prices": "date",
}
#: The one part of any other collection.
_WHOLE = "all"

Columns = Mapping[str, Sequence[object]]


def digest_of(value: object) -> str:
    """A hash of plain values that is the same in every process."""
    return blake2b(ascii(value).encode(), digest_size=16).hexdigest()


def split(collection: str, columns: Columns) -> dict[str, Columns]:
    """A collection's columns by part, such as 2025-03."""
    if collection not in _DATED_BY:
        return {_WHOLE: columns}
    rows = defaultdict(list)
    for index, value in enumerate(columns[_DATED_BY[collection]]):
        rows[str(value)[:7]].append(index)
    return {
        month: {field: [column[index] for index in own] for field, column in columns.items()}
        for month, own in rows.items()
    }


def differing(ours: Mapping[str, str], theirs: Mapping[str, str]) -> list[str]:
    """The parts whose digests differ, or that only one side has."""
    return sorted(part for part in {*ours, *theirs} if ours.get(part) != theirs.get(part))


def _month(field: str, month: str) -> Document:
    if field != "date":
        return {field: {"$gte": month, "$lt": f"{month}~"}}
    first = date.fromisoformat(f"{month}-01")
    last = period_of(first, "month").last or date.max
    return {field: {"$gte": midnight(first), "$lte": midnight(last)}}


def within(collection: str, parts: Collection[str]) -> Document:
    """A filter for the stored rows of one or more parts."""
    field = _DATED_BY.get(collection)
    return {"$or": [_month(field, month) for month in parts]} if field else {}
