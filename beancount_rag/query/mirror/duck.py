"""The embedded mirror: DuckDB, in memory."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

import duckdb
import numpy as np
import pyarrow as pa

from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Ids
from router.query import Cell, Query
from router.schema import key_field
from router.sql import to_sql

_EPOCH = date(1970, 1, 1).toordinal()


def _ids(ids: Ids | list[int]) -> pa.Array:
    return pa.array(np.asarray(ids, np.int32))


def _marks(collection: str, owner: str, books: Books) -> dict[str, pa.Array]:
    having = books.index(collection).having
    owners = [leg for legs in having.values() for leg in legs]
    names = [name for name, legs in having.items() for _ in legs]
    if owner == "transaction_id":
        owners = books.columns.transaction[owners].tolist()
    rows = dict.fromkeys(zip(owners, names, strict=True))
    return {
        owner: _ids([row[0] for row in rows]),
        "name": pa.array([row[1] for row in rows], pa.string()),
    }


def _tables(books: Books) -> Iterator[tuple[str, dict[str, pa.Array]]]:
    """Only queries read this mirror, so it has just the collections and fields that they join."""
    columns = books.columns
    for name, coded in books.coded.items():
        names = pa.array(coded.names, pa.string())
        yield name, {"id": _ids(np.arange(len(names))), key_field(name): names}
    yield "transactions", {"id": _ids(np.arange(len(books.transactions)))}
    numbers = pa.array([*map(str, columns.number)], pa.string())
    postings = {
        "id": _ids(np.arange(len(books.legs))),
        "transaction_id": _ids(columns.transaction),
        "account_id": _ids(columns.account.codes),
        "payee_id": _ids(columns.payee.codes),
        "commodity_id": _ids(columns.currency.codes),
        "date": _ids(columns.day - _EPOCH).view(pa.date32()),
        "number": numbers.cast(pa.decimal128(38, 18)),
    }
    yield "postings", postings
    yield "tags", _marks("tags", "transaction_id", books)
    yield "links", _marks("links", "transaction_id", books)
    yield "metadata", _marks("metadata", "posting_id", books)


class Mirror:
    def __init__(self, books: Books) -> None:
        # These queries are too short to gain from threads, and the encoder wants the cores.
        self._database = duckdb.connect(
            # With no temp_directory, nothing of the ledger is spilled to the disk.
            config={"threads": 1, "autoinstall_known_extensions": False, "temp_directory": ""}
        )
        for name, columns in _tables(books):
            self._database.from_arrow(pa.table(columns)).create(name)

    def cells(self, query: Query) -> list[Cell]:
        with self._database.cursor() as cursor:
            return [Cell(*row) for row in cursor.execute(*to_sql(query)).fetchall()]
