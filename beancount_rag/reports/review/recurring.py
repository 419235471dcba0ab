"""Recurring payments and income that began, ended or rose in the period."""

from __future__ import annotations

from datetime import timedelta

from beancount_rag.history.rhythms import RHYTHMS
from beancount_rag.query import tree
from beancount_rag.query.tree import Expression
from beancount_rag.reports.periods import day_of, ends
from beancount_rag.reports.report import Block, Note, Row, Section, Table
from beancount_rag.reports.runner import Breakdown, Key, Runner
from beancount_rag.text.periods import ONE_DAY, Period

_ACTIVE = tree.Column("active")
_INCOME = tree.named("root", ["income"])
#: What is taken from a payslip is no payment of its own.
_PAYMENT = tree.And((tree.named("root", ["expenses"]), tree.Not(tree.With(_INCOME))))
#: How long after its first payment a series may only just have shown its rhythm. Two
#: payments a year apart are too often chance to be news.
_SHOWS_WITHIN = {one.name: timedelta(min((one.least + 0.5) * one.days, 230)) for one in RHYTHMS}
#: Nor is their end news: a series must have run for longer than one step.
_ONE_STEP = {one.name: timedelta(one.days + one.slack) for one in RHYTHMS}


def _rows(period: Period, kind: Expression, rose: str, runner: Runner) -> list[Row]:
    first, last = ends(period)
    before, end = day_of(first - ONE_DAY), day_of(min(last, runner.context.today))

    def column(name: str, *conditions: Expression, day: Period = end) -> Breakdown:
        keys = ["party", "account"]
        query = runner.query("recurring", day, kind, *conditions, measure="last", of=name, by=keys)
        return runner.breakdown(query, is_change=name == "rise")

    amounts, rhythms, began, latest = map(column, ("amount", "rhythm", "began", "date"))
    running, ran = column("date", _ACTIVE), column("date", _ACTIVE, day=before)
    repriced, rises = column("repriced"), column("rise")

    def row(key: Key, what: str, day: Breakdown) -> Row:
        rise = rises[key] if what == rose else None
        return Row(key[0], [key[1], what, day[key], rhythms[key], amounts[key], rise])

    def is_in(days: Breakdown, key: Key, since: timedelta = timedelta(0)) -> bool:
        return key in days and (day := days[key].date) is not None and day >= first - since

    new, ended, dearer = [], [], []
    for key in amounts:
        rhythm, start, stop = str(rhythms[key].text), began[key].date, latest[key].date
        if key not in running:
            was_habit = bool(start and stop and stop - start > _ONE_STEP[rhythm])
            if was_habit and (key in ran or is_in(latest, key)):
                ended.append(row(key, "Ended", latest))
        elif key not in ran and is_in(began, key, _SHOWS_WITHIN[rhythm]):
            new.append(row(key, "New", began))
        if is_in(repriced, key) and runner.size(rises[key]) > 0:
            dearer.append(row(key, rose, repriced))
    return [*new, *dearer, *ended]


def recurring(period: Period, runner: Runner) -> Section:
    """The section on recurring payments."""
    columns = ["Party", "Account", "What", "Date", "Every", "Amount", "Rise"]
    kinds = ("Payments", _PAYMENT, "Dearer"), ("Income", _INCOME, "Raised")
    tables = [Table(title, columns, _rows(period, own, rose, runner)) for title, own, rose in kinds]
    blocks: list[Block] = [table for table in tables if table.rows]
    if blocks:
        runner.note(
            "A recurring payment is new once its rhythm shows, and has ended once it is overdue."
            " Its date is that of its first payment, its new price or its last payment."
        )
    quiet = Note("No recurring payment began, ended or became dearer.")
    return Section("recurring", "Recurring payments", blocks or [quiet])
