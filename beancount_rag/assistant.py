"""The Python API: questions about one ledger file."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TypeVar

from beancount_rag.answer import Answer
from beancount_rag.errors import CorrectionError, StoreError
from beancount_rag.ledger import files
from beancount_rag.ledger.books import Books
from beancount_rag.linking.taught import Alias, Taught
from beancount_rag.mirror.mongo import MongoMirror
from beancount_rag.models import shared_models
from beancount_rag.pipeline import Pipeline, Request
from beancount_rag.progress import Progress, silent
from beancount_rag.prose.writing import with_prose
from beancount_rag.reflection.corrections import Correction
from beancount_rag.retrieval.vector_cache import VectorCache
from beancount_rag.review.recall import recalled
from beancount_rag.settings import Settings, cache_folder, model_folder, mongo_uri
from beancount_rag.snapshot import Snapshot, check_answerable
from beancount_rag.store import Store
from beancount_rag.store.unknown import taught_warnings, unknown_names
from router.query import Answerer

Text = TypeVar("Text")


def build_snapshot(
    books: Books, settings: Settings, progress: Progress = silent, mirror: Answerer | None = None
) -> Snapshot:
    """Slow the first time: it may download the encoder, and embeds every text it has not seen."""
    check_answerable(books)
    if mirror is None and (uri := mongo_uri(settings)):
        mirror = MongoMirror(books, uri, progress)
    models = shared_models(model_folder(settings, "encoder"), progress)
    cache = VectorCache(cache_folder(), models)
    if settings.router:
        models = models.with_router(Path(settings.router).expanduser())
    return Snapshot.build(books, models, partial(cache.embed, progress=progress), mirror)


def answer_with(store: Store, snapshot: Snapshot, settings: Settings, request: Request) -> Answer:
    """Answers in the light of what was taught. A fault in the store is a warning, no more."""
    try:
        taught = store.taught()
        warnings = taught_warnings(taught, snapshot.books)
    except StoreError as error:
        taught, warnings = Taught(), [f"{error} Its aliases and roles do not apply."]
    try:
        remembered = recalled(store.readings.rows().values(), request.today, snapshot.books)
    except StoreError as error:
        remembered, warnings = {}, [*warnings, f"{error} Its readings do not apply."]
    answer = Pipeline(snapshot, settings, taught, remembered).answer(request)
    return replace(answer, warnings=[*answer.warnings, *warnings])


def _texts(given: Sequence[Text], name: str) -> tuple[Text, ...]:
    # One string is a sequence of strings too, and would be taken letter by letter.
    if isinstance(given, str):
        raise TypeError(f"{name} must be a list of strings, not one string.")
    return tuple(given)


class Assistant:
    """Answers questions about a ledger, and follows its files as they change. Thread-safe."""

    def __init__(
        self, ledger: str | Path, settings: Settings | None = None, *, progress: Progress = silent
    ) -> None:
        self._path = Path(ledger).expanduser().absolute()
        self._settings, self._progress = settings or Settings(), progress
        self._store = Store(self._path)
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

    def ask(
        self,
        question: str,
        *,
        today: date | None = None,
        history: Sequence[str | tuple[str, Correction]] = (),
        correction: Correction | None = None,
        before_prose: Callable[[Answer], object] | None = None,
    ) -> Answer:
        """Records nothing. `history` is oldest first: questions, or pairs with a correction.

        For an open question, `before_prose` is given the entries before the sentences are written.
        """
        # By its ordinal, since a datetime passes for a date but cannot be compared with one.
        day = date.fromordinal((today or date.today()).toordinal())
        turns = [(t, None) if isinstance(t, str) else t for t in _texts(history, "history")]
        earlier = {index: given for index, (_, given) in enumerate(turns) if given}
        questions = [text for text, _ in turns]
        request = Request(question, day, questions, correction=correction, earlier=earlier)
        answer = answer_with(self._store, self._snapshot(), self._settings, request)
        if answer.brief and before_prose:
            before_prose(answer)
        return with_prose(answer, self._settings, self._progress)

    def teach(
        self,
        phrase: str,
        *,
        accounts: Sequence[str] = (),
        payees: Sequence[str] = (),
        tags: Sequence[str] = (),
    ) -> None:
        """From now on, in this ledger, `phrase` means these accounts, or payees, or tags."""
        given = [
            Alias("accounts", _texts(accounts, "accounts")),
            Alias("payees", _texts(payees, "payees")),
            Alias("tags", tuple(tag.removeprefix("#") for tag in _texts(tags, "tags"))),
        ]
        aliases = [alias for alias in given if alias.names]
        if len(aliases) != 1:
            raise CorrectionError("A phrase means accounts, payees or tags: give one of the three.")
        if unknown := next(unknown_names(aliases, self._snapshot().books), None):
            raise CorrectionError(f"The ledger does not have {unknown}.")
        self._store.teach(phrase, aliases[0])
