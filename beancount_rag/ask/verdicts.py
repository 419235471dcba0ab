"""From a question, or from a written query, to the critic's verdicts on its readings."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from beancount_rag.ask.judge.attempts import Attempt, attempt
from beancount_rag.ask.judge.critic import Verdict, checked, judge
from beancount_rag.ask.judge.redundancy import with_overlooked_names, without_redundant_words
from beancount_rag.ask.judge.searches import search_caveats
from beancount_rag.ask.link.candidates import Candidate, Composer, linked, wording_of
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.lookup import Lookup
from beancount_rag.ask.link.route_wording import Wording
from beancount_rag.ask.link.routes import target_of
from beancount_rag.ask.parse.earlier import Earlier
from beancount_rag.ask.parse.parse import Parse, parsed
from beancount_rag.ask.parse.question import Question, words_of
from beancount_rag.ask.request import DeclinedError, Request
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.ask.tax_law import term_of_tax_law
from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.tree import Expression
from beancount_rag.query.view import View
from beancount_rag.store.conversation import MAX_QUESTION
from beancount_rag.text.normalise import normalise
from router.paths import LEGAL_ROUTES

_WHAT_TO_ASK = (
    "Ask about its totals, balances, trends or entries, such as “what did I spend last month?”."
)
#: Below this, the link of a phrase in a written query is in doubt.
_SURE_LINK = 0.6
#: From these chances a question is declined: as beyond the language, and as a stray follow-up.
_UNSAYABLE, _STRAY = 0.6, 0.9
#: To the encoder, the apostrophe of 1'234.56 ends a word.
_SWISS_GROUPS = re.compile(r"(?<=\d)'(?=\d{3}(?:'\d{3})*\.\d)")


def _check_sayable(parse: Parse) -> None:
    if parse.unsayable > _UNSAYABLE:
        slots = next(outline.slots for outline in parse.outlines if outline.is_unsayable)
        words = parse.said(next(slot for slot in slots if slot.kind == "cannot"))
        subject = "That" if len(words) > 0.7 * len(parse.question.text) else f"“{words}”"
        raise DeclinedError(f"{subject} is not something this ledger can answer. {_WHAT_TO_ASK}")
    has_topic = parse.tagged("slot:topic").max() > 0.5
    if parse.follows > _STRAY and not parse.earlier.actions[1:] and not has_topic:
        raise DeclinedError("That follows up on a question, and none came before it.")


def parse_of(request: Request, snapshot: Snapshot, previous: Expression | None = None) -> Parse:
    """Parses the question. Raises DeclinedError if it is none, or the language cannot say it."""
    if (length := len(request.question)) > MAX_QUESTION:
        raise DeclinedError(f"The question has {length:,} characters. The limit is {MAX_QUESTION}.")
    text, models = _SWISS_GROUPS.sub(",", normalise(request.question)), snapshot.models
    if not any(character.isalnum() for character in text):
        raise DeclinedError("The question is empty. Try “what did I spend last month?”.")
    if term := term_of_tax_law(text, snapshot.books):
        raise DeclinedError(
            f"“{term}” is a matter of tax law, which the books do not hold. The report “tax time”"
            " shows a year's income, withholding and sales by lot."
        )
    words = words_of(text, models.encoder.pieces)
    if not words[-1].tokens and len(text) > 100:
        raise DeclinedError("The question is too long to be read whole. Try fewer words.")
    words = [word for word in words if word.tokens]
    question = Question(text, words, request.today, snapshot.books, snapshot.names)
    parse = parsed(question, Earlier.of(previous, snapshot.books), models.parser, models.encoder)
    _check_sayable(parse)
    return parse


def attempts_at(request: Request, parse: Parse, linker: Linker, context: Context) -> list[Attempt]:
    """Routes, links and runs the likeliest readings."""
    if request.route and request.route not in LEGAL_ROUTES:
        raise DeclinedError(f"The mirror has no such route as {tuple(request.route)}.")
    linker.wording, linker.source = wording_of(parse), request.route and request.route.source
    composer, attempts = Composer(parse, linker, Lookup(context)), []
    try:
        for candidate in composer.candidates(request.route and request.route.target):
            # Not every outline makes a valid query.
            with suppress(QueryError):
                ran = attempt(candidate, context, request.view)
                ran = without_redundant_words(ran, parse, linker)
                attempts.append(with_overlooked_names(ran, parse, linker))
    except OverflowError as error:
        raise DeclinedError("That period lies outside the calendar.") from error
    if not attempts:
        reason = "takes that route" if request.route else "makes a query. Try other words"
        raise DeclinedError(f"No reading of the question {reason}.")
    return attempts


def question_verdicts(
    request: Request, parse: Parse, linker: Linker, context: Context
) -> list[Verdict]:
    """The verdicts on the likeliest readings, the best first."""
    attempts, models = attempts_at(request, parse, linker, context), linker.snapshot.models
    return judge(attempts, parse, models, linker.settings, by_words=linker.searched_by_words)


def query_verdict(
    query: Expression, view: View, linker: Linker, context: Context, like: Candidate | None = None
) -> Verdict:
    """The verdict on a query that a person or a program gave. Only its phrases are in doubt.

    `like` is the reading that the user settled on, if the query was made from one.
    """
    if unsayable := [part.words for part in tree.walk(query) if isinstance(part, tree.Cannot)]:
        raise DeclinedError(f"The query language cannot say “{unsayable[0]}”.")
    linker.wording = Wording(targets={target_of(query): 1})
    query, links = linked(query, linker)
    own = Candidate(query, tuple(links))
    if like:
        own = replace(like, query=query, links=(*like.links, *links), caveats=(), is_off_side=False)
    is_use = 3 if any(link.score < _SURE_LINK and not like for link in links) else 5
    ran = attempt(own, context, view)
    if not like:
        caveats = tuple(search_caveats(ran, linker, context, view))
        ran = replace(ran, candidate=replace(own, caveats=caveats))
    return checked(Verdict(ran, "full", is_use, 1.0), by_words=linker.searched_by_words)
