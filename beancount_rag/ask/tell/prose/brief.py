"""All that the generator is given: the question, how its topic was found, and the facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import localcontext

from beancount_rag.ask.judge.critic import Verdict
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.tell.prose import results
from beancount_rag.ask.tell.prose.entries import Sides, entry_fact, in_money, is_part
from beancount_rag.ask.tell.prose.fact import Fact, sizes
from beancount_rag.execution.run import Run
from beancount_rag.ledger.books import FLOW_ROOTS
from beancount_rag.ledger.legs import Leg
from beancount_rag.planning.candidates import Planner
from beancount_rag.planning.plan import selects
from beancount_rag.text.money import EXACT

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


def _measured(selected: Sequence[Leg], run: Run) -> Sequence[Leg]:
    """The postings that an entry's size is the sum of."""
    if is_part(selected, run.books):
        return selected
    whole = in_money(run.books.legs_of[selected[0].transaction_id], run.books)
    return [leg for leg in whole if leg.number > 0]


def _entry_facts(entries: Entries, own: list[int], sides: Sides, run: Run) -> Iterator[Fact]:
    """`own` are those asked about. One that only a link brought in is not their largest."""
    measured = sizes({i: _measured(entries[i], run) for i in own}, run.books)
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


def facts_of(legs: Sequence[Leg], sides: Sides, run: Run) -> tuple[list[Fact], int]:
    """Of these postings and the entries linked to theirs; and how many entries those are."""
    entries, own = _with_linked(legs, run), sorted({leg.transaction_id for leg in legs})
    facts = []
    if len(own) > 2:
        facts += [results.overview(legs, run), *results.shares(legs, run)]
    if len(own) > EACH:
        facts += results.reasons(legs)
    facts += _entry_facts(entries, own, sides, run)
    facts += results.standing([leg for i in entries for leg in run.books.legs_of[i]], sides, run)
    return facts, len(entries)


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
    profiles, declared = linker.snapshot.accounts, linker.taught.roles
    owed, owing = (profiles.with_role(role, declared) for role in ("receivable", "payable"))
    idle = profiles.loans | run.books.under("assets") - profiles.with_role("cash", declared)
    with localcontext(EXACT):
        facts, count = facts_of(legs, Sides(run.books, owed, owing, idle), run)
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
        count,
        facts,
    )
