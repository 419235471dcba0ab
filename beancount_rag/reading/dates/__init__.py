"""Finds the periods that a question names, in six languages.

`vocabulary` and `names` tag the tokens. The rules in `numeric`, `yearless` and `relative` read
simple dates, `composite` combines them and `phrases` adds prepositions and ranges. Every rule
yields all its readings, and the longest one wins.
"""

from __future__ import annotations

from dataclasses import replace
from datetime import date

from beancount_rag.periods import ONE_DAY, Period, period_of
from beancount_rag.reading.dates.mention import DateMention
from beancount_rag.reading.dates.phrases import Phrases
from beancount_rag.reading.dates.reading import Question, Reading

__all__ = ["DateMention", "find_dates"]

_Found = list[tuple[int, Reading]]


def find_dates(
    text: str,
    today: date,
    fiscal_year_end: tuple[int, int] = (12, 31),
    default_year: int | None = None,
) -> list[DateMention]:
    """The periods in normalised `text`, left to right.

    A month, quarter or day without a year falls in `default_year`, or else is the latest one
    that has begun by `today`.
    """
    q = Question(text, today, fiscal_year_end, default_year)
    found = _scan(q)
    _share_years(q, found)
    return [_mention(q, at, reading) for at, reading in found]


def _scan(q: Question) -> _Found:
    phrases = Phrases(q)
    found: _Found = []
    at = 0
    while at < len(q.words):
        try:
            reading = phrases.longest(at)
        except (OverflowError, ValueError):  # the period lies outside the calendar
            reading = None
        if reading is None:
            at = q.past(at, "noise") or at + 1
            continue
        if reading.kind != "ignored":
            found.append((at, reading))
        at = reading.end
    return found


def _share_years(q: Question, found: _Found) -> None:
    """Give a year stated once to the list it is in: "March vs April 2024"."""

    def listed(left: int) -> bool:
        end, start = found[left][1].end, found[left + 1][0]
        end += q.word(end) == ","
        return start in q.optional(end, "list") or q.skip(end, "list") > start

    def share(source: int, target: int) -> None:
        giver, (at, taker) = found[source][1], found[target]
        if giver.year and taker.placers:
            dated = taker.in_year(giver.year)
            # "March vs March 2024" compares two different months.
            if dated.periods and dated.periods != giver.periods:
                found[target] = at, dated

    pairs = [left for left in range(len(found) - 1) if listed(left)]
    for left in reversed(pairs):
        if found[left + 1][1].kind != "year":
            share(left + 1, left)
    for left in range(len(found) - 1):
        giver, (at, taker) = found[left][1], found[left + 1]
        # A year on its own sets the scene ("In 2024, what was March?") unless it is compared.
        compared = any(q.past(between, "list") for between in range(giver.end, at))
        if (not compared) if giver.kind == "year" else left in pairs:
            share(left, left + 1)
        # After another period, "a year ago" counts back from that one.
        grain = taker.periods[0].grain if taker.point and taker.periods else None
        if grain and left in pairs and q.today in _after(taker):
            found[left + 1] = at, replace(taker, earlier=grain)


def _after(reading: Reading) -> Period:
    """The period of the same unit that follows a reading's."""
    period = reading.periods[0]
    if period.last is None or period.grain is None:
        return period
    return period_of(period.last + ONE_DAY, period.grain)


def _mention(q: Question, at: int, reading: Reading) -> DateMention:
    return DateMention(
        *q.span(at, reading.end),
        period=reading.periods[0] if reading.periods else None,
        parts=reading.parts,
        alternatives=reading.periods[1:],
        earlier=reading.earlier,
        later=reading.later,
        year_given=not (reading.placers or reading.year_inferred),
    )
