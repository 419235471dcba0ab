"""Asks the user's LLM how a question is to be read, and judges the answer to its query."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from beancount_rag.ask.answer import Answer
from beancount_rag.ask.llm.prompt import prompt, repair
from beancount_rag.ask.llm.replies import query_in, reply_schema
from beancount_rag.ask.llm.support import Support
from beancount_rag.ask.request import Request
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.errors import LlmError, QueryError
from beancount_rag.history.taught import Taught
from beancount_rag.models.chat import Message, complete
from beancount_rag.models.endpoint import Endpoint
from beancount_rag.query import tree
from beancount_rag.recent import Recent
from beancount_rag.settings import Settings
from beancount_rag.store.conversation import MAX_HISTORY, MAX_QUESTION
from beancount_rag.text.normalise import normalise
from beancount_rag.text.phrasing import listed

Run = Callable[[Request], Answer]

EMPTY = "The query found nothing, which may be the query's fault."


def _figures(answer: Answer) -> dict[str, object]:
    """Those that it has. Beside money, a count is only that of the entries."""
    rows = sorted(f"{row.label} {row.amounts or row.count} {row.percent}" for row in answer.rows)
    own = {name: getattr(answer, name) for name in ("amounts", "percent", "yes", "date", "name")}
    own |= {"rows": rows or None, "count": None if answer.amounts else answer.count}
    return {name: value for name, value in own.items() if value is not None}


def _agree(one: Answer, other: Answer) -> bool:
    ours, theirs = _figures(one), _figures(other)
    shared = ours.keys() & theirs.keys()
    return bool(shared) and all(ours[name] == theirs[name] for name in shared)


def _topic_dropped(own: Answer, query: tree.Expression) -> list[str]:
    """The words that the built-in parser selected by, if the query selects by nothing at all."""
    phrase = own.reading.phrase if own.reading else None
    is_unrestricted = not any(isinstance(part, tree.Where) for part in tree.walk(query))
    return [phrase] if phrase and is_unrestricted else []


def _doubts(answer: Answer, dropped: Sequence[str], support: Support) -> Iterator[str]:
    if dropped:
        yield f"The query leaves out {listed([f'“{words}”' for words in dropped])}."
    if assumed := support.assumed():
        yield f"The question does not say {listed([f'{number:f}' for number in assumed])}."
    if not answer.entry_count and not any((answer.amounts or {}).values()):
        yield EMPTY


def _noted(answer: Answer, *notes: str) -> Answer:
    return replace(answer, notes=[*answer.notes, *notes])


@dataclass(frozen=True)
class SecondParser:
    """An LLM, with the replies that it gave last."""

    endpoint: Endpoint
    settings: Settings
    #: The page asks a question again for its CSV, its editor and the review queue.
    _replies: Recent[str] = field(default_factory=lambda: Recent(128))

    def _is_sure(self, answer: Answer) -> bool:
        return answer.reading is not None and answer.reflection.is_use >= self.settings.min_use

    def is_wanted(self, question: str, own: Answer) -> bool:
        """Whether to ask it, given the built-in parser's answer. The user's own word is final."""
        is_question = len(question) <= MAX_QUESTION and any(map(str.isalnum, question))
        is_open = self.settings.llm_always or not self._is_sure(own)
        return is_question and is_open and own.read_by != "user" and not own.is_request

    def _judged(self, answer: Answer, own: Answer, support: Support) -> Answer:
        """IsUse 5 takes both parsers, and any doubt leaves at most 3."""
        dropped = support.dropped() or _topic_dropped(own, support.query)
        doubts, agree = [*_doubts(answer, dropped, support)], _agree(answer, own)
        is_disputed = self._is_sure(own) and not agree
        most = 2 if dropped else 3 if doubts or is_disputed else 5 if agree else 4
        reflection = replace(answer.reflection, is_use=min(answer.reflection.is_use, most))
        if dropped and reflection.is_sup == "full":
            reflection = replace(reflection, is_sup="partial")
        is_sure = reflection.is_use >= self.settings.min_use
        notes = [f"Read by the language model {self.endpoint.model}.", *doubts, *answer.notes]
        if own.reading and not agree and (is_disputed or not is_sure):
            notes.append(f"The built-in parser read it as: {own.reading.text}.")
        return replace(
            answer,
            status=answer.status if is_sure else "flagged",
            reflection=reflection,
            read_by="llm",
            llm_model=self.endpoint.model,
            notes=notes,
            follows=bool(support.history) and (own.follows or own.reading is None),
            # An open question keeps its sentences if they are about the same entries.
            brief=own.brief if agree else None,
            # Picking one would correct the built-in parser's reading, and not this one.
            nearest=(),
        )

    def _reading(
        self, reply: str, request: Request, own: Answer, snapshot: Snapshot, run: Run
    ) -> Answer | None:
        """None if the model says that there is no such query. Raises QueryError."""
        query = query_in(reply)
        if isinstance(query, tree.Cannot):
            return None
        history = [normalise(text[:MAX_QUESTION]) for text in request.history[-MAX_HISTORY:]]
        support = Support(query, normalise(request.question), history, request.today, snapshot)
        answer = run(Request.of_query(query, request.today, request.view))
        return self._judged(answer, own, support)

    def _asked(
        self, request: Request, own: Answer, snapshot: Snapshot, taught: Taught, run: Run
    ) -> Answer | None:
        """With one try at repair. Raises LlmError."""
        messages = prompt(request, snapshot, taught)
        deadline = time.monotonic() + self.endpoint.timeout

        def reply_to(chat: Sequence[Message]) -> str:
            return self._replies.get(
                tuple(chat), lambda: complete(self.endpoint, chat, reply_schema(), deadline)
            )

        reply = reply_to(messages)
        try:
            return self._reading(reply, request, own, snapshot, run)
        except QueryError as error:
            reply = reply_to(repair(messages, reply, str(error)))
        try:
            return self._reading(reply, request, own, snapshot, run)
        except QueryError as error:
            fault = self.endpoint.without_key(str(error))[:200]
            raise LlmError(f"It wrote no valid query in two tries. {fault}") from None

    def answer(
        self, request: Request, own: Answer, snapshot: Snapshot, taught: Taught, run: Run
    ) -> Answer:
        """The answer to the model's query, or else `own` with a note. `run` answers a query."""
        started, model = time.perf_counter(), self.endpoint.model
        try:
            answer = self._asked(request, own, snapshot, taught, run)
        except LlmError as error:
            note = f"The language model {model} gave no reading. {error}"
            answer = replace(_noted(own, note), llm_error=str(error))
        if answer is None:
            answer = _noted(own, f"The language model {model} found no query for this question.")
        return replace(answer, ms=own.ms + 1000 * (time.perf_counter() - started))
