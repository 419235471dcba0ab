"""The way of a question: parse, link, run, judge and tell."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

from beancount_rag.ask.answer import Answer, declined
from beancount_rag.ask.correction import Correction
from beancount_rag.ask.judge.attempts import attempt
from beancount_rag.ask.judge.choosing import choice_of, corrected, reading_keys
from beancount_rag.ask.judge.critic import Verdict, checked, judge
from beancount_rag.ask.link.candidates import Candidate, Parser
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.options import nearest_names
from beancount_rag.ask.link.routes import route_of_query
from beancount_rag.ask.link.trees import linked
from beancount_rag.ask.link.understanding import read, understand
from beancount_rag.ask.parse.kinds import kind_of
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.ask.parse.subjects import Lookup
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.ask.tell.presenting import present
from beancount_rag.ask.tell.prose.brief import brief_of
from beancount_rag.errors import QueryError
from beancount_rag.history.taught import Taught
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.text_parser import read_query
from beancount_rag.query.tree import Expression
from beancount_rag.query.view import View
from beancount_rag.settings import Settings
from beancount_rag.store.conversation import MAX_HISTORY, MAX_QUESTION, conversation_id
from beancount_rag.text.normalise import normalise
from router.paths import LEGAL_ROUTES, Route

OFF_TOPIC = (
    "That is not something this ledger can answer. Ask about its totals, balances, trends or"
    " entries, such as “what did I spend last month?”."
)
BY_WORDS = "The index is not finished, so entries were searched by their words and not by meaning."
READING_GONE = "The reading that was picked is no longer on offer, so the best one is shown."
AS_REVIEWED = "Read as it was confirmed in the review queue."
#: Below this, the link of a phrase in a written query is in doubt.
_SURE_LINK = 0.6


class DeclinedError(Exception):
    """No attempt is made. The message says why."""


@dataclass(frozen=True)
class Request:
    """A question, with all that bears on how it is read."""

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
class _Chosen:
    """The reading that is shown, among those of the parser."""

    verdict: Verdict
    verdicts: Sequence[Verdict] = ()
    number: int = 0
    #: Whether it takes something from the questions before it, and whether the user settled it.
    follows: bool = False
    is_corrected: bool = False
    #: Whether its words lean on an earlier question, be there one or not.
    leans_back: bool = False
    #: The question as the models saw it.
    masked: str = ""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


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
        snapshot, linker = self.snapshot, Linker(self.snapshot, self.taught, self.settings)
        roles = snapshot.accounts.roles(self.taught.roles)
        return linker, Context(snapshot.books, snapshot.mirror, today, roles, linker.search)

    def parser(
        self, request: Request, linker: Linker, context: Context, previous: Expression | None = None
    ) -> Parser:
        """Reads, routes and links a question. Raises DeclinedError for one that is none."""
        if (length := len(request.question)) > MAX_QUESTION:
            raise DeclinedError(
                f"The question has {length:,} characters. The limit is {MAX_QUESTION}."
            )
        text = normalise(request.question)
        if not any(character.isalnum() for character in text):
            raise DeclinedError("The question is empty. Try “what did I spend last month?”.")
        reading, routes = read(text, request.today, linker)
        if reading.is_off_topic:
            raise DeclinedError(OFF_TOPIC)
        is_bare = not reading.spans("topic") and reading.labels["follow"]["yes"] > 0.8
        if is_bare and previous is None:
            raise DeclinedError("That follows up on a question, and none came before it.")
        if request.route:
            if request.route not in LEGAL_ROUTES:
                raise DeclinedError(f"The mirror has no such route as {tuple(request.route)}.")
            routes = {request.route: 1.0}
        understanding = understand(reading, routes, linker)
        return Parser(understanding, linker, Lookup(context), previous, request.view.period)

    def verdicts(self, request: Request, parser: Parser) -> list[Verdict]:
        """Runs and judges the likeliest readings."""
        attempts = []
        try:
            for candidate in parser.candidates(request.route):
                # Not every guess of the reader makes a valid query.
                with suppress(QueryError):
                    attempts.append(attempt(candidate, parser.lookup.context, request.view))
        except OverflowError as error:
            raise DeclinedError("That period lies outside the calendar.") from error
        if not attempts:
            reason = "takes that route" if request.route else "makes a query. Try other words"
            raise DeclinedError(f"No reading of the question {reason}.")
        topics, by_words = parser.understanding.links["topic"], parser.linker.searched_by_words
        models = self.snapshot.models
        return judge(attempts, parser.labelling, topics, models, self.settings, by_words=by_words)

    def _written(
        self,
        query: Expression,
        view: View,
        linker: Linker,
        context: Context,
        like: Candidate | None = None,
    ) -> Verdict:
        """The verdict on a query that a person or a program gave. Only its phrases are in doubt."""
        if unsayable := [part.words for part in tree.walk(query) if isinstance(part, tree.Cannot)]:
            raise DeclinedError(f"The query language cannot say “{unsayable[0]}”.")
        query, links = linked(query, linker)
        own = Candidate(
            query, Parse(kind_of(query)), kind_of(query), route_of_query(query), links=tuple(links)
        )
        if like:
            own = replace(
                own,
                said=like.said,
                topic=like.topic,
                unused=like.unused,
                links=(*like.links, *links),
            )
        is_use = 3 if any(link.score < _SURE_LINK and not like for link in links) else 5
        verdict = Verdict(attempt(own, context, view), "full", is_use, 1.0)
        return checked(verdict, by_words=linker.searched_by_words)

    def _confirmed(
        self, request: Request, verdicts: Sequence[Verdict], linker: Linker, context: Context
    ) -> Verdict | None:
        ids = (conversation_id(history, request.question) for history in (request.history, ()))
        query = next((self.remembered[own] for own in ids if own in self.remembered), None)
        if query is None:
            return None
        like = replace(verdicts[0].attempt.candidate, unused=(), links=()) if verdicts else None
        try:
            verdict = self._written(query, request.view, linker, context, like)
        except QueryError:
            return None  # an account that it names has gone
        # "There is no such thing" was confirmed of the ledger as it was then.
        is_outdated = (
            verdict.attempt.absent
            and verdicts
            and not verdicts[0].attempt.absent
            and verdicts[0].is_use > 3
        )
        return None if is_outdated else verdict

    def _chosen(
        self, request: Request, linker: Linker, context: Context, previous: Expression | None
    ) -> _Chosen:
        """The user's own query or choice, else the one confirmed in review, else the best."""
        correction, view = request.correction or Correction(), request.view
        if correction.query is not None:
            query = corrected(read_query(correction.query), correction, Lookup(context))
            return _Chosen(self._written(query, view, linker, context), is_corrected=True)
        parser = self.parser(request, linker, context, previous)
        verdicts = self.verdicts(request, parser)
        number = choice_of(correction, reading_keys(verdicts))
        verdict, is_edit = verdicts[number or 0], bool(correction.accounts or correction.period)
        follows = verdict.attempt.candidate.said.follow == "yes"
        reading = parser.understanding.reading
        leans_back, masked = reading.labels["follow"]["yes"] > 0.5, reading.question.masked
        chosen = _Chosen(
            verdict, verdicts, number or 0, follows, leans_back=leans_back, masked=masked
        )
        # Edits without a choice are of the reading that the user was shown.
        is_unchosen = not request.correction or (is_edit and correction.choice == 0)
        if (
            confirmed := self._confirmed(request, verdicts, linker, context)
            if is_unchosen
            else None
        ):
            chosen = replace(
                chosen, verdict=confirmed, is_corrected=True, notes=(AS_REVIEWED,) * (not is_edit)
            )
        if request.correction and (is_edit or number is not None):
            like = chosen.verdict.attempt.candidate
            query = corrected(like.query, correction, parser.lookup)
            chosen = replace(
                chosen, verdict=self._written(query, view, linker, context, like), is_corrected=True
            )
        return replace(chosen, warnings=(READING_GONE,)) if number is None else chosen

    def _previous(self, request: Request) -> tuple[Expression | None, int]:
        """The conversation's last query, and the IsUse of its weakest link that still matters."""
        previous, weakest = None, 5
        for index, question in list(enumerate(request.history))[-MAX_HISTORY:]:
            history, correction = request.history[:index], request.earlier.get(index)
            earlier = Request(question, request.today, history, request.view, correction)
            try:
                chosen = self._chosen(earlier, *self.tools(request.today), previous)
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

    def _told(self, chosen: _Chosen, linker: Linker, context: Context) -> Answer:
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
            choice=chosen.number,
            reading_keys=reading_keys(chosen.verdicts),
            follows=chosen.follows,
            notes=[*[BY_WORDS] * linker.searched_by_words, *answer.notes, *chosen.notes],
            warnings=chosen.warnings,
        )

    def _answer(self, request: Request) -> Answer:
        previous, weakest = self._previous(request)
        linker, context = self.tools(request.today)
        chosen = self._chosen(request, linker, context, previous)
        if chosen.follows and not chosen.is_corrected:
            is_use = min(chosen.verdict.is_use, weakest)
            chosen = replace(chosen, verdict=replace(chosen.verdict, is_use=is_use))
        return self._told(chosen, linker, context)

    def answer(self, request: Request) -> Answer:
        """Raises CorrectionError or QueryError for a correction that is not valid."""
        started = time.perf_counter()
        try:
            answer = self._answer(request)
        except DeclinedError as refusal:
            answer = declined(str(refusal))
        warnings = [*filter(None, [self.snapshot.warning]), *answer.warnings]
        return replace(answer, warnings=warnings, ms=1000 * (time.perf_counter() - started))
