"""Rules for a length of time that lies next to another period, or ends with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from dateutil.relativedelta import relativedelta

from beancount_rag.text.dates.fiscal_years import ending_in
from beancount_rag.text.dates.reading import Question, Reading
from beancount_rag.text.dates.relative import durations
from beancount_rag.text.dates.yearless import unit_at
from beancount_rag.text.periods import ONE_DAY, STEPS, Period

Reader = Callable[[int], list[Reading]]  # the periods that start at a token


def spans(q: Question, at: int, read: Reader) -> Iterator[Reading]:
    """Every such reading at token `at`. `read` gives the periods that start at a token."""
    yield from _next_to(q, at, read)
    yield from _ending_with(q, at, read)


def quarter_ending(q: Question, month: Reading) -> Reading | None:
    """The September quarter is the one that ends with September."""
    end = month.end + 1
    if month.kind != "month" or q.word(month.end) not in ("quarter", "qtr"):
        return None
    quarter = month.mapped(partial(_beside, "", STEPS["quarter"]))
    return Reading(end, quarter.periods, "part", quarter.placers, month.year)


def _next_to(q: Question, at: int, read: Reader) -> Iterator[Reading]:
    """The month before March, the twelve months ending June 2024."""
    lengths = [*durations(q, at), *((1, grain, end) for grain, end in unit_at(q, at))]
    # In "$50 a month before 2020" and "by year after 2020" the unit is no period.
    definite = q.follows(at, "article") or q.number(at, 999) or at == 0
    for count, grain, stop in lengths:
        sides = [found for found in q.find(stop, "bound") if found[0] in ("before", "after")]
        for side, start in q.find(stop, "ending") + (sides if definite else []):
            for other in read(q.skip(start, "during", "lead")):
                yield from _span(other, partial(_beside, side, STEPS[grain] * count))


def _ending_with(q: Question, at: int, read: Reader) -> Iterator[Reading]:
    """The fiscal year ended June 30, nine months to December, 截至9月的十二个月."""
    for unit, stop in q.find(at, "fiscal"):
        for _, start in q.find(stop, "ending") + q.find(stop, "ending_to"):
            for other in read(q.skip(start, "during", "lead")):
                if other.kind in ("day", "month") or q.past(stop, "ending"):
                    yield from _span(other, partial(_fiscal_ending, q, unit))
    # Not "$50 a month to June", nor "compare the quarter to June".
    definite = at == 0 or q.follows(at, "article")
    lengths = [found for found in durations(q, at) if found[0] > 1]
    lengths += [(1, grain, end) for grain, end in unit_at(q, at) if definite and grain != "day"]
    for count, grain, stop in lengths if not q.compares else ():
        for _, start in q.find(stop, "ending_to"):
            for other in read(start):
                dated = other.kind in ("day", "month") or other.edge == "end"
                if dated and (not other.weak or q.ends_clause(other.end)):
                    yield from _span(other, partial(_beside, "", STEPS[grain] * count))
    for other in read(q.past(at, "bound")) if q.word(at) == "截" else ():
        start = other.end + (q.word(other.end) == "的")
        for count, grain, end in durations(q, start):
            length = STEPS[grain] * count
            yield from _span(replace(other, end=end), partial(_beside, "", length))
        for unit, end in q.find(start, "fiscal"):
            yield from _span(replace(other, end=end), partial(_fiscal_ending, q, unit))


def _span(other: Reading, place: Callable[[Period], Period | None]) -> Iterator[Reading]:
    placed = other.mapped(place)
    if placed.periods:
        yield Reading(placed.end, placed.periods, placers=placed.placers)


def _fiscal_ending(q: Question, unit: str, period: Period) -> Period | None:
    """A stated last day counts even if the books close on another."""
    if unit == "quarter":
        return _beside("", STEPS["quarter"], period)
    return ending_in(q, unit, period) or _beside("", STEPS["year"], period)


def _beside(side: str, length: relativedelta, period: Period) -> Period | None:
    """The `length` before or after a period, or else the one that ends with it."""
    if period.first is None or period.last is None:
        return None
    after = period.last + ONE_DAY
    if side == "after":
        return Period(after, after + length - ONE_DAY)
    stop = period.first if side == "before" else after
    return Period(stop - length, stop - ONE_DAY)
