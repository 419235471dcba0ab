"""A difference between the books and the bank, and the suspicions that would account for it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import chain

from beancount.core import data

from beancount_rag.audit.case import Case
from beancount_rag.audit.fixes import effect
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.ledger.accounts import is_under
from beancount_rag.review import kinds


@dataclass
class Gap:
    """The `excess` that the books gained on the bank, from `since` to the day before `end`."""

    account: str
    currency: str
    since: date
    end: date
    excess: Decimal


def mends(suspicion: Suspicion, gap: Gap) -> Decimal:
    """What putting a suspicion right would add to the account within the gap's days."""
    if suspicion.restores:
        # When a missing payment fell due is known only roughly.
        reach = 3 if suspicion.kind == kinds.MISSING else 0
        first, end = gap.since.toordinal() - reach, gap.end.toordinal() + reach
        posted = (
            item for day, sums in suspicion.restores if first <= day < end for item in sums.items()
        )
        own = (
            n for (name, unit), n in posted if unit == gap.currency and is_under(name, gap.account)
        )
        return sum(own, Decimal(0))
    if not suspicion.fix or not isinstance(suspicion.entry, data.Transaction):
        return Decimal(0)
    by = [
        effect(suspicion.entry, suspicion.fix, gap.account, gap.currency, day)
        for day in (gap.end, gap.since)
    ]
    return by[0] - by[1]


def causes(case: Case, gap: Gap, near: Sequence[Suspicion], slack: Decimal) -> list[Suspicion]:
    """The suspicions that account for the whole difference: one, or all those queued."""
    # Behind a finding that nobody sees, the gap would be hidden.
    adds = {one: by for one in near if (by := mends(one, gap)) and case.is_shown(one)}

    def leeway(one: Suspicion) -> Decimal:
        """What a missing payment came to is known only roughly."""
        return abs(adds[one]) / 4 if one.kind == kinds.MISSING else Decimal(0)

    def explains(by: Decimal, roughly: Decimal) -> bool:
        return abs(gap.excess + by) <= slack + roughly

    ranked = sorted(adds, key=lambda one: -one.odds)
    queued = [one for one in ranked if case.queues(one)]
    faint = [one for one in ranked if not case.queues(one) and not one.restores]
    total = sum((adds[one] for one in queued), Decimal(0))
    rough = sum(map(leeway, queued), Decimal(0))
    options = chain(
        ([one] for one in queued if explains(adds[one], leeway(one))),
        [queued] if queued and explains(total, rough) else [],
        ([one, *queued] for one in faint if explains(adds[one] + total, rough)),
        ([one] for one in faint if explains(adds[one], leeway(one))),
    )
    return next(options, [])


def near_each(gaps: Sequence[Gap], others: Sequence[Suspicion]) -> list[list[Suspicion]]:
    """For the gaps of one account, in date order: the suspicions on it that have a day in each."""
    near: list[list[Suspicion]] = [[] for _ in gaps]
    ends = [gap.end.toordinal() for gap in gaps]
    for one in others if gaps else ():
        if any(is_under(name, gaps[0].account) for name in one.accounts):
            places = {bisect_left(ends, day + shift) for day in one.days for shift in (-2, 1, 4)}
            for at in places - {len(gaps)}:
                near[at].append(one)
    return near
