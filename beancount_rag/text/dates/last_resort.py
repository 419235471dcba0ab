"""Rules for words that name a period only when the text has no other: "on the 3rd", "in 24"."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from dateutil.relativedelta import relativedelta

from beancount_rag.text.dates.calendars import Year, rolling
from beancount_rag.text.dates.numeric import short_year
from beancount_rag.text.dates.ranges import open_period
from beancount_rag.text.dates.reading import Question, Reading, whole_year
from beancount_rag.text.dates.relative import durations
from beancount_rag.text.dates.yearless import ordinal
from beancount_rag.text.periods import ONE_DAY, STEPS, Period


def last_resort(q: Question) -> list[tuple[int, Reading]]:
    """The first such period with the token that it starts at, or nothing."""
    found = [(0, reading) for reading in _whole_text(q) if reading.end == len(q.words)]
    for at in range(len(q.words)):
        if at in q.starting or q.word(at).isdigit():
            found += [(at, reading) for reading in (*_lone_day(q, at), *_due_within(q, at))]
        if found:
            break
    return [(at, reading) for at, reading in found[:1] if q.opens(at) and q.closes(reading.end)]


def _whole_text(q: Question) -> Iterator[Reading]:
    """Among other words, "in 24" may go on with "hours" and "rolling 12 months" with "average"."""
    at = q.skip(0, "during")
    if at and (year := short_year(q, at)) and q.today.year - 5 <= year <= q.today.year:
        yield whole_year(at + 1, Year(year))
    if q.word(at) in ("rolling", "trailing"):
        for count, grain, end in durations(q, at + 1):
            yield Reading(end, (rolling(q.today, grain, count),))
        if (number := q.number(at + 1, 12)) and number[0] == 12:
            yield Reading(number[1], (rolling(q.today, "month", 12),))


def _due_within(q: Question, at: int) -> Iterator[Reading]:
    """In "paid within 30 days" the days are a delay; in "due within 30 days" they lie ahead."""
    due = q.follows(at, "due")
    for _, start in q.find(at, "within"):
        for count, grain, end in durations(q, start):
            ahead = Period(q.today, q.today + STEPS[grain] * count - ONE_DAY)
            if due and q.ends_phrase(end):
                yield Reading(end, (ahead,))
            elif at == 0 and end == len(q.words):
                yield Reading(end, (ahead, rolling(q.today, grain, count)))


def _lone_day(q: Question, at: int) -> Iterator[Reading]:
    """On the 3rd, since the 15th, from the 1st to the 7th."""
    if any("every" in tags for tags in q.starting.values()):
        return
    sides = [found for found in q.find(at, "bound") if q.word(at) != "by"]
    leads = [("", end) for tag in ("day_lead", "from", "between") for _, end in q.find(at, tag)]
    for side, start in [*sides, *leads, ("", at)]:
        day = _day_number(q, start)
        first = day and _latest(q.today, day[0])
        if not (day and first):
            continue
        joint = q.past(day[1], "and" if q.past(at, "between") else "to")
        if joint and (other := _day_number(q, joint)):
            last = first + relativedelta(months=int(other[0] <= day[0]), day=other[0])
            if start > at and last.day == other[0] and q.ends_phrase(other[1]):
                yield Reading(other[1], (Period(first, last),))
            return
        if (listed := q.past(day[1], "list")) and ordinal(q, q.skip(listed, "article")):
            return  # the 3rd and 4th floor
        han = q.follows(day[1], "han_day") and not q.word(at - 1).isalnum()
        if (side or q.past(at, "day_lead") or han) and q.ends_phrase(day[1]):
            reading = Reading(day[1], (Period(first, first),), "day")
            yield open_period(reading, side) if side else reading


def _day_number(q: Question, at: int) -> tuple[int, int] | None:
    """A number in digits, with the mark or word that makes it a day."""
    start = q.skip(at, "article", "day_word")
    number = q.digits(start, 1, 2)
    if not number or number > 31:
        return None
    marked = ordinal(q, start)
    if marked:
        # Without "the", "on 5th" is a street.
        german = q.word(start + 1) == "." and q.word(at - 1) in ("am", "dem", "vom", "zum")
        definite = q.follows(start, "article") or q.past(marked[1], "to")
        if german or (definite and q.word(start + 1) != "."):
            return marked
    end = q.past(start + 1, "han_day")
    worded = q.follows(start, "day_word")
    worded = worded or (q.word(start - 1) in ("le", "el") and q.ends_clause(start + 1))
    return (number, end or start + 1) if end or worded else None


def _latest(today: date, number: int) -> date | None:
    days = (today - relativedelta(months=back, day=number) for back in range(3))
    return next((day for day in days if day.day == number and day <= today), None)
