"""Answers the page's questions from one snapshot. It imports torch, so only the loader loads it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, ClassVar

from fava.core import FavaLedger

from beancount_rag.answer import Answer
from beancount_rag.assistant import answer_with, build_snapshot
from beancount_rag.conversation import MAX_HISTORY, MAX_QUESTION
from beancount_rag.ledger.books import Books
from beancount_rag.mirror.fallback import FallbackMirror
from beancount_rag.pipeline import Pipeline, Request
from beancount_rag.planning.selector import View
from beancount_rag.progress import Progress
from beancount_rag.reflection.corrections import Correction
from beancount_rag.settings import Settings, mongo_uri
from beancount_rag.starters import starter_questions
from beancount_rag.store import Store
from fava_ext.address import Asked, Corrected
from fava_ext.filters import conversion_note, view_of

if TYPE_CHECKING:
    from fava_ext.loader import Source


@dataclass(frozen=True)
class Engine:
    LIMITS: ClassVar = {"question": MAX_QUESTION, "history": MAX_HISTORY}

    pipeline: Pipeline
    starters: Sequence[str]
    mongo: FallbackMirror | None = None

    @classmethod
    def build(cls, source: Source, settings: Settings, progress: Progress) -> Engine:
        books = Books(source.entries, source.errors, source.options)
        uri = mongo_uri(settings)
        mongo = FallbackMirror(books, uri, progress) if uri else None
        pipeline = Pipeline(build_snapshot(books, settings, progress, mongo), settings)
        progress("Trying some first questions", 0, None)
        return cls(pipeline, starter_questions(pipeline, date.today()), mongo)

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
