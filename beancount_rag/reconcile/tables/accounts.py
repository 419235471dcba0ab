"""Reads the rows of one of the bank's accounts, where a table has those of several."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import date

from beancount_rag.errors import UnclearStatementError
from beancount_rag.reconcile.evidence import Evidence
from beancount_rag.reconcile.statement import Layout, Reading
from beancount_rag.reconcile.tables.days import days_of
from beancount_rag.reconcile.tables.grid import Grid
from beancount_rag.reconcile.tables.table import Table
from beancount_rag.reconcile.tables.words import is_word
from beancount_rag.text.phrasing import counted

#: The answer that they are all one account of the ledger, as a family's cards may be.
ALL = "all"
_MOST = 12


def _lines_by_account(grid: Grid) -> dict[str, set[int]]:
    """Empty unless there are several. A column of the other parties' has gaps, or many values."""
    for at in (at for at, heading in enumerate(grid.headings) if is_word(heading, "account")):
        found = defaultdict(set)
        for line in grid.body:
            if len(line.cells) >= grid.width - 1 and any(map(days_of, line.cells)):
                found[line.cell(at)].add(line.number)
        if "" not in found and 1 < len(found) <= min(sum(map(len, found.values())) / 2, _MOST):
            return found
    return {}


def _is_booked(reading: Reading, lines: Collection[int], evidence: Evidence) -> bool:
    rows = {(r.date, r.number) for own in reading.statements for r in own.rows if r.line in lines}
    return 2 * len(evidence.hits(rows, signed=False)) > len(rows)


def read_table(
    grid: Grid, given: Layout, remembered: Layout, evidence: Evidence, today: date
) -> Reading:
    """Asks which account is meant, unless the books have most rows of each."""
    accounts, number = _lines_by_account(grid), given.number or remembered.number
    if number in accounts:
        others = {line for key, own in accounts.items() if key != number for line in own}
        grid = replace(grid, body=[line for line in grid.body if line.number not in others])
    elif accounts and number != ALL:
        reading = Table(grid, given, remembered, evidence, today).reading()
        if not given.number and all(_is_booked(reading, n, evidence) for n in accounts.values()):
            return reading
        choices = {key: f"{key}, {counted(len(own), 'row')}" for key, own in accounts.items()}
        question = "The file has several accounts. Which is it?"
        raise UnclearStatementError(question, "number", choices | {ALL: "all of them"})
    reading = Table(grid, given, remembered, evidence, today).reading()
    facts = [("Account", f"{number}, of the file's {len(accounts)}")] if accounts else []
    layout = replace(reading.layout, number=number)
    return replace(reading, facts=[*reading.facts, *facts], layout=layout)
