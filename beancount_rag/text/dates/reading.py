"""What the grammar's rules read from, and what they hand to each other."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from beancount_rag.text.dates.calendars import Year
from beancount_rag.text.dates.numbers import whole_number
from beancount_rag.text.dates.tokens import Sentence
from beancount_rag.text.dates.vocabulary import LEXICON, TYPOS
from beancount_rag.text.periods import Grain, Period

Placer = Callable[[Year], Period | None]
Kind = Literal["day", "month", "season", "part", "year", "other", "ignored"]
_YEARS_BETWEEN_LEAP_DAYS = 8
_AFTER_A_PHRASE = ("list", "lead", "during", "bound", "pronoun", "clause_word", "han_time")


@dataclass(frozen=True)
class Reading:
    """One way to read the tokens from some position up to `end`."""

    end: int
    periods: tuple[Period, ...] = ()  # the likeliest first
    kind: Kind = "other"
    # While no year is stated: for each of `periods`, where it falls in a given year.
    placers: tuple[Placer, ...] = ()
    year: Year | None = None  # the stated one, which a neighbour may share
    # The like of this with another number, for the 3 of "3 to 10 May".
    sibling: Callable[[int], Placer] | None = None
    jalali: bool = False
    # For each of `periods` of a day written in digits, whether the day comes before the month.
    day_first: tuple[bool, ...] = ()
    weak: bool = False  # a date only if the words around it say so
    holiday: Literal["", "day", "feast"] = ""  # a feast is also the time around its day
    point: date | None = None  # the exact day of "3 months ago"
    edge: str = ""  # "start" or "end" of `periods`
    parts: tuple[Period, ...] = ()
    range_in: Callable[[Year], Reading] | None = None  # stands in for the placers of a range
    earlier: Grain | Literal["period"] | None = None
    later: Grain | None = None

    @property
    def year_inferred(self) -> bool:
        """Whether the words state no year."""
        return bool(self.placers or self.range_in)

    def in_year(self, year: Year, end: int | None = None) -> Reading:
        """The reading, placed in this year."""
        if self.range_in:
            return replace(self.range_in(year), end=end or self.end)
        periods = distinct(place(year) for place in self.placers)
        end = end or self.end
        return replace(self, end=end, periods=periods, placers=(), year=year, weak=False)

    def mapped(self, change: Callable[[Period], Period | None]) -> Reading:
        """This with `change` applied to its periods, in whichever year they come to fall."""

        def changed(place: Placer) -> Placer:
            return lambda year: change(period) if (period := place(year)) else None

        periods = distinct(map(change, self.periods))
        return replace(self, periods=periods, placers=tuple(map(changed, self.placers)))


def distinct(periods: Iterable[Period | None]) -> tuple[Period, ...]:
    """The periods, each once, without those that cannot exist."""
    return tuple(dict.fromkeys(period for period in periods if period))


class Question(Sentence):
    """A sentence, and the day and calendar against which it is read."""

    def __init__(
        self, text: str, today: date, fiscal_year_end: tuple[int, int], default_year: int | None
    ) -> None:
        super().__init__(text, LEXICON, TYPOS)
        self.today = today
        self.fiscal_year_end = fiscal_year_end
        self.default_year = default_year
        self.persian = re.search("[\u0600-\u06ff]", text) is not None
        self.compares = any("compare" in tags for tags in self.starting.values())
        self.year_is_young = today.month <= 3  # and so the last one is still on people's minds

    def number(self, at: int, most: int) -> tuple[int, int] | None:
        """The value and end of a number from 1 to `most`."""
        found = whole_number(self, at)
        return found if found and 1 <= found[0] <= most else None

    def is_money(self, at: int, end: int) -> bool:
        """Whether a currency stands next to the number from `at` to `end`."""
        before = self.follows(at, "currency") and not self.word(at - 1).isalpha()
        before |= self.follows(at, "code") and not self.follows(at - 1, "during")
        return before or bool(self.past(end, "currency") or self.past(end, "code"))

    def opens(self, at: int) -> bool:
        """Whether a date can begin at token `at`. One can after the slash of "March/April"."""
        return super().opens(at) or self._is_slash_between_months(at - 1)

    def closes(self, end: int) -> bool:
        """Whether a date can end before token `end`."""
        return super().closes(end) or self._is_slash_between_months(end)

    def _is_slash_between_months(self, at: int) -> bool:
        return self.word(at) == "/" and self.follows(at, "month") and self.past(at + 1, "month") > 0

    def ends_clause(self, at: int) -> bool:
        """Whether token `at` is punctuation, or past the end."""
        return self.word(at) in ("", "?", "!", ".", ",", ";", ":", ")", "。")

    def ends_phrase(self, at: int) -> bool:
        """Whether no noun follows, as one does in "Easter eggs" and "the 3rd floor"."""
        if self.word(at) in ("of", "de", "du", "des", "del", "/"):
            return False
        return self.ends_clause(at) or any(self.past(at, tag) for tag in _AFTER_A_PHRASE)

    def year_end(self, unit: str) -> tuple[int, int]:
        """The last day of a "fiscal" unit. Books that close in summer follow the school year."""
        in_summer = 6 <= self.fiscal_year_end[0] <= 8
        return (8, 31) if unit == "school" and not in_summer else self.fiscal_year_end

    def latest(self, place: Placer, finished: bool = False) -> Period | None:
        """The latest such period that has begun, or finished, by today."""
        for offset in range(1, -_YEARS_BETWEEN_LEAP_DAYS - 1, -1):
            period = place(Year(self.today.year + offset))
            day = period and (period.last if finished else period.first)
            if day and (day < self.today if finished else day <= self.today):
                return period
        return None

    def yearless(self, end: int, kind: Kind, *placers: Placer, weak: bool = False) -> Reading:
        """A reading without a year: in the default year, or else the latest that has begun."""
        if self.default_year is None:
            periods = distinct(map(self.latest, placers))
        else:
            periods = distinct(place(Year(self.default_year)) for place in placers)
        return Reading(end, periods, kind, placers, weak=weak)


def whole_year(end: int, year: Year, weak: bool = False) -> Reading:
    """The reading of a year as a whole."""
    return Reading(end, distinct([year.period]), "year", year=year, jalali=year.jalali, weak=weak)
