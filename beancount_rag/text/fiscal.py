"""Fiscal years, numbered as Fava numbers them."""

from __future__ import annotations

from functools import lru_cache

from beancount_rag.text.periods import ONE_DAY, Period

#: By currency: the month and day on which a personal tax year begins, where not in January.
TAX_YEAR_STARTS = {
    "GBP": (4, 6),
    **dict.fromkeys(("AUD", "PKR", "BDT"), (7, 1)),
    **dict.fromkeys(("NZD", "INR", "HKD"), (4, 1)),
    "ZAR": (3, 1),
}


@lru_cache(maxsize=1024)
def fiscal_year(number: int, year_end: tuple[int, int]) -> Period | None:
    """The days of FY`number`, unless they run off the calendar."""
    from fava.util.date import FiscalYearEnd, get_fiscal_period  # it imports Flask

    try:
        first, after = get_fiscal_period(number, FiscalYearEnd(*year_end))
    except ValueError:
        return None
    return Period(first, after - ONE_DAY) if first and after else None
