"""The ledger that is served. It loads in the background, so that the handshake need not wait."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from beancount_rag.errors import BeancountRagError
from beancount_rag.settings import Settings

if TYPE_CHECKING:
    from beancount_rag.ask.snapshot import Snapshot
    from beancount_rag.assistant import Assistant
    from beancount_rag.propose.proposer import Proposer

log = logging.getLogger(__name__)

#: In seconds. Most clients give up on a call after sixty.
PATIENCE = 45.0


class BusyError(BeancountRagError):
    """The ledger or its models are still loading, or another call is still running."""


class Served:
    """One ledger, for one call at a time."""

    def __init__(self, path: Path, settings: Settings, today: date | None = None) -> None:
        self.path, self.settings, self._today = path, settings, today
        self._turn, self._indexing = threading.Lock(), threading.Lock()
        self._assistant: Assistant | None = None
        self._proposer: Proposer | None = None
        self._stage = "Starting"

    def today(self, given: date | None) -> date:
        """The call's own day, or else the server's."""
        return given or self._today or date.today()

    def proposer(self, snapshot: Snapshot) -> Proposer:
        """The proposer for this version of the ledger. It is slow to build, and so kept."""
        from beancount_rag.propose.proposer import Proposer

        if self._proposer is None or self._proposer.books is not snapshot.books:
            self._proposer = Proposer(
                snapshot.books, self.settings, models=snapshot.models, index=snapshot.index
            )
        return self._proposer

    def start(self) -> None:
        """Begins to load. A failure is told by the first call, which tries again."""

        def load() -> None:
            with suppress(BeancountRagError), self.turn():
                pass

        threading.Thread(target=load, daemon=True).start()

    def _report(self, stage: str, done: int, total: int | None) -> None:
        self._stage = f"{stage}, {done:,} of {total:,}" if total else stage

    def _index(self, assistant: Assistant) -> None:
        try:
            assistant.index()
        except BeancountRagError as error:
            log.warning("The index is not finished. %s", error)
        finally:
            self._indexing.release()

    @contextmanager
    def turn(self) -> Iterator[Assistant]:
        """The assistant, with the ledger as its files now are."""
        if not self._turn.acquire(timeout=PATIENCE):
            state = "Another call is still running" if self._assistant else self._stage
            raise BusyError(f"Not ready yet. {state}. Call again in a moment.")
        try:
            from beancount_rag.assistant import Assistant

            assistant = self._assistant = self._assistant or Assistant(
                self.path, self.settings, progress=self._report, wait=False
            )
            if not assistant.is_indexed and self._indexing.acquire(blocking=False):
                threading.Thread(target=self._index, args=[assistant], daemon=True).start()
            yield assistant
        finally:
            self._turn.release()
