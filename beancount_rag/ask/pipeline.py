"""The way of a question: read, route, link, retrieve if gated in, execute, reflect."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from beancount_rag.ask.answer import Answer, declined
from beancount_rag.ask.judge.attempts import attempt
from beancount_rag.ask.judge.choosing import Chosen, choose
from beancount_rag.ask.judge.corrections import Correction
from beancount_rag.ask.judge.critic import Verdict, judge
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.ask.tell.presenting import present
from beancount_rag.ask.tell.prose.brief import brief_of
from beancount_rag.history.taught import Taught
from beancount_rag.planning.candidates import Planner
from beancount_rag.planning.follow_ups import Turn
from beancount_rag.planning.selector import View
from beancount_rag.planning.understanding import read, understand
from beancount_rag.settings import Settings
from beancount_rag.store.conversation import MAX_HISTORY, MAX_QUESTION, conversation_id
from beancount_rag.text.normalise import normalise
from router.paths import LEGAL_ROUTES, Route

OFF_TOPIC = (
    "That is not something this ledger can answer. Ask about its totals, balances, trends or"
    " entries, such as “what did I spend last month?”."
)


class DeclinedError(Exception):
    """No attempt is made. The message says why."""


@dataclass(frozen=True)
class Request:
    question: str
    today: date
    history: Sequence[str] = ()
    view: View = field(default_factory=View)
    correction: Correction | None = None
    #: Takes the router's place.
    route: Route | None = None
    #: How earlier questions were corrected, by their index in `history`.
    earlier: Mapping[int, Correction] = field(default_factory=dict)


@dataclass(frozen=True)
class Pipeline:
    snapshot: Snapshot
    settings: Settings = field(default_factory=Settings)
    taught: Taught = field(default_factory=Taught)
    #: The readings confirmed in review, by the id of their conversation.
    remembered: Mapping[str, Correction] = field(default_factory=dict)

    def planner(self, request: Request, previous: Turn | None = None) -> Planner:
        if len(request.question) > MAX_QUESTION:
            length = len(request.question)
            raise DeclinedError(
                f"The question has {length:,} characters. The limit is {MAX_QUESTION}."
            )
        text = normalise(request.question)
        if not any(character.isalnum() for character in text):
            raise DeclinedError("The question is empty. Try “what did I spend last month?”.")
        linker = Linker(self.snapshot, self.taught, self.settings)
        reading, routes = read(text, request.today, linker)
        if reading.is_off_topic:
            raise DeclinedError(OFF_TOPIC)
        bare = not reading.spans("topic") and reading.labels["follow"]["yes"] > 0.8
        if bare and previous is None:
            raise DeclinedError("That follows up on a question, and none came before it.")
        if request.route:
            if request.route not in LEGAL_ROUTES:
                raise DeclinedError(f"The mirror has no such route as {tuple(request.route)}.")
            routes = {request.route: 1.0}
        return Planner(understand(reading, routes, linker), request.today, request.view, previous)

    def verdicts(self, planner: Planner, route: Route | None = None) -> list[Verdict]:
        try:
            attempts = [attempt(candidate, planner) for candidate in planner.candidates(route)]
        except OverflowError as error:
            raise DeclinedError("That period lies outside the calendar.") from error
        if not attempts:
            raise DeclinedError("No reading of the question takes that route.")
        return judge(attempts, planner, self.settings)

    def _chosen(self, request: Request, verdicts: Sequence[Verdict], planner: Planner) -> Chosen:
        ids = (conversation_id(history, request.question) for history in (request.history, ()))
        remembered = next(filter(None, map(self.remembered.get, ids)), None)
        return choose(verdicts, planner, request.correction, remembered)

    def _previous(self, request: Request) -> tuple[Turn | None, int]:
        """The conversation so far, and the IsUse of its weakest link that still matters."""
        turn, weakest = None, 5
        for index, question in list(enumerate(request.history))[-MAX_HISTORY:]:
            history, correction = request.history[:index], request.earlier.get(index)
            earlier = Request(question, request.today, history, request.view, correction)
            try:
                planner = self.planner(earlier, turn)
                chosen = self._chosen(earlier, self.verdicts(planner), planner)
            except DeclinedError:
                continue
            best = chosen.verdict
            # The question that it follows up on is too far back.
            orphan = turn is None and planner.understanding.reading.labels["follow"]["yes"] > 0.5
            inherited = 3 if orphan else weakest if chosen.follows else 5
            is_use = 1 if chosen.warnings else best.is_use
            weakest = is_use if chosen.is_corrected else min(is_use, inherited)
            turn = Turn(best.attempt.candidate.intent, best.attempt.result)
        return turn, weakest

    def _answer(self, request: Request) -> Answer:
        previous, weakest = self._previous(request)
        planner = self.planner(request, previous)
        verdicts = self.verdicts(planner, request.route)
        chosen = self._chosen(request, verdicts, planner)
        verdict = chosen.verdict
        if chosen.follows and not chosen.is_corrected:
            verdict = replace(verdict, is_use=min(verdict.is_use, weakest))
        answer = present(verdict, verdicts, planner, self.settings)
        brief = brief_of(verdict, verdicts, planner) if self.settings.prose else None
        return replace(
            answer,
            brief=brief and replace(brief, is_confirmed=chosen.is_corrected),
            choice=chosen.number,
            reading_keys=chosen.keys,
            follows=chosen.follows,
            notes=[*answer.notes, *chosen.notes],
            warnings=chosen.warnings,
        )

    def answer(self, request: Request) -> Answer:
        started = time.perf_counter()
        try:
            answer = self._answer(request)
        except DeclinedError as refusal:
            answer = declined(str(refusal))
        warnings = [self.snapshot.warning] if self.snapshot.warning else []
        warnings += answer.warnings
        return replace(answer, warnings=warnings, ms=1000 * (time.perf_counter() - started))
