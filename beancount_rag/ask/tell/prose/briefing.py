"""Gathers the facts of an open question's entries into a brief."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import localcontext

from beancount_rag.ask.brief import Brief, Fact
from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.judge.critic import Verdict
from beancount_rag.ask.tell.prose import results
from beancount_rag.ask.tell.prose.entries import Sides, entry_fact, in_money, is_part
from beancount_rag.ask.tell.prose.fact import worth_of
from beancount_rag.ledger.books import FLOW_ROOTS
from beancount_rag.ledger.legs import Leg
from beancount_rag.query.context import Context
from beancount_rag.query.parts import last_step, selections
from beancount_rag.query.tree import Aggregate, Convert, Top, walk
from beancount_rag.text.money import EXACT

#: Up to this many entries are each a fact. Of more, only those that stand out are.
EACH = 6
#: A link on more entries than this is a label, and ties no invoice to its payments.
_MOST_LINKED = 12
_MOST_SCORED = 50

Entries = Mapping[int, Sequence[Leg]]


def _with_linked(legs: Sequence[Leg], context: Context) -> dict[int, Sequence[Leg]]:
    """By transaction, in order of date: the selected postings, and all of a linked entry's."""
    books, entries = context.books, defaultdict(list)
    for leg in legs:
        entries[leg.transaction_id].append(leg)
    found: dict[int, Sequence[Leg]] = dict(entries)
    waiting = [link for i in found for link in books.transactions[i].links or ()]
    seen: set[str] = set()
    while waiting:
        if (link := waiting.pop()) in seen:
            continue
        seen.add(link)
        tied = {books.legs[i].transaction_id for i in books.index("links").having[link]}
        for other in tied if len(tied) <= _MOST_LINKED else ():
            if other not in found and books.transactions[other].date <= context.today:
                found[other] = books.legs_of[other]
                waiting += books.transactions[other].links or ()
    return dict(sorted(found.items()))


def _measured(selected: Sequence[Leg], context: Context) -> Sequence[Leg]:
    """The postings that an entry's size is the sum of."""
    if is_part(selected, context.books):
        return selected
    whole = in_money(context.books.legs_of[selected[0].transaction_id], context.books)
    return [leg for leg in whole if leg.number > 0]


def _entry_facts(
    entries: Entries, own: list[int], sides: Sides, context: Context
) -> Iterator[Fact]:
    """`own` are those asked about. One that only a link brought in is not their largest."""
    measured = worth_of({i: _measured(entries[i], context) for i in own}, context.books)
    worth = {i: abs(size) for i, size in measured.items()}
    ids = list(entries)
    places = {"first": ids[0], "latest": ids[-1]} if len(ids) > 2 else {}
    if len(own) > 2:  # as many as have an overview, whose dates these must agree with
        places = {"first": own[0], "latest": own[-1]}
        if len(set(worth.values())) > 1:
            flows = [i for i in own if any(sides.of(leg) in FLOW_ROOTS for leg in entries[i])]
            main = max(flows or own, key=worth.__getitem__)
            places["largest" if worth[main] == max(worth.values()) else "main"] = main
    if len(ids) > EACH:
        refunds = [
            i
            for i, legs in entries.items()
            if any(leg.number < 0 and sides.of(leg) == "expenses" for leg in legs)
        ]
        ids = sorted({*places.values(), *sorted(refunds, key=lambda i: worth.get(i, 0))[-1:]})
    for i in ids:
        marks = tuple(mark for mark, place in places.items() if place == i)
        yield replace(entry_fact(entries[i], sides), marks=marks)


def facts_of(legs: Sequence[Leg], sides: Sides, context: Context) -> tuple[list[Fact], int]:
    """The facts of these postings and of linked entries, and the number of entries."""
    entries, own = _with_linked(legs, context), sorted({leg.transaction_id for leg in legs})
    facts = []
    if len(own) > 2:
        facts += [results.overview(legs, context), *results.shares(legs, context)]
    if len(own) > EACH:
        facts += results.reasons(legs)
    facts += _entry_facts(entries, own, sides, context)
    facts += results.standing(
        [leg for i in entries for leg in context.books.legs_of[i]], sides, context
    )
    return facts, len(entries)


def _relevance(fact: Fact, attempt: Attempt) -> float:
    """That of the reading's links, and no more than that of the fact's best entry in a search."""
    scores = attempt.result.log.relevance
    found = [scores.get(attempt.books.position(entry)) for entry in fact.entries[:_MOST_SCORED]]
    return min(attempt.candidate.linked, max(filter(None, found), default=1))


def brief_of(
    verdict: Verdict,
    verdicts: Sequence[Verdict],
    question: str,
    context: Context,
    loans: frozenset[str],
) -> Brief | None:
    """The brief of an open question, or None for any other or one without sound entries."""
    attempt, books = verdict.attempt, context.books
    candidate, result = attempt.candidate, attempt.result
    if not candidate.focus or not result.evidence or attempt.absent or not result.log.agreed:
        return None
    selected = result.log.selected.get(next(selections(attempt.query)))
    legs = selected.every_leg if selected is not None else result.evidence.legs(books)
    if last_step(attempt.query, (Aggregate, Top)):
        (best,) = result.evidence.citations(books, {}, 1)
        legs = legs.where(legs.transaction_of == books.position(best.entry))
    if not legs:
        return None
    idle = loans | books.under("assets") - context.with_role("cash")
    sides = Sides(books, context.with_role("receivable"), context.with_role("payable"), idle)
    with localcontext(EXACT):
        facts, count = facts_of(legs, sides, context)
    rivals = (
        link
        for other in verdicts
        if not other.attempt.is_answered_by(attempt) and not other.attempt.absent
        for link in other.attempt.candidate.links
        if link not in candidate.links
    )
    return Brief(
        question,
        candidate.focus,
        candidate.links,
        max(rivals, key=lambda link: link.cover, default=None),
        bool(candidate.unused or candidate.caveats),
        attempt is not verdicts[0].attempt,
        count,
        [replace(fact, is_rel=_relevance(fact, attempt)) for fact in facts],
        verdict.is_sup,
        verdict.is_use,
        is_converted=any(isinstance(part, Convert) for part in walk(attempt.query)),
    )
