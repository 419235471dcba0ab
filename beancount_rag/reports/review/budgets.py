"""Fava's budgets for the period, against what was booked."""

from __future__ import annotations

from beancount_rag.reports.report import Block, Note, Row, Section, Table
from beancount_rag.reports.runner import Runner
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import listed

_COLUMNS = {"budget": "Budget", "spent": "Actual", "left": "Left", "used": "Used"}


def budgets(period: Period, runner: Runner) -> Section:
    """The section on budgets, which is empty if the ledger has none."""
    books = runner.context.books
    if not books.budgets:
        return Section("budgets", "Budgets", [])
    columns = {
        name: runner.breakdown(runner.query("budgets", period, of=name, by=["account"]))
        for name in _COLUMNS
    }
    keys = sorted(columns["budget"])
    rows = [
        Row(key[0], [own.found(key) for own in columns.values()], account=key[0]) for key in keys
    ]
    over = [
        name
        for (name,) in keys
        if books.root(name) != "income" and min((columns["left"][name,].amounts or {}).values()) < 0
    ]
    blocks: list[Block] = [
        Note(f"Over budget: {listed(over, 6)}." if over else "No spending is over its budget."),
        Table("", ["Account", *_COLUMNS.values()], rows),
    ]
    if rows:
        runner.note("As in Fava, a budget for a longer or shorter time is spread over its days.")
    return Section("budgets", "Budgets", blocks if rows else [])
