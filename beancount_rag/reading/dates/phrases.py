"""Rules for whole phrases: a period with its preposition, an open period, a range."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial

from beancount_rag.periods import ONE_DAY, STEPS, Period
from beancount_rag.reading.dates.calendars import Year
from beancount_rag.reading.dates.composite import Periods
from beancount_rag.reading.dates.numbers import is_han_numeral
from beancount_rag.reading.dates.numeric import stated_years
from beancount_rag.reading.dates.reading import Question, Reading, distinct
from beancount_rag.reading.dates.tokens import is_han
from beancount_rag.reading.dates.yearless import day_number


class Phrases:
    def __init__(self, q: Question) -> None:
        self.q = q
        self.periods = Periods(q)
        self._compares = any("compare" in tags for tags in q.starting.values())

    def longest(self, at: int) -> Reading | None:
        """The phrase at token `at` that takes in the most words."""
        q = self.q
        if not q.opens(at) or (is_han_numeral(q.word(at)) and is_han_numeral(q.word(at - 1))):
            return None
        found = list(self._bare(at, cue=""))
        for tag in ("during", "lead"):
            for _, start in q.find(at, tag):
                found += self._bare(start, cue=tag)
        for _, start in q.find(at, "every"):
            found += [Reading(r.end, kind="ignored") for r in self.periods.at(start) if not r.year]
        closed = (reading for reading in found if q.closes(reading.end))
        return max(closed, key=lambda reading: reading.end, default=None)

    def _bare(self, at: int, cue: str) -> Iterator[Reading]:
        q = self.q
        yield from self._ranges(at)
        yield from self._bounded(at)
        for reading in self.periods.at(at):
            if reading.weak and not self._is_supported(at, reading, cue):
                continue
            if end := q.past(reading.end, "so_far") or q.past(reading.end, "to_date"):
                yield self._so_far(replace(reading, end=end))
            edge = {"start": "until", "end": "until"}.get(reading.edge)
            plain = _open(reading, edge) if edge else reading
            yield replace(plain, end=q.skip(reading.end, "possessive"))
        for tag in ("so_far", "to_date"):
            for _, start in q.find(at, tag):
                for reading in self.periods.at(q.past(start, "during") or q.skip(start, "lead")):
                    if not reading.weak and (tag == "to_date" or self._is_running(reading)):
                        yield self._so_far(reading)

    def _is_running(self, reading: Reading) -> bool:
        return bool(reading.periods) and self.q.today in reading.periods[0]

    def _so_far(self, reading: Reading) -> Reading:
        """ "This year so far" ends today; "last year to date" on this day a year ago."""
        q = self.q
        until_today = reading.mapped(partial(_until, last=q.today))
        if reading.kind == "year" and reading.periods and not self._is_running(reading):
            whole = reading.periods[0]
            days = (q.today + STEPS["year"] * offset for offset in range(-30, 2))
            same_day = next((day for day in days if day in whole), None)
            if same_day and q.word(reading.end - 1) in ("ytd", "date") or not until_today.periods:
                periods = distinct([_until(whole, same_day or q.today), *until_today.periods])
                return Reading(reading.end, periods or reading.periods)
        return replace(until_today, kind="other") if until_today.periods else reading

    def _is_supported(self, at: int, reading: Reading, cue: str) -> bool:
        """Whether the words around a doubtful date, such as "may" or "2000", make it one."""
        q, end = self.q, reading.end
        if cue == "during":
            return True
        if reading.kind not in ("month", "season") or q.follows(at, "pronoun"):
            return False
        if q.past(q.skip(at, "article"), "also_verb"):
            return bool(cue and q.ends_clause(end) and q.past(at, "article"))
        if q.past(end, "topic") or q.word(end) == "'":
            return True
        after = q.past(end, "list") or (end + 1 if q.word(end) == "," else 0)
        if after and any(r.kind == reading.kind for r in self.periods.at(after)):
            return True
        if q.word(at - 1) in ("at", "on", "to", "buy", "bought", "the", "el", "del", "به"):
            return False
        capital = q.text[slice(*q.span(at, end))] == "May" and not q.ends_clause(at - 1)
        return capital or q.ends_clause(end) or bool(cue and q.past(end, "list"))

    def _bounded(self, at: int) -> Iterator[Reading]:
        """Since June, before 2024, 3月以来, from May onwards."""
        q = self.q
        for side, start in q.find(at, "bound"):
            for reading in self.periods.at(start):
                # Not the amounts in "up to 2000" and "rose by 1999", nor "by summer camp".
                doubtful = side == "until" and not q.ends_clause(reading.end)
                if reading.weak and (doubtful or (side == "until" and reading.kind == "year")):
                    continue
                end = q.skip(reading.end, "so_far")
                repeated = [stop for also, stop in q.find(end, "bound_after") if also == side]
                yield replace(_open(reading, side), end=max([end, *repeated]))
        start = at + 1 if q.word(at) == "到" else q.skip(at, "from")
        comparative = q.word(at - 1).endswith("تر") or q.word(at - 1) == "بیش"
        for reading in self.periods.at(start):
            for side, end in q.find(reading.end, "bound_after"):
                # 前五 is "top five", and 后 also starts 后勤.
                if not (end == reading.end + 1 and q.word(end - 1) == "前" and q.number(end, 999)):
                    yield replace(_open(reading, side), end=end)
            if start > at and q.word(reading.end) == "on" and q.ends_clause(reading.end + 1):
                yield replace(_open(reading, "since"), end=reading.end + 1)
            if q.word(at) == "از" and not comparative and not reading.weak:
                yield _open(reading, "since")

    def _ranges(self, at: int) -> Iterator[Reading]:
        q = self.q
        openers = [("", at)] + [
            (tag, end) for tag in ("from", "between") for _, end in q.find(at, tag)
        ]
        openers += [(side, end) for side, end in q.find(at, "bound") if side in ("since", "after")]
        for opener, start in openers:
            for left in self.periods.at(start):
                for side, second in self._joints(opener, left):
                    for right in self._right_ends(left, second):
                        doubtful = left.weak and right.weak and (not opener or left.kind != "month")
                        if left.weak != right.weak and left.kind != right.kind and not opener:
                            continue
                        if not doubtful:
                            yield from self._range(left, right, opener, side)

    def _joints(self, opener: str, left: Reading) -> Iterator[tuple[str, int]]:
        """How the range is closed, and where its second end starts."""
        q = self.q
        # "Compare March to April" names two periods.
        if opener or not (self._compares and q.word(left.end) in ("to", "a")):
            yield from (("until", end) for _, end in q.find(left.end, "to"))
        if end := q.past(left.end, "and"):
            closed = any(q.past(r.end, "range_end") for r in self.periods.at(end))
            if opener == "between" or (closed and is_han(q.word(left.end))):
                yield "until", end
        if opener in ("since", "after"):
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

    def _range(self, left: Reading, right: Reading, opener: str, side: str) -> Iterator[Reading]:
        q = self.q
        end = q.skip(right.end, "range_end")
        inferred = bool(left.placers and right.placers)
        if any(r.kind == "day" and not r.periods for r in (left, right)):
            yield Reading(end)  # one end is an impossible date
            return
        left, right = _in_order(left, right)
        if not (left.periods and right.periods):
            return
        starts = _open(left, "after" if opener == "after" else "since").periods
        stops = _open(right, side).periods
        # Two ambiguous ends are written in the same order, so their readings pair up.
        pairs = zip(starts * len(stops), stops * len(starts), strict=True)
        spans = [_until(start, stop.last) for start, stop in pairs]
        parts = left.periods[0], right.periods[0]
        ordered = (parts[0].first or date.min) <= (
            parts[1].first or date.max
        ) or left.kind != right.kind
        ambiguous = len(starts) > 1 or len(stops) > 1
        periods = distinct(spans) if (spans[0] and ordered) or ambiguous else ()
        if not periods:
            return
        if inferred and q.default_year is None and (parts[1].first or date.min) > q.today:
            periods += (periods[0].earlier("year"),)
        year = right.year or left.year
        yield Reading(
            end, periods, parts=parts, year_inferred=inferred, year=None if inferred else year
        )


def _until(period: Period, last: date | None) -> Period | None:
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


def _open(reading: Reading, side: str) -> Reading:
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
    kind = "part" if reading.kind != "year" and reading.year else "other"
    return replace(
        reading.mapped(opened), kind=kind, edge="", parts=(), point=None, earlier=earlier
    )
