"""From a question, or from a written query, to the critic's verdicts on its readings."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from beancount_rag.ask.judge.attempts import attempt
from beancount_rag.ask.judge.critic import Verdict, checked, judge
from beancount_rag.ask.judge.searches import search_caveats
from beancount_rag.ask.link.candidates import Candidate, Parser
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.routes import route_of_query
from beancount_rag.ask.link.trees import linked
from beancount_rag.ask.link.understanding import read, understand
from beancount_rag.ask.parse.kinds import kind_of
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.ask.parse.subjects import Lookup
from beancount_rag.ask.request import DeclinedError, Request
from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.tree import Expression
from beancount_rag.query.view import View
from beancount_rag.store.conversation import MAX_QUESTION
from beancount_rag.text.normalise import normalise
from router.paths import LEGAL_ROUTES

OFF_TOPIC = (
    "That is not something this ledger can answer. Ask about its totals, balances, trends or"
    " entries, such as “what did I spend last month?”."
)
#: Below this, the link of a phrase in a written query is in doubt.
_SURE_LINK = 0.6


def parser_for(
    request: Request, linker: Linker, context: Context, previous: Expression | None = None
) -> Parser:
    """Reads, routes and links a question. Raises DeclinedError for one that is none."""
    if (length := len(request.question)) > MAX_QUESTION:
        raise DeclinedError(f"The question has {length:,} characters. The limit is {MAX_QUESTION}.")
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


def question_verdicts(request: Request, parser: Parser) -> list[Verdict]:
    """Runs and judges the likeliest readings, and returns the best first."""
    attempts, linker = [], parser.linker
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
    return judge(
        attempts,
        parser.labelling,
        parser.understanding.links["topic"],
        linker.snapshot.models,
        linker.settings,
        by_words=linker.searched_by_words,
    )


def query_verdict(
    query: Expression, view: View, linker: Linker, context: Context, like: Candidate | None = None
) -> Verdict:
    """The verdict on a query that a person or a program gave. Only its phrases are in doubt.

    `like` is the reading that the user settled on, if the query was made from one.
    """
    if unsayable := [part.words for part in tree.walk(query) if isinstance(part, tree.Cannot)]:
        raise DeclinedError(f"The query language cannot say “{unsayable[0]}”.")
    query, links = linked(query, linker)
    kind = kind_of(query)
    own = Candidate(query, Parse(kind), kind, route_of_query(query), links=tuple(links))
    if like:
        every = (*like.links, *links)
        own = replace(own, said=like.said, topic=like.topic, unused=like.unused, links=every)
    is_use = 3 if any(link.score < _SURE_LINK and not like for link in links) else 5
    ran = attempt(own, context, view)
    if not like:
        caveats = tuple(search_caveats(ran, linker, context, view))
        ran = replace(ran, candidate=replace(own, caveats=caveats))
    return checked(Verdict(ran, "full", is_use, 1.0), by_words=linker.searched_by_words)
