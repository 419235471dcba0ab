"""Fava's pure helpers, so that fiscal years and budgets mean the same here as there."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from beancount.core import data
from beancount.utils.encryption import is_encrypted_file
from fava.beans.load import load_uncached
from fava.core.budgets import BudgetDict, calculate_budget, parse_budgets
from fava.core.fava_options import parse_options
from fava.util.date import FiscalYearEnd, parse_date

from beancount_rag.periods import ONE_DAY, Period

__all__ = ["BudgetDict", "budgeted", "budgets_of", "fiscal_period", "fiscal_year_end", "load"]


def load(path: str) -> tuple[Any, Any, Any]:
    """Entries, errors and options. Beancount's own cache would write beside the ledger."""
    return load_uncached(path, is_encrypted=is_encrypted_file(path))


def fiscal_year_end(customs: Sequence[data.Custom]) -> tuple[int, int]:
    end = parse_options(customs)[0].fiscal_year_end  # type: ignore[arg-type]
    return end.month, end.day


def fiscal_period(name: str, year_end: tuple[int, int]) -> Period | None:
    """The days of "FY2024" or "FY2024-Q1"."""
    first, after = parse_date(name, FiscalYearEnd(*year_end))
    return Period(first, after - ONE_DAY) if first and after else None


def budgets_of(customs: Sequence[data.Custom]) -> BudgetDict:
    return dict(parse_budgets(customs)[0])  # type: ignore[arg-type]


def budgeted(budgets: BudgetDict, account: str, first: date, last: date) -> dict[str, Decimal]:
    """Fava adds budgets up day by day, so the sum is rounded to shed the residue."""
    total = calculate_budget(budgets, account, first, last + ONE_DAY)
    return {currency: round(number, 2) for currency, number in total.items()}
