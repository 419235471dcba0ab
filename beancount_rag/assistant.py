"""The Python API: questions about one ledger file."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path

from beancount_rag.answer import Answer
from beancount_rag.ledger import files
from beancount_rag.ledger.books import Books
from beancount_rag.models import shared_models
from beancount_rag.pipeline import Pipeline, Request
from beancount_rag.progress import Progress, silent
from beancount_rag.retrieval.vector_cache import VectorCache
from beancount_rag.settings import Settings, cache_folder, encoder_folder
from beancount_rag.snapshot import Snapshot, check_answerable


def build_snapshot(books: Books, settings: Settings, progress: Progress = silent) -> Snapshot:
    """Slow the first time: it may download the encoder, and embeds every text it has not seen."""
    check_answerable(books)
    models = shared_models(encoder_folder(settings), progress)
    cache = VectorCache(cache_folder(), models)
    return Snapshot.build(books, models, partial(cache.embed, progress=progress))


class Assistant:
    """Answers questions about a ledger, and follows its files as they change. Thread-safe."""

    def __init__(self, ledger: str | Path, settings: Settings | None = None, *, progress: Progress = silent) -> None:
        self._path = Path(ledger).expanduser().absolute()
        self._settings, self._progress = settings or Settings(), progress
        self._lock = threading.Lock()
        self._current = self._load()

    def _load(self) -> tuple[files.Loaded, Snapshot]:
        self._progress("Reading the ledger", 0, None)
        loaded = files.load(self._path)
        return loaded, build_snapshot(loaded.books, self._settings, self._progress)

    def _snapshot(self) -> Snapshot:
        with self._lock:
            if not self._current[0].is_current():
                self._current = self._load()
            return self._current[1]

    def ask(self, question: str, *, today: date | None = None, history: Sequence[str] = ()) -> Answer:
        """`history` holds the earlier questions of the conversation, oldest first."""
        request = Request(question, today or date.today(), history)
        return Pipeline(self._snapshot(), self._settings).answer(request)
