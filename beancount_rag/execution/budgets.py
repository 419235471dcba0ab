"""Fava's budgets against what was really spent."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from decimal import Decimal

from beancount.core import data

from beancount_rag.execution.groups import GRAINS
from beancount_rag.execution.result import Result, Row
from beancount_rag.execution.run import Run
from beancount_rag.ledger.fava_helpers import budgeted
from beancount_rag.ledger.legs import Legs
from beancount_rag.planning.plan import Report
from beancount_rag.text import money
from beancount_rag.text.money import Amounts
from beancount_rag.text.periods import Period, period_of
from beancount_rag.text.phrasing import joined, listed

_INTERVALS = {"daily": "day", "weekly": "week", "quarterly": "quarter", "yearly": "year"}


def _period(plan: Report, accounts: list[str], run: Run) -> Period:
    """The period asked about, or else the budget's own current one."""
    asked = plan.select.period
    day = max(min(asked.last or run.today, run.today), asked.first or date.min)
    if plan.detail in GRAINS:
        return period_of(day, GRAINS[plan.detail])
    if asked.first:
        return Period(asked.first, asked.last or day)
    budgets = (budget for account in accounts for budget in run.books.budgets[account])
    latest = {b.account: b.period for b in budgets if b.date_start <= day}
    grains = {_INTERVALS.get(str(interval.label).lower(), "month") for interval in latest.values()}
    return period_of(day, GRAINS[grains.pop() if len(grains) == 1 else "month"])


def _limits(accounts: list[str], period: Period, run: Run) -> dict[str, Amounts]:
    """The budgets in force, as positive numbers: one for income may be written either way."""
    limits = {}
    for account in accounts:
        amounts = budgeted(
            run.books.budgets, account, period.first or run.today, period.last or run.today
        )
        if any(amounts.values()):
            limits[account] = {currency: abs(n) for currency, n in amounts.items() if n}
            began = run.books.budgets[account][0].date_start
            if period.first and began > period.first:
                run.note(f"The budget for {account} begins on {began}.")
    return limits


def _is_under(account: str, parent: str) -> bool:
    return f"{account}:".startswith(f"{parent}:")


def _against_spending(plan: Report, limits: dict[str, Amounts], period: Period, run: Run) -> Result:
    currencies = money.total(limits.values())
    target = run.books.currency if run.books.currency in currencies else min(currencies)
    so_far = period.within(Period(None, run.today))

    def standing(parents: list[str]) -> tuple[Amounts, Amounts, Legs]:
        """As in Fava, an account's budget and spending both include its children's."""
        own = (limits[a] for a in limits if any(_is_under(a, parent) for parent in parents))
        limit = run.worth(money.total(own), target, so_far.last or run.today)
        select = replace(plan.select, accounts=run.books.with_children(parents), period=so_far)
        tally = run.tally(select, every=None if target == run.books.currency else "day")
        return limit, money.scaled(run.value(tally.cells, target), plan.select.sign), tally.legs

    def shown(amounts: Amounts) -> Amounts:
        return run.rounded(amounts, quotient=True)

    limit, spent, legs = standing(list(limits))
    left = money.difference(limit, spent)
    rows = [Row(account, shown(money.difference(*standing([account])[:2]))) for account in limits]
    rows.sort(key=lambda row: row.amounts.get(target, 0))
    used = money.percent(spent.get(target, Decimal(0)), limit[target])
    gap = f"{money.spoken(shown(left))} left"
    if shown(left).get(target, 0) < 0:
        gap = f"over by {money.spoken(shown(money.scaled(left, -1)))}"
    text = (
        f"{listed(list(limits))} {period}: {money.spoken(shown(spent))} of a budget of"
        f" {money.spoken(shown(limit))} ({used}%), {gap}."
    )
    yes, several = None, len(limits) > 1
    if plan.subject == "budget-check":
        rows = [row for row in rows if row.amounts.get(target, 0) < 0]
        yes = bool(rows) != (plan.detail == "within")
        over = f"Over budget: {listed([row.label for row in rows])}." if rows and several else ""
        text = joined("Yes." if yes else "No.", over, text)
    rows = rows if several else []
    name = rows[0].label if rows else None
    return Result(
        text, shown(left), percent=used, yes=yes, name=name, rows=rows, evidence=run.evidence(legs)
    )


def budget(plan: Report, run: Run) -> Result:
    books, chosen = run.books, plan.select.accounts
    covering = {account: books.with_children([account]) for account in sorted(books.budgets)}
    accounts = [account for account, own in covering.items() if own and own <= chosen]
    if not accounts:
        wider = [account for account, own in covering.items() if chosen and chosen <= own]
        hint = f" It falls under the budget for {wider[-1]}." if wider else ""
        return Result(f"There is no budget for {listed(books.abridged(chosen))}.{hint}", count=0)
    period = _period(plan, accounts, run)
    limits = _limits(accounts, period, run)
    if not limits:
        return Result(f"No budget was in force for {listed(accounts)} {period}.", count=0)
    if plan.subject != "budget":
        return _against_spending(plan, limits, period, run)
    amounts = run.rounded(money.total(limits.values()), quotient=True)
    rows = [Row(account, run.rounded(limit, quotient=True)) for account, limit in limits.items()]
    directives = [
        entry
        for entry in reversed(books.of_type(data.Custom))
        if entry.type == "budget" and entry.date <= (period.last or run.today)
        if entry.values and entry.values[0].value in list(limits)
    ]
    text = f"The budget for {listed(list(limits))} {period} is {money.spoken(amounts)}."
    return Result(text, amounts, rows=rows if rows[1:] else (), evidence=directives)
