"""What an average per day, week, month or year is spread over."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from itertools import pairwise

import numpy as np

from beancount_rag.query.context import Context
from beancount_rag.query.grouping import covered, known_until
from beancount_rag.query.intervals import Span, spans_between
from beancount_rag.query.table import Table
from beancount_rag.query.values import Repeated, mapped, mask_of
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import counted

_YEAR = Decimal("365.25")
_DAYS = {"day": Decimal(1), "week": Decimal(7), "month": _YEAR / 12, "quarter": _YEAR / 4}
#: A year is said to have 52 weeks, and 90 days to be three months.
_NEARLY_WHOLE = Decimal("0.03")
#: In days, between two entries of one trip.
_LONGEST_PAUSE = 7


def _length(spans: Iterable[Span]) -> int:
    return sum(max((span.last - span.first).days + 1, 0) for span in spans)


def _by_length(days: int, interval: str, context: Context) -> Decimal:
    exact = days / _DAYS.get(interval.removeprefix("fiscal_"), _YEAR)
    if abs(exact - round(exact)) <= exact * _NEARLY_WHOLE:
        return Decimal(round(exact))
    if exact < 1:
        unit = interval.replace("_", " ")
        context.doubt(f"This is the total of {counted(days, 'day')}, and of no whole {unit}.")
    return max(exact, Decimal(1))


def _whole_spans(first: date, last: date, interval: str, table: Table) -> list[Span] | None:
    """The whole intervals of the period. None if it is not made of such, as "the past 90 days"."""
    context, asked = table.context, table.context.period or Period()
    ending = context.span(last, interval).last
    is_cut_short = asked.last is not None and asked.last < min(ending, known_until(table))
    starts_midway = asked.first and asked.first != context.span(asked.first, interval).first
    if interval in ("day", "week") or starts_midway or is_cut_short:
        return None
    spans = [*spans_between(first, last, interval, context.books.fiscal_year_end)]
    if context.stretches:
        runs = context.stretches
        spans = [s for s in spans if any(r.first <= s.first and s.last <= r.last for r in runs)]
        if _length(spans) != _length(runs):
            return None
    opened = context.opened
    whole = [span for span in spans if opened <= span.first and span.last <= last]
    for span in sorted({*spans} - {*whole}) if whole else ():
        context.note(f"The books have only part of {span.label}, so it is left out.")
    return whole or None


def _say(count: Decimal, interval: str, context: Context) -> None:
    unit = interval.replace("_", " ")
    context.note(
        f"Averaged over {counted(int(count), unit) if count % 1 == 0 else f'{count:.1f} {unit}s'}."
    )


def _stay(days: list[date], context: Context) -> tuple[date, date]:
    """A trip's own days. A flight booked weeks before is a cost of it, and no day of it."""
    breaks = [at for at in range(1, len(days)) if (days[at] - days[at - 1]).days > _LONGEST_PAUSE]
    stay = max((days[a:b] for a, b in pairwise([0, *breaks, len(days)])), key=len)
    if 2 * len(stay) <= len(days):
        return days[0], days[-1]
    if breaks:
        context.note(f"The days are those from {stay[0]} to {stay[-1]}. Other entries count too.")
    return stay[0], stay[-1]


def spread(table: Table, interval: str, *, is_trip: bool) -> tuple[Table, Decimal]:
    """The rows that count in an average per interval, and the number of intervals."""
    days, dates = covered(table), table.column("date")
    if not days or not dates:
        return table, Decimal(1)
    own = [*filter(None, Repeated.of(dates.values).compact().distinct)]
    if is_trip:
        days = _stay(sorted(own), table.context) if interval == "day" else (min(own), max(own))
    spans = None if is_trip else _whole_spans(*days, interval, table)
    whole = Period(*days)
    runs = [
        Span.of(run.period.within(whole)) for run in table.context.stretches or [Span.of(whole)]
    ]
    count = Decimal(len(spans)) if spans else _by_length(_length(runs), interval, table.context)
    _say(count, interval, table.context)
    if spans and not spans[0].first <= min(own) <= max(own) <= spans[-1].last:
        period = Period(spans[0].first, spans[-1].last)
        table = table.take(
            np.flatnonzero(mask_of(mapped(lambda d: d and d in period, dates.values)))
        )
    return table, count
