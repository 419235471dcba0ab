"""The way of a question: parse, link, run, judge and tell."""

from __future__ import annotations

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

from beancount_rag.ask.answer import Answer, declined
from beancount_rag.ask.choice import AS_REVIEWED, Chosen, choose
from beancount_rag.ask.judge.choosing import reading_keys
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.options import nearest_names
from beancount_rag.ask.request import DeclinedError, Request
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.ask.tell.presenting import present
from beancount_rag.ask.tell.prose.briefing import brief_of
from beancount_rag.ask.verdicts import query_verdict
from beancount_rag.errors import QueryError
from beancount_rag.history.taught import Taught
from beancount_rag.query.context import Context
from beancount_rag.query.tree import Expression
from beancount_rag.settings import Settings
from beancount_rag.store.conversation import MAX_HISTORY, conversation_id

__all__ = ["Pipeline", "Request"]

BY_WORDS = "The index is not finished, so entries were searched by their words and not by meaning."


@dataclass(frozen=True)
class Pipeline:
    """Answers questions and runs queries on one snapshot."""

    snapshot: Snapshot
    settings: Settings = field(default_factory=Settings)
    taught: Taught = field(default_factory=Taught)
    #: The queries confirmed in review, by the id of their conversation.
    remembered: Mapping[str, Expression] = field(default_factory=dict)

    def tools(self, today: date) -> tuple[Linker, Context]:
        """The linker and the context that serve one question."""
        linker = Linker(self.snapshot, self.taught, self.settings)
        return linker, linker.context(today)

    def _choose(
        self, request: Request, previous: Expression | None, linker: Linker, context: Context
    ) -> Chosen:
        """A confirmed reading holds even for a question that the parser declines."""
        try:
            return choose(request, previous, self.remembered, linker, context)
        except DeclinedError:
            for history in () if request.correction else (request.history, ()):
                if query := self.remembered.get(conversation_id(history, request.question)):
                    with suppress(QueryError):  # an account that it names has gone
                        verdict = query_verdict(query, request.view, linker, context)
                        return Chosen(verdict, is_corrected=True, notes=(AS_REVIEWED,))
            raise

    def _previous(self, request: Request) -> tuple[Expression | None, int]:
        """The conversation's last query, and the IsUse of its weakest link that still matters."""
        previous, weakest = None, 5
        for index, question in list(enumerate(request.history))[-MAX_HISTORY:]:
            history, correction = request.history[:index], request.earlier.get(index)
            earlier = Request(question, request.today, history, request.view, correction)
            try:
                chosen = self._choose(earlier, previous, *self.tools(request.today))
            except DeclinedError:
                continue
            # The question that it follows up on is too far back.
            inherited = (
                3 if previous is None and chosen.leans_back else weakest if chosen.follows else 5
            )
            is_use = 1 if chosen.warnings else chosen.verdict.is_use
            weakest = is_use if chosen.is_corrected else min(is_use, inherited)
            previous = chosen.verdict.attempt.candidate.query
        return previous, weakest

    def _told(self, chosen: Chosen, linker: Linker, context: Context) -> Answer:
        snapshot, verdict = self.snapshot, chosen.verdict
        answer = present(
            verdict,
            chosen.verdicts,
            context,
            snapshot.ids,
            lambda words: nearest_names(linker.phrase(words), snapshot),
            min_use=self.settings.min_use,
            retrieved=linker.retrieved,
        )
        brief = None
        if self.settings.prose and chosen.verdicts:
            brief = brief_of(
                verdict, chosen.verdicts, chosen.masked, context, snapshot.accounts.loans
            )
        return replace(
            answer,
            brief=brief and replace(brief, is_confirmed=chosen.is_corrected),
            read_by="user" if chosen.is_corrected else "parser",
            choice=chosen.number,
            reading_keys=reading_keys(chosen.verdicts),
            follows=chosen.follows,
            notes=[*[BY_WORDS] * linker.searched_by_words, *answer.notes, *chosen.notes],
            warnings=chosen.warnings,
        )

    def _answer(self, request: Request) -> Answer:
        previous, weakest = self._previous(request)
        linker, context = self.tools(request.today)
        chosen = self._choose(request, previous, linker, context)
        if chosen.follows and not chosen.is_corrected:
            is_use = min(chosen.verdict.is_use, weakest)
            chosen = replace(chosen, verdict=replace(chosen.verdict, is_use=is_use))
        return self._told(chosen, linker, context)

    def answer(self, request: Request) -> Answer:
        """The answer. Raises CorrectionError or QueryError for an invalid correction."""
        started = time.perf_counter()
        try:
            answer = self._answer(request)
        except DeclinedError as refusal:
            answer = declined(str(refusal))
        warnings = [*filter(None, [self.snapshot.warning]), *answer.warnings]
        return replace(answer, warnings=warnings, ms=1000 * (time.perf_counter() - started))
