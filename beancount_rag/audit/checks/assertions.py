"""A failing balance assertion, with the rival explanations of the difference.

An assertion that is off by as much as the one before has the same cause, and is not reported.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

from beancount.core import data
from beancount.ops.balance import get_balance_tolerance

from beancount_rag.audit.case import Case
from beancount_rag.audit.checks.errors import is_failed_assertion
from beancount_rag.audit.gaps import Gap, causes, near_each
from beancount_rag.audit.suspicion import CERTAIN, Suspicion, amount
from beancount_rag.history.proof.asserted import difference
from beancount_rag.history.proof.explanations import Explanation, explanations, in_words, likeliest
from beancount_rag.review import kinds
from beancount_rag.review.places import error_gone, position
from beancount_rag.text.phrasing import counted

#: From this chance on, another explanation is a rival of what a check has found.
_RIVAL = 0.1


@dataclass
class _Step(Gap):
    """The gap between the assertion before and this one."""

    entry: data.Balance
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
            currency = entry.amount.currency
            steps.append(_Step(entry.account, currency, since, entry.date, change, entry))
        elif off and steps:
            steps[-1].later.append(entry)
        since, before = entry.date, off
    return steps


def _failure(step: _Step, rivals: Sequence[Explanation], error: Any) -> Suspicion:
    more = "more" if step.excess > 0 else "less"
    message = f"{step.account} has {amount(step.excess, step.currency)} {more} than asserted"
    message += "." if difference(step.entry) == step.excess else ", beyond what was off before."
    if step.later:
        message += f" That carries on into {counted(len(step.later), 'later assertion')}."
    if rivals:
        message += f" {in_words(rivals)}"
    elif step.since > date.min:
        message += f" No one entry since {step.since} explains it, so one may be missing."
    related: list[data.Directive] = [entry for rival in rivals for entry in rival.entries]
    return Suspicion(
        kinds.ASSERTION, step.entry, CERTAIN, message, related=related, until=error_gone(error)
    )


def _others(rivals: Sequence[Explanation], found: Sequence[Suspicion]) -> list[Explanation]:
    """The likely explanations that are about none of the entries already suspected."""
    suspected = {id(entry) for one in found for entry in (one.entry, *one.related)}
    is_missing = any(one.kind == kinds.MISSING for one in found)
    return [
        rival
        for rival in rivals
        if rival.chance >= _RIVAL and suspected.isdisjoint(map(id, rival.entries))
        if not (is_missing and rival.cause == "missing")
    ]


def _credit(found: list[Suspicion], step: _Step, others: Sequence[Explanation]) -> None:
    how = "would explain" if len(found) == 1 else "helps to explain"
    for cause in found:
        if not cause.assertions:
            cause.message += f" That {how} the failing assertion of {step.account} on {step.end}."
            cause.message += "".join(
                f" It would also be explained if {other.clause}." for other in others
            )
        cause.odds, cause.assertions = CERTAIN, [*cause.assertions, step.entry]


def _is_same_cause(one: _Step, other: _Step) -> bool:
    """One transfer puts both its accounts off, and a child puts its parent off."""
    return one.since < other.end and other.since < one.end and one.account != other.account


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
        for step, near in zip(steps, near_each(steps, others), strict=True):
            found, key = causes(case, step, near, slack), (abs(step.excess), currency)
            rivals = likeliest(
                explanations(case.books, account, currency, step.end, step.excess, step.since), 3
            )
            rest = _others(rivals, found)
            # A faint suspicion is one guess among the others.
            if found and (not rest or all(map(case.queues, found))):
                _credit(found, step, rest)
            elif key in told and _is_same_cause(told[key][0], step):
                told[key][1].message += f" {account} is off by as much."
                told[key][1].assertions.append(step.entry)
            else:
                told[key] = step, _failure(step, rivals, failed[position(step.entry.meta)])
                yield told[key][1]
