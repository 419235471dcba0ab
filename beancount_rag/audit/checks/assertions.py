"""A failing balance assertion, with the entries that would explain the difference.

An assertion that is off by as much as the one before has the same cause, and is not reported.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import chain
from typing import Any

from beancount.core import data
from beancount.ops.balance import get_balance_tolerance

from beancount_rag.audit.case import Case
from beancount_rag.audit.checks.errors import is_failed_assertion
from beancount_rag.audit.fixes import effect
from beancount_rag.audit.suspicion import CERTAIN, Suspicion, amount
from beancount_rag.history.proof.asserted import difference
from beancount_rag.history.proof.explanations import explanations, in_words, likeliest
from beancount_rag.review import kinds
from beancount_rag.review.places import error_gone, position
from beancount_rag.text.phrasing import counted


@dataclass
class _Step:
    """The books gained `excess` on the statement between the assertion before and this one."""

    since: date
    entry: data.Balance
    excess: Decimal
    later: list[data.Balance] = field(default_factory=list)


def _steps(assertions: Sequence[data.Balance], slack: Decimal) -> list[_Step]:
    steps: list[_Step] = []
    since, before = date.min, Decimal(0)
    for entry in assertions:
        off = difference(entry)
        change = off - before
        # A difference that goes away again was a matter of dates, or a mistyped assertion.
        undone = any(abs(change + step.excess) <= slack for step in steps[-12:])
        if off and abs(change) > slack and not (before and undone):
            steps.append(_Step(since, entry, change))
        elif off and steps:
            steps[-1].later.append(entry)
        since, before = entry.date, off
    return steps


def _mends(suspicion: Suspicion, step: _Step) -> Decimal:
    """What putting a suspicion right would add to the account within the step's days."""
    account, currency = step.entry.account, step.entry.amount.currency
    if suspicion.restores:
        # When a missing payment fell due is known only roughly.
        reach = 3 if suspicion.kind == kinds.MISSING else 0
        first, end = step.since.toordinal() - reach, step.entry.date.toordinal() + reach
        posted = (
            item for day, sums in suspicion.restores if first <= day < end for item in sums.items()
        )
        own = (
            n
            for (name, unit), n in posted
            if unit == currency and f"{name}:".startswith(f"{account}:")
        )
        return sum(own, Decimal(0))
    if not suspicion.fix or not isinstance(suspicion.entry, data.Transaction):
        return Decimal(0)
    by = [
        effect(suspicion.entry, suspicion.fix, account, currency, day)
        for day in (step.entry.date, step.since)
    ]
    return by[0] - by[1]


def _causes(case: Case, step: _Step, near: list[Suspicion], slack: Decimal) -> list[Suspicion]:
    """The suspicions that account for the whole difference: one, or all those queued."""
    mends = {one: by for one in near if (by := _mends(one, step))}

    def leeway(one: Suspicion) -> Decimal:
        """What a missing payment came to is known only roughly."""
        return abs(mends[one]) / 4 if one.kind == kinds.MISSING else Decimal(0)

    def explains(by: Decimal, roughly: Decimal) -> bool:
        return abs(step.excess + by) <= slack + roughly

    ranked = sorted(mends, key=lambda one: -one.odds)
    queued = [one for one in ranked if case.queues(one)]
    faint = [one for one in ranked if not case.queues(one) and not one.restores]
    total = sum((mends[one] for one in queued), Decimal(0))
    rough = sum(map(leeway, queued), Decimal(0))
    options = chain(
        ([one] for one in queued if explains(mends[one], leeway(one))),
        [queued] if queued and explains(total, rough) else [],
        ([one, *queued] for one in faint if explains(mends[one] + total, rough)),
        ([one] for one in faint if explains(mends[one], leeway(one))),
    )
    return next(options, [])


def _failure(case: Case, step: _Step, error: Any) -> Suspicion:
    entry, currency = step.entry, step.entry.amount.currency
    more = "more" if step.excess > 0 else "less"
    message = f"{entry.account} has {amount(step.excess, currency)} {more} than asserted"
    message += "." if difference(entry) == step.excess else ", beyond what was off before."
    if step.later:
        message += f" That carries on into {counted(len(step.later), 'later assertion')}."
    found = likeliest(
        explanations(case.books, entry.account, currency, entry.date, step.excess, step.since)
    )
    if found:
        message += f" {in_words(found)}"
    elif step.since > date.min:
        message += f" No one entry since {step.since} explains it, so one may be missing."
    related: list[data.Directive] = [one for rival in found for one in rival.entries]
    return Suspicion(
        kinds.ASSERTION, entry, CERTAIN, message, related=related, until=error_gone(error)
    )


def _credit(causes: list[Suspicion], assertion: data.Balance) -> None:
    how = "would explain" if len(causes) == 1 else "helps to explain"
    for cause in causes:
        if not cause.assertions:
            cause.message += (
                f" That {how} the failing assertion of {assertion.account} on {assertion.date}."
            )
        cause.odds, cause.assertions = CERTAIN, [*cause.assertions, assertion]


def _is_same_cause(one: _Step, other: _Step) -> bool:
    """One transfer puts both its accounts off, and a child puts its parent off."""
    overlap = one.since < other.entry.date and other.since < one.entry.date
    return overlap and one.entry.account != other.entry.account


def check(case: Case, others: Sequence[Suspicion]) -> Iterator[Suspicion]:
    """Where `others` explain a failure they are told so, and it makes no finding of its own."""
    failed = {position(e.entry.meta): e for e in case.books.errors if is_failed_assertion(e)}
    series: dict[tuple[str, str], list[data.Balance]] = {}
    for entry in case.books.of_type(data.Balance) if failed else ():
        series.setdefault((entry.account, entry.amount.currency), []).append(entry)
    told: dict[tuple[Decimal, str], tuple[_Step, Suspicion]] = {}
    for (account, currency), assertions in sorted(series.items()):
        slack = Decimal(get_balance_tolerance(assertions[-1], case.books.options))
        steps = [step for step in _steps(assertions, slack) if position(step.entry.meta) in failed]
        for step, near in zip(steps, _by_step(steps, account, others), strict=True):
            # Behind a finding that nobody sees, a failure would be hidden.
            usable = [one for one in near if case.is_shown(one)]
            key = abs(step.excess), currency
            if causes := _causes(case, step, usable, slack):
                _credit(causes, step.entry)
            elif key in told and _is_same_cause(told[key][0], step):
                told[key][1].message += f" {account} is off by as much."
                told[key][1].assertions.append(step.entry)
            else:
                told[key] = step, _failure(case, step, failed[position(step.entry.meta)])
                yield told[key][1]


def _by_step(
    steps: list[_Step], account: str, others: Sequence[Suspicion]
) -> list[list[Suspicion]]:
    """The suspicions on an account that have a day in each step."""
    near: list[list[Suspicion]] = [[] for _ in steps]
    ends = [step.entry.date.toordinal() for step in steps]
    for one in others if steps else ():
        if any(f"{name}:".startswith(f"{account}:") for name in one.accounts):
            places = {bisect_left(ends, day + shift) for day in one.days for shift in (-2, 1, 4)}
            for at in places - {len(steps)}:
                near[at].append(one)
    return near
