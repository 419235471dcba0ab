"""Finds the periods that a question names."""

from __future__ import annotations

import re
from datetime import date

from beancount_rag.periods import period_of
from beancount_rag.reading.dates.mention import DateMention

__all__ = ["DateMention", "find_dates"]


def find_dates(
    text: str,
    today: date,
    fiscal_year_end: tuple[int, int] = (12, 31),
    default_year: int | None = None,
) -> list[DateMention]:
    """The years in normalised `text`, left to right."""
    return [
        DateMention(*found.span(), period_of(date(int(found[1]), 1, 1), "year"))
        for found in re.finditer(r"\bin (20[0-9]{2})(?![-\w])", text)
    ]
