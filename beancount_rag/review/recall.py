"""The confirmed readings that hold on a given day, as corrections."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

from beancount_rag.ask.judge.corrections import Correction
from beancount_rag.ledger.books import Books
from beancount_rag.store.readings import Remembered
from beancount_rag.text.dates import DateMention, find_dates
from beancount_rag.text.normalise import normalise


def _dates(row: Remembered, day: date, books: Books) -> list[list[DateMention]]:
    texts = map(normalise, (*row.history, row.question))
    return [find_dates(text, day, books.fiscal_year_end) for text in texts]


def recalled(rows: Iterable[Remembered], today: date, books: Books) -> dict[str, Correction]:
    """Dates that were given for "last month" would be wrong a month later, so they lapse."""
    return {
        row.id: Correction(row.key, row.accounts, row.period)
        for row in rows
        if not row.as_of or _dates(row, row.as_of, books) == _dates(row, today, books)
    }
