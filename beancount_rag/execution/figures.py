"""An aggregate's figures before rounding: the whole, and its parts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from beancount_rag.execution.groups import (
    Group,
    covered,
    empty_stretches,
    grouped,
    is_time,
    stretch_of,
    stretches,
)
from beancount_rag.execution.holdings import Holdings
from beancount_rag.execution.run import Run
from beancount_rag.ledger.legs import Legs
from beancount_rag.planning.plan import HELD, Aggregate, Select
from beancount_rag.text import money
from beancount_rag.text.money import Amounts
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import counted

_YEAR = Decimal("365.25")
_DAYS = {"day": Decimal(1), "week": Decimal(7), "month": _YEAR / 12, "quarter": _YEAR / 4}
#: A year is said to have 52 weeks, and 90 days to be three months.
_NEARLY_WHOLE = Decimal("0.03")


@dataclass(frozen=True)
class Figure:
    """Amounts, with the one number that they are compared by."""

    amounts: Amounts
    size: Decimal
    legs: Legs


def counted_select(plan: Aggregate) -> Select:
    """A balance counts everything up to its day, whatever period is in view."""
    if plan.measure not in HELD:
        return plan.select
    return replace(plan.select, period=Period(None, plan.select.period.last))


def target_of(plans: list[Aggregate], run: Run) -> str | None:
    """One currency for all of them, so that their figures can be compared."""
    cells = (cell for plan in plans for cell in run.tally(counted_select(plan)).cells)
    return run.target(cell.currency for cell in cells)


def _figure(
    plan: Aggregate, group: Group, target: str | None, run: Run, earlier: Holdings | None = None
) -> Figure:
    if plan.measure == "count":
        return Figure({}, Decimal(group.count), group.legs)
    if plan.measure in HELD:
        day = plan.select.period.last or run.today
        if group.period and group.period.last:
            day = min(day, group.period.last)
        amounts = (earlier or Holdings()).add(group).measured(plan.measure, target, day, run)
    else:
        amounts = run.value(group.cells, target)
    amounts = money.scaled(amounts, plan.select.sign)
    size = run.size(amounts, None if plan.measure == "units" else target)
    return Figure(amounts, size, group.legs)


def _stretches_in(first: date, last: date, group: str, asked: Period, run: Run) -> Decimal:
    """How many days, weeks, months or years an average is spread over."""
    aligned = asked.first in (None, stretch_of(asked.first or first, group, run.books)[1].first)
    if aligned and group not in ("day", "week"):
        return Decimal(sum(1 for _ in stretches(first, last, group, run.books)))
    # "The past 6 months" touches seven calendar months, so it is measured by its length.
    exact = max(Decimal(1), ((last - first).days + 1) / _DAYS.get(group, _YEAR))
    return Decimal(round(exact)) if abs(exact - round(exact)) <= exact * _NEARLY_WHOLE else exact


def _divisor(plan: Aggregate, legs: Legs, run: Run) -> Decimal:
    group = plan.group or "entry"
    if is_time(group):
        divisor = _stretches_in(*covered(plan.select, legs, run), group, plan.select.period, run)
    else:
        groups = legs.transaction_ids if group == "entry" else grouped(plan.select, group, run)
        divisor = Decimal(len(groups) or 1)
    unit = "transaction" if group == "entry" else group
    said = counted(int(divisor), unit) if divisor % 1 == 0 else f"{divisor:.1f} {unit}s"
    run.note(f"Averaged over {said}.")
    return divisor


def whole(plan: Aggregate, target: str | None, run: Run) -> Figure:
    tally = run.tally(counted_select(plan))
    figure = _figure(plan, Group(tally.legs, cells=tally.cells), target, run)
    if plan.measure != "average" or not tally.legs:
        return figure
    divisor = _divisor(plan, tally.legs, run)
    amounts = {currency: number / divisor for currency, number in figure.amounts.items()}
    return Figure(amounts, figure.size / divisor, figure.legs)


def parts(plan: Aggregate, target: str | None, run: Run) -> list[tuple[Group, Figure]]:
    """Stretches of time come in order, and include those in which nothing happened."""
    group, select = plan.group or "account", counted_select(plan)
    groups = grouped(select, group, run)
    if not is_time(group):
        figures = [(part, _figure(plan, part, target, run)) for part in groups]
        return [
            part for part in figures if plan.measure not in HELD or any(part[1].amounts.values())
        ]

    empty = empty_stretches(plan.select, group, run.tally(select).legs, run)
    by_start = {part.period.first: part for part in [*empty, *groups] if part.period}
    held, figures = Holdings(), []
    for _, part in sorted(by_start.items(), key=lambda item: item[0] or date.min):
        if part.period and part.period.overlaps(plan.select.period):
            figures.append((part, _figure(plan, part, target, run, held)))
        else:
            held.add(part)
    return figures
