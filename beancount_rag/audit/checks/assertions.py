"""A failing balance assertion, with the entries that would explain the difference.

An assertion that is off by as much as the one before has the same cause, and is not reported.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

from beancount.core import data
from beancount.ops.balance import get_balance_tolerance

from beancount_rag.audit import kinds
from beancount_rag.audit.case import Case
from beancount_rag.audit.checks.errors import is_failed_assertion
from beancount_rag.audit.explanations import explanations
from beancount_rag.audit.fixes import effect
from beancount_rag.audit.suspicion import CERTAIN, Suspicion, amount
from beancount_rag.planning.wording import counted
from beancount_rag.review.places import error_gone, position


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
        off = (entry.diff_amount.number or Decimal(0)) if entry.diff_amount else Decimal(0)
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
    if suspicion.absent:
        days, sums = suspicion.absent
        due = sum(
            step.since.toordinal() - 3 <= day < step.entry.date.toordinal() + 3 for day in days
        )
        return due * sums.get((account, currency), Decimal(0))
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

    def explains(some: list[Suspicion]) -> bool:
        # What a missing payment came to is known only roughly.
        rough = sum(abs(mends[one]) for one in some if one.absent) / 4
        return bool(some) and abs(step.excess + sum(mends[one] for one in some)) <= slack + rough

    ranked = sorted(mends, key=lambda one: -one.odds)
    queued = [one for one in ranked if case.queues(one)]
    faint = [one for one in ranked if one not in queued and not one.absent]
    options = [[one] for one in queued] + [queued] + [[one, *queued] for one in faint]
    return next(filter(explains, options + [[one] for one in faint]), [])


def _failure(case: Case, step: _Step, error: Any) -> Suspicion:
    entry, currency = step.entry, step.entry.amount.currency
    more = "more" if step.excess > 0 else "less"
    off = entry.diff_amount.number if entry.diff_amount else None
    message = f"{entry.account} has {amount(step.excess, currency)} {more} than asserted"
    message += "." if off == step.excess else ", beyond what was off before."
    if step.later:
        message += f" So {'do' if step.later[1:] else 'does'} {counted(len(step.later), 'later assertion')} fail."
    found = list(explanations(case.books, entry, step.since, step.excess))[:5]
    if found:
        message += f" That would be explained {found[0][1]}."
    elif step.since > date.min:
        message += f" No one entry since {step.since} explains it, so one may be missing."
    related: list[data.Directive] = [one for entries, _ in found for one in entries]
    return Suspicion(
        kinds.ASSERTION, entry, CERTAIN, message, related=related, until=error_gone(error)
    )


def check(case: Case, others: Sequence[Suspicion]) -> Iterator[Suspicion]:
    """Where `others` explain a failure they are told so, and it makes no finding of its own."""
    failed = {position(e.entry.meta): e for e in case.books.errors if is_failed_assertion(e)}
    series: dict[tuple[str, str], list[data.Balance]] = {}
    for entry in case.books.of_type(data.Balance) if failed else ():
        series.setdefault((entry.account, entry.amount.currency), []).append(entry)
    usable = [s for s in others if s.kind not in case.tuning.of(s.accounts).off]
    told: dict[tuple[Decimal, str], Suspicion] = {}
    for (account, currency), assertions in sorted(series.items()):
        slack = Decimal(get_balance_tolerance(assertions[-1], case.books.options))
        steps = _steps(assertions, slack)
        near = _by_step(steps, account, usable)
        for step in steps:
            error = failed.get(position(step.entry.meta))
            if error is None:
                continue
            causes = _causes(case, step, near[id(step)], slack)
            for cause in causes:
                if cause.odds < CERTAIN:
                    how = "would explain" if len(causes) == 1 else "helps to explain"
                    cause.message += (
                        f" That {how} the failing assertion of {account} on {step.entry.date}."
                    )
                cause.odds, cause.assertions = CERTAIN, [*cause.assertions, step.entry]
            if causes:
                continue
            # One transfer puts both its accounts off, and a child puts its parent off.
            failure, key = _failure(case, step, error), (abs(step.excess), currency)
            twin = told.get(key)
            if (
                twin
                and twin.entry
                and step.since < twin.entry.date <= step.entry.date
                and account not in twin.accounts
            ):
                twin.message += f" {account} is off by as much."
                twin.assertions.append(step.entry)
            else:
                told[key] = failure
                yield failure


def _by_step(
    steps: list[_Step], account: str, others: Sequence[Suspicion]
) -> dict[int, list[Suspicion]]:
    """The suspicions on an account that have a day in each step."""
    near: dict[int, list[Suspicion]] = {id(step): [] for step in steps}
    ends = [step.entry.date.toordinal() for step in steps]
    for one in others if steps else ():
        if any(f"{name}:".startswith(f"{account}:") for name in one.accounts):
            places = {bisect_left(ends, day + shift) for day in one.days for shift in (-2, 1, 4)}
            for at in places - {len(steps)}:
                near[id(steps[at])].append(one)
    return near
