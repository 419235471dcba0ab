"""Answers the page's questions from one snapshot. It is slow to import, so only the loader does."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from fava.core import FavaLedger

from beancount_rag.ask.answer import Answer
from beancount_rag.ask.correction import Correction
from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.ask.starters import starter_questions
from beancount_rag.ask.tell.prose.writing import is_ready, with_prose
from beancount_rag.assistant import answer_by_llm, answer_with, build_snapshot, second_parser
from beancount_rag.ledger.books import Books
from beancount_rag.progress import Progress
from beancount_rag.query.mirror.fallback import FallbackMirror
from beancount_rag.recent import Recent
from beancount_rag.settings import Settings, mongo_uri
from beancount_rag.store import Store
from beancount_rag.store.conversation import MAX_HISTORY, MAX_QUESTION
from fava_ext.address import Asked, Corrected
from fava_ext.filters import view_of
from fava_ext.source import Source

if TYPE_CHECKING:
    from beancount_rag.ask.llm.second_parser import SecondParser

#: The most new texts that a question waits for, which take about two seconds.
_WAITED_FOR = 300


@dataclass(frozen=True)
class Engine:
    """The pipeline for one version of the ledger, with its MongoDB and LLM if it has those."""

    LIMITS: ClassVar = {"question": MAX_QUESTION, "history": MAX_HISTORY}

    pipeline: Pipeline
    #: Of the ledger's files.
    checksum: str
    mongo: FallbackMirror | None = None
    llm: SecondParser | None = None
    #: The texts of the queries last shown, so that completion need not ask their question again.
    queries: Recent[str] = field(default_factory=lambda: Recent(64))
    _starters: list[Sequence[str]] = field(default_factory=list)

    @classmethod
    def build(cls, source: Source, settings: Settings, progress: Progress) -> Engine:
        """Where much is still to be embedded, that is left to `indexed`."""
        books, checksum = Books(source.entries, source.errors, source.options), _checksum(source)
        uri, llm = mongo_uri(settings), second_parser(settings)
        mongo = FallbackMirror(books, uri, progress) if uri else None
        snapshot = build_snapshot(books, settings, progress, mongo, most=_WAITED_FOR)
        return cls(Pipeline(snapshot, settings), checksum, mongo, llm)

    def indexed(self, progress: Progress) -> Engine:
        """The same engine with every text embedded, which may take minutes."""
        snapshot, settings = self.pipeline.snapshot, self.pipeline.settings
        whole = build_snapshot(snapshot.books, settings, progress, snapshot.mirror)
        return replace(self, pipeline=Pipeline(whole, settings))

    @property
    def version(self) -> str:
        """Tells one state of the ledger and its index from the next, alike in every process."""
        return f"{self.checksum}-{self.pipeline.snapshot.is_indexed:d}"

    def starters(self, *, work_out: bool) -> Sequence[str]:
        """The questions that the empty page offers. They are worked out once, if asked to."""
        if work_out and not self._starters:
            self._starters.append(starter_questions(self.pipeline, date.today()))
        return next(iter(self._starters), ())

    @property
    def generates(self) -> bool:
        """Whether an open question's sentences come from the generator."""
        return self.pipeline.settings.prose and self.pipeline.settings.generate

    def written(self, answer: Answer) -> Answer:
        """The answer with its sentences, unless they would have to wait for their model."""
        settings = self.pipeline.settings
        return with_prose(answer, settings) if is_ready(settings) else answer

    @property
    def books(self) -> Books:
        """The ledger that it answers from."""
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
        """Answers as `Assistant.ask` does, with none of Fava's filters."""
        return self._answer(store, Request(question, today, history, correction=correction))

    def _answer(self, store: Store, request: Request, *, by_llm: bool = False) -> Answer:
        snapshot = self.pipeline.snapshot
        answer = answer_with(store, snapshot, self.pipeline.settings, request)
        if by_llm and self.llm and self.llm.is_wanted(request.question, answer):
            answer = answer_by_llm(self.llm, store, snapshot, request, answer)
        fallback = self.mongo.warning if self.mongo else None
        return replace(answer, warnings=[*answer.warnings, fallback]) if fallback else answer

    def reply(
        self, asked: Asked, args: Mapping[str, str], ledger: FavaLedger, store: Store
    ) -> Answer:
        """Answers under the filters and currency in `args`. With `llm` there, it may wait."""
        view = view_of(args, ledger, self.books)
        correction = _correction(asked.corrected) if asked.corrected else None
        earlier = {index: _correction(given) for index, given in asked.earlier.items()}
        request = Request(
            asked.question, date.today(), asked.history, view, correction, earlier=earlier
        )
        return self._answer(store, request, by_llm="llm" in args and not correction)

    def run(self, query: str, args: Mapping[str, str], ledger: FavaLedger, store: Store) -> Answer:
        """The answer that a link to this query would show under Fava's present filters."""
        view, given = view_of(args, ledger, self.books), Correction(query=query)
        return self._answer(store, Request("", date.today(), view=view, correction=given))


def _checksum(source: Source) -> str:
    digest = hashlib.sha256()
    for name in sorted({str(source.path), *source.options["include"]}):
        with suppress(OSError):  # it has just gone, and Fava is about to reload
            digest.update(Path(name).read_bytes())
    return digest.hexdigest()[:16]


def _correction(given: Corrected) -> Correction:
    return Correction(given.reading or 0, given.accounts, given.period, given.query)
