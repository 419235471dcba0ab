"""Figures and entries in words, as every form of a report shows them."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from pathlib import Path
from typing import NamedTuple

from babel.numbers import get_currency_precision, is_currency

from beancount_rag.ledger.books import Books
from beancount_rag.reflection import Citation
from beancount_rag.reports.report import Assumption, Cell, Figure, Report
from beancount_rag.text import money


@cache
def _smallest(unit: str) -> Decimal | None:
    return Decimal(10) ** -max(get_currency_precision(unit), 2) if is_currency(unit) else None


def _rounded(number: Decimal, unit: str) -> Decimal:
    """A national currency to its cents, so that a column lines up. Any other unit stays exact."""
    cent = _smallest(unit)
    return money.EXACT.plus(number.quantize(cent, ROUND_HALF_UP, money.EXACT)) if cent else number


def said(cell: Cell, unspoken: str = "") -> str:
    """A cell's value. An amount that is all in the currency `unspoken` is a bare number."""
    if not isinstance(cell, Figure):
        return cell or ""
    sign = "+" if cell.is_change and not cell.is_zero else "-"
    if cell.amounts is not None:
        numbers = {
            unit: f"{n if cell.is_estimate else _rounded(n, unit):{sign},f}"
            for unit, n in cell.amounts.items()
        }
        if [*numbers] == [unspoken]:
            return numbers[unspoken]
        return ", ".join(f"{number} {unit}" for unit, number in numbers.items())
    if cell.percent is not None:
        return f"{cell.percent:{sign},.1f}%"
    if cell.count is not None:
        return f"{cell.count:{sign},}"
    return str(cell.date or cell.text or "")


def is_numeric(cells: Sequence[Cell]) -> bool:
    """Whether a column is set to the right."""
    numbers = (isinstance(cell, Figure) and not (cell.text or cell.date) for cell in cells)
    return any(numbers) or not any(cells)


def subtitle(report: Report) -> str:
    """The ledger's title, the days, the currency and the day of the report."""
    first, last = report.period.first, report.period.last
    days = f"{first} to {last}" if first and last else str(report.period)
    parts = [report.books.options["title"], days, f"amounts in {report.currency}"]
    # Beancount's title for a ledger that has none.
    return " · ".join([*(part for part in parts if part != "Beancount"), f"as of {report.today}"])


def state(assumption: Assumption) -> str:
    """What the user did to an assumption: "dropped", "changed" or ""."""
    return "dropped" if assumption.is_dropped else "changed" if assumption.is_changed else ""


class Cited(NamedTuple):
    """The first entries of a figure, and how many it has in all."""

    citations: Sequence[Citation]
    total: int


def cited(figure: Figure, books: Books, most: int) -> Cited:
    """The first `most` entries of a figure."""
    evidence = figure.cite()
    if not evidence:
        return Cited((), 0)
    return Cited(evidence.citations(books, {}, most) if most else (), evidence.count(books))


def entry_amount(citation: Citation) -> str:
    """The sum of the postings that were counted, with Beancount's signs."""
    sums = money.total({p.units.currency: p.units.number} for p in citation.postings)
    return ", ".join(f"{money.plain(number):,f} {unit}" for unit, number in sums.items())


def entry_place(citation: Citation) -> str:
    """An entry's file name and line."""
    return f"{Path(citation.filename).name}:{citation.lineno}"
