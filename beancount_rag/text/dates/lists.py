"""What the periods of one question take from each other."""

from __future__ import annotations

from dataclasses import replace

from beancount_rag.text.dates.calendars import shifted
from beancount_rag.text.dates.reading import Question, Reading, distinct
from beancount_rag.text.periods import ONE_DAY, STEPS, Period

Found = list[tuple[int, Reading]]  # each with the token at which it starts


def relate(q: Question, found: Found) -> None:
    """Complete, in place, each period that leans on its neighbour: "March vs April 2024"."""
    pairs = range(len(found) - 1)
    listed = {left for left in pairs if _are_listed(q, found[left][1].end, found[left + 1][0])}
    for left in sorted(listed, reverse=True):
        (at, taker), giver = found[left], found[left + 1][1]
        if giver.kind != "year":
            found[left] = at, _with_year_of(giver, taker)
    for left in pairs:
        giver, (at, taker) = found[left][1], found[left + 1]
        # A year on its own sets the scene ("In 2024, what was March?") unless it is compared.
        compared = any(q.past(between, "versus") for between in range(giver.end, at))
        if giver.kind == "year" and not compared and left not in listed:
            taker = _with_year_of(giver, taker)
        elif giver.kind != "year" and left in listed:
            taker = _same_part(q, at, giver, _with_year_of(giver, taker))
        found[left + 1] = at, _counted_from(q, taker) if left in listed else taker
    if found:
        found += _elided_last(q, found[-1][1])


def _are_listed(q: Question, end: int, start: int) -> bool:
    # A word such as "to" or "with" may have gone into the second period as its preposition.
    return start <= q.skip(end + (q.word(end) == ","), "list")


def _with_year_of(giver: Reading, taker: Reading) -> Reading:
    if giver.year is None or not taker.year_inferred:
        return taker
    dated = taker.in_year(giver.year)
    # "March vs March 2024" compares two different months.
    return dated if dated.periods and dated.periods != giver.periods else taker


def _same_part(q: Question, at: int, part: Reading, year: Reading) -> Reading:
    """In "Q1 2023 vs 2024" the second year stands for its first quarter."""
    bare = year.kind == "year" and year.end == at + 1 and q.digits(at, 4)
    if not (bare and part.year and year.year and part.periods) or part.jalali or part.year.end:
        return year
    period, years = part.periods[0], year.year.number - part.year.number
    if part.kind not in ("month", "part", "season") or not (period.first and 0 < abs(years) < 100):
        return year
    return replace(year, periods=distinct([_moved(period, years), *year.periods]), kind="part")


def _moved(period: Period, years: int) -> Period | None:
    if period.first is None or period.last is None:
        return None
    step = STEPS["year"] * years
    return Period(period.first + step, period.last + ONE_DAY + step - ONE_DAY)


def _counted_from(q: Question, reading: Reading) -> Reading:
    """After another period, "a year ago" counts back from that one."""
    grain = reading.periods[0].grain if reading.point and reading.periods else None
    if grain and reading.periods[0] == shifted(q.today, grain, -1):
        return replace(reading, earlier=grain)
    return reading


def _elided_last(q: Question, before: Reading) -> Found:
    """The "last" of "this year vs last"."""
    at = q.past(before.end, "list")
    if not (at and q.word(at) == "last" and q.ends_clause(at + 1) and before.periods):
        return []
    period = before.periods[0]
    running = period.grain and q.today in period
    return [(at, Reading(at + 1, (period.earlier(),)))] if running else []
