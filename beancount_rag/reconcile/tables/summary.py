"""The balances and the period that a table states above, below or among its rows."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from beancount_rag.reconcile.statement import Statement
from beancount_rag.reconcile.tables.days import days_in, days_of
from beancount_rag.reconcile.tables.figures import figure, signed
from beancount_rag.reconcile.tables.grid import Line
from beancount_rag.reconcile.tables.words import is_word, meanings_in, plain

#: A period or a balance that is further than this from the rows is about something else.
_NEAR = timedelta(45)
_NOT_BOOKED = ("available", "verfugbar", "disponible", "limit", "average", "minimum")
#: As in "Balance on 31/03/2025 1,234.50 USD".
_AFTER_A_DAY = re.compile(r".*\d[-/.]\d\d?[-/.]\d{2,4} ")


def _number(line: Line, mark: str) -> Decimal | None:
    cells = (cell.rpartition(":")[2].strip() for cell in line.cells if not days_of(cell))
    figures = [one for cell in cells if (one := figure(_AFTER_A_DAY.sub("", cell[:200], 1)))]
    figures = [one for one in figures if not one.digits.isdigit()] or figures
    number = signed(figures[-1:], mark)[0] if figures else None
    is_overdrawn = any(is_word(cell, "outward") for cell in line.cells if cell != "-")
    return -abs(number) if number and is_overdrawn else number


def _days(line: Line, order: str) -> list[date]:
    return [days[order] for days in days_in(" | ".join(line.cells)) if order in days]


def _balances(
    lines: Sequence[Line], mark: str, order: str, first: date, last: date
) -> Iterator[tuple[str, Decimal, date | None]]:
    for line in lines:
        meanings, words = meanings_in(line.text), plain(line.text)
        number = _number(line, mark) if meanings & {"opening", "closing", "balance"} else None
        if number is None or any(word in words for word in _NOT_BOOKED):
            continue
        day = max(_days(line, order), default=None)
        if "opening" in meanings:
            kind = "opening"
        elif "closing" in meanings or "new balance" in words:
            kind = "closing"
        else:  # without its day it may be today's
            kind = "" if day is None else "opening" if day < first else "closing"
        low, high = (first - _NEAR, first) if kind == "opening" else (last, last + _NEAR)
        if kind and (day is None or low <= day <= high):
            yield kind, number, day


def with_summary(statement: Statement, lines: Sequence[Line], mark: str, order: str) -> Statement:
    """The statement with the period and the balances that these lines, no rows, state."""
    first, last = statement.rows[0].date, statement.rows[-1].date
    for line in lines:
        days = _days(line, order)
        if len(days) == 2 and first - _NEAR <= days[0] <= first and last <= days[1] <= last + _NEAR:
            statement = replace(statement, first=days[0], last=days[1])
    if statement.balance_sign:
        return statement
    stated: dict[str, list[tuple[Decimal, date | None]]] = {"opening": [], "closing": []}
    for kind, number, day in _balances(lines, mark, order, first, last):
        stated[kind].append((number, day))
    # Several are those of pages, and which is the statement's own cannot be told.
    if len({number for number, _ in stated["opening"]}) == 1:
        statement = replace(statement, opening=stated["opening"][0][0])
    if len({number for number, _ in stated["closing"]}) == 1:
        number, day = stated["closing"][0]
        statement = replace(statement, closing=number, closing_day=day)
    return statement
