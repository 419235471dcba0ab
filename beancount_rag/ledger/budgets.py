"""The directives behind Fava's budgets."""

from __future__ import annotations

from typing import Any

from beancount.core import data
from beancount.core.amount import Amount

from beancount_rag.ledger.books import Books

#: The interval of the query language for each word that Fava accepts in a budget.
INTERVALS = {
    "daily": "day",
    "weekly": "week",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
}


def directive_of(budget: Any, books: Books) -> data.Custom:
    """The entry that set one of `books.budgets`."""

    def by_content() -> dict[tuple[object, ...], data.Custom]:
        return {
            (entry.values[0].value, entry.date, *entry.values[2].value): entry
            for entry in books.of_type(data.Custom)
            if entry.type == "budget" and entry.values[2:]
            if isinstance(entry.values[2].value, Amount)
        }

    key = budget.account, budget.date_start, budget.number, budget.currency
    return books.derived("budget directives", by_content)[key]


def interval_name(budget: Any, books: Books) -> str:
    """One of INTERVALS' keys. Fava's own label for it is in the language of the browser."""
    written = str(directive_of(budget, books).values[1].value).lower()
    return next((word for word, name in INTERVALS.items() if written in (word, name)), "monthly")
