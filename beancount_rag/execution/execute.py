"""Carries out any plan."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from decimal import localcontext

from beancount.core import data

from beancount_rag.execution import records
from beancount_rag.execution.aggregates import aggregate, rank
from beancount_rag.execution.budgets import budget
from beancount_rag.execution.comparisons import compare
from beancount_rag.execution.groups import is_time, stretch_of
from beancount_rag.execution.invoices import unpaid
from beancount_rag.execution.picks import pick
from beancount_rag.execution.recurring import recurring
from beancount_rag.execution.result import Result
from beancount_rag.execution.run import Run
from beancount_rag.planning.plan import (
    HELD,
    Aggregate,
    Bind,
    Compare,
    Pick,
    Plan,
    Rank,
    Report,
    edited,
    group_of,
)
from beancount_rag.text.money import EXACT
from beancount_rag.text.periods import ONE_DAY, Period
from router.query import Condition, Key

_REPORTS: dict[str, Callable[[Report, Run], Result]] = {
    "price": records.price,
    "unpaid": unpaid,
    "field": records.field,
    "notes": records.attached,
    "documents": records.attached,
    "events": records.events,
    "budget": budget,
    "budget-left": budget,
    "budget-check": budget,
    "recurring": recurring,
    "repriced": recurring,
    "due": recurring,
}


def _sharing(plan: Bind, entry: data.Transaction, run: Run) -> Plan | None:
    """The second step, limited to the entry's tags, or to its payee however that is spelled."""
    keys = set[Key](entry.tags or ())
    if plan.passes == "payee":
        usual = run.spellings.get(entry.payee or "", entry.payee)
        others = (payee for payee, spelling in run.spellings.items() if spelling == usual)
        keys = {entry.payee, *others} if entry.payee else set()
    if not keys:
        return None
    condition = Condition(f"{plan.passes}s", frozenset(keys), words=plan.passes)
    return edited(plan.then, lambda s: replace(s, conditions=(*s.conditions, condition)))


def _is_one_balance(plan: Plan) -> bool:
    first = plan.of if isinstance(plan, Rank) else plan.left if isinstance(plan, Compare) else plan
    return isinstance(first, Aggregate) and first.measure in HELD and not is_time(group_of(plan))


def _timed(plan: Bind, day: date, run: Run) -> Plan:
    """The second step, limited to the time around, after or before a day."""
    if is_time(plan.passes):
        period = stretch_of(day, plan.passes, run.books)[1]
    elif plan.passes == "after":
        period = Period(min(day, date.max - ONE_DAY) + ONE_DAY)
    else:
        period = Period(None, day - ONE_DAY)
    if not _is_one_balance(plan.then):
        return edited(plan.then, lambda s: replace(s, period=s.period.within(period)))
    until = Period(None, period.last or day)
    return edited(plan.then, lambda s: replace(s, period=until.within(Period(None, s.period.last))))


def _bind(plan: Bind, run: Run) -> tuple[Plan, Result]:
    anchor = execute(plan.anchor, run)[1]
    if not anchor.evidence:
        return plan, Result(f"The first step found nothing. {anchor.text}")
    entry, shared = anchor.evidence[0], plan.passes in ("tag", "payee")
    then = _sharing(plan, entry, run) if shared else _timed(plan, entry.date, run)
    if then is None:
        return plan, Result(f"{anchor.text} It has no {plan.passes} to go on with.")
    result = execute(then, run)[1]
    return then, replace(result, steps=(anchor.text, result.text))


def execute(plan: Plan, run: Run) -> tuple[Plan, Result]:
    """The result, and the plan it came from once earlier steps were filled in."""
    with localcontext(EXACT):
        match plan:
            case Aggregate():
                return plan, aggregate(plan, run)
            case Rank():
                return plan, rank(plan, run)
            case Pick():
                return plan, pick(plan, run)
            case Compare():
                return plan, compare(plan, run)
            case Report():
                return plan, _REPORTS[plan.subject](plan, run)
            case Bind():
                return _bind(plan, run)
