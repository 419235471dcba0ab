"""All that the generator is given: the question, how its topic was found, and the facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext

from beancount_rag.execution.run import Run
from beancount_rag.ledger.books import FLOW_ROOTS
from beancount_rag.ledger.legs import Leg
from beancount_rag.linking.link import Link
from beancount_rag.money import EXACT
from beancount_rag.planning.candidates import Planner
from beancount_rag.planning.plan import selects
from beancount_rag.prose import results
from beancount_rag.prose.entries import Sides, entry_fact, is_part
from beancount_rag.prose.fact import Fact, total
from beancount_rag.reflection.critic import Verdict

#: Up to this many entries are each a fact. Of more, only those that stand out are.
EACH = 6
#: A link on more entries than this is a label, and ties no invoice to its payments.
_MOST_LINKED = 12

Entries = Mapping[int, Sequence[Leg]]


@dataclass(frozen=True)
class Brief:
    question: str
    focus: str
    #: What the reading's words were linked to, and the best other thing that they may mean.
    links: Sequence[Link]
    rival: Link | None
    has_leftovers: bool
    #: Training shows it readings that were passed over, too.
    is_runner_up: bool
    entry_count: int
    #: In the order in which their sentences are shown.
    facts: Sequence[Fact]
    #: The user chose this reading, so the generator cannot put it in doubt.
    is_confirmed: bool = False


def _with_linked(legs: Sequence[Leg], run: Run) -> dict[int, Sequence[Leg]]:
    """By transaction, in order of date: the selected postings, and all of a linked entry's."""
    books, entries = run.books, defaultdict(list)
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
            if other not in found and books.transactions[other].date <= run.today:
                found[other] = books.legs_of[other]
                waiting += books.transactions[other].links or ()
    return dict(sorted(found.items()))


def _size(selected: Sequence[Leg], run: Run) -> Decimal:
    if is_part(selected, run.books):
        return abs(run.size(total(selected), None))
    whole = run.books.legs_of[selected[0].transaction_id]
    return run.size(total(leg for leg in whole if leg.number > 0), None)


def _entry_facts(entries: Entries, sides: Sides, run: Run) -> Iterator[Fact]:
    ids, sizes = list(entries), {i: _size(legs, run) for i, legs in entries.items()}
    places = {"first": ids[0], "latest": ids[-1]} if len(ids) > 2 else {}
    if places and len(set(sizes.values())) > 1:
        flows = [i for i in ids if any(sides.of(leg) in FLOW_ROOTS for leg in entries[i])]
        main = max(flows or ids, key=sizes.__getitem__)
        places["largest" if sizes[main] == max(sizes.values()) else "main"] = main
    if len(ids) > EACH:
        refunds = [
            i
            for i, legs in entries.items()
            if any(leg.number < 0 and sides.of(leg) == "expenses" for leg in legs)
        ]
        ids = sorted({*places.values(), *sorted(refunds, key=sizes.__getitem__)[-1:]})
    for i in ids:
        marks = tuple(mark for mark, place in places.items() if place == i)
        yield replace(entry_fact(entries[i], sides), marks=marks)


def _facts(legs: Sequence[Leg], entries: Entries, sides: Sides, run: Run) -> Iterator[Fact]:
    count = len({leg.transaction_id for leg in legs})
    if count > 2:
        yield results.overview(legs, run)
        yield from results.shares(legs, run)
    if count > EACH:
        yield from results.reasons(legs)
    yield from _entry_facts(entries, sides, run)
    yield from results.standing([leg for i in entries for leg in run.books.legs_of[i]], sides, run)


def brief_of(verdict: Verdict, verdicts: Sequence[Verdict], planner: Planner) -> Brief | None:
    """None unless the question is open, and has entries that the mirror agrees on."""
    attempt, linker = verdict.attempt, planner.understanding.linker
    candidate, run = attempt.candidate, attempt.run
    if not candidate.intent.focus or not attempt.result.evidence or attempt.absent:
        return None
    legs = run.tally(next(selects(attempt.plan))).legs
    if candidate.intent.only and len(attempt.result.evidence) == 1:
        legs = legs.where(legs.transaction_of == run.books.position(attempt.result.evidence[0]))
    if not legs or not run.agreed:
        return None
    roles = (
        linker.snapshot.accounts.with_role(r, linker.taught.roles)
        for r in ("receivable", "payable")
    )
    entries = _with_linked(legs, run)
    with localcontext(EXACT):
        facts = list(_facts(legs, entries, Sides(run.books, *roles), run))
    rivals = (
        link
        for other in verdicts
        if not other.attempt.is_answered_by(attempt) and not other.attempt.absent
        for link in other.attempt.candidate.links
        if link not in candidate.links
    )
    return Brief(
        planner.understanding.reading.question.masked,
        candidate.intent.focus,
        candidate.links,
        max(rivals, key=lambda link: link.cover, default=None),
        bool(candidate.unused or candidate.caveats),
        attempt is not verdicts[0].attempt,
        len(entries),
        facts,
    )
