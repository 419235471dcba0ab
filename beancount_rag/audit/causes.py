"""One cause gives one finding."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from beancount_rag.audit.case import Case
from beancount_rag.audit.repeated_statement import copies_in
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.history.bookings import between, day_of
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.review import kinds
from beancount_rag.review.places import position
from beancount_rag.text.name_words import Words

#: Of more flags or placeholders than this on one account, only the newest stand alone.
BACKLOG, _NEWEST = 40, 10
#: This many duplicates in a row of one file are a statement imported twice.
_STATEMENT = 10
#: These are not about what is wrong with their own entry, so another finding on it stands apart.
_APART = (kinds.MISSING, kinds.DOCUMENT, kinds.ASSERTION, kinds.OVERDUE, kinds.BELOW_ZERO)
#: These are true whatever else is, and worth a mention.
_FACTS = (kinds.ERROR, kinds.FLAG, kinds.HISTORY)


def _best(group: list[Suspicion]) -> Suspicion:
    group.sort(
        key=lambda one: (
            not one.assertions,
            not one.by_proof,
            kinds.FINDINGS.index(one.kind),
            -one.odds,
        )
    )
    by_kind = {one.kind: one for one in group}
    best = group[0]
    # An entry in the wrong account has an odd amount for it, and a slipped point is a jump.
    if best.kind == kinds.DECIMAL and not best.assertions and not best.by_proof:
        best = max(best, by_kind.get(kinds.CATEGORY, best), key=lambda one: one.odds)
    facts = [one for one in group if one is not best and one.kind in _FACTS]
    best.odds = max([best.odds, *(one.odds for one in facts)])
    best.has_facts = bool(facts)
    best.message = " ".join([best.message, *(one.message for one in facts)])
    return best


def _per_entry(suspicions: Sequence[Suspicion]) -> Iterator[Suspicion]:
    on_entry = defaultdict(list)
    for one in suspicions:
        is_lapse = one.kind == kinds.RECEIPT and one.related
        if one.entry and one.kind not in _APART and not one.is_shared and not is_lapse:
            on_entry[position(one.entry.meta), one.entry.date].append(one)
        else:
            yield one
    yield from map(_best, on_entry.values())


def _together(group: Sequence[Suspicion], message: str, about: str) -> Suspicion:
    first, rest = group[0], [one.entry for one in group[1:] if one.entry]
    return replace(
        first,
        odds=max(one.odds for one in group),
        message=message,
        fix=None,
        related=rest,
        needs_related=False,
        assertions=list({id(a): a for one in group for a in one.assertions}.values()),
        about=about,
    )


def _dates(group: Sequence[Suspicion]) -> str:
    days = [day for one in group for day in one.days]
    return f"from {date.fromordinal(min(days))} to {date.fromordinal(max(days))}"


def _backlogs(found: list[Suspicion]) -> Iterator[tuple[list[Suspicion], Suspicion]]:
    piles = defaultdict(list)
    for one in found:
        if one.kind in (kinds.FLAG, kinds.PLACEHOLDER):
            piles[one.kind, one.cause].append(one)
    for (kind, account), pile in piles.items():
        if len(pile) > BACKLOG:
            older = sorted(pile, key=lambda one: one.days)[:-_NEWEST]
            state = "flagged with “!” in" if kind == kinds.FLAG else "booked to the placeholder"
            message = f"{len(older):,} transactions {_dates(older)} are still {state} {account}."
            yield older, _together(older, message, "backlog")


def _slips_of_account(found: list[Suspicion]) -> Iterator[tuple[list[Suspicion], Suspicion]]:
    piles = defaultdict(list)
    for one in found:
        if one.kind in kinds.OF_AN_ACCOUNT and not one.has_facts:
            piles[one.kind, one.cause].append(one)
    for (_, cause), pile in piles.items():
        pile.sort(key=lambda one: one.days, reverse=True)
        whole = pile[0]
        if pile[1:]:
            message = f"{whole.message} {len(pile):,} entries are booked so, {_dates(pile)}."
            whole = replace(_together(pile, message, cause), parts=[s for s in pile if s.fix])
        yield pile, replace(whole, about=cause, is_shared=True)


def _statements(case: Case, found: list[Suspicion]) -> Iterator[tuple[list[Suspicion], Suspicion]]:
    copies = {position(s.entry.meta): s for s in found if s.kind == kinds.DUPLICATE and s.entry}
    if len(copies) < _STATEMENT:
        return
    runs: list[list[Suspicion]] = [[]]
    passed = 0
    for where in sorted(booking.position for booking in case.bookings):
        if where in copies:
            # Sorted into the file, each copy has its original beside it.
            if passed > 4:
                runs.append([])
            runs[-1].append(copies[where])
        passed = 0 if where in copies else passed + 1
    dated = sorted(case.bookings, key=day_of)
    for run in (run for run in runs if len(run) >= _STATEMENT):
        days = [day for one in run for day in one.days]
        span = between(dated, min(days), max(days))
        accounts = {b.source for b in span if b in case.copies}
        if span and 5 * len(run) >= sum(b.source in accounts for b in span):
            parts = copies_in(run, [b for b in span if b.source in accounts])
            message = (
                f"{len(parts or run)} transactions {_dates(run)} each repeat another:"
                " a statement seems to have been imported twice."
            )
            yield run, replace(_together(run, message, "statement"), parts=parts)


def _silences(case: Case, found: list[Suspicion]) -> Iterator[tuple[list[Suspicion], Suspicion]]:
    """Several payments missing while their account has nothing at all: a statement left out."""
    quiet = defaultdict(list)
    for one in (one for one in found if one.kind == kinds.MISSING):
        for account in sorted(one.accounts & case.books.under(*BALANCE_ROOTS)):
            legs = case.books.legs_in[account]
            before = bisect_left(legs, one.days[0], key=lambda leg: leg.date.toordinal())
            quiet[account, before].append(one)
    taken = set[Suspicion]()
    for (account, _), members in sorted(quiet.items(), key=lambda item: -len(item[1])):
        if len(group := [one for one in members if one not in taken]) >= 3:
            taken.update(group)
            message = (
                f"{len(group)} recurring payments were due {_dates(group)}, when {account} has"
                " no entries at all: a statement seems to be missing."
            )
            yield group, _together(group, message, "statement")


def _sequels(case: Case, found: list[Suspicion]) -> list[Suspicion]:
    """Gaps that another finding explains: an entry was removed, or the bill is missing too."""
    missing = sorted((one for one in found if one.kind == kinds.MISSING), key=lambda one: one.days)
    latest: dict[tuple[Words, str], Suspicion] = {}
    removed = defaultdict(set)
    for one in (one for one in found if one.kind == kinds.HISTORY and one.is_shared):
        for day, sums in one.restores:
            removed[frozenset(sums)].add(day)
    sequels = []
    for one in missing:
        booking = case.booking_of[id(one.entry)]
        keys = [(booking.party[:1], account) for account in booking.accounts]
        bills = (latest[key] for key in keys if key in latest and not booking.flows)
        around = range(one.days[0] - 15, one.days[0] + 16)
        if not removed[frozenset(booking.sums)].isdisjoint(around):
            sequels.append(one)
        elif bill := next((bill for bill in bills if one.days[0] - bill.days[0] <= 45), None):
            bill.related.append(booking.entry)
            sequels.append(one)
        elif booking.flows and booking.party:
            latest[booking.party[:1], booking.source] = one
    return sequels


def in_statements(case: Case, found: list[Suspicion]) -> set[Suspicion]:
    """The suspicions that come of a statement imported twice, or left out."""
    groups = (*_statements(case, found), *_silences(case, found))
    return {one for members, _ in groups for one in members}


def one_each(case: Case, suspicions: Sequence[Suspicion]) -> list[Suspicion]:
    """The suspicions, with those that have one cause merged into one."""
    found = list(_per_entry(suspicions))
    groups = [*_backlogs(found), *_slips_of_account(found)]
    groups += [*_statements(case, found), *_silences(case, found)]
    taken = {one for members, _ in groups for one in members} | set(_sequels(case, found))
    return [one for one in found if one not in taken] + [whole for _, whole in groups]
