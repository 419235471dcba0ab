"""Answers the page's questions from one snapshot. It imports torch, so only the loader loads it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, ClassVar

from fava.core import FavaLedger

from beancount_rag.answer import Answer
from beancount_rag.assistant import build_snapshot
from beancount_rag.errors import CorrectionError
from beancount_rag.ledger.books import Books
from beancount_rag.linking.taught import Taught
from beancount_rag.pipeline import MAX_HISTORY, MAX_QUESTION, Pipeline, Request
from beancount_rag.planning.selector import View
from beancount_rag.progress import Progress
from beancount_rag.reflection.corrections import Correction
from beancount_rag.settings import Settings
from beancount_rag.starters import starter_questions
from fava_ext.address import Asked
from fava_ext.filters import conversion_note, view_of
from fava_ext.readings import find_choice

if TYPE_CHECKING:
    from fava_ext.loader import Source

READING_GONE = "The reading in this link is no longer on offer, so the best one is shown."


@dataclass(frozen=True)
class Reply:
    asked: Asked
    answer: Answer
    #: What the question got before the user's correction.
    first: Answer
    #: Whether the question means the same without the ones before it.
    stands_alone: bool


@dataclass(frozen=True)
class Engine:
    LIMITS: ClassVar = {"question": MAX_QUESTION, "history": MAX_HISTORY}

    pipeline: Pipeline
    starters: Sequence[str]

    @classmethod
    def build(cls, source: Source, settings: Settings, progress: Progress) -> Engine:
        books = Books(source.entries, source.errors, source.options)
        pipeline = Pipeline(build_snapshot(books, settings, progress), settings)
        progress("Trying some first questions", 0, None)
        return cls(pipeline, starter_questions(pipeline, date.today()))

    @property
    def books(self) -> Books:
        return self.pipeline.snapshot.books

    def reply(
        self, asked: Asked, args: Mapping[str, str], ledger: FavaLedger, taught: Taught
    ) -> Reply:
        """`args` holds Fava's filters and its currency switch."""
        pipeline = replace(self.pipeline, taught=taught)
        view = view_of(args, ledger, self.books)
        request = Request(asked.question, date.today(), asked.history, view)
        first = answer = pipeline.answer(request)
        alone = pipeline.answer(replace(request, history=())) if asked.history else first

        choice = find_choice(asked, first)
        if first.reading and (
            asked.accounts or asked.period or (asked.reading and choice is not None)
        ):
            correction = Correction(choice or 0, asked.accounts, asked.period)
            request = replace(request, correction=correction)
            answer = pipeline.answer(request)
        if choice is None:
            answer = replace(answer, warnings=[*answer.warnings, READING_GONE])
        if answer.entries and (note := conversion_note(args)):
            answer = replace(answer, notes=[*answer.notes, note])
        if view.transactions is not None and answer.entries:
            answer = replace(answer, bql=_unfiltered_bql(pipeline, request, answer) or answer.bql)
        return Reply(asked, answer, first, stands_alone=alone.reading == first.reading)


def _unfiltered_bql(pipeline: Pipeline, request: Request, answer: Answer) -> str | None:
    """The Query page applies Fava's filters itself, so the query need not list their entries."""
    view = View(request.view.period, conversion=request.view.conversion)
    try:
        unfiltered = pipeline.answer(replace(request, view=view))
    except CorrectionError:
        return None
    return unfiltered.bql if unfiltered.reading == answer.reading else None
