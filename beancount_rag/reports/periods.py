"""The period that a report is about, and its name."""

from __future__ import annotations

import re
from datetime import date

from beancount_rag.errors import ReportError
from beancount_rag.query.context import Context
from beancount_rag.reports.runner import Runner
from beancount_rag.text.dates import find_dates
from beancount_rag.text.fiscal import TAX_YEAR_STARTS
from beancount_rag.text.normalise import normalise
from beancount_rag.text.periods import ONE_DAY, STEPS, Period, period_of

_LONGEST_TEXT = 100
#: Room for a year earlier, and for a year of bars before that.
_EARLIEST, _LATEST = date(1000, 1, 1), date(9990, 1, 1)
_SPLIT_YEAR = re.compile(
    r"(?:(?!tax |fy |the )(?P<country>[a-z ]+?) )??(?:tax year )?"
    r"(?P<first>[12]\d{3})[-/](?P<second>(?:\d\d){1,2})"
)
_COUNTRIES = {
    "GBP": ("uk", "united kingdom"),
    "AUD": ("au", "australia"),
    "PKR": ("pakistan",),
    "BDT": ("bangladesh",),
    "NZD": ("nz", "new zealand"),
    "INR": ("india",),
    "HKD": ("hk", "hong kong"),
    "ZAR": ("za", "south africa"),
}
_TAX_YEAR_STARTS = {name: TAX_YEAR_STARTS[own] for own in _COUNTRIES for name in _COUNTRIES[own]}


def _split_year(text: str, runner: Runner) -> Period | None:
    """A year such as 2024/25: a country's tax year, or else the ledger's fiscal year."""
    found = _SPLIT_YEAR.fullmatch(text)
    if not found or int(found["second"]) % 100 != (int(found["first"]) + 1) % 100:
        return None
    first, country = int(found["first"]), found["country"]
    if not country and runner.context.books.fiscal_year_end != (12, 31):
        return runner.context.span(date(first, 12, 31), "fiscal_year").period
    if country not in _TAX_YEAR_STARTS:
        raise ReportError(
            f"On which day does “{text}” begin? Name its country, as in “UK {first}/"
            f"{(first + 1) % 100:02}”, or its days, or set Fava's fiscal-year-end."
        )
    begins = date(first, *_TAX_YEAR_STARTS[country])
    return Period(begins, begins + STEPS["year"] - ONE_DAY)


def _read(text: str, runner: Runner) -> Period:
    """As a query writes a period, or else in words: "December 2025", "tax year 2024/25"."""
    try:
        return runner.span(text).period
    except ReportError:
        context, words = runner.context, normalise(text[:_LONGEST_TEXT])
        if split := _split_year(words.casefold(), runner):
            return split
        for found in find_dates(words, context.today, context.books.fiscal_year_end):
            is_whole = (found.start, found.end) == (0, len(words)) and ".." not in text
            if is_whole and found.period and not found.swappable:
                return found.period
        raise


def _closed(period: Period, context: Context) -> Period:
    """An open side ends where the books do."""
    last = period.last or max(context.books.last_day(context.today), period.first or date.min)
    first = period.first or min(context.opened, last)
    if first > context.today:
        raise ReportError(f"The period begins on {first}, which is after today, {context.today}.")
    if first < _EARLIEST or last > _LATEST:
        raise ReportError(
            f"A period must lie between the years {_EARLIEST.year} and {_LATEST.year}."
        )
    return Period(first, last)


def named_period(text: str, runner: Runner) -> Period:
    """The period that a text names, with both sides closed. Raises ReportError."""
    return _closed(_read(text.strip(), runner), runner.context)


def _latest_over(interval: str, context: Context) -> Period:
    """The latest one that is over, and that the books were kept for at least half of."""
    books = context.books
    day = books.last_day(context.today)
    span = context.span(day, interval)
    before = context.span(span.first - ONE_DAY, interval)
    is_young = day - span.first < span.last - day
    is_running = span.last >= context.today
    is_used = any(entry.date <= before.last for entry in books.transactions[:1])
    has_entries = is_used and books.last_day(before.last) >= before.first
    return (before if (is_running and is_used) or (is_young and has_entries) else span).period


def report_period(text: str | None, interval: str, runner: Runner) -> Period:
    """The one named, or else Fava's time filter, or else the latest `interval` that is over."""
    context = runner.context
    if text:
        period = named_period(text, runner)
        if runner.view.period not in (None, period):
            runner.note("The report's own period takes the place of Fava's time filter.")
    else:
        period = _closed(runner.view.period or _latest_over(interval, context), context)
    first, last = ends(period)
    kept = context.books.last_day(context.today)
    if last > context.today:
        runner.note(f"The period is not over. It counts up to {context.today}.")
    if kept < first:
        runner.doubt(f"The books end on {kept}, before this period.")
    elif (min(last, context.today) - kept).days > 31:
        runner.note(f"The books end on {kept}.")
    if last < context.opened:
        runner.doubt(f"The books begin in {context.opened:%B %Y}, after this period.")
    return period


def ends(period: Period) -> tuple[date, date]:
    """A period's first and last day."""
    return period.first or date.min, period.last or date.max


def day_of(day: date) -> Period:
    """The period of one day."""
    return Period(day, day)


def name_of(period: Period, runner: Runner) -> str:
    """December 2025, 2025-Q4, FY2025, or its first day to its last."""
    first, _ = ends(period)
    if period == period_of(first, "month"):
        return f"{first:%B %Y}"
    return runner.when(period).value.replace("..", " to ")
