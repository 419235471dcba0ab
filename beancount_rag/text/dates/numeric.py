"""Rules for years, and for dates written in digits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from beancount_rag.text.dates.calendars import (
    GREGORIAN_YEARS,
    JALALI_YEARS,
    Year,
    fiscal_year_of,
    months,
    named,
    one_day,
)
from beancount_rag.text.dates.numbers import whole_number
from beancount_rag.text.dates.reading import Placer, Question, Reading, distinct, whole_year
from beancount_rag.text.dates.tokens import is_han
from beancount_rag.text.periods import Period

_MINGUO_EPOCH = 1911  # Taiwan counts its years from 1912


def full_year(q: Question, at: int) -> int | None:
    """A four-digit year."""
    number = q.digits(at, 4)
    if number in GREGORIAN_YEARS or (number in JALALI_YEARS and q.persian):
        return number
    return None


def short_year(q: Question, at: int) -> int | None:
    """A two-digit year, in the century that keeps it from lying far ahead."""
    number = q.digits(at, 2)
    if number is None:
        return None
    return 2000 + number if 2000 + number <= q.today.year + 10 else 1900 + number


def next_year_end(q: Question, at: int, year: int) -> int:
    """The end of the "/24" or "-2024" that follows 2023, or 0."""
    joined = q.word(at) in ("/", "-") and q.touches(at) and q.touches(at + 1)
    return at + 2 if joined and q.digits(at + 1, 2, 4) in (year + 1, (year + 1) % 100) else 0


def stated_years(q: Question, at: int) -> Iterator[Reading]:
    """A year that can only be a year, given that it stands next to a month or a quarter."""
    start = q.skip(at, "year_word")
    if (number := full_year(q, start)) and not q.is_money(start, start + 1):
        yield whole_year(q.skip(start + 1, "han_year"), Year(number))
    if q.word(at) == "'" and q.touches(at + 1) and (number := short_year(q, at + 1)):
        yield whole_year(at + 2, Year(number))
    yield from _han_years(q, at)
    yield from _fiscal_years(q, at)


def years(q: Question, at: int) -> Iterator[Reading]:
    """A year on its own."""
    number = full_year(q, at)
    if number is None or q.past(at + 1, "han_year") or q.past(at + 1, "fiscal"):
        yield from stated_years(q, at)
        return
    this_year = q.today.year - (621 if number in JALALI_YEARS else 0)
    likely = this_year - 25 <= number <= this_year + 3 and number % 100 != 0
    if not _is_quantity(q, at, likely):
        yield whole_year(at + 1, Year(number), weak=not likely)


def _is_quantity(q: Question, at: int, likely_year: bool) -> bool:
    if q.follows(at, "label") or q.past(at + 1, "limit_after"):
        return True
    if q.is_money(at, at + 1):
        return not (likely_year and q.follows(at, "during") and q.past(at + 1, "code"))
    if q.follows(at, "limit"):
        also_of_time = q.follows(at, "than") or q.follows(at, "bound")
        return not (likely_year and also_of_time)
    if q.follows(at, "between") and (other := q.past(at + 1, "and")):
        return q.is_money(other, other + 1) or bool(q.digits(other, 4) and not full_year(q, other))
    paid = q.follows(at, "paying") and q.word(at + 1) in ("for", "on", "at", "to")
    return paid or (not likely_year and bool(q.past(at + 1, "counted")))


def _han_years(q: Question, at: int) -> Iterator[Reading]:
    minguo = q.word(at) + q.word(at + 1) == "民国"
    found = whole_number(q, at + 2 * minguo)
    if not found or not (end := q.past(found[1], "han_year")):
        return
    number = found[0] + _MINGUO_EPOCH * minguo
    if short := short_year(q, at):
        # 24年 is a year, but 10年 is ten years unless a month follows.
        dated = q.number(end, 12) and q.past(end + 1, "han_month")
        number = short if dated or q.today.year - 5 <= short <= q.today.year else 0
    if number in GREGORIAN_YEARS and (is_han(q.word(at)) or short or minguo):
        yield whole_year(end, Year(number))


def _fiscal_years(q: Question, at: int) -> Iterator[Reading]:
    end = q.fiscal_year_end
    if number := full_year(q, at):
        for unit, stop in q.find(at + 1, "fiscal"):
            if unit == "year":
                yield whole_year(stop, Year(number, None if number in JALALI_YEARS else end))
    for unit, start in q.find(at, "fiscal"):
        start += q.word(start) in ("'", "-")
        number = full_year(q, start) or short_year(q, start)
        if unit != "year" or not number:
            continue
        yield whole_year(start + 1, Year(number, None if number in JALALI_YEARS else end))
        if (stop := next_year_end(q, start + 1, number)) and end != (12, 31):
            new_year = one_day(number + 1, 1, 1)
            if new_year and new_year.first:
                yield whole_year(stop, fiscal_year_of(new_year.first, end))


def digit_dates(q: Question, at: int) -> Iterator[Reading]:
    """2024-03-05, 2024-03, 03/2024, 5.3.2024, 3/5 and 2023/24."""
    first, mark, second = q.digits(at, 1, 2, 4), q.word(at + 1), q.digits(at + 2, 1, 2, 4)
    if first is None or second is None or mark not in ("-", "/", "."):
        return
    if not (q.touches(at + 1) and q.touches(at + 2)) or q.follows(at, "label"):
        return
    three = q.word(at + 3) == mark and q.touches(at + 3) and q.touches(at + 4)
    leading = first if first in JALALI_YEARS and three else full_year(q, at)
    if leading and three and (day := q.digits(at + 4, 1, 2)) is not None and second < 100:
        found = distinct([one_day(leading, second, day)])
        yield Reading(at + 5, found, "day", year=Year(leading), jalali=leading in JALALI_YEARS)
    elif q.is_money(at, at + 3):
        return
    elif leading and mark != ".":
        yield from _year_first(q, at, leading, second)
    elif (year := full_year(q, at + 2)) and 1 <= first <= 12:
        if mark == "/" or len(q.word(at)) == 2:
            yield Reading(at + 3, (months(year, first, 1),), "month", year=Year(year))
    elif 1 <= first <= 31 and 1 <= second <= 31:
        yield from _day_and_month(q, at, first, second, three)


def has_swappable_date(q: Question, at: int, end: int) -> bool:
    """Whether these tokens hold a date such as 03/04/2025."""
    starts = filter(q.opens, range(at, end))
    return any(len(found.day_first) == 2 for start in starts for found in digit_dates(q, start))


def _year_first(q: Question, at: int, year: int, second: int) -> Iterator[Reading]:
    month = (months(year, second, 1),) if 1 <= second <= 12 else ()
    # The range rule reads 2023-2024.
    if next_year_end(q, at + 1, year) and (second < 100 or q.word(at + 1) == "/"):
        both = months(year, 1, 24)
        parts = () if month else (months(year, 1, 12), months(year + 1, 1, 12))
        fiscal: Period | None = None
        if q.fiscal_year_end != (12, 31) and parts and parts[1].first:
            fiscal = fiscal_year_of(parts[1].first, q.fiscal_year_end).period
        yield Reading(at + 3, distinct([*month, both, fiscal]), parts=parts)
    elif month:
        yield Reading(at + 3, month, "month", year=Year(year), jalali=year in JALALI_YEARS)


def _day_and_month(q: Question, at: int, first: int, second: int, three: bool) -> Iterator[Reading]:
    mark = q.word(at + 1)
    orders = [(second, first)] if mark == "." else [(first, second), (second, first)]
    if q.continental or q.persian:
        orders.reverse()
    year = (full_year(q, at + 4) or short_year(q, at + 4)) if three else None
    jalali = year in JALALI_YEARS

    def placer(month: int, day: int) -> Placer:
        return lambda year: named(year, month, day, jalali)

    orders = [(month, day) for month, day in orders if month <= 12]
    placers = [placer(month, day) for month, day in orders]
    day_first = tuple(day == first for _, day in orders if first != second)
    if year:
        long_form = len(q.word(at + 4)) == 4
        dated = Reading(at + 5, kind="day", placers=tuple(placers)).in_year(Year(year))
        if long_form or dated.periods:
            yield replace(dated, day_first=day_first)
    elif placers and mark == "/":
        reading = q.yearless(at + 3, "day", *placers)
        month_year = short_year(q, at + 2)
        if month_year and first <= 12 and q.today.year - 5 <= month_year <= q.today.year:
            reading = replace(reading, periods=(*reading.periods, months(month_year, first, 1)))
        # After "for" or "of", 1/2 is more likely a half.
        padded = len(q.word(at)) == len(q.word(at + 2)) == 2
        likely = padded or q.word(at - 1) in ("on", "le", "el", "du", "from")
        yield replace(reading, weak=not likely, day_first=day_first)
    elif placers and mark == "." and q.word(at + 3) == ".":
        yield q.yearless(at + 4, "day", *placers, weak=q.word(at - 1) not in ("vom", "dem", "den"))
