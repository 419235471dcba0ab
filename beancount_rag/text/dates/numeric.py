"""Rules for years, and for dates written in digits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from beancount_rag.text.dates.calendars import (
    GREGORIAN_YEARS,
    JALALI_YEARS,
    Year,
    fiscal_year_of,
    months,
    named,
    one_day,
)
from beancount_rag.text.dates.numbers import NUMBER_WORDS, whole_number
from beancount_rag.text.dates.reading import Placer, Question, Reading, distinct, whole_year
from beancount_rag.text.dates.tokens import is_han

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
        end = q.past(start + 1, "year_word_after") or q.skip(start + 1, "han_year")
        yield whole_year(end, Year(number))
    if spelled := _spelled_year(q, start):
        # "Twenty twenty-five" is no sum, as "two thousand and five" may be.
        doubtful = start == at and q.word(at) != "twenty"
        yield whole_year(spelled[1], Year(spelled[0]), weak=doubtful)
    if q.word(at) == "'" and q.touches(at + 1) and (number := short_year(q, at + 1)):
        yield whole_year(at + 2, Year(number))
    yield from _han_years(q, at)
    yield from _fiscal_years(q, at)


def _spelled_year(q: Question, at: int) -> tuple[int, int] | None:
    word = q.word(at)
    if word not in NUMBER_WORDS or is_han(word):
        return None
    found = whole_number(q, at)
    rest = at + 1 + (q.word(at + 1) == "-")
    if word == "twenty" and q.word(rest).isalpha() and (short := q.number(rest, 99)):
        found = (2000 + short[0], short[1]) if short[0] >= 10 else None
    if not found or q.is_money(at, found[1]) or q.past(found[1], "counted"):
        return None
    return found if 2000 < found[0] <= q.today.year + 3 else None


def years(q: Question, at: int) -> Iterator[Reading]:
    """A year on its own."""
    number = full_year(q, at)
    if number is None or any(q.past(at + 1, t) for t in ("han_year", "fiscal", "year_word_after")):
        yield from stated_years(q, at)
        return
    yield from _fiscal_years(q, at)
    this_year = q.today.year - (621 if number in JALALI_YEARS else 0)
    likely = this_year - 25 <= number <= this_year + 3 and number % 100 != 0
    if not _is_quantity(q, at, likely):
        yield whole_year(at + 1, Year(number), weak=not likely)


def _is_labelled(q: Question, at: int) -> bool:
    """The number in "the card ending 2024" is a name, unlike that in "the year ending 2024"."""
    of_time = any(q.follows(at - 1, tag) for tag in ("fiscal", "unit", "units"))
    return q.follows(at, "label") and not (of_time and q.word(at - 1) == "ending")


def _is_quantity(q: Question, at: int, likely_year: bool) -> bool:
    if _is_labelled(q, at) or q.past(at + 1, "limit_after"):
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
    if q.word(end - 1) == "度" and 100 <= number <= q.today.year + 1 - _MINGUO_EPOCH:
        number, minguo = number + _MINGUO_EPOCH, True
    if short := short_year(q, at):
        # 24年 is a year, but 10年 is ten years unless a month follows.
        dated = q.number(end, 12) and q.past(end + 1, "han_month")
        number = short if dated or q.today.year - 5 <= short <= q.today.year else 0
    if number in GREGORIAN_YEARS and (is_han(q.word(at)) or short or minguo):
        yield whole_year(end, Year(number))


def _fiscal_years(q: Question, at: int) -> Iterator[Reading]:
    """FY24, 2024财年, tax year 2024/25, the 2023 to 2024 tax year."""

    def numbered(stop: int, number: int, unit: str) -> Reading:
        return whole_year(stop, Year(number, None if number in JALALI_YEARS else q.year_end(unit)))

    number = full_year(q, at) or short_year(q, at)
    if number and full_year(q, at):
        for unit, stop in q.find(at + 1, "fiscal"):
            if unit == "year":
                yield numbered(stop, number, unit)
    if number:
        spelled_out = q.word(at + 1) == "to" and q.digits(at + 2, 4) == number + 1
        end = at + 3 if spelled_out else next_year_end(q, at + 1, number)
        units = q.find(end, "fiscal") if end else []
        if end and q.word(end) == "year" and not spelled_out:
            units = [("year", end + 1)]
        for unit, stop in units:
            yield from _straddling(q, stop, number, unit)
    for unit, start in q.find(at, "fiscal"):
        start += q.word(start) in ("'", "-")
        if number := full_year(q, start) or short_year(q, start):
            if unit == "year":  # a school year may go by either of its numbers
                yield numbered(start + 1, number, unit)
            if stop := next_year_end(q, start + 1, number):
                yield from _straddling(q, stop, number, unit)


def _straddling(q: Question, end: int, first: int, unit: str) -> Iterator[Reading]:
    """The fiscal year that starts in `first` and ends in the next year, if the books have one."""
    if unit != "quarter" and q.year_end(unit) != (12, 31) and first in GREGORIAN_YEARS:
        yield whole_year(end, fiscal_year_of(date(first + 1, 1, 1), q.year_end(unit)))


def _two_years(q: Question, end: int, first: int) -> Reading:
    """2024/25 is a fiscal year where the books have such, and otherwise both years."""
    both = months(first, 1, 24)
    for fiscal in _straddling(q, end, first, "year"):
        return replace(fiscal, periods=(*fiscal.periods, both))
    return Reading(end, (both,), parts=(months(first, 1, 12), months(first + 1, 1, 12)))


def digit_dates(q: Question, at: int) -> Iterator[Reading]:
    """2024-03-05, 2024-03, 03/2024, 5.3.2024, 3/5 and 2023/24."""
    first, mark, second = q.digits(at, 1, 2, 4), q.word(at + 1), q.digits(at + 2, 1, 2, 4)
    if first is None or second is None or mark not in ("-", "/", "."):
        return
    three = q.word(at + 3) == mark and q.touches(at + 3) and q.touches(at + 4)
    if not (q.touches(at + 1) and q.touches(at + 2)) or _is_labelled(q, at):
        return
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
    elif first > 12 and second == first + 1 and not three and mark == "/":
        if q.today.year - 10 <= 2000 + first <= q.today.year:  # 23/24
            years = _two_years(q, at + 3, 2000 + first)
            yield replace(years, weak=years.year is None)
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
        years = _two_years(q, at + 3, year)
        yield Reading(at + 3, month + years.periods) if month else years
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
