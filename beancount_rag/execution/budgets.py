"""Fava's budgets against what was really spent."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from beancount.core import data

from beancount_rag import money
from beancount_rag.execution.groups import GRAINS
from beancount_rag.execution.result import Result, Row
from beancount_rag.execution.run import Run
from beancount_rag.ledger.fava_helpers import budgeted
from beancount_rag.periods import Period, period_of
from beancount_rag.planning.plan import Report
from beancount_rag.planning.wording import listed

_INTERVALS = {"daily": "day", "weekly": "week", "quarterly": "quarter", "yearly": "year"}


def _period(plan: Report, directives: list[data.Custom], run: Run) -> Period:
    """The period asked about, or else the budget's own current one."""
    asked = plan.select.period
    day = min(asked.last or run.today, run.today)
    if plan.detail in GRAINS:
        return period_of(day, GRAINS[plan.detail])
    if asked.first:
        return Period(asked.first, asked.last or run.today)
    intervals = {_INTERVALS.get(str(entry.values[1].value).lower(), "month") for entry in directives}
    return period_of(day, GRAINS[intervals.pop() if len(intervals) == 1 else "month"])


def budget(plan: Report, run: Run) -> Result:
    books, chosen = run.books, plan.select.accounts
    accounts = sorted(a for a in books.budgets if frozenset() < books.with_children([a]) <= chosen)
    if not accounts:
        return Result(f"There is no budget for {listed(books.abridged(chosen))}.", count=0)
    directives = [
        entry
        for entry in books.of_type(data.Custom)
        if entry.type == "budget" and len(entry.values) > 1 and entry.values[0].value in accounts
    ]
    period = _period(plan, directives, run)
    assert period.first
    assert period.last
    limits = {a: budgeted(books.budgets, a, period.first, period.last) for a in accounts}
    limit = money.total(limits.values())
    subject = f"{listed(accounts)} {period}"
    if not any(limit.values()):
        return Result(f"No budget was in force for {subject}.", count=0)
    if plan.subject == "budget":
        rows = [Row(account, run.rounded(limits[account])) for account in accounts]
        text = f"The budget for {subject} is {money.spoken(run.rounded(limit))}."
        return Result(text, run.rounded(limit), rows=rows if rows[1:] else (), evidence=directives[::-1])

    target = max(limit, key=limit.__getitem__)
    so_far = Period(period.first, min(period.last, run.today))

    def spent_in(parents: list[str]) -> tuple[money.Amounts, list[data.Transaction]]:
        select = replace(plan.select, accounts=books.with_children(parents), period=so_far)
        tally = run.tally(select)
        return money.scaled(run.value(tally.cells, target), select.sign), run.evidence(tally.legs)

    spent, evidence = spent_in(accounts)
    left = money.difference(limit, spent)
    lefts = {a: money.difference(limits[a], spent_in([a])[0]) for a in accounts}
    rows = [Row(a, run.rounded(lefts[a])) for a in sorted(accounts, key=lambda a: lefts[a].get(target, 0))]
    used = (100 * spent.get(target, Decimal(0)) / limit[target]).quantize(Decimal("0.01"))
    over = left[target] < 0
    gap = money.spoken(run.rounded(money.scaled(left, -1 if over else 1)))
    text = (
        f"{subject}: {money.spoken(run.rounded(spent))} of a budget of"
        f" {money.spoken(run.rounded(limit))} ({used}%), {f'over by {gap}' if over else f'{gap} left'}."
    )
    yes = None
    if plan.subject == "budget-check":
        rows = [row for row in rows if row.amounts.get(target, 0) < 0]
        yes = bool(rows) != (plan.detail == "within")
        exceeded = f"Over budget: {listed([row.label for row in rows])}. " if rows and accounts[1:] else ""
        text = f"{'Yes' if yes else 'No'}. {exceeded}{text}"
    shown = rows if accounts[1:] else []
    name = shown[0].label if shown else None
    return Result(text, run.rounded(left), percent=used, yes=yes, name=name, rows=shown, evidence=evidence)
