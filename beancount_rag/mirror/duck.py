"""The embedded mirror: DuckDB, in memory."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import duckdb
import pyarrow as pa

from beancount_rag.ledger.books import Books
from beancount_rag.mirror.rows import rows_of
from beancount_rag.money import EXACT
from router.query import Cell, Query
from router.schema import COLLECTIONS, FieldType
from router.sql import to_sql

_TYPES = {
    "id": pa.int32(),
    "text": pa.string(),
    "date": pa.date32(),
    "money": pa.decimal128(38, 18),
}
_SMALLEST, _TOO_LARGE = Decimal("1e-18"), Decimal("1e19")


def _column(values: Sequence[Any], kind: FieldType) -> pa.Array:
    if kind == "money":
        # Postings always fit. A price or a balance that does not must not stop every answer.
        values = [
            n.quantize(_SMALLEST, context=EXACT) if abs(n) < _TOO_LARGE else None for n in values
        ]
    return pa.array(values, _TYPES[kind])


class Mirror:
    def __init__(self, books: Books) -> None:
        # These queries are too short to gain from threads, and the encoder wants the cores.
        self._database = duckdb.connect(
            config={"threads": 1, "autoinstall_known_extensions": False}
        )
        for name, rows in rows_of(books).items():
            columns = {
                field: _column([row[index] for row in rows], kind)
                for index, (field, kind) in enumerate(COLLECTIONS[name].items())
            }
            self._database.from_arrow(pa.table(columns)).create(name)

    def cells(self, query: Query) -> list[Cell]:
        with self._database.cursor() as cursor:
            return [Cell(*row) for row in cursor.execute(*to_sql(query)).fetchall()]
