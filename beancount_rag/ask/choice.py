"""Which reading is shown: the user's own, the one confirmed in review, or the critic's best."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from beancount_rag.ask.correction import Correction
from beancount_rag.ask.judge.choosing import choice_of, reading_keys
from beancount_rag.ask.judge.corrections import corrected
from beancount_rag.ask.judge.critic import Verdict
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.lookup import Lookup
from beancount_rag.ask.request import Request
from beancount_rag.ask.verdicts import parse_of, query_verdict, question_verdicts
from beancount_rag.errors import QueryError
from beancount_rag.query.context import Context
from beancount_rag.query.text_parser import read_query
from beancount_rag.query.tree import Expression
from beancount_rag.store.conversation import conversation_id

READING_GONE = "The reading that was picked is no longer on offer, so the best one is shown."
AS_REVIEWED = "Read as it was confirmed in the review queue."


@dataclass(frozen=True)
class Chosen:
    """The reading that is shown, among those of the parser."""

    verdict: Verdict
    verdicts: Sequence[Verdict] = ()
    number: int = 0
    #: Whether it takes something from the questions before it, and whether the user settled it.
    follows: bool = False
    is_corrected: bool = False
    #: Whether its words lean on an earlier question, be there one or not.
    leans_back: bool = False
    #: The question as the generator is to see it.
    masked: str = ""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def _confirmed(
    request: Request,
    best: Verdict,
    remembered: Mapping[str, Expression],
    linker: Linker,
    context: Context,
) -> Verdict | None:
    ids = (conversation_id(history, request.question) for history in (request.history, ()))
    query = next((remembered[own] for own in ids if own in remembered), None)
    if query is None:
        return None
    like = replace(best.attempt.candidate, unused=(), links=())
    try:
        verdict = query_verdict(query, request.view, linker, context, like)
    except QueryError:
        return None  # an account that it names has gone
    # "There is no such thing" was confirmed of the ledger as it was then.
    is_outdated = verdict.attempt.absent and not best.attempt.absent and best.is_use > 3
    return None if is_outdated else verdict


def choose(
    request: Request,
    previous: Expression | None,
    remembered: Mapping[str, Expression],
    linker: Linker,
    context: Context,
) -> Chosen:
    """`previous` is the conversation's last query, and `remembered` those confirmed in review."""
    correction, view = request.correction or Correction(), request.view
    if correction.query is not None:
        query = corrected(read_query(correction.query), correction, Lookup(context))
        return Chosen(query_verdict(query, view, linker, context), is_corrected=True)
    parse = parse_of(request, linker.snapshot, previous)
    verdicts = question_verdicts(request, parse, linker, context)
    number = choice_of(correction, reading_keys(verdicts))
    verdict, is_edit = verdicts[number or 0], bool(correction.accounts or correction.period)
    chosen = Chosen(
        verdict,
        verdicts,
        number or 0,
        follows=verdict.attempt.candidate.follows,
        leans_back=parse.follows > 0.5,
        masked=parse.question.masked,
    )
    # Edits without a choice are of the reading that the user was shown.
    is_unchosen = not request.correction or (is_edit and correction.choice == 0)
    if is_unchosen and (confirmed := _confirmed(request, verdicts[0], remembered, linker, context)):
        notes = () if is_edit else (AS_REVIEWED,)
        chosen = replace(chosen, verdict=confirmed, is_corrected=True, notes=notes)
    if request.correction and (is_edit or number is not None):
        like = chosen.verdict.attempt.candidate
        query = corrected(like.query, correction, Lookup(context))
        verdict = query_verdict(query, view, linker, context, like)
        chosen = replace(chosen, verdict=verdict, is_corrected=True)
    return replace(chosen, warnings=(READING_GONE,)) if number is None else chosen
