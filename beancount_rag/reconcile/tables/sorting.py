"""Sorts a table's lines into rows, pending rows, balances and the rest. No amount is lost."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from beancount_rag.errors import StatementError
from beancount_rag.reconcile.tables.columns import Column
from beancount_rag.reconcile.tables.dating import Parse
from beancount_rag.reconcile.tables.figures import figure, is_blank
from beancount_rag.reconcile.tables.grid import Grid, Line
from beancount_rag.reconcile.tables.sections import dated_totals, pending_section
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
    #: The rows under other headings, by whether they are in a pending section.
    apart: list[Line] = field(default_factory=list)
    pending_apart: list[Line] = field(default_factory=list)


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


def _sizes(line: Line, columns: Sequence[Column]) -> set[str]:
    figures = (figure(line.cell(column.at)) for column in columns)
    return {one.digits for one in figures if one and one.digits.strip("0.,")}


def _stated_balances(
    body: Sequence[Line],
    columns: Sequence[Column],
    money: Sequence[Column],
    balances: Sequence[Column],
    dated: Sequence[int],
) -> set[int]:
    """The lines that state a balance, and are no payment with the reference "Final balance"."""
    wordy, has_date = [c for c in columns if not c.is_numeric], set(dated)
    kinds = {
        line.number: k for line in body for c in wordy if (k := balance_named(line.cell(c.at)))
    }
    counts, rows = Counter(kinds.values()), [number for number in dated if number not in kinds]

    def is_payment(line: Line) -> bool:
        if line.number not in has_date or not (sizes := _sizes(line, money)):
            return False
        texts = (line.cell(c.at) for c in wordy if c.meanings & {"payee", "text"})
        if any(not is_blank(text) and not meanings_in(text) & _SUMMARY for text in texts):
            return True
        is_inside = bool(rows) and rows[0] < line.number < rows[-1]
        is_alone = is_inside and counts[kinds[line.number]] == 1
        after = _sizes(line, balances)
        return len(sizes) == 1 and (after != sizes if after else is_alone)

    return {line.number for line in body if line.number in kinds and not is_payment(line)}


def _unbooked(
    body: Sequence[Line],
    columns: Sequence[Column],
    main: Column,
    balances: Sequence[Column],
    section: set[int],
) -> dict[int, str]:
    """The lines that are "void", or "pending" and not counted in the running balance."""
    states = [c.at for c in columns if "status" in c.meanings]
    # Without such a heading, a column of few words or the date's own cell may say "Pending".
    few = [c.at for c in columns if len(c.values) <= 4 and not c.meanings & {"payee", "text"}]
    marks, wordy = {*states, *few, main.at}, [c.at for c in columns if not c.is_numeric]
    found = {}
    for line in body:
        prefixes = (marked[1] for at in wordy if (marked := _MARKED.match(line.cell(at))))
        if any(is_word(line.cell(at), "void") for at in states):
            found[line.number] = "void"
        elif line.number in section or any(
            is_word(own, "pending") for own in (*map(line.cell, marks), *prefixes)
        ):
            found[line.number] = "pending"
    live = (line for line in body if found and found.get(line.number) != "void")
    stated = [(line.number, own) for line in live if (own := _sizes(line, balances))]
    booked = [number for number, _ in stated if number not in found]
    for (_, above), (number, own), (_, below) in zip(stated, stated[1:], stated[2:], strict=False):
        if booked and booked[0] < number < booked[-1] and own not in (above, below):
            found.pop(number, None)
    return found


def sorted_lines(
    grid: Grid, columns: Sequence[Column], dates: Sequence[Column], parse: Parse
) -> Sorted:
    """Sorts the table's body. Raises StatementError for a row that cannot be read."""
    found, main = Sorted(), dates[0]
    rest = [column for column in columns if column not in dates]
    balances = [c for c in rest if c.is_numeric and "balance" in c.meanings]
    money = [c for c in rest if c.is_numeric and c not in balances]
    dated = [line.number for line in grid.body if parse(line.cell(main.at))]
    stated = _stated_balances(grid.body, rest, money, balances, dated)
    section = pending_section(grid)
    unbooked, is_footer = _unbooked(grid.body, rest, main, balances, section), False
    for line in grid.apart:
        (found.pending_apart if line.number in section else found.apart).append(line)
    for line in grid.body:
        cell, state = line.cell(main.at), unbooked.get(line.number)
        second = next((line.cell(c.at) for c in dates if parse(line.cell(c.at))), "")
        is_inside = dated[0] < line.number < dated[-1]
        if line.number in stated:
            found.others.append(line)
        elif state == "void":
            found.void.append(line)
        elif state or (second and is_blank(cell) and "booked" in main.meanings):
            found.pending.append(_dated(line, main.at, second))
        elif parse(cell) or (second and is_blank(cell)):
            _check_width(line, grid, columns[-1])
            found.rows.append(line if parse(cell) else _dated(line, main.at, second))
        elif not any(figure(line.cell(c.at)) for c in money):
            found.others.append(line)
        elif _is_summary(line, cell, found):
            is_plain = not is_inside or _is_total(line) or "total" not in meanings_in(line.text)
            (found.others if is_plain else found.unexplained).append(line)  # "TOTAL WINE"
        elif is_blank(cell) and found.rows and (is_inside or _continues(line, found)):
            found.undated.append(line)
            found.rows.append(_dated(line, main.at, found.rows[-1].cell(main.at)))
        elif is_inside or _LIKE_A_DATE.match(cell):
            raise StatementError(f"Line {line.number} has an amount, but “{cell[:40]}” is no date.")
        else:
            (found.others if is_footer else found.unexplained).append(line)
        # The figures of a summary may be a line below its words.
        if line.number > dated[-1] and found.others[-1:] == [line]:
            is_footer = is_footer or bool(meanings_in(line.text) & _SUMMARY)
    totals = dated_totals(found.rows, rest)
    found.others = sorted([*found.others, *(row for row in found.rows if row.number in totals)])
    found.rows = [row for row in found.rows if row.number not in totals]
    return found


def _continues(line: Line, found: Sorted) -> bool:
    """Whether a line below the last date is a row, in a table that dates only a day's first."""
    return bool(found.undated) and line.number == found.rows[-1].number + 1


def _is_total(line: Line) -> bool:
    return any(is_word(cell, "total") for cell in line.cells)


def _is_summary(line: Line, date_cell: str, found: Sorted) -> bool:
    if found.undated and is_blank(date_cell):  # "TOTAL WINE" is then a row like any other
        return _is_total(line)
    return bool(meanings_in(line.text) & _SUMMARY) and not _LIKE_A_DATE.match(date_cell)
