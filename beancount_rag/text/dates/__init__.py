"""Finds the periods that a question names, in six languages.

`vocabulary` and `names` tag the tokens. The rules in `numeric`, `yearless` and `relative` read
simple dates, `composite` combines them and `ranges` and `phrases` add the words around them.
Every rule yields all its readings and the longest one wins; `lists` then shares years among them.
`last_resort` reads what is too doubtful to count next to another date.
"""

from __future__ import annotations

from contextlib import suppress
from datetime import date

from beancount_rag.text.dates.last_resort import last_resort
from beancount_rag.text.dates.lists import Found, relate
from beancount_rag.text.dates.mention import DateMention
from beancount_rag.text.dates.numeric import has_swappable_date
from beancount_rag.text.dates.phrases import Phrases
from beancount_rag.text.dates.reading import Question, Reading

__all__ = ["DateMention", "find_dates"]

_OUTSIDE_THE_CALENDAR = (OverflowError, ValueError)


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
    with suppress(*_OUTSIDE_THE_CALENDAR):
        found = found or last_resort(q)
        relate(q, found)
    return [_mention(q, at, reading) for at, reading in found]


def _scan(q: Question) -> Found:
    phrases = Phrases(q)
    found: Found = []
    at = 0
    while at < len(q.words):
        try:
            reading = phrases.longest(at)
        except _OUTSIDE_THE_CALENDAR:
            reading = None
        if reading is None:
            at = q.past(at, "noise") or at + 1
            continue
        if reading.kind != "ignored":
            found.append((at, reading))
        at = reading.end
    return found


def _mention(q: Question, at: int, reading: Reading) -> DateMention:
    return DateMention(
        *q.span(at, reading.end),
        period=reading.periods[0] if reading.periods else None,
        parts=reading.parts,
        alternatives=reading.periods[1:],
        earlier=reading.earlier,
        later=reading.later,
        year_given=not reading.year_inferred,
        swappable=len(reading.periods) > 1 and has_swappable_date(q, at, reading.end),
    )
