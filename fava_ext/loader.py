"""Builds the snapshot in the background, so that no request waits for models or an index."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from beancount_rag.errors import BeancountRagError
from beancount_rag.ledger import files
from beancount_rag.settings import mongo_uri
from fava_ext.config import settings_from
from fava_ext.misread import encoding_faults
from fava_ext.source import Source

if TYPE_CHECKING:
    from fava_ext.engine import Engine

log = logging.getLogger(__name__)

#: After a reload Fava draws a page, which is not to be slowed unless a question is waiting.
_FAVA_FIRST, _MORE_PER_ENTRY = 3.0, 1e-4
# Two ledgers that import the engine at the same moment can each see half of it.
IMPORTING = threading.Lock()


@dataclass(frozen=True)
class Loading:
    """How far some work in the background has come."""

    stage: str = "Starting"
    done: int = 0
    total: int | None = None
    began: float = field(default_factory=time.monotonic)


@dataclass(frozen=True)
class Failed:
    """Why some work in the background did not end."""

    message: str


class _OutdatedError(Exception):
    """The ledger has changed. What was embedded so far serves its next version."""


def _mongo_uri(source: Source) -> str | None:
    try:
        return mongo_uri(settings_from(source.config, source.path.parent))
    except BeancountRagError:
        return None  # the page explains it


def _whole(source: Source) -> tuple[Source, files.Loaded | None]:
    """With the entries that Fava dropped, and then also with the files that they were read from."""
    if not encoding_faults(source.errors, source.options):
        return source, None
    with IMPORTING:
        loaded = files.load(source.path)
    books = loaded.books
    whole = replace(source, entries=books.entries, errors=books.errors, options=books.options)
    return whole, loaded


def _only_mirror(source: Source) -> None:
    try:
        with IMPORTING:
            from beancount_rag.ledger.books import Books
            from beancount_rag.query.mirror.mongo import MongoMirror
        if uri := _mongo_uri(source):
            whole = _whole(source)[0]
            MongoMirror(Books(whole.entries, whole.errors, whole.options), uri)
    except BeancountRagError as error:
        log.warning("%s was not mirrored. %s", source.path, error)
    except Exception:  # or the page, once opened, would wait for this thread for ever
        log.exception("Could not mirror %s", source.path)


def unready(state: Loading | Failed, mask: Callable[[str], str]) -> dict[str, Any]:
    """Work that is under way or has failed, as the pages are told of it."""
    if isinstance(state, Failed):
        return {"state": "failed", "message": mask(state.message)}
    progress = {"stage": state.stage, "done": state.done, "total": state.total}
    return {"state": "loading", "seconds": int(time.monotonic() - state.began), **progress}


class Loader:
    """Follows every reload. Until the page is first opened, it only keeps any MongoDB in step."""

    def __init__(self, source: Source) -> None:
        self._lock = threading.Lock()
        self._source = source
        self._state: Loading | Failed | Engine | None = None
        self._working = False
        #: Where Fava's entries would not do. It does not watch a file whose include it dropped.
        self._reread: files.Loaded | None = None
        self._wanted = threading.Event()
        #: How far the index has come, while questions are answered without it.
        self.indexing: Loading | None = None

    def follow(self, source: Source) -> None:
        """Turns to a new version of the ledger."""
        with self._lock:
            self._source = source
            self._wanted.clear()
            if self._state is not None:
                self._begin()
            elif _mongo_uri(source):
                self._start()

    def state(self, entries: Sequence[Any], *, retry: bool = False) -> Loading | Failed | Engine:
        """How far the work on exactly these entries has come."""
        with self._lock:
            self._wanted.set()
            if self._reread and not self._reread.is_current():
                self._source, self._reread = replace(self._source), None
                self._begin()
            elif self._state is None or (retry and isinstance(self._state, Failed)):
                self._begin()
            # Fava swaps its entries a moment before it tells its extensions.
            is_current = entries is self._source.entries
            return self._state if self._state and is_current else Loading()

    def _begin(self) -> None:
        self._state = Loading()
        self._start()

    def _start(self) -> None:
        if not self._working:
            self._working = True
            threading.Thread(target=self._work, name="beancount-rag", daemon=True).start()

    def _work(self) -> None:
        while True:
            if self._state is not None:
                self._wanted.wait(_FAVA_FIRST + _MORE_PER_ENTRY * len(self._source.entries))
            source, outcome = self._source, None
            if self._state is None:
                _only_mirror(source)
            else:
                outcome = self._build(source)
            with self._lock:
                self.indexing = None
                if source is self._source and (outcome or self._state is None):
                    self._state, self._working = outcome, False
                    return

    def _report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        with self._lock:
            if isinstance(self._state, Loading):
                self._state = replace(self._state, stage=stage, done=done, total=total)

    def _index(self, source: Source, engine: Engine) -> Engine:
        began = Loading("Indexing the ledger")

        def report(stage: str = began.stage, done: int = 0, total: int | None = None) -> None:
            with self._lock:
                if source is not self._source:
                    raise _OutdatedError
                self._state = engine
                self.indexing = replace(began, stage=stage, done=done, total=total)

        try:
            report()
            return engine.indexed(report)
        except _OutdatedError:
            return engine

    def _build(self, source: Source) -> Engine | Failed:
        try:
            settings = settings_from(source.config, source.path.parent)
            self._report("Loading the language model")
            with IMPORTING:
                from fava_ext.engine import Engine
            whole, self._reread = _whole(source)
            engine = Engine.build(whole, settings, self._report)
            return engine if engine.pipeline.snapshot.is_indexed else self._index(source, engine)
        except BeancountRagError as error:
            return Failed(str(error))
        except Exception as error:  # or the page would wait for ever
            log.exception("Could not prepare %s for questions", source.path)
            return Failed(f"Loading failed ({error!r}). Fava's log has the details.")
