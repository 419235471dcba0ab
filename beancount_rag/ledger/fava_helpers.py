"""Fava's pure helpers, so that fiscal years and budgets mean the same here as there.

Each is imported when it is needed: `fava.core` takes a seventh of a cold question's time.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeAlias

from beancount.core import data
from beancount.core.amount import Amount
from fava.beans.load import load_uncached

from beancount_rag.text.periods import ONE_DAY

if TYPE_CHECKING:
    from fava.core.budgets import BudgetDict

Budgets: TypeAlias = "BudgetDict"
_LAST_BUDGET_DAY = date(9998, 12, 31)


def load(path: str) -> tuple[Any, Any, Any]:
    """Entries, errors and options. Beancount's own cache would write beside the ledger."""
    return load_uncached(path, is_encrypted=False)


class Layout:
    """Where Fava would insert a new entry, and how it would align it."""

    def __init__(self, customs: Sequence[data.Custom]) -> None:
        from fava.core.fava_options import parse_options

        self._options = parse_options(customs)[0]  # type: ignore[arg-type]

    @property
    def indent(self) -> int:
        """The spaces before a posting."""
        return self._options.indent

    def aligned(self, text: str) -> str:
        """An entry's text with its amounts in Fava's currency column."""
        from fava.core.misc import align

        return align(text, self._options.currency_column)

    def place(self, entry: Any, main_file: str) -> tuple[str, int | None]:
        """The file, and the line that the entry goes before. None is the file's end."""
        from fava.core.file import find_insert_position

        options = self._options
        file, index = find_insert_position(
            entry, options.insert_entry, options.default_file or main_file
        )
        return file, None if index is None else index + 1


def fiscal_year_end(customs: Sequence[data.Custom]) -> tuple[int, int]:
    """The month and day of Fava's `fiscal-year-end`, by default 31 December."""
    if not any("fiscal" in str(entry.values[:1]) for entry in customs):
        return 12, 31
    from fava.core.fava_options import parse_options

    end = parse_options(customs)[0].fiscal_year_end  # type: ignore[arg-type]
    return end.month, end.day


def budgets_of(customs: Sequence[data.Custom]) -> Budgets:
    """The budgets among these directives, by account."""
    # Fava's parser fails on a budget whose number has no currency.
    complete = [e for e in customs if len(e.values) > 2 and isinstance(e.values[2].value, Amount)]
    if not complete:
        return {}
    from fava.core.budgets import parse_budgets

    return dict(parse_budgets(complete)[0])  # type: ignore[arg-type]


def budgeted(budgets: Budgets, account: str, first: date, last: date) -> dict[str, Decimal]:
    """Fava adds budgets up day by day, so the sum is rounded to shed the residue."""
    from fava.core.budgets import calculate_budget

    total = calculate_budget(budgets, account, first, min(last, _LAST_BUDGET_DAY) + ONE_DAY)
    return {currency: round(number, 12) for currency, number in total.items()}
