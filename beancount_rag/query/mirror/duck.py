"""The embedded mirror: DuckDB, in memory."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Ids
from router.query import Cell, Query
from router.schema import key_field
from router.sql import to_sql

_EPOCH = date(1970, 1, 1).toordinal()
#: The columns that NumPy has no type for, from their days and their digits.
_CONVERTED = {"date": "DATE '1970-01-01' + date", "number": "number::DECIMAL(38, 18)"}

Column = NDArray[Any]

_connecting = threading.Lock()


def _ids(ids: Ids | list[int]) -> Column:
    return np.ascontiguousarray(ids, np.int32)


def _texts(texts: Iterable[str]) -> Column:
    return np.fromiter(texts, object)


def _selected(name: str, column: Column) -> str:
    """Its type is stated, since DuckDB cannot tell that of an empty column of texts."""
    stated = f"{name}::VARCHAR" if column.dtype == object else name
    return f"{_CONVERTED.get(name, stated)} AS {name}"


def _marks(collection: str, owner: str, books: Books) -> dict[str, Column]:
    having = books.index(collection).having
    owners = [leg for legs in having.values() for leg in legs]
    names = [name for name, legs in having.items() for _ in legs]
    if owner == "transaction_id":
        owners = books.columns.transaction[owners].tolist()
    rows = dict.fromkeys(zip(owners, names, strict=True))
    return {
        owner: _ids([row[0] for row in rows]),
        "name": _texts(str(row[1]) for row in rows),
    }


def _tables(books: Books) -> Iterator[tuple[str, dict[str, Column]]]:
    """Only queries read this mirror, so it has just the collections and fields that they join."""
    columns = books.columns
    for name, coded in books.coded.items():
        names = _texts(coded.names)
        yield name, {"id": _ids(np.arange(len(names))), key_field(name): names}
    yield "transactions", {"id": _ids(np.arange(len(books.transactions)))}
    postings = {
        "id": _ids(np.arange(len(books.legs))),
        "transaction_id": _ids(columns.transaction),
        "account_id": _ids(columns.account.codes),
        "payee_id": _ids(columns.payee.codes),
        "commodity_id": _ids(columns.currency.codes),
        "date": _ids(columns.day - _EPOCH),
        "number": _texts(map(str, columns.number)),
    }
    yield "postings", postings
    yield "tags", _marks("tags", "transaction_id", books)
    yield "links", _marks("links", "transaction_id", books)
    yield "metadata", _marks("metadata", "posting_id", books)


@cache
def _database() -> duckdb.DuckDBPyConnection:
    """One for the process, since starting it takes as long as filling it with 10,000 entries."""
    # These queries are too short to gain from threads, and the encoder wants the cores.
    # With no temp_directory, nothing of the ledger is spilled to the disk.
    return duckdb.connect(
        config={"threads": 1, "autoinstall_known_extensions": False, "temp_directory": ""}
    )


class Mirror:
    """One ledger in temporary tables, which only its own connection sees."""

    def __init__(self, books: Books) -> None:
        with _connecting:
            self._connection = _database().cursor()
        self._lock = threading.Lock()
        for name, columns in _tables(books):
            selected = ", ".join(_selected(*column) for column in columns.items())
            self._connection.register("given", columns)
            self._connection.execute(f"CREATE TEMP TABLE {name} AS SELECT {selected} FROM given")
            self._connection.unregister("given")

    def cells(self, query: Query) -> list[Cell]:
        with self._lock:
            rows = self._connection.execute(*to_sql(query)).fetchall()
        return [Cell(*row) for row in rows]
