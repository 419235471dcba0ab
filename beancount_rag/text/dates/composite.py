"""Rules that build one period out of others: a month of a year, a week of a month, their ends."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from beancount_rag.text.dates.calendars import Year, jalali_year_of, shifted, third, week_of
from beancount_rag.text.dates.fiscal_years import year_ends
from beancount_rag.text.dates.numbers import NUMBER_WORDS
from beancount_rag.text.dates.numeric import digit_dates, full_year, stated_years, years
from beancount_rag.text.dates.reading import Question, Reading, distinct
from beancount_rag.text.dates.relative import relative, shifts, shifts_after
from beancount_rag.text.dates.spans import quarter_ending, spans
from beancount_rag.text.dates.tokens import is_han
from beancount_rag.text.dates.yearless import Piece, ordinal, pieces, unit_at, yearless

_DEEPEST = 4
_FIRST_WORDS = NUMBER_WORDS | set("qhtsw'第民截")
_NEVER_FIRST = frozenset(
    {"during", "lead", "of", "owner", "bound", "from", "to", "and", "but", "between", "list"}
    | {"versus", "compare", "pronoun", "topic", "modal", "paying", "than", "limit", "counted"}
    | {"clause_word", "han_time", "purpose", "at_holiday", "day_lead", "due", "within"}
    | {
        "ending_to",
        "units",
        "han_month",
        "han_day",
        "ordinal_mark",
        "label",
        "currency",
        "code",
        "noise",
    }
)


class Periods:
    """Every reading of a single period at each position of a question, worked out once."""

    def __init__(self, q: Question) -> None:
        self.q = q
        self._known: dict[int, list[Reading]] = {}
        self._depth = 0

    def at(self, at: int) -> list[Reading]:
        """The readings at `at`; of two equally long ones, the likelier comes first."""
        if self._depth > _DEEPEST or not self.may_start(at):
            return []
        if at not in self._known:
            self._depth += 1
            try:
                found = list(self._read(at))
                self._known[at] = found + [r for base in found for r in self._suffixed(base)]
            finally:
                self._depth -= 1
        return self._known[at]

    def may_start(self, at: int) -> bool:
        """A quick test that spares most words the rules."""
        word = self.q.word(at)
        tags = self.q.starting.get(at, {}).keys()
        return word.isdigit() or word in _FIRST_WORDS or not tags <= _NEVER_FIRST

    def _read(self, at: int) -> Iterator[Reading]:
        q = self.q
        for _, start in q.find(at, "article"):
            yield from self.at(start)
        if q.starting.get(at, {}).keys() - _NEVER_FIRST == {"article"}:
            return
        yield from digit_dates(q, at)
        yield from year_ends(q, at)
        for reading in (*years(q, at), *relative(q, at)):
            yield reading
            if reading.kind == "year" and reading.year:
                yield from self._year_then_part(reading, reading.year)
        if full_year(q, at):  # not a year on its own, as in "paid 2024 March", but one here
            for reading in stated_years(q, at):
                if reading.year:
                    yield from self._year_then_part(reading, reading.year)
        for reading in yearless(q, at):
            yield reading
            if reading.placers:
                yield from self._part_then_year(at, reading)
                for offset, end in shifts_after(q, reading.end):
                    yield self._shift(reading, offset, end)
        for offset, start in shifts(q, at, of_name=True):
            for reading in yearless(q, start):
                named = reading.holiday or reading.kind in ("month", "season", "part")
                if named and not is_han(q.word(at)):
                    weak = offset == 0 and q.word(start) == "may"
                    yield replace(self._shift(reading, offset, reading.end), weak=weak)
        for rule in (self._piece_of, self._edge, self._elided, self._weekday_of):
            yield from rule(at)
        yield from spans(q, at, self.at)

    def _year_readings(self, at: int) -> list[Reading]:
        found = [*stated_years(self.q, at), *relative(self.q, at)]
        return [reading for reading in found if reading.kind == "year"]

    def _dated(self, part: Reading, year: Reading, end: int, by_number: bool) -> Reading:
        if year.year is None:
            return part
        dated = part.in_year(year.year, end)
        if part.jalali and not by_number and year.year.end is None:
            # Next to a Jalali month, "last year" is the last Jalali year.
            number = jalali_year_of(self.q.today) + year.year.number - self.q.today.year
            own = part.in_year(Year(number), end)
            return replace(own, periods=distinct(own.periods + dated.periods))
        return dated

    def _part_then_year(self, at: int, part: Reading) -> Iterator[Reading]:
        q = self.q
        link = part.end + 1 if q.word(part.end) in (",", "-", "/") else q.skip(part.end, "of")
        verb = part.weak and q.past(at, "also_verb") and q.word(part.end) != "of"
        for start in {link, q.skip(link, "article")}:
            for year in self._year_readings(start):
                by_number = any(map(str.isdigit, q.words[start : year.end]))
                if verb and not (by_number and start == part.end):
                    yield replace(self._dated(part, year, year.end, by_number), weak=True)
                elif by_number or q.word(part.end) != "," or _closes_day(q, part, year):
                    yield self._dated(part, year, year.end, by_number)
        if end := q.past(link, "the_year"):
            yield replace(part, end=end, weak=False)

    def _year_then_part(self, whole: Reading, year: Year) -> Iterator[Reading]:
        q = self.q
        comma = q.word(whole.end) == ","
        start = whole.end + (comma or q.word(whole.end) in ("-", "/", "的"))
        start = q.skip(start, "possessive", "during")
        for part in (*yearless(q, start), *self._elided(start)):
            # In "2023-March 2024" and "2024 5 March" the year is not this part's.
            own_year = any(r.year for r in self._part_then_year(start, part))
            doubtful = part.weak and part.kind != "part" and not q.ends_clause(part.end)
            # "2025, October" is one date only if nothing else is listed with it.
            alone = q.digits(whole.end - 1, 4) and q.word(part.end) in ("", "?", ".")
            if comma and not (alone and part.kind == "month" and q.word(whole.end - 2) != ","):
                continue
            if part.placers and not own_year and not doubtful:
                yield self._dated(part, whole, part.end, q.word(whole.end - 1).isdigit())

    def _shift(self, part: Reading, offset: int, end: int) -> Reading:
        """Last March is the latest that is over; this March is this year's."""
        q = self.q
        if not part.placers:
            return part
        place = part.placers[0]
        near = distinct(place(Year(q.today.year + years)) for years in range(-3, 3))
        past = [period for period in near if period.last and period.last < q.today]
        ahead = [period for period in near if period.first and period.first > q.today]
        if offset:
            found = tuple(past[offset:][:1] if offset < 0 else ahead[:1])
        else:
            now = tuple(period for period in near if q.today in period)
            found = now or part.in_year(Year(q.today.year)).periods
        return Reading(end, found, part.kind, jalali=part.jalali, holiday=part.holiday)

    def _piece_of(self, at: int) -> Iterator[Reading]:
        """The first week of March, the last quarter of 2024."""
        q = self.q
        for piece in pieces(q, at):
            start = q.skip(piece.end, "of")
            linked = start > piece.end or q.persian or q.word(start) == "des"
            if not (linked or piece.offset >= 0 or full_year(q, start)):
                continue
            of_month = q.follows(piece.end, "fortnight")
            for whole in self.at(start):
                if not of_month or all(period.grain == "month" for period in whole.periods):
                    yield from self._cut(piece, whole, whole.end)
            if linked and not of_month and (end := q.past(start, "the_year")):
                yield q.yearless(end, "part", piece.in_year)
        if (day := ordinal(q, at)) and (start := q.past(day[1], "of")):
            for month in relative(q, start):  # the 15th of last month
                if month.periods and month.periods[0].grain == "month":
                    yield from self._cut(Piece(month.end, "day", day[0] - 1), month, month.end)
        for grain, stop in unit_at(q, at):
            if grain == "week" and (start := q.past(stop, "of")):
                for inside in self.at(start):  # the week of March 8
                    if inside.kind == "day":
                        week = replace(inside.mapped(week_of), kind="part", sibling=None)
                        yield replace(week, weak=False, holiday="") if week.holiday else week

    def _cut(self, piece: Piece, whole: Reading, end: int) -> Iterator[Reading]:
        cut = whole.mapped(partial(piece.of, jalali=whole.jalali))
        if cut.periods and cut.periods != whole.periods and not whole.edge:
            yield replace(cut, end=end, kind="part", weak=False, sibling=None, earlier=None)

    def _edge(self, at: int) -> Iterator[Reading]:
        """The end of March, the start of the year, mid-2024."""
        q = self.q
        for edge, start in q.find(at, "edge"):
            for whole in self.at(start):
                yield replace(whole, edge=edge, weak=False)
            for grain, end in unit_at(q, q.skip(start, "article")) + unit_at(q, start):
                # Not "the end of the year that I moved", nor a habit: "end of month balance".
                owned = q.past(end, "of") and q.past(end + 1, "owner")
                qualified = owned or q.word(end) in ("that", "which", "when", "i", "we")
                habitual = q.past(end, "topic") and not q.past(start, "article")
                if grain != "day" and not (qualified or habitual):
                    just_over = (edge, grain) == ("end", "year") and q.year_is_young
                    offsets = (0, -1) if just_over else (0,)
                    periods = tuple(shifted(q.today, grain, offset) for offset in offsets)
                    yield Reading(end, periods, edge=edge)
        for which, start in q.find(at, "third"):
            for whole in self.at(start):
                if whole.kind != "day" and whole.periods:
                    yield _third(whole, int(which), whole.end)

    def _suffixed(self, whole: Reading) -> Iterator[Reading]:
        """Chinese names the whole before its end or its piece."""
        q = self.q
        if not whole.periods:
            return
        for edge, end in q.find(whole.end, "edge_after"):
            yield replace(whole, end=end, edge=edge, weak=False)
        if q.word(whole.end) == "end" and not whole.weak and q.ends_clause(whole.end + 1):
            yield replace(whole, end=whole.end + 1, edge="end")
        if quarter := quarter_ending(q, whole):
            yield quarter
            if quarter.placers:
                yield from self._part_then_year(whole.end, quarter)
        for which, end in q.find(whole.end, "third_after"):
            yield _third(whole, int(which), end)
        start = whole.end + (q.word(whole.end) == "的")
        if is_han(q.word(start)):
            for piece in pieces(q, start):
                yield from self._cut(piece, whole, piece.end)
        if (found := q.number(start, 31)) and (end := q.past(found[1], "han_day")):
            yield from self._cut(Piece(end, "day", found[0] - 1), whole, end)

    def _elided(self, at: int) -> Iterator[Reading]:
        """The 3 of "3 to 10 May", the "first" of "first and second quarter"."""
        q = self.q
        found = ordinal(q, at) or q.number(at, 31)
        if not found or q.is_money(at, found[1]) or q.follows(at, "ranking"):
            return
        number, end = found
        start = q.past(end, "to") or q.past(end, "list")
        start = start and q.skip(start, "article")
        following = start and (ordinal(q, start) or q.number(start, 31))
        if following and following[0] > number:
            for other in yearless(q, start):
                if other.sibling:
                    yield q.yearless(end, other.kind, other.sibling(number))

    def _weekday_of(self, at: int) -> Iterator[Reading]:
        """In "Friday, 5 June" the weekday adds nothing."""
        if end := self.q.past(at, "weekday"):
            readings = self.at(end + (self.q.word(end) == ","))
            yield from (reading for reading in readings if reading.kind == "day")


def _third(whole: Reading, which: int, end: int) -> Reading:
    """Where "late March" starts is a guess, so the whole month stays an alternative."""
    part = whole.mapped(partial(third, which=which))
    periods, placers = distinct(part.periods + whole.periods), part.placers + whole.placers
    return replace(part, end=end, periods=periods, placers=placers, kind="part", weak=False)


def _closes_day(q: Question, part: Reading, year: Reading) -> bool:
    """Whether this is "June 14, last year" rather than a list."""
    return part.kind == "day" and q.word(year.end) in ("", "?", ".")
