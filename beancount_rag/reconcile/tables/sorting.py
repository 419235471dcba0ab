"""Sorts a table's lines into rows, pending rows, balances and the rest. No amount is lost."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from beancount_rag.errors import StatementError
from beancount_rag.reconcile.tables.columns import Column
from beancount_rag.reconcile.tables.dating import Parse
from beancount_rag.reconcile.tables.figures import figure, is_blank
from beancount_rag.reconcile.tables.grid import Grid, Line
from beancount_rag.reconcile.tables.words import balance_named, is_word, meanings_in

_SUMMARY = frozenset({"total", "opening", "closing", "balance"})
_LIKE_A_DATE = re.compile(r"\d+\D\w+\D\d|\d{8}$")
_MARKED = re.compile(r"(?i)[(\[]?(pending|pendiente|vorgemerkt)[)\]]?(?: ?[-:*] |[:*]|(?<=[)\]]))")


@dataclass
class Sorted:
    """A table's lines by kind. Each row has a date, even where the file leaves it out."""

    rows: list[Line] = field(default_factory=list)
    pending: list[Line] = field(default_factory=list)
    #: Declined or cancelled.
    void: list[Line] = field(default_factory=list)
    #: Totals, balances and remarks.
    others: list[Line] = field(default_factory=list)
    #: The rows that were given the date of the one above, and lines left out that have an amount.
    undated: list[Line] = field(default_factory=list)
    unexplained: list[Line] = field(default_factory=list)


def _dated(line: Line, column: int, cell: str) -> Line:
    cells = [*line.cells, *[""] * (column + 1 - len(line.cells))]
    return Line(line.number, [*cells[:column], cell, *cells[column + 1 :]])


def _check_width(line: Line, grid: Grid, last: Column) -> None:
    """A separator in a text or a number that is not in quotes would shift the cells after it."""
    beyond = [cell for cell in line.cells[grid.width :] if cell]
    is_text = last.meanings & {"text", "payee"} and not figure(line.cell(last.at))
    if beyond and not is_text:
        raise StatementError(
            f"Line {line.number} has {len(line.cells)} cells where the table has {grid.width}."
            f" A cell with a “{grid.separator}” in it must be in quotation marks."
        )


def sorted_lines(
    grid: Grid, columns: Sequence[Column], dates: Sequence[Column], parse: Parse
) -> Sorted:
    """Sorts the table's body. Raises StatementError for a row that cannot be read."""
    found, main = Sorted(), dates[0]
    money = [
        c.at for c in columns if c.is_numeric and c not in dates and "balance" not in c.meanings
    ]
    states = [c.at for c in columns if "status" in c.meanings]
    # Without such a heading, a column of few words or the date's own cell may say "Pending".
    marks = [c.at for c in columns if c.at in states or len(c.values) <= 4 or c is main]
    wordy = [c.at for c in columns if not c.is_numeric and c not in dates]
    dated = [line.number for line in grid.body if parse(line.cell(main.at))]
    for line in grid.body:
        cell, texts = line.cell(main.at), [line.cell(at) for at in wordy]
        second = next((line.cell(c.at) for c in dates if parse(line.cell(c.at))), "")
        is_inside = dated[0] < line.number < dated[-1]
        prefixes = (marked[1] for text in texts if (marked := _MARKED.match(text)))
        if any(map(balance_named, texts)):
            found.others.append(line)
        elif any(is_word(line.cell(at), "void") for at in states):
            found.void.append(line)
        elif any(is_word(own, "pending") for own in (*map(line.cell, marks), *prefixes)) or (
            second and is_blank(cell) and "booked" in main.meanings
        ):
            found.pending.append(_dated(line, main.at, second))
        elif parse(cell) or (second and is_blank(cell)):
            _check_width(line, grid, columns[-1])
            found.rows.append(line if parse(cell) else _dated(line, main.at, second))
        elif not any(figure(line.cell(at)) for at in money) or _is_summary(line, cell, found):
            found.others.append(line)
        elif is_blank(cell) and found.rows and (is_inside or _continues(line, found)):
            found.undated.append(line)
            found.rows.append(_dated(line, main.at, found.rows[-1].cell(main.at)))
        elif is_inside or _LIKE_A_DATE.match(cell):
            raise StatementError(f"Line {line.number} has an amount, but “{cell[:40]}” is no date.")
        else:
            found.unexplained.append(line)
    return found


def _continues(line: Line, found: Sorted) -> bool:
    """Whether a line below the last date is a row, in a table that dates only a day's first."""
    return bool(found.undated) and line.number == found.rows[-1].number + 1


def _is_summary(line: Line, date_cell: str, found: Sorted) -> bool:
    if found.undated and is_blank(date_cell):  # "TOTAL WINE" is then a row like any other
        return any(is_word(cell, "total") for cell in line.cells)
    return bool(meanings_in(line.text) & _SUMMARY) and not _LIKE_A_DATE.match(date_cell)
