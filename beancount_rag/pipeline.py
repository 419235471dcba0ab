"""The way of a question: read, route, link, retrieve if gated in, execute, reflect."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from beancount_rag.answer import Answer, declined
from beancount_rag.linking.linker import Linker
from beancount_rag.linking.taught import Taught
from beancount_rag.planning.candidates import Planner
from beancount_rag.planning.follow_ups import Turn
from beancount_rag.planning.selector import View
from beancount_rag.planning.understanding import read, understand
from beancount_rag.presenting import present
from beancount_rag.reading.normalise import normalise
from beancount_rag.reflection.attempts import attempt
from beancount_rag.reflection.corrections import Correction, corrected
from beancount_rag.reflection.critic import Verdict, judge
from beancount_rag.settings import Settings
from beancount_rag.snapshot import Snapshot
from router.paths import LEGAL_ROUTES, Route

MAX_QUESTION = 500
#: Only this many earlier questions bear on a follow-up.
MAX_HISTORY = 8

OFF_TOPIC = (
    "That is not something this ledger can answer. Ask about its totals, balances, trends or"
    " entries, such as “what did I spend last month?”."
)


class _DeclinedError(Exception):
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


@dataclass(frozen=True)
class Pipeline:
    snapshot: Snapshot
    settings: Settings = field(default_factory=Settings)
    taught: Taught = field(default_factory=Taught)

    def planner(self, request: Request, previous: Turn | None = None) -> Planner:
        if len(request.question) > MAX_QUESTION:
            length = len(request.question)
            raise _DeclinedError(
                f"The question has {length:,} characters. The limit is {MAX_QUESTION}."
            )
        text = normalise(request.question)
        if not any(character.isalnum() for character in text):
            raise _DeclinedError("The question is empty. Try “what did I spend last month?”.")
        linker = Linker(self.snapshot, self.taught, self.settings)
        reading, routes = read(text, request.today, linker)
        if reading.is_off_topic:
            raise _DeclinedError(OFF_TOPIC)
        bare = not reading.spans("topic") and reading.labels["follow"]["yes"] > 0.8
        if bare and previous is None:
            raise _DeclinedError("That follows up on a question, and none came before it.")
        if request.route:
            if request.route not in LEGAL_ROUTES:
                raise _DeclinedError(f"The mirror has no such route as {tuple(request.route)}.")
            routes = {request.route: 1.0}
        return Planner(understand(reading, routes, linker), request.today, request.view, previous)

    def verdicts(self, planner: Planner, route: Route | None = None) -> list[Verdict]:
        try:
            attempts = [attempt(candidate, planner) for candidate in planner.candidates(route)]
        except OverflowError as error:
            raise _DeclinedError("That period lies outside the calendar.") from error
        if not attempts:
            raise _DeclinedError("No reading of the question takes that route.")
        return judge(attempts, planner, self.settings)

    def _previous(self, request: Request) -> tuple[Turn | None, int]:
        """The conversation so far, and the IsUse of its weakest link that still matters."""
        turn, weakest = None, 5
        for question in request.history[-MAX_HISTORY:]:
            try:
                planner = self.planner(Request(question, request.today, view=request.view), turn)
                best = self.verdicts(planner)[0]
            except _DeclinedError:
                continue
            follows = best.attempt.candidate.said.follow == "yes"
            # The question that it follows up on is too far back.
            orphan = turn is None and planner.understanding.reading.labels["follow"]["yes"] > 0.5
            weakest = min(best.is_use, 3 if orphan else weakest if follows else 5)
            turn = Turn(best.attempt.candidate.intent, best.attempt.result)
        return turn, weakest

    def _answer(self, request: Request) -> Answer:
        previous, weakest = self._previous(request)
        planner = self.planner(request, previous)
        verdicts = self.verdicts(planner, request.route)
        verdict = verdicts[0]
        if request.correction:
            verdict = corrected(request.correction, verdicts, planner)
        elif verdict.attempt.candidate.said.follow == "yes":
            verdict = replace(verdict, is_use=min(verdict.is_use, weakest))
        return present(verdict, verdicts, planner, self.settings)

    def answer(self, request: Request) -> Answer:
        started = time.perf_counter()
        try:
            answer = self._answer(request)
        except _DeclinedError as refusal:
            answer = declined(str(refusal))
        warnings = [self.snapshot.warning] if self.snapshot.warning else []
        return replace(answer, warnings=warnings, ms=1000 * (time.perf_counter() - started))
