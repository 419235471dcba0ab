"""MongoDB while it answers, and the embedded store while it does not."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from functools import cached_property

from beancount_rag.errors import MirrorError
from beancount_rag.ledger.books import Books
from beancount_rag.progress import Progress, silent
from beancount_rag.query.mirror.duck import Mirror
from beancount_rag.query.mirror.mongo import MongoMirror
from beancount_rag.query.mirror.names import mirror_name
from router.query import Cell, Query

RETRY_SECONDS = 10

# Or a slow retry could put an old version of a ledger over the one that replaced it.
_syncing: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


class FallbackMirror:
    """The mirror of a process that runs for long. Only a query that meets a failure waits."""

    def __init__(self, books: Books, uri: str, progress: Progress = silent) -> None:
        self._books, self._uri = books, uri
        self._lock = threading.Lock()
        #: None while a retry is under way.
        self._retry_at: float | None = None
        self._state: MongoMirror | str
        self._connect(progress)

    @cached_property
    def _embedded(self) -> Mirror:
        return Mirror(self._books)

    @property
    def hosts(self) -> str | None:
        """The server's hosts, while it is in use."""
        state = self._state
        return None if isinstance(state, str) else state.server.hosts

    @property
    def warning(self) -> str | None:
        """Why MongoDB is not in use, if it is not."""
        state = self._state
        return f"{state} The embedded store answers instead." if isinstance(state, str) else None

    def _connect(self, progress: Progress = silent) -> None:
        try:
            with _syncing[mirror_name(self._books)]:
                self._state = MongoMirror(self._books, self._uri, progress)
        except MirrorError as error:
            self._give_up(error)

    def _give_up(self, error: MirrorError) -> None:
        with self._lock:
            self._state, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS

    def _retry_if_due(self) -> None:
        with self._lock:
            if self._retry_at is not None and time.monotonic() >= self._retry_at:
                self._retry_at = None
                threading.Thread(target=self._connect, name="beancount-rag", daemon=True).start()

    def cells(self, query: Query) -> list[Cell]:
        state = self._state
        if isinstance(state, str):
            self._retry_if_due()
        else:
            try:
                state.server.ping()
                return state.cells(query)
            except MirrorError as error:
                self._give_up(error)
        return self._embedded.cells(query)
