"""Recurring payments: which there are, what changed in price, and what is due next."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from statistics import median

from dateutil.relativedelta import relativedelta

from beancount_rag import money
from beancount_rag.execution.groups import Group, grouped
from beancount_rag.execution.result import Result, Row
from beancount_rag.execution.run import Run
from beancount_rag.money import Amounts
from beancount_rag.periods import Period
from beancount_rag.planning.plan import Report
from beancount_rag.planning.wording import describe_topic, listed


@dataclass(frozen=True)
class Rhythm:
    name: str
    days: float
    slack: int
    step: relativedelta
    #: Payments needed before it counts as a habit.
    least: int


RHYTHMS = (
    Rhythm("week", 7, 1, relativedelta(weeks=1), 6),
    Rhythm("fortnight", 14, 2, relativedelta(weeks=2), 5),
    Rhythm("month", 30.44, 6, relativedelta(months=1), 3),
    Rhythm("quarter", 91.31, 12, relativedelta(months=3), 3),
    Rhythm("year", 365.25, 20, relativedelta(years=1), 2),
)


@dataclass(frozen=True)
class Series:
    name: str
    rhythm: Rhythm
    payments: list[Group]
    prices: list[Amounts]

    @property
    def last(self) -> date:
        return self.payments[-1].legs[0].date

    def is_running(self, day: date) -> bool:
        return (day - self.last).days <= self.rhythm.days + 2 * self.rhythm.slack


def _series(name: str, payments: list[Group], sign: int, run: Run) -> Series | None:
    gaps = [(b.legs[0].date - a.legs[0].date).days for a, b in pairwise(payments)]
    prices = [money.scaled(run.value(payment.cells, None), sign) for payment in payments]
    sizes = [run.size(price, None) for price in prices]
    for rhythm in RHYTHMS:
        on_time = sum(abs(gap - rhythm.days) <= rhythm.slack for gap in gaps)
        if len(payments) >= rhythm.least and on_time >= 0.7 * len(gaps):
            # A bill varies a little; two payments a year apart prove a habit only if equal.
            drift = median(abs(b - a) / (abs(a) or 1) for a, b in pairwise(sizes))
            steady = drift * 4 <= 1 if len(payments) > 2 else drift == 0
            return Series(name, rhythm, payments, prices) if steady else None
    return None


def _find(plan: Report, run: Run) -> list[Series]:
    until = min(plan.select.period.last or run.today, run.today)
    by_party = defaultdict(list)
    for group in grouped(replace(plan.select, period=Period(None, until)), "entry", run):
        by_party[group.label, max(group.legs, key=lambda leg: abs(leg.number)).account].append(group)
    found = (_series(name, groups, plan.select.sign, run) for (name, _), groups in by_party.items())
    return sorted(filter(None, found), key=lambda series: -run.size(series.prices[-1], None))


def _repriced(plan: Report, every: list[Series], run: Run) -> Result:
    changes = []
    for series in every:
        steps = [i for i in range(1, len(series.prices)) if series.prices[i] != series.prices[i - 1]]
        fixed_price = len(steps) <= len(series.prices) / 3
        within = [i for i in steps if series.payments[i].legs[0].date in plan.select.period]
        if fixed_price and within:
            changes.append((series, within[-1], series.payments[within[-1]].legs[0].transaction))
    if not changes:
        return Result(f"No fixed price changed among {listed([s.name for s in every])}.", yes=False)
    changes.sort(key=lambda change: change[2].date, reverse=True)
    rows, told = [], []
    for series, index, entry in changes:
        old, new = run.rounded(series.prices[index - 1]), run.rounded(series.prices[index])
        rows.append(Row(series.name, run.rounded(money.difference(new, old)), date=entry.date))
        told.append(f"{series.name} went from {money.spoken(old)} to {money.spoken(new)} on {entry.date}")
    only = rows[0] if len(rows) == 1 else None
    return Result(
        f"{listed(told)}.",
        only and only.amounts,
        date=rows[0].date,
        yes=True,
        name=rows[0].label,
        rows=rows,
        evidence=[entry for _, _, entry in changes],
    )


def recurring(plan: Report, run: Run) -> Result:
    every, period = _find(plan, run), plan.select.period
    kept_until = min(run.books.last_day(run.today), period.last or date.max)
    running = every if plan.subject == "repriced" else [s for s in every if s.is_running(kept_until)]
    if plan.subject == "recurring" and plan.detail:
        running = [series for series in running if series.rhythm.name == plan.detail]
    if not running:
        topic = describe_topic(plan.select, run.books)
        return Result(f"No payment {topic} is recurring regularly.".replace("  ", " "), count=0)
    if plan.subject == "repriced":
        return _repriced(plan, running, run)

    rows = [Row(s.name, run.rounded(s.prices[-1]), date=s.last + s.rhythm.step) for s in running]
    evidence = [series.payments[-1].legs[0].transaction for series in running]
    if plan.subject == "due":
        run.note("Due dates are projected from the rhythm of earlier payments.")
        rows = sorted((r for r in rows if not period.first or (r.date and r.date in period)), key=lambda r: str(r.date))
        if not rows:
            return Result(f"No recurring payment is expected {period}.", count=0)
        first = rows[0]
        text = f"Next is {first.label}, about {money.spoken(first.amounts)}, expected on {first.date}."
        return Result(text, first.amounts, date=first.date, name=first.label, rows=rows, evidence=evidence)

    monthly = [series for series in running if series.rhythm.name == "month"]
    cells = [cell for series in monthly for cell in series.payments[-1].cells]
    target = run.target(cell.currency for cell in cells)
    amounts = run.rounded(money.scaled(run.value(cells, target), plan.select.sign)) if monthly else None
    names = listed([f"{series.name} (every {series.rhythm.name})" for series in running])
    cost = f" The monthly ones come to {money.spoken(amounts)}." if amounts else ""
    text = f"{len(rows)} recurring payment{'s' * (len(rows) > 1)}: {names}.{cost}"
    return Result(text, amounts, len(rows), rows=rows, evidence=evidence)
