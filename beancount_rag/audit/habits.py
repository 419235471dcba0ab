"""Lowers the odds of guesses that the owner's old entries and dismissals show to be habits."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

from beancount_rag.audit.case import Case
from beancount_rag.audit.causes import in_statements
from beancount_rag.audit.suspicion import PROVED, Suspicion
from beancount_rag.review import kinds

#: Of each kind, books hold about so many real mistakes, and one more in so many transactions.
_MISTAKES, _ONE_IN = 2, 1500
#: The same thing with one party in so many different months is a habit.
_MONTHS = 3
#: Too faint to queue, but `--min-use 5` shows it.
_QUIET = 0.5


def is_guess(one: Suspicion) -> bool:
    """Whether it may well be wrong: nothing bears it out, and it is no pile of entries."""
    if one.assertions or one.has_facts or (one.about and one.kind not in kinds.OF_AN_ACCOUNT):
        return False
    # A running balance that breaks for no clear cause may be the one at fault.
    return one.odds < PROVED if one.by_proof else one.kind in kinds.GUESSES


def _subject(one: Suspicion) -> Hashable:
    return one.kind, one.like[0] if one.like else id(one)


def learnt(case: Case, suspicions: list[Suspicion]) -> tuple[list[Suspicion], int]:
    """The suspicions that are still likely enough, and how many a dismissal has quieted.

    Those that were dismissed stay as they are, so that they can be reopened.
    """
    guesses = {one for one in suspicions if is_guess(one)} - in_statements(case, suspicions)
    dismissed = {one for one in guesses if case.is_dismissed(one)}
    refused = {(one.kind, one.like) for one in dismissed if one.like}
    # That two were honest says nothing of a third on the same day.
    excused = {(one.like, *one.days) for one in dismissed if one.kind == kinds.DUPLICATE}
    settled = [one for one in guesses if one in dismissed or min(one.days) < case.recent]
    months, episodes = defaultdict(set), defaultdict[Hashable, dict[Hashable, float]](dict)
    for one in sorted(settled, key=lambda one: one.odds):
        # An editor that completes names repeats a wrong account: that is one slip, and no habit.
        month = 0 if one.kind in kinds.OF_AN_ACCOUNT else min(one.days) // 30
        months[_subject(one)].add(month)
        episodes[one.kind, one.way][_subject(one), month] = one.odds
    fired = {way: sorted(odds.values()) for way, odds in episodes.items()}
    expected = _MISTAKES + len(case.bookings) / _ONE_IN

    def odds(one: Suspicion) -> float:
        # A crowd of faint ones says little against a strong one.
        others = fired.get((one.kind, one.way), [])
        as_strong = len(others) - bisect_left(others, one.odds / 5)
        repeats = len(months[_subject(one)])
        by_check = min(expected / max(as_strong, 1), 1) ** 2
        return one.odds * by_check / (repeats**2 if repeats >= _MONTHS else 1)

    kept, quieted = [], 0
    for one in suspicions:
        judged = one
        if one in guesses and one not in dismissed:
            judged = replace(one, odds=odds(one))
            is_like = (one.kind, one.like) in refused and (one.like, *one.days) not in excused
            if is_like and case.queues(judged):
                judged.odds = min(judged.odds, _QUIET)
                quieted += not case.queues(judged)
        kept += [judged] * case.queues(judged)
    return kept, quieted
