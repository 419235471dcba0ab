"""An answer as CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from beancount_rag.ask.answer import Answer

Cell = str | Decimal | int | date | None

_DETAILS = ("date", "count", "percent", "text")
_POSTING_COLUMNS = (
    *("date", "payee", "narration", "account", "amount", "currency"),
    *("filename", "lineno", "counted"),
)

# Where a spreadsheet splits cells at semicolons or tabs, a cell also begins after one of those.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[-=+@＝＋－＠])|^(?=[\t\r])""")


def _written(cell: Cell) -> str:
    """Only text can be a formula, so a negative amount stays a number."""
    if isinstance(cell, str):
        return _FORMULA.sub(r"\1'", cell)
    return "" if cell is None else f"{cell:f}" if isinstance(cell, Decimal) else str(cell)


def csv_text(lines: Iterable[Iterable[Cell]]) -> str:
    """CSV in which no text can run as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_written, line) for line in lines)
    return text.getvalue()


def entry_text(entry: Any) -> str:
    """What an entry of any kind says, apart from its date and payee."""
    if hasattr(entry, "postings"):
        return str(entry.narration or "")
    fields = ("account", "type", "currency", "amount", "comment", "description", "filename")
    parts = [str(getattr(entry, name)) for name in fields if getattr(entry, name, None) is not None]
    return " ".join([type(entry).__name__.lower(), *parts])


def entry_words(entry: Any) -> str:
    """An entry's payee and what it says, as "payee | narration"."""
    return " | ".join(filter(None, [getattr(entry, "payee", ""), entry_text(entry)]))


def row_table(answer: Answer) -> list[list[Cell]]:
    """A heading, then the rows, with a column for each commodity, and for each side in it."""
    rows = answer.rows
    extras = [key for key in _DETAILS if any(getattr(r, key) is not None for r in rows)]
    currencies = list(dict.fromkeys(currency for row in rows for currency in row.amounts))
    group = answer.reading and answer.reading.group
    sides = [(label, unit) for label in rows[0].sides for unit in currencies] if rows else []
    table: list[list[Cell]] = [[group or "label", *extras, *currencies, *map(" ".join, sides)]]
    for row in rows:
        details = [getattr(row, key) for key in extras]
        beside = [row.sides[label].get(unit) for label, unit in sides]
        table.append([row.label, *details, *map(row.amounts.get, currencies), *beside])
    return table


def _postings(answer: Answer) -> Iterator[list[Cell]]:
    yield [*_POSTING_COLUMNS]
    for citation in answer.entries:
        entry = citation.entry
        said = [entry.date, getattr(entry, "payee", None), entry_text(entry)]
        place: list[Cell] = [citation.filename, citation.lineno]
        postings = getattr(entry, "postings", ())
        for posting in postings:
            units = [getattr(posting.units, part, None) for part in ("number", "currency")]
            counted = "yes" if posting in citation.postings else "no"
            yield [*said, posting.account, *units, *place, counted]
        if not postings:
            yield [*said, None, None, None, *place, None]


def _headline(answer: Answer) -> list[list[Cell]]:
    yes = None if answer.yes is None else "yes" if answer.yes else "no"
    cells: dict[str, Cell] = {"answer": answer.text, "status": answer.status}
    cells |= {"name": answer.name, "date": answer.date, "yes": yes}
    cells |= {"count": answer.count, "percent": answer.percent, **(answer.amounts or {})}
    filled = {name: cell for name, cell in cells.items() if cell is not None}
    return [list(filled), list(filled.values())]


def to_csv(answer: Answer) -> str:
    """All the answer's rows, or else its entries (a line a posting), or else its headline."""
    if answer.whole:
        rows, entries = answer.whole()
        answer = replace(answer, rows=rows, entries=entries)
    table = row_table if answer.rows else _postings if answer.entries else _headline
    return csv_text(table(answer))
