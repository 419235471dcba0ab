"""Rules for ranges, and the arithmetic of open periods."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from beancount_rag.text.dates.calendars import Year
from beancount_rag.text.dates.composite import Periods
from beancount_rag.text.dates.numeric import stated_years
from beancount_rag.text.dates.reading import Kind, Question, Reading, distinct
from beancount_rag.text.dates.tokens import is_han
from beancount_rag.text.dates.yearless import day_number
from beancount_rag.text.periods import ONE_DAY, Period


class Ranges:
    """Reads the ranges of one question."""

    def __init__(self, q: Question, periods: Periods) -> None:
        self.q = q
        self.periods = periods

    def at(self, at: int) -> Iterator[Reading]:
        """Every reading of a range that starts at token `at`."""
        q = self.q
        starts = [("", at)] + [
            (tag, end) for tag in ("from", "between") for _, end in q.find(at, tag)
        ]
        starts += [(side, end) for side, end in q.find(at, "bound") if side in ("since", "after")]
        for start_word, start in starts:
            for left in self.periods.at(start):
                for side, second in self._joints(start_word, left):
                    for right in self._right_ends(left, second):
                        doubtful = (
                            left.weak and right.weak and (not start_word or left.kind != "month")
                        )
                        if left.holiday and right.holiday and start_word:
                            doubtful = False
                        if left.weak != right.weak and left.kind != right.kind and not start_word:
                            continue
                        if not doubtful:
                            yield from self._range(left, right, start_word, side)

    def _joints(self, start_word: str, left: Reading) -> Iterator[tuple[str, int]]:
        """How the range is closed, and where its second end starts."""
        q = self.q
        # "Compare March to April" names two periods.
        if start_word or not (q.compares and q.word(left.end) in ("to", "a")):
            yield from (("until", end) for _, end in q.find(left.end, "to"))
        if end := q.past(left.end, "and"):
            closed = any(q.past(r.end, "range_end") for r in self.periods.at(end))
            if start_word == "between" or (closed and is_han(q.word(left.end))):
                yield "until", end
        if start_word in ("since", "after"):
            bounds = q.find(q.skip(left.end, "but"), "bound")
            yield from ((side, end) for side, end in bounds if side in ("before", "until"))

    def _right_ends(self, left: Reading, at: int) -> Iterator[Reading]:
        q = self.q
        found = self.periods.at(at)
        yield from found
        if end := q.past(at, "now"):
            yield Reading(end, (Period(q.today, q.today),), "day")
        day = day_number(q, q.skip(at, "article"))
        if day and left.kind == "day" and left.sibling and not any(r.kind == "day" for r in found):
            right = q.yearless(day[1], "day", left.sibling(day[0]))  # "May 3-10"
            first = left.periods[0].first if left.periods else None
            if first and (left.jalali or day[0] > first.day):
                yield right
                for year in stated_years(q, q.skip(day[1] + (q.word(day[1]) == ","), "of")):
                    if year.year:
                        yield right.in_year(year.year, year.end)

    def _range(
        self, left: Reading, right: Reading, start_word: str, side: str
    ) -> Iterator[Reading]:
        q = self.q
        end = q.skip(right.end, "range_end")
        if any(r.kind == "day" and not r.periods for r in (left, right)):
            yield Reading(end)  # one end is an impossible date
            return
        left, right = _written_like(left, right), _written_like(right, left)
        found = _joined(left, right, start_word, side, end)
        if not found.periods:
            return
        if left.placers and right.placers:
            periods = found.periods
            if q.default_year is None and (found.parts[1].first or date.min) > q.today:
                periods += (periods[0].earlier("year"),)  # the latest one that is over

            def range_in(year: Year) -> Reading:
                return _joined(left.in_year(year), right, start_word, side, end)

            found = replace(found, periods=periods, year=None, range_in=range_in)
        yield found


def _written_like(reading: Reading, other: Reading) -> Reading:
    """In "03/04 to 25/04" the second end shows that the day comes first in both."""
    if not (len(reading.day_first) == len(reading.periods) == 2 and len(other.day_first) == 1):
        return reading
    at = reading.day_first.index(other.day_first[0])
    return replace(reading, periods=(reading.periods[at],), placers=reading.placers[at : at + 1])


def _joined(left: Reading, right: Reading, start_word: str, side: str, end: int) -> Reading:
    """The range between two ends; without periods if they are the wrong way round."""
    left, right = _in_order(left, right)
    starts = open_period(left, "after" if start_word == "after" else "since").periods
    stops = open_period(right, side).periods
    if not (starts and stops):
        return Reading(end)
    # Two ambiguous ends are written in the same order, so their readings pair up.
    pairs = zip(starts * len(stops), stops * len(starts), strict=True)
    spans = [until(start, stop.last) for start, stop in pairs]
    if not spans[0] and not left.kind == right.kind == "day":
        return Reading(end)
    parts = left.periods[0], right.periods[0]
    return Reading(end, distinct(spans), parts=parts, year=right.year or left.year)


def until(period: Period, last: date | None) -> Period | None:
    """The period with another last day, or None if that comes before its first."""
    return Period(period.first, last) if last and (period.first or date.min) <= last else None


def _in_order(left: Reading, right: Reading) -> tuple[Reading, Reading]:
    """Both ends of a range with a year, so that the first comes no later than the second."""

    def first(reading: Reading) -> date | None:
        return reading.periods[0].first if reading.periods else None

    def ordered(one: Reading, other: Reading) -> bool:
        start, stop = first(one), other.periods[0].last if other.periods else None
        return bool(start and stop and start <= stop and one.periods != other.periods)

    if right.placers and (day := first(left)):
        year = left.year or Year(day.year)
        options = [right.in_year(year.plus(offset)) for offset in (0, 1)]
        return left, next((option for option in options if ordered(left, option)), options[0])
    if left.placers and (day := first(right)):
        year = right.year or Year(day.year)
        options = [left.in_year(year.plus(offset)) for offset in (0, -1)]
        return next((option for option in options if ordered(option, right)), options[0]), right
    return left, right


def open_period(reading: Reading, side: str) -> Reading:
    """The open period on one `side` of a reading."""

    def opened(period: Period) -> Period | None:
        first, last = reading.point or period.first, reading.point or period.last
        if reading.edge:
            first, last = period.first, period.last
        if first is None or last is None:
            return None
        if side in ("since", "after"):
            past_end = reading.edge == "end" or (side == "after" and reading.edge != "start")
            return Period(last + ONE_DAY if past_end else first, None)
        if side == "before" and reading.edge != "end":
            return Period(None, first - ONE_DAY)
        return Period(None, first if reading.edge == "start" else last)

    keeps_step = side == "until" or not reading.periods
    earlier = reading.earlier if keeps_step else None
    kind: Kind = "part" if reading.kind != "year" and reading.year else "other"
    return replace(
        reading.mapped(opened), kind=kind, edge="", parts=(), point=None, earlier=earlier
    )
