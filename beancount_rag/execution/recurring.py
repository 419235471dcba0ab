"""Recurring payments: which there are, what changed in price, and what is due next."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from itertools import count, pairwise
from statistics import median

from beancount.core import data
from dateutil.relativedelta import relativedelta

from beancount_rag.execution.groups import Group, grouped
from beancount_rag.execution.result import Result, Row
from beancount_rag.execution.run import Run
from beancount_rag.planning.plan import Report
from beancount_rag.planning.wording import describe_topic
from beancount_rag.text import money
from beancount_rag.text.money import Amounts
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import counted, joined, listed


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

    def next_from(self, first: date | None) -> date:
        """When the next payment is expected, or the first one on or after `first`."""
        days = (self.last + self.rhythm.step * ahead for ahead in count(1))
        return next(day for day in days if first is None or day >= first)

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
    select, sign = plan.select, plan.select.sign
    until = min(select.period.last or run.today, run.today)
    by_party: dict[tuple[str, str], list[Group]] = defaultdict(list)
    unnamed: dict[str, list[Group]] = defaultdict(list)
    for group in grouped(replace(select, period=Period(None, until)), "entry", run):
        main = max(group.legs, key=lambda leg: abs(leg.number))
        is_refund = select.noun in ("spending", "income") and main.number * sign < 0
        if not is_refund:
            by_party[group.label, main.account].append(group)
    found = []
    for (name, account), groups in by_party.items():
        if series := _series(name, groups, sign, run):
            found.append(series)
        elif not groups[0].legs[0].transaction.payee:
            unnamed[account] += groups
    # "Rent for March" and "Rent for April" have only their account in common.
    for account, groups in unnamed.items():
        groups.sort(key=lambda group: group.legs[0].id)
        if series := _series(account, groups, sign, run):
            found.append(series)
    return sorted(found, key=lambda series: -run.size(series.prices[-1], None))


def _repriced(plan: Report, every: list[Series], run: Run) -> Result:
    changes = []
    for series in every:
        steps = [
            i for i in range(1, len(series.prices)) if series.prices[i] != series.prices[i - 1]
        ]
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
        move = f"from {money.spoken(old)} to {money.spoken(new)}"
        told.append(f"{series.name} went {move} on {entry.date}")
    return Result(
        f"{listed(told)}.",
        rows[0].amounts if len(rows) == 1 else None,
        date=rows[0].date,
        yes=True,
        name=rows[0].label,
        rows=rows,
        evidence=[entry for _, _, entry in changes],
    )


def _row(series: Series, day: date, run: Run) -> Row:
    return Row(series.name, run.rounded(series.prices[-1]), date=day)


def _latest(every: Iterable[Series]) -> list[data.Transaction]:
    return [series.payments[-1].legs[0].transaction for series in every]


def _due(period: Period, running: list[Series], run: Run) -> Result:
    run.note("Due dates are projected from the rhythm of earlier payments.")
    # A period in the last year of the calendar has no next payment to project.
    projectable = period.first is None or period.first.year < date.max.year
    dated = [(series.next_from(period.first), series) for series in running if projectable]
    due = sorted((pair for pair in dated if pair[0] in period), key=lambda pair: pair[0])
    if not due:
        return Result(f"No recurring payment is expected {period}.", count=0)
    rows = [_row(series, day, run) for day, series in due]
    first, day = rows[0], due[0][0]
    when = f"expected on {day}" if day >= run.today else f"expected on {day} and not yet recorded"
    text = f"Next is {first.label}, about {money.spoken(first.amounts)}, {when}."
    evidence = _latest(series for _, series in due)
    return Result(text, first.amounts, date=day, name=first.label, rows=rows, evidence=evidence)


def _overview(running: list[Series], sign: int, run: Run) -> Result:
    monthly = [series for series in running if series.rhythm.name == "month"]
    cells = [cell for series in monthly for cell in series.payments[-1].cells]
    cost = money.scaled(run.value(cells, run.target(cell.currency for cell in cells)), sign)
    amounts = run.rounded(cost) if monthly else None
    rows = [_row(series, series.next_from(None), run) for series in running]
    told = [
        f"{series.name} ({money.spoken(row.amounts)} a {series.rhythm.name})"
        for series, row in zip(running, rows, strict=True)
    ]
    text = f"{counted(len(rows), 'recurring payment')}: {listed(told)}."
    if amounts and len(monthly) > 1:
        text += f" The monthly ones come to {money.spoken(amounts)}."
    return Result(text, amounts, len(rows), yes=True, rows=rows, evidence=_latest(running))


def _stopped(every: list[Series]) -> Result:
    told = [f"{series.name} was last paid on {series.last}" for series in every]
    text = f"No longer running: {listed(told)}."
    return Result(text, count=0, yes=False, evidence=_latest(every))


def recurring(plan: Report, run: Run) -> Result:
    found, period = _find(plan, run), plan.select.period
    if plan.subject != "repriced":
        kept_until = min(run.books.last_day(run.today), period.last or date.max)
        running = [series for series in found if series.is_running(kept_until)]
        if found and not running:
            return _stopped(found)
        found = running
    if plan.subject == "recurring" and plan.detail:
        found = [series for series in found if series.rhythm.name == plan.detail]
    if not found:
        topic = describe_topic(plan.select, run.books)
        return Result(joined("No payment", topic, "recurs regularly."), count=0, yes=False)
    if plan.subject == "repriced":
        return _repriced(plan, found, run)
    if plan.subject == "due":
        return _due(period, found, run)
    return _overview(found, plan.select.sign, run)
