"""The Python API: questions about one ledger file."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from beancount_rag.ask.answer import Answer, doubted
from beancount_rag.ask.correction import Correction
from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.ask.recall import Recalled, awaiting_review, recalled
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.ask.tell.prose.writing import with_prose
from beancount_rag.errors import CorrectionError, StoreError
from beancount_rag.history.taught import Alias
from beancount_rag.index.vector_cache import VectorCache
from beancount_rag.ledger import files
from beancount_rag.ledger.answerable import check_answerable
from beancount_rag.ledger.books import Books
from beancount_rag.models.endpoint import llm_endpoint
from beancount_rag.models.loading import shared_models
from beancount_rag.progress import Progress, silent
from beancount_rag.reports.report import Report
from beancount_rag.reports.request import ReportRequest, read_request
from beancount_rag.requests.answering import answer_or_report
from beancount_rag.review.items import REQUEUED
from beancount_rag.review.queue import Queue
from beancount_rag.settings import Settings, model_folder, mongo_uri
from beancount_rag.store import Store
from beancount_rag.store.unknown import taught_warnings, unknown_names
from router.query import Answerer

if TYPE_CHECKING:
    from beancount_rag.ask.llm.second_parser import SecondParser

Text = TypeVar("Text")

#: So many new texts take some seconds, and are embedded at once even without `wait`.
WAITED_FOR = 2000


def build_snapshot(
    books: Books,
    settings: Settings,
    progress: Progress = silent,
    mirror: Answerer | None = None,
    *,
    most: int | None = None,
) -> Snapshot:
    """Slow the first time: it may download the encoder, and embeds every text it has not seen.

    If more than `most` payees and narrations are new, they are left for a later snapshot.
    """
    check_answerable(books)
    if mirror is None and (uri := mongo_uri(settings)):
        from beancount_rag.query.mirror.mongo import MongoMirror

        mirror = MongoMirror(books, uri, progress)
    models = shared_models(model_folder(settings, "encoder"), progress)
    embed = partial(VectorCache.of(books, models, gpu=settings.gpu).embed, progress=progress)
    if settings.router:
        models = models.with_router(Path(settings.router).expanduser())
    return Snapshot.build(books, models, embed, mirror, partial(embed, most=most))


def answer_with(store: Store, snapshot: Snapshot, settings: Settings, request: Request) -> Answer:
    """Answers in the light of what was taught. A fault in the store is a warning, no more."""
    taught, warnings = store.taught_or_warning()
    warnings += taught_warnings(taught, snapshot.books)
    try:
        asked, rows = (*request.history, request.question), store.readings.rows().values()
        readings = recalled(rows, asked, request.today, snapshot.books)
        lost = None if request.correction else awaiting_review(store, readings, asked)
    except StoreError as error:
        readings, lost = Recalled(), None
        warnings = [*warnings, f"{error} Its readings do not apply."]
    pipeline = Pipeline(snapshot, settings, taught, readings.queries)
    answer = answer_or_report(pipeline, Queue(store.ledger), request)
    answer = replace(answer, warnings=[*answer.warnings, *warnings])
    return doubted(answer, REQUEUED.format(lost.reading)) if lost else answer


def second_parser(settings: Settings) -> SecondParser | None:
    """The LLM that the settings or the environment name, if any. Raises SettingsError."""
    if (endpoint := llm_endpoint(settings)) is None:
        return None
    from beancount_rag.ask.llm.second_parser import SecondParser  # only it needs an HTTP client

    return SecondParser(endpoint, settings)


def answer_by_llm(
    llm: SecondParser, store: Store, snapshot: Snapshot, request: Request, own: Answer
) -> Answer:
    """The answer to the LLM's query, or else the built-in parser's `own` with a note."""
    taught, _ = store.taught_or_warning()  # every answer has the warning
    run = partial(answer_with, store, snapshot, llm.settings)
    return llm.answer(request, own, snapshot, taught, run)


def _texts(given: Sequence[Text], name: str) -> tuple[Text, ...]:
    # One string is a sequence of strings too, and would be taken letter by letter.
    if isinstance(given, str):
        raise TypeError(f"{name} must be a list of strings, not one string.")
    return tuple(given)


def _day(today: date | None) -> date:
    # By its ordinal, since a datetime passes for a date but cannot be compared with one.
    return date.fromordinal((today or date.today()).toordinal())


class Assistant:
    """Answers questions about a ledger, and follows its files as they change. Thread-safe."""

    def __init__(
        self,
        ledger: str | Path,
        settings: Settings | None = None,
        *,
        progress: Progress = silent,
        wait: bool = True,
    ) -> None:
        """Without `wait`, a large ledger's entries are found by words alone until `index` ends."""
        self._path = Path(ledger).expanduser().absolute()
        self._settings, self._progress = settings or Settings(), progress
        self._llm = second_parser(self._settings)
        self._most = None if wait else WAITED_FOR
        self._store = Store(self._path)
        self._lock = threading.Lock()
        self._current: tuple[files.Loaded, Snapshot] | None = None
        self.snapshot()

    def snapshot(self) -> Snapshot:
        """The snapshot of the files as they are now. It is for this package's own use."""
        with self._lock:
            if not (self._current and self._current[0].is_current()):
                self._current = None  # or two versions would be in memory at once
                self._progress("Reading the ledger", 0, None)
                loaded = files.load(self._path)
                built = build_snapshot(
                    loaded.books, self._settings, self._progress, most=self._most
                )
                self._current = loaded, built
            return self._current[1]

    @property
    def is_indexed(self) -> bool:
        """Whether every text is embedded, so that searches go by meaning too."""
        return self.snapshot().is_indexed

    @property
    def has_llm(self) -> bool:
        """Whether the user's own language model is set up as a second parser."""
        return self._llm is not None

    def index(self) -> None:
        """Finishes the index. Other threads can ask meanwhile, and an interruption loses little."""
        while not (old := self.snapshot()).is_indexed:
            whole = build_snapshot(old.books, self._settings, self._progress, old.mirror)
            with self._lock:
                if self._current and self._current[1] is old:
                    self._current = self._current[0], whole

    def ask(
        self,
        question: str,
        *,
        today: date | None = None,
        history: Sequence[str | tuple[str, Correction]] = (),
        correction: Correction | None = None,
        before_prose: Callable[[Answer], object] | None = None,
        before_llm: Callable[[Answer], object] | None = None,
    ) -> Answer:
        """Answers, and records nothing. `history`: questions or corrected pairs, oldest first.

        For an open question, `before_prose` is given the entries before the sentences are written.
        `before_llm` is given the built-in parser's answer before an LLM is asked.
        """
        day = _day(today)
        turns = [(t, None) if isinstance(t, str) else t for t in _texts(history, "history")]
        earlier = {index: given for index, (_, given) in enumerate(turns) if given}
        questions = [text for text, _ in turns]
        request = Request(question, day, questions, correction=correction, earlier=earlier)
        snapshot = self.snapshot()
        answer = answer_with(self._store, snapshot, self._settings, request)
        if self._llm and not correction and self._llm.is_wanted(question, answer):
            if before_llm:
                before_llm(answer)
            answer = answer_by_llm(self._llm, self._store, snapshot, request, answer)
        if answer.brief and before_prose:
            before_prose(answer)
        return with_prose(answer, self._settings, self._progress)

    def query(self, query: str | Mapping[str, Any], *, today: date | None = None) -> Answer:
        """Runs a query, given as text or as JSON. Raises QueryError for one that is not valid."""
        return self.ask("", today=today, correction=Correction(query=query))

    def report(
        self, request: ReportRequest | Mapping[str, Any], *, today: date | None = None
    ) -> Report:
        """The report that a request, or its JSON, asks for. Raises ReportError."""
        from beancount_rag.reports.making import make_report  # no question waits for it

        asked = read_request(request) if isinstance(request, Mapping) else request
        return make_report(asked, self.snapshot(), Queue(self._path), _day(today))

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
        if unknown := next(unknown_names(aliases, self.snapshot().books), None):
            raise CorrectionError(f"The ledger does not have {unknown}.")
        self._store.teach(phrase, aliases[0])
