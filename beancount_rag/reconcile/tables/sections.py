"""Lines that have a date and an amount and are no booked rows: a pending section, and totals."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import Decimal

from beancount_rag.reconcile.tables.columns import Column
from beancount_rag.reconcile.tables.days import days_of
from beancount_rag.reconcile.tables.figures import figure, signed
from beancount_rag.reconcile.tables.grid import Grid, Line
from beancount_rag.reconcile.tables.words import is_word, plain


def _is_pending_title(text: str) -> bool:
    words = (word for word in plain(text).split() if not is_word(word, "rows"))
    return is_word(" ".join(words), "pending")


def pending_section(grid: Grid) -> set[int]:
    """The lines with a figure below a title such as "Pending", up to the next title or headings."""
    found, is_open, has_rows = set(), False, False
    for line in sorted([*grid.title, *grid.body, *grid.apart]):
        first = line.cell(0)
        if first and not any(line.cells[1:]):
            is_open, has_rows = _is_pending_title(first), False
        elif is_open and any(map(figure, line.cells)):
            has_rows = True
            found.add(line.number)
        elif is_open and first and has_rows and not any(map(days_of, line.cells)):
            is_open = False
    return found


def _names_a_total(cell: str) -> bool:
    words = cell.split()
    return 0 < len(words) <= 4 and (is_word(words[0], "total") or is_word(words[-1], "total"))


def _sums(numbers: Sequence[Decimal | None], named: set[int]) -> Iterator[int]:
    """Those of `named` that sum up the other rows, or the rows since the last such sum."""
    others = [n for at, n in enumerate(numbers) if n and at not in named]
    groups = others, [n for n in others if n > 0], [n for n in others if n < 0]
    # One row alone may have the same amount by chance.
    whole = {abs(sum(group, Decimal(0))) for group in groups if group[1:]}
    since, count = Decimal(0), 0
    for at, number in enumerate(numbers):
        if number and at in named and (abs(number) in whole or (count > 1 and number == since)):
            yield at
            since, count = Decimal(0), 0
        elif number:
            since, count = since + number, count + 1


def dated_totals(rows: Sequence[Line], columns: Sequence[Column]) -> set[int]:
    """The rows that are called a total and are one. A shop may be called "Total" too."""
    wordy = [column for column in columns if not column.is_numeric]
    names = {cell for column in wordy for cell in column.values if _names_a_total(cell)}
    named = {at for at, row in enumerate(rows) if not names.isdisjoint(row.cells)}
    money = [c for c in columns if named and c.is_numeric and "balance" not in c.meanings]
    figures = ([figure(row.cell(column.at)) for row in rows] for column in money)
    numbers = (signed(own, mark) for own in figures for mark in ".,")
    return {rows[at].number for own in numbers for at in _sums(own, named)}
