"""Carries out any plan."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from decimal import localcontext

from beancount_rag.execution import records
from beancount_rag.execution.aggregates import HELD, aggregate, rank
from beancount_rag.execution.budgets import budget
from beancount_rag.execution.comparisons import compare
from beancount_rag.execution.groups import GRAINS
from beancount_rag.execution.picks import pick
from beancount_rag.execution.recurring import recurring
from beancount_rag.execution.result import Result
from beancount_rag.execution.run import Run
from beancount_rag.ledger.books import EXACT
from beancount_rag.periods import ONE_DAY, Period, period_of
from beancount_rag.planning.plan import (
    Aggregate,
    Bind,
    Compare,
    Pick,
    Plan,
    Rank,
    Report,
    Select,
    edited,
)
from router.query import Condition, Key

_REPORTS: dict[str, Callable[[Report, Run], Result]] = {
    "price": records.price,
    "unpaid": records.unpaid,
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


def _bound(plan: Bind, anchor: Result, run: Run) -> Plan | None:
    """The second step, narrowed by what the first one found."""
    entry = anchor.evidence[0]
    if plan.passes in ("tag", "payee"):
        keys = entry.tags if plan.passes == "tag" else filter(None, [entry.payee])
        condition = Condition(f"{plan.passes}s", frozenset[Key](keys or ()), words=plan.passes)
        if not condition.keys:
            return None
        return edited(plan.then, lambda s: replace(s, conditions=(*s.conditions, condition)))

    day: date = entry.date
    if plan.passes in GRAINS:
        period = period_of(day, GRAINS[plan.passes])
    else:
        period = Period(day + ONE_DAY) if plan.passes == "after" else Period(None, day - ONE_DAY)
    held = isinstance(plan.then, Aggregate) and plan.then.measure in HELD

    def narrowed(select: Select) -> Select:
        last = min(period.last or date.max, select.period.last or date.max)
        if held:
            return replace(select, period=Period(None, day if plan.passes == "after" else last))
        first = max(filter(None, [period.first, select.period.first]), default=None)
        return replace(select, period=Period(first, None if last == date.max else last))

    return edited(plan.then, narrowed)


def _bind(plan: Bind, run: Run) -> tuple[Plan, Result]:
    anchor = execute(plan.anchor, run)[1]
    then = _bound(plan, anchor, run) if anchor.evidence else None
    if then is None:
        lacking = f" It has no {plan.passes}." if anchor.evidence else ""
        return plan, Result(f"The first step led nowhere. {anchor.text}{lacking}")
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
