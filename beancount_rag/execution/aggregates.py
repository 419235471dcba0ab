"""Sums, balances, counts, averages and rankings."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from beancount.core.convert import get_cost

from beancount_rag import money
from beancount_rag.execution.groups import Group, covered, grouped, is_time, stretches
from beancount_rag.execution.result import Result, Row
from beancount_rag.execution.run import AT_COST, Run
from beancount_rag.ledger.books import Leg
from beancount_rag.money import Amounts
from beancount_rag.periods import Period
from beancount_rag.planning.plan import Aggregate, Rank
from beancount_rag.planning.wording import describe, sentence
from router.query import Cell

HELD = ("balance", "units", "cost", "gain")
RANKED_BY_DEFAULT = 10
_DAYS = {"day": 1, "week": 7, "month": 30.44, "quarter": 91.31}


@dataclass(frozen=True)
class Figure:
    """An aggregate before rounding, with the one number that it is compared by."""

    amounts: Amounts
    size: Decimal
    legs: list[Leg]


def _cost(legs: list[Leg]) -> list[Cell]:
    costs = ((leg.date, get_cost(leg.posting)) for leg in legs)
    return [Cell(None, day, cost.currency, cost.number or Decimal(0)) for day, cost in costs]


def _measured(plan: Aggregate, group: Group, target: str | None, on: date, run: Run) -> Amounts:
    if plan.measure == "count":
        return {}
    if plan.measure not in HELD:
        amounts = run.value(group.cells, target)
    elif plan.measure == "units":
        amounts = run.value(group.cells, None)
    elif plan.measure == "gain":
        costs = run.value(_cost(group.legs), target, on)
        amounts = money.difference(run.value(group.cells, target, on), costs)
    elif plan.measure == "cost" or run.conversion == AT_COST:
        amounts = run.value(_cost(group.legs), target, on)
    else:
        amounts = run.value(group.cells, target, on)
    return money.scaled(amounts, plan.select.sign)


def _figure(plan: Aggregate, group: Group, target: str | None, run: Run) -> Figure:
    days = [plan.select.period.last or run.today, group.period and group.period.last]
    amounts = _measured(plan, group, target, min(day for day in days if day), run)
    size = Decimal(group.count) if plan.measure == "count" else run.size(amounts, target)
    return Figure(amounts, size, group.legs)


def _divisor(plan: Aggregate, legs: list[Leg], run: Run) -> int:
    group = plan.group or "entry"
    if not is_time(group):
        return len(grouped(plan.select, group, run))
    first, last = covered(plan.select, legs, run)
    every = list(stretches(first, last, group, run.books))
    # "The past 6 months" touches seven calendar months, and 52 weeks touch 53.
    if group == "week" or (plan.select.period.first and first.day != 1):
        return max(1, round(((last - first).days + 1) / _DAYS.get(group, 365.25)))
    return len(every)


def whole(plan: Aggregate, run: Run, target: str | None = None) -> Figure:
    tally = run.tally(plan.select)
    target = target or run.target(cell.currency for cell in tally.cells)
    figure = _figure(plan, Group(cells=tally.cells, legs=tally.legs), target, run)
    if plan.measure != "average" or not tally.legs:
        return figure
    divisor = _divisor(plan, tally.legs, run)
    unit = "transaction" if plan.group in (None, "entry") else plan.group
    run.note(f"Averaged over {divisor} {unit}{'s' * (divisor != 1)}.")
    amounts = {currency: number / divisor for currency, number in figure.amounts.items()}
    return Figure(amounts, figure.size / divisor, figure.legs)


def parts(plan: Aggregate, run: Run) -> list[tuple[Group, Figure]]:
    assert plan.group is not None
    running = plan.measure in HELD and is_time(plan.group)
    period = plan.select.period
    select = replace(plan.select, period=Period(None, period.last)) if running else plan.select
    groups = grouped(select, plan.group, run)
    target = run.target(cell.currency for group in groups for cell in group.cells)
    figures, before = [], Group()
    for group in groups:
        if running:
            group = before = replace(
                group, cells=before.cells + group.cells, legs=before.legs + group.legs
            )
        if not running or (group.period and group.period.overlaps(period)):
            figures.append((group, _figure(plan, group, target, run)))
    if plan.measure in HELD and not running:
        return [(group, figure) for group, figure in figures if any(figure.amounts.values())]
    return figures


def _row(plan: Aggregate, group: Group, figure: Figure, run: Run) -> Row:
    day = group.legs[0].date if plan.group in ("entry", "day") else None
    amounts = {} if plan.measure == "count" else run.rounded(figure.amounts)
    return Row(group.label, amounts, group.count, day)


def _said(row: Row) -> str:
    figure = money.spoken(row.amounts) if row.amounts else f"{row.count} transactions"
    return f"{row.label}{f' on {row.date}' if row.date else ''}, with {figure}"


def aggregate(plan: Aggregate, run: Run) -> Result:
    reading = sentence(describe(plan, run.books))
    rows: list[Row] = []
    overall = plan
    if plan.group and plan.measure != "average":
        split = parts(plan, run)
        if not is_time(plan.group):
            split.sort(key=lambda part: -part[1].size)
        rows = [_row(plan, *part, run) for part in split]
        if plan.measure in HELD:
            select = replace(plan.select, period=Period(None, plan.select.period.last))
            overall = replace(plan, select=select)
    figure = whole(overall, run)
    evidence = run.evidence(figure.legs)
    if plan.measure == "count":
        distinct = plan.group not in (None, "entry") and not is_time(plan.group)
        count = len(rows) if distinct else len(evidence)
        said = f"{len(evidence)}" + f", with {count} different {plan.group}s" * distinct
        return Result(f"{reading}: {said}.", count=count, rows=rows, evidence=evidence)
    amounts = run.rounded(figure.amounts, quotient=plan.measure == "average")
    if not evidence:
        return Result(f"{reading}: nothing is recorded.", amounts)
    text = f"{reading}: {money.spoken(amounts)}{' in all' * (overall is plan and len(rows) > 1)}."
    if len(evidence) == 1 and plan.measure == "sum" and not rows:
        return Result(text, amounts, date=evidence[0].date, name=run.party(evidence[0]), evidence=evidence)
    return Result(text, amounts, rows=rows, evidence=evidence)


def rank(plan: Rank, run: Run) -> Result:
    reading = sentence(describe(plan, run.books))
    split = [part for part in parts(plan.of, run) if part[0].legs]
    if plan.of.group == "payee":
        # Without a payee, the narration stands in only where that is the ledger's habit.
        named = [part for part in split if part[0].legs[0].transaction.payee]
        if len(split) > len(named) and sum(g.count for g, _ in named) > sum(g.count for g, _ in split) / 2:
            run.note("Transactions without a payee are not ranked.")
            split = named
    if plan.lowest and plan.of.group == "entry":
        split = [part for part in split if part[1].size > 0]
    if not split:
        return Result(f"{reading}: nothing is recorded.", count=0)
    split.sort(key=lambda part: part[1].size if plan.lowest else -part[1].size)
    if len(split) > 1 and split[0][1].size == split[1][1].size:
        run.note(f"{split[0][0].label} and {split[1][0].label} are tied.")
    split = split[: plan.limit or RANKED_BY_DEFAULT]
    rows = [_row(plan.of, *part, run) for part in split]
    cited = split if plan.limit or plan.of.group == "entry" else split[:1]
    best = rows[0]
    return Result(
        f"{reading}: {'first comes ' * bool(plan.limit)}{_said(best)}.",
        best.amounts or None,
        best.count if plan.of.measure == "count" else None,
        date=best.date,
        name=best.label,
        rows=rows,
        evidence=[entry for group, _ in cited for entry in run.evidence(group.legs)],
    )
