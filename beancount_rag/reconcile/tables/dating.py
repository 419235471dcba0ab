"""Which columns hold the dates, and whether the day or the month comes first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from functools import cache

from beancount_rag.errors import StatementError, UnclearStatementError
from beancount_rag.reconcile.evidence import Evidence, clear_winner
from beancount_rag.reconcile.tables.columns import Column
from beancount_rag.reconcile.tables.days import (
    ORDERS,
    Days,
    bare_days_of,
    days_in,
    days_of,
    is_sorted,
    likely_orders,
)
from beancount_rag.reconcile.tables.grid import MONEY, Grid, Line

Parse = Callable[[str], Days]


def _merit(column: Column, parse: Parse) -> tuple[object, ...]:
    """The day on which the bank booked the row is the one that its balances go by."""
    read = [days for cell in column.filled[:500] if (days := parse(cell))]
    orders = [order for order in ORDERS if all(order in days for days in read)]
    own = column.meanings
    return (
        "named" in own,
        2 * len(column.filled) >= len(column.cells),
        len(column.values) > 1,
        "booked" in own,
        "value" not in own,
        "date" in own,
        any(is_sorted([days[order] for days in read]) for order in orders),
        sum(days[orders[0]].toordinal() for days in read) / len(read) if orders else 0,
    )


def date_columns(grid: Grid, columns: Sequence[Column]) -> tuple[list[Column], Parse]:
    """The columns of dates, the best first, and the function that reads their cells."""
    titled = [day for line in grid.title for days in days_in(line.text) for day in days.values()]
    latest = max(titled, default=None)

    @cache
    def loosely(cell: str) -> Days:
        return days_of(cell) or bare_days_of(cell, latest)

    headed = [column for column in columns if "date" in column.meanings]
    # 20250304 may also be an amount or a number.
    others = [c for c in columns if not c.meanings & (MONEY | {"id", "ignore", "named", "balance"})]
    tries: list[tuple[Parse, list[Column]]] = [
        (days_of, headed),
        (loosely, [column for column in headed if "balance" not in column.meanings]),
        (days_of, others),
    ]
    for parse, among in tries:
        found = [column for column in among if column.share(parse) >= 0.25]
        if found:
            found += [c for c in others if c not in found and c.share(days_of) > 0.6]
            return sorted(found, key=lambda column: _merit(column, parse), reverse=True), parse
    if headed and headed[0].filled:
        raise StatementError(
            f"“{headed[0].filled[0][:40]}” in {headed[0].name} is no date with a day, a month and"
            " a year."
        )
    raise StatementError(
        "No column of dates was found. A statement is a table of dates and amounts in CSV,"
        " or an OFX or CAMT file."
    )


def fitting_orders(lines: Sequence[Line], columns: Sequence[int], parse: Parse) -> list[str]:
    """The orders that fit every date of the first column, and if possible of the others."""
    orders, witness = list(ORDERS), ""
    for column in columns:
        for line in lines:
            cell = line.cell(column)
            if not (days := parse(cell)):
                continue
            left = [order for order in orders if order in days]
            if not left and column == columns[0]:
                raise StatementError(
                    f"The dates are not all written one way: line {line.number} has “{cell}”,"
                    f" and {witness}."
                )
            if left and left != orders:
                orders, witness = left, f"line {line.number} has “{cell}”"
    return orders


def chosen_order(
    cells: Sequence[str],
    parse: Parse,
    orders: Sequence[str],
    amounts: Sequence[Iterable[Decimal]],
    evidence: Evidence,
    remembered: str | None,
    today: date,
) -> tuple[str, str]:
    """The order of a column's dates, and how it is known. `amounts` has each row's numbers."""
    read = {order: [parse(cell)[order] for cell in cells] for order in orders}
    if all(days == read[orders[0]] for days in read.values()):
        return orders[0], ""
    hits = {
        order: evidence.hits(
            ((day, n) for day, own in zip(days, amounts, strict=True) for n in own), signed=False
        )
        for order, days in read.items()
    }
    if winner := clear_winner(hits):
        return winner, "the books agree"
    if remembered and remembered in orders:
        return remembered, "as before"
    if len(likely := likely_orders(read, cells[0], today)) == 1:
        return likely[0], "no other order gives likely dates"
    at = next((at for at in range(len(cells)) if len({read[o][at] for o in likely}) > 1), None)
    if at is None:
        return likely[0], ""
    choices = {order: f"{read[order][at].day} {read[order][at]:%B %Y}" for order in likely}
    raise UnclearStatementError(f"Which day is “{cells[at]}”?", "dates", choices)
