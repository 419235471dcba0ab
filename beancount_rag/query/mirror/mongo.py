"""The mirror on MongoDB."""

from __future__ import annotations

from decimal import Decimal, localcontext
from functools import cached_property

from beancount_rag.errors import MirrorError
from beancount_rag.ledger.books import Books
from beancount_rag.progress import Progress, silent
from beancount_rag.query.mirror.documents import Documents
from beancount_rag.query.mirror.ids import POSITIONAL
from beancount_rag.query.mirror.names import ledger_path, mirror_name
from beancount_rag.query.mirror.place import Place
from beancount_rag.query.mirror.server import server_at
from beancount_rag.query.mirror.sync import Synced, sync
from beancount_rag.query.mirror.versions import HEAD
from beancount_rag.text.money import EXACT
from router.mql import Document, Layout, to_mql
from router.query import Cell, Query, pooled

#: As the embedded store returns sums, so that nothing made of them can tell the two apart.
_PLACES = Decimal("1e-18")


class MongoMirror:
    """Syncs one version of a ledger, and reads that version whatever others sync meanwhile."""

    def __init__(
        self, books: Books, uri: str, progress: Progress = silent, *, thorough: bool = False
    ) -> None:
        progress("Connecting to MongoDB", 0, None)
        self.server = server_at(uri)
        self.server.check()
        self.place = Place(self.server.database, mirror_name(books))
        self.documents, self._ledger = Documents(books), str(ledger_path(books))
        self.synced = self._sync(progress, thorough=thorough)

    def _sync(self, progress: Progress = silent, *, thorough: bool = False) -> Synced:
        with self.server.explained():
            return sync(self.place, self.documents, self._ledger, progress, thorough=thorough)

    @cached_property
    def _positions(self) -> dict[str, int]:
        stored = self.documents.stored_ids
        return {key: position for name in POSITIONAL for position, key in enumerate(stored[name])}

    def _cell(self, row: Document, group: str | None) -> Cell:
        # A row that somebody else put there gets no position, and so shows as a disagreement.
        key = self._positions.get(row["key"], -1) if group in POSITIONAL else row.get("key")
        number = row["number"].to_decimal().quantize(_PLACES, context=EXACT)
        return Cell(key, row["date"].date(), row["currency"], number)

    def cells(self, query: Query) -> list[Cell]:
        stored = self.documents.ids.translated(query)
        for _ in range(3):
            version = self.synced.version
            collection, stages = to_mql(stored, Layout(self.place.rows_prefix, version.visible))
            with self.server.explained():
                rows = list(self.place.database[collection].aggregate(stages, allowDiskUse=True))
                # Afterwards, since rows that went during the query would leave no other trace.
                if version.is_kept(self.place.head.find_one(HEAD)):
                    with localcontext(EXACT):
                        return pooled((self._cell(row, query.group) for row in rows), query.pooling)
            self.synced = self._sync()
        raise MirrorError(f"Other processes keep changing the mirror {self.place.name}. Try again.")
