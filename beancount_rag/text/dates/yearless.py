"""Rules for what recurs each year: months, days, seasons, quarters and other pieces."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from beancount_rag.text.dates import calendars
from beancount_rag.text.dates.calendars import GRAINS, Unit, Year
from beancount_rag.text.dates.holidays import holidays
from beancount_rag.text.dates.numeric import full_year, next_year_end, short_year
from beancount_rag.text.dates.reading import Placer, Question, Reading, distinct
from beancount_rag.text.dates.tokens import is_han
from beancount_rag.text.periods import Grain, Period


@dataclass(frozen=True)
class Piece:
    """The words for a piece of a longer period: "Q3", "last two weeks"."""

    end: int
    unit: Unit
    offset: int  # negative from the end
    count: int = 1
    weak: bool = False

    def of(self, whole: Period | None, jalali: bool) -> Period | None:
        """This piece of a period, if it has one."""
        return calendars.cut(whole, self.unit, self.offset, self.count, jalali)

    def in_year(self, year: Year) -> Period | None:
        """This piece of a year."""
        return self.of(year.period, year.jalali)


@dataclass(frozen=True)
class _Month:
    end: int
    number: int
    jalali: bool = False
    weak: bool = False

    def placer(self, day: int | None = None) -> Placer:
        return lambda year: calendars.named(year, self.number, day, self.jalali)

    def reading(self, q: Question, end: int, day: int | None = None) -> Reading:
        reading = q.yearless(end, "month" if day is None else "day", self.placer(day))
        return replace(reading, jalali=self.jalali, sibling=None if day is None else self.placer)


def yearless(q: Question, at: int) -> Iterator[Reading]:
    """Every reading at token `at` of something that recurs each year."""
    for month in _months(q, at):
        yield from _month_first(q, at, month)
    yield from _day_first(q, at)
    yield from _seasons(q, at)
    yield from holidays(q, at)
    for piece in pieces(q, at):
        of_year = piece.unit in ("quarter", "half") and not q.follows(piece.end, "fortnight")
        if of_year and piece.offset >= 0 and piece.count == 1:
            yield from _part_of_year(q, at, piece)
    start = q.past(at, "week_number") or (at + 1 if q.word(at) == "w" else 0)
    # W2 is a tax form, so the letter needs two digits.
    if start and (week := q.digits(start, 2) or (q.word(at) != "w" and q.digits(start, 1))):
        number, weak = int(week), q.word(at) != "kw"
        yield q.yearless(start + 1, "part", lambda y: calendars.iso_week(y, number), weak=weak)


def ordinal(q: Question, at: int) -> tuple[int, int] | None:
    """The value and end of "third", "3rd", "3." or "第三"."""
    for value, end in q.find(at, "ordinal"):
        return int(value), end
    if q.word(at) == "第":
        return q.number(at + 1, 53)
    number = q.digits(at, 1, 2)
    end = q.past(at + 1, "ordinal_mark")
    if number and end and (q.touches(at + 1) or q.persian):
        return number, end
    return None


def day_number(q: Question, at: int) -> tuple[int, int] | None:
    """The value and end of a day of the month written after the month."""
    if (found := q.number(at, 31)) and (end := q.past(found[1], "han_day")):
        return found[0], end
    day = q.digits(at, 1, 2)
    if not day or day > 31 or q.is_money(at, at + 1) or q.past(at + 1, "counted"):
        return None
    marked = ordinal(q, at)
    end = marked[1] if marked and q.word(at + 1) != "." else at + 1
    ranks = q.past(end, "ranking") and q.words[end : end + 2] != ["last", "year"]
    return None if ranks else (day, end)


def unit_at(q: Question, at: int, counted: bool = False) -> list[tuple[Grain, int]]:
    """The grain and end of each unit at token `at`. With `counted`, plurals too."""
    found = q.find(at, "unit") + (q.find(at, "units") if counted else [])
    return [(GRAINS[grain], end) for grain, end in found]


def _months(q: Question, at: int) -> Iterator[_Month]:
    start = q.skip(at, "month_word")
    foreign = q.continental or q.persian
    homonym = max(
        q.past(start, "homonym"),
        q.past(start, "homonym_elsewhere" if foreign else "homonym_in_english"),
    )
    for tag in ("month", "jalali_month"):
        for number, end in q.find(start, tag)[:1]:
            verb = q.word(start) == "may" and q.past(end, "modal") and not q.follows(at, "during")
            verb = verb or (q.word(start) == "می" and start == at and not full_year(q, end))
            seven = q.word(start) == "sept" and q.past(end, "currency")
            if verb or seven or (q.word(start) == "ago" and not q.continental):
                continue
            weak = start == at and (homonym == end or q.word(start) == "ago")
            month = _Month(end, int(number), tag == "jalali_month", weak)
            yield month
            if q.word(end) == "." and len(q.word(start)) <= 4 and q.digits(end + 1, 1, 2, 4):
                yield replace(month, end=end + 1)
    if (found := q.number(at, 12)) and (end := q.past(found[1], "han_month")):
        yield _Month(end, found[0])


def _month_first(q: Question, at: int, month: _Month) -> Iterator[Reading]:
    whole = replace(month.reading(q, month.end), weak=month.weak)
    if is_han(q.word(month.end - 1)):
        yield replace(whole, sibling=lambda number: _Month(0, number).placer())
        found = day_number(q, month.end)
        if found and (q.follows(found[1], "han_day") or q.past(found[1], "to")):
            yield month.reading(q, found[1], found[0])
        return
    yield whole
    start = month.end + (q.word(month.end) in ("-", "the"))
    found = day_number(q, start)
    if found is None:
        return
    day = month.reading(q, found[1], found[0])
    year = short_year(q, start) if found[1] == start + 1 and q.word(at - 1) != "on" else None
    if year and q.today.year - 5 <= year <= q.today.year and not _runs_to_a_day(q, start + 1):
        # "Sept 24" is a month of 2024 or a day of September, unless a year or a range follows.
        as_month = whole.in_year(Year(year), start + 1)
        if q.past(at, "short_month") or q.continental:
            yield replace(as_month, periods=distinct(as_month.periods + day.periods))
        else:
            day = replace(day, periods=distinct(day.periods + as_month.periods))
    yield day


def _runs_to_a_day(q: Question, at: int) -> bool:
    """Whether "to Oct 6" follows, whose number can be no year."""
    month = (start := q.past(at, "to")) and q.past(start, "month")
    if not (month and day_number(q, month)):
        return False
    return not q.today.year - 5 <= (short_year(q, month) or 0) <= q.today.year + 1


def _day_first(q: Question, at: int) -> Iterator[Reading]:
    marked = ordinal(q, at)
    found = marked or q.number(at, 39)
    if not found or q.follows(at, "ranking") or q.is_money(at, found[1]):
        return
    day, end = found
    start = end + 1 if q.word(end) in ("of", "de", "-") else end
    spelled = q.digits(at, 1, 2) is None
    if q.word(at) in ("primera", "segunda", "tercera", "cuarta"):  # a week or a fortnight
        return
    # Not "my first March purchase", nor "one of March's bills".
    if spelled and not (q.persian or q.continental or (marked and start > end)):
        return
    for month in _months(q, start):
        if not is_han(q.word(month.end - 1)) and not (spelled and not marked and day == 1):
            reading = month.reading(q, month.end, day)
            if day <= 31 or marked:
                yield reading
            hyphenated = q.word(month.end) == "-" and q.word(end) == "-"
            after = month.end + hyphenated
            year = short_year(q, after) if day_number(q, after) else None
            if year and (hyphenated or q.today.year - 10 <= year <= q.today.year):
                yield reading.in_year(Year(year), after + 1)


def _seasons(q: Question, at: int) -> Iterator[Reading]:
    for value, end in q.find(at, "season")[:1]:
        month = int(value)
        placers: list[Placer] = [partial(calendars.season, month=month)]
        if month == 12:
            placers.append(_winter_starting_in)
            if (year := full_year(q, end)) and (stop := next_year_end(q, end + 1, year)):
                yield Reading(stop, (_winter_starting_in(Year(year)),), "season")
        weak = not is_han(q.word(at)) and q.word(at - 1) != "'"
        if q.persian:
            placers.insert(0, partial(calendars.jalali_season, month=month))
        yield replace(q.yearless(end, "season", *placers, weak=weak), jalali=q.persian)
        if q.word(end) == "months":
            yield q.yearless(end + 1, "season", *placers, weak=weak)


def _winter_starting_in(year: Year) -> Period:
    return calendars.season(year if year.jalali else year.plus(1), 12)


def _part_of_year(q: Question, at: int, piece: Piece) -> Iterator[Reading]:
    def sibling(number: int) -> Placer:
        return replace(piece, offset=number - 1).in_year

    if piece.offset >= (4 if piece.unit == "quarter" else 2):
        return
    reading = replace(
        q.yearless(piece.end, "part", piece.in_year, weak=piece.weak), sibling=sibling
    )
    # "The first half of my trip" is no half of a year.
    if not (q.word(piece.end) == "of" and q.past(piece.end + 1, "owner") and q.word(at) != "q"):
        yield reading
    start = piece.end + (q.word(piece.end) in ("/", "-"))
    year = short_year(q, start)
    if year and piece.end == at + 2 and not q.is_money(start, start + 1):
        near = q.today.year - 10 <= year <= q.today.year + 1
        if (near or q.touches(start)) and not q.past(start + 1, "counted"):
            yield reading.in_year(Year(year), start + 1)


def pieces(q: Question, at: int) -> Iterator[Piece]:
    """Every reading at token `at` of a piece of a longer period."""
    letters: dict[str, Unit] = {"q": "quarter", "h": "half"}
    if q.continental:
        letters |= {"t": "quarter", "s": "half"}
    for letter, digit in ((at, at + 1), (at + 1, at)):
        number = q.digits(digit, 1)
        if q.word(letter) in letters and number and q.touches(at + 1):
            weak = q.word(letter) != "q" and (digit == at or q.word(letter) != "h")
            if not (weak and digit == at and q.word(letter) == "h" and not q.digits(at + 2, 2, 4)):
                yield Piece(at + 2, letters[q.word(letter)], number - 1, weak=weak)
    for value, end in q.find(at, "han_half"):
        yield Piece(end, "half", int(value) - 1)
    if (found := q.number(at, 4)) and q.word(found[1]) == "季" and q.word(found[1] + 1) == "度":
        yield Piece(found[1] + 2, "quarter", found[0] - 1)
    if q.word(at) in ("quarter", "quartal", "trimestre") and (number := q.digits(at + 1, 1)):
        yield Piece(at + 2, "quarter", number - 1)
    count, start = q.number(at, 366) or (1, at)
    # "First three months" has its count after the position, "trois premiers mois" before it.
    number_first = start > at and q.continental
    sized = [(place, *(q.number(end, 366) or (1, end))) for place, end in _positions(q, at)]
    sized += [(place, count, end) for place, end in _positions(q, start) if number_first]
    for position, size, after in sized:
        for unit, end in _units(q, after):
            if position <= 0 or size == 1:
                weak = q.word(after) in ("half", "halfte", "moitie", "mitad")
                yield Piece(end, unit, -size if position < 0 else position, size, weak)
    # Persian puts the position last.
    for size, begin in {(1, at), (count, start)} if q.persian else ():
        for unit, after in _units(q, begin):
            for position, end in _positions(q, after):
                if unit == "month" and size in (3, 6) and position >= 0:
                    yield Piece(end, "quarter" if size == 3 else "half", position)
                elif position <= 0 or size == 1:
                    yield Piece(end, unit, -size if position < 0 else position, size)


def _positions(q: Question, at: int) -> list[tuple[int, int]]:
    """Offset and end of "first", "second" and so on; -1 for "last"."""
    if found := ordinal(q, at):
        return [(found[0] - 1, found[1])]
    ends = ((-1, q.past(at, "final")), (0, q.past(at, "leading")))
    return [(position, end) for position, end in ends if end]


def _units(q: Question, at: int) -> list[tuple[Unit, int]]:
    units: list[tuple[Unit, int]] = [("half", end) for _, end in q.find(at, "half")]
    units += [("half", end) for _, end in q.find(at, "fortnight")]
    return units + [(grain, end) for grain, end in unit_at(q, at, counted=True) if grain != "year"]
