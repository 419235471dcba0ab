"""The days that a request is about."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta

from beancount_rag.errors import QueryError, ReportError
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.intervals import resolved
from beancount_rag.reports.request import ForecastRequest

#: The most days that a forecast reaches.
FARTHEST = 730
#: Books that are more days behind are forecast from their own last day, and not from today.
_LONG_BEHIND = 92
#: What is spent must not be missed for so many days afterwards.
_AFTERWARDS = timedelta(90)
_DAYS = {"due": 30, "runway": FARTHEST}


@dataclass(frozen=True)
class Horizon:
    """The days of a forecast."""

    #: The day that "the next 30 days" count from.
    now: date
    #: The days asked about, and how far the forecast goes for them.
    first: date
    last: date
    end: date


def _asked(request: ForecastRequest, now: date, context: Context) -> tuple[date, date]:
    usual = timedelta(request.days or _DAYS.get(request.question or "", 90))
    if not request.period:
        return now, now if request.amount is not None and not request.days else now + usual
    try:
        span = resolved(tree.When(request.period), now, context.books.fiscal_year_end)
    except QueryError as error:
        raise ReportError(f"“{request.period[:60]}”: {error}.") from error
    first = max(span.period.first or now, now)
    if (first - now).days > FARTHEST:
        return first, first
    return first, span.period.last or first + usual


def horizon_of(request: ForecastRequest, start: date, context: Context) -> Horizon:
    """The days asked of books kept up to `start`. Raises ReportError for any out of reach."""
    today = context.today
    if not 10 < start.year <= today.year < date.max.year - 20:
        raise ReportError(f"There is no forecast from {start}.")
    now = today if (today - start).days <= _LONG_BEHIND else start
    first, last = _asked(request, now, context)
    if last < first:
        raise ReportError(f"“{request.period}” is over. A forecast is of the days from {now} on.")
    if last > (limit := now + timedelta(FARTHEST)):
        behind = "" if now == today else f", as the books end on {start}"
        raise ReportError(f"A forecast reaches two years ahead, which is {limit}{behind}.")
    end = max(last, first + _AFTERWARDS) if request.amount is not None else last
    return Horizon(now, first, last, max(end, start + timedelta(1)))
