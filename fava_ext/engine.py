"""Answers the page's questions from one snapshot. It imports torch, so only the loader loads it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING, ClassVar
from uuid import uuid4

from fava.core import FavaLedger

from beancount_rag.ask.answer import Answer
from beancount_rag.ask.correction import Correction
from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.ask.starters import starter_questions
from beancount_rag.ask.tell.prose.writing import is_loaded, with_prose
from beancount_rag.assistant import answer_with, build_snapshot
from beancount_rag.ledger.books import Books
from beancount_rag.query.view import View
from beancount_rag.progress import Progress
from beancount_rag.query.mirror.fallback import FallbackMirror
from beancount_rag.settings import Settings, model_folder, mongo_uri
from beancount_rag.store import Store
from beancount_rag.store.conversation import MAX_HISTORY, MAX_QUESTION
from fava_ext.address import Asked, Corrected
from fava_ext.filters import conversion_note, view_of

if TYPE_CHECKING:
    from fava_ext.loader import Source

#: The most new texts that a question waits for, which take about two seconds.
_WAITED_FOR = 300


@dataclass(frozen=True)
class Engine:
    LIMITS: ClassVar = {"question": MAX_QUESTION, "history": MAX_HISTORY}

    pipeline: Pipeline
    mongo: FallbackMirror | None = None
    #: Tells one version of the ledger from the next.
    version: str = field(default_factory=lambda: uuid4().hex)
    _starters: list[Sequence[str]] = field(default_factory=list)

    @classmethod
    def build(cls, source: Source, settings: Settings, progress: Progress) -> Engine:
        """Where much is still to be embedded, that is left to `indexed`."""
        books = Books(source.entries, source.errors, source.options)
        uri = mongo_uri(settings)
        mongo = FallbackMirror(books, uri, progress) if uri else None
        snapshot = build_snapshot(books, settings, progress, mongo, most=_WAITED_FOR)
        return cls(Pipeline(snapshot, settings), mongo)

    def indexed(self, progress: Progress) -> Engine:
        snapshot, settings = self.pipeline.snapshot, self.pipeline.settings
        whole = build_snapshot(snapshot.books, settings, progress, snapshot.mirror)
        return replace(self, pipeline=Pipeline(whole, settings), version=uuid4().hex)

    def starters(self, *, work_out: bool) -> Sequence[str]:
        if work_out and not self._starters:
            self._starters.append(starter_questions(self.pipeline, date.today()))
        return next(iter(self._starters), ())

    @property
    def writes(self) -> bool:
        return self.pipeline.settings.prose

    def written(self, answer: Answer) -> Answer:
        """With its sentences, unless they would have to wait for their model."""
        settings = self.pipeline.settings
        is_ready = is_loaded(model_folder(settings, "generator"))
        return with_prose(answer, settings) if is_ready else answer

    @property
    def books(self) -> Books:
        return self.pipeline.snapshot.books

    def ask(
        self,
        store: Store,
        question: str,
        *,
        today: date,
        history: Sequence[str] = (),
        correction: Correction | None = None,
    ) -> Answer:
        """As `Assistant.ask` does, with none of Fava's filters."""
        return self._answer(store, Request(question, today, history, correction=correction))

    def _answer(self, store: Store, request: Request) -> Answer:
        answer = answer_with(store, self.pipeline.snapshot, self.pipeline.settings, request)
        fallback = self.mongo.warning if self.mongo else None
        return replace(answer, warnings=[*answer.warnings, fallback]) if fallback else answer

    def reply(
        self, asked: Asked, args: Mapping[str, str], ledger: FavaLedger, store: Store
    ) -> Answer:
        """`args` holds Fava's filters and its currency switch."""
        view = view_of(args, ledger, self.books)
        correction = _correction(asked.corrected) if asked.corrected else None
        earlier = {index: _correction(given) for index, given in asked.earlier.items()}
        request = Request(
            asked.question, date.today(), asked.history, view, correction, earlier=earlier
        )
        answer = self._answer(store, request)
        if answer.entries and (note := conversion_note(args)):
            answer = replace(answer, notes=[*answer.notes, note])
        if view.transactions is not None and answer.entries:
            answer = replace(answer, bql=self._unfiltered_bql(store, request, answer) or answer.bql)
        return answer

    def _unfiltered_bql(self, store: Store, request: Request, answer: Answer) -> str | None:
        """The Query page applies Fava's filters itself, so the query need not list entries."""
        view = View(request.view.period, conversion=request.view.conversion)
        unfiltered = self._answer(store, replace(request, view=view))
        return unfiltered.bql if unfiltered.reading == answer.reading else None


def _correction(given: Corrected) -> Correction:
    return Correction(given.reading or 0, given.accounts, given.period)
