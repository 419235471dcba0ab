"""Holidays whose day can be computed. Their names are also topics, as in "Christmas gifts"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial

from dateutil.easter import easter
from dateutil.relativedelta import MO, TH, relativedelta

from beancount_rag.text.dates.calendars import Year, named, week_of
from beancount_rag.text.dates.reading import Question, Reading, distinct
from beancount_rag.text.periods import ONE_DAY, Period, period_of

_FROM_NEW_YEAR = {
    "memorial": relativedelta(month=5, day=31, weekday=MO(-1)),
    "labor": relativedelta(month=9, weekday=MO(1)),
    "canadian_thanksgiving": relativedelta(month=10, weekday=MO(2)),
    "thanksgiving": relativedelta(month=11, weekday=TH(4)),
}
_SOON = 60 * ONE_DAY
_THURSDAY, _SUNDAY = 3, 6


def holidays(q: Question, at: int) -> Iterator[Reading]:
    """The holiday at token `at`, and its week or weekend where the words go on so."""
    for rules, end in q.find(at, "holiday")[:1]:
        if q.text[slice(*q.span(at, end))].lower() == "noel" and not q.continental:
            return
        placers = [partial(_place, rule) for rule in rules.split("|")]
        day = replace(
            q.yearless(end, "day", *placers, weak=True),
            jalali=rules.startswith("jalali"),
            holiday="feast" if q.past(at, "feast") == end else "day",
        )
        yield day
        for tag, widen in (("holiday_week", week_of), ("weekend", _weekend)):
            if stop := q.past(end, tag):
                yield replace(day.mapped(widen), end=stop, kind="part", holiday="day")


def _place(rule: str, year: Year) -> Period | None:
    """A rule is "calendar month day" or "anchor offset", and then a length in days."""
    anchor, *rest = rule.split()
    *numbers, length = map(int, rest)
    first = None
    if anchor in ("gregorian", "jalali"):
        found = named(year, numbers[0], numbers[1], anchor == "jalali")
        first = found.first if found else None
    elif (whole := year.period) and whole.first and whole.last:
        days = (_moveable(anchor, number) for number in (whole.first.year, whole.last.year))
        first = next((day + numbers[0] * ONE_DAY for day in days if day in whole), None)
    return Period(first, first + (length - 1) * ONE_DAY) if first else None


def _moveable(anchor: str, year: int) -> date:
    return easter(year) if anchor == "easter" else date(year, 1, 1) + _FROM_NEW_YEAR[anchor]


def _weekend(day: Period) -> Period | None:
    """The nearest weekend, stretched to take in the holiday."""
    if day.first is None:
        return None
    weekday = day.first.weekday()
    sunday = day.first + (_SUNDAY - weekday - (7 if weekday < _THURSDAY else 0)) * ONE_DAY
    return Period(min(day.first, sunday - ONE_DAY), max(day.first, sunday))


def as_time(q: Question, at: int, reading: Reading) -> Reading | None:
    """The holiday at `at`, if the words around it make it a time rather than a topic."""
    at = q.back(at, "article")
    feast = reading.holiday == "feast"
    # Money is spent on Christmas for weeks, but on Black Friday in a day.
    if q.follows(at, "purpose") or (feast and q.word(at - 1) == "on"):
        return None
    # Without its accent, "à" is the "a" of "pagué a Pascua".
    at_holiday = q.follows(at, "at_holiday") and q.text[slice(*q.span(at - 1, at))].lower() != "a"
    cued = q.follows(at, "during") or at_holiday
    cued = cued or q.past(reading.end, "han_time") > 0
    if not q.ends_phrase(reading.end) or (reading.weak and not cued):
        return None
    if not feast:
        return reading
    wide = reading.mapped(_season)
    one, other = (wide, reading) if cued else (reading, wide)
    periods = distinct(one.periods + other.periods)
    return replace(reading, periods=periods, placers=one.placers + other.placers)


def _season(day: Period) -> Period:
    """Christmas is also all of December."""
    is_christmas = day.first and (day.first.month, day.first.day) == (12, 25)
    return period_of(day.first, "month") if day.first and is_christmas else day


def as_deadline(q: Question, reading: Reading) -> Reading:
    """The holiday with its next day first, if that is soon: "before Christmas" in December."""
    if reading.placers and q.default_year is None:
        near = distinct(reading.placers[0](Year(q.today.year + years)) for years in (0, 1))
        soon = [day for day in near if day.first and q.today < day.first <= q.today + _SOON]
        return replace(reading, periods=distinct([*soon, *reading.periods]))
    return reading
