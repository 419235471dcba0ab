"""Rules for whole phrases: a period with its preposition, or an open period."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from beancount_rag.text.dates.composite import Periods
from beancount_rag.text.dates.holidays import as_deadline, as_time
from beancount_rag.text.dates.numbers import is_han_numeral
from beancount_rag.text.dates.ranges import Ranges, open_period, until
from beancount_rag.text.dates.reading import Question, Reading, distinct
from beancount_rag.text.periods import STEPS, Period


class Phrases:
    """Reads the phrases of one question."""

    def __init__(self, q: Question) -> None:
        self.q = q
        self.periods = Periods(q)
        self.ranges = Ranges(q, self.periods)

    def longest(self, at: int) -> Reading | None:
        """The phrase at token `at` that takes in the most words."""
        q = self.q
        if not (at in q.starting or self.periods.may_start(at)):
            return None
        if not q.opens(at) or (is_han_numeral(q.word(at)) and is_han_numeral(q.word(at - 1))):
            return None
        found = list(self._bare(at, cue=""))
        for tag in ("during", "lead"):
            for _, start in q.find(at, tag):
                found += self._bare(start, cue=tag)
        for _, start in q.find(at, "every"):
            found += [Reading(r.end, kind="ignored") for r in self.periods.at(start) if not r.year]
        closed = (reading for reading in found if q.closes(reading.end))
        return max(closed, key=lambda reading: reading.end, default=None)

    def _bare(self, at: int, cue: str) -> Iterator[Reading]:
        q = self.q
        yield from self._bounded(at)
        for reading in self.periods.at(at):
            if reading.holiday and not reading.edge:
                if not (timed := as_time(q, at, reading)):
                    continue
                reading = timed
            elif reading.weak and not self._is_supported(at, reading, cue):
                continue
            if end := q.past(reading.end, "so_far") or q.past(reading.end, "to_date"):
                to_date = q.past(reading.end, "to_date") or q.past(reading.end - 1, "to_date")
                yield self._so_far(replace(reading, end=end), to_date > 0)
            plain = open_period(reading, "until") if reading.edge else reading
            yield replace(plain, end=q.skip(reading.end, "possessive"))
        for tag in ("so_far", "to_date"):
            for _, start in q.find(at, tag):
                for reading in self.periods.at(q.past(start, "during") or q.skip(start, "lead")):
                    if not reading.weak and (tag == "to_date" or self._is_running(reading)):
                        yield self._so_far(reading, tag == "to_date")
        # Last, so that 2024-Q3 is a quarter rather than a range.
        yield from self.ranges.at(at)

    def _is_running(self, reading: Reading) -> bool:
        return bool(reading.periods) and self.q.today in reading.periods[0]

    def _so_far(self, reading: Reading, to_date: bool) -> Reading:
        """A period up to today. An earlier year's "to date" ends on this day of that year."""
        q = self.q
        until_today = reading.mapped(partial(until, last=q.today))
        if to_date and reading.kind == "year" and reading.periods:
            whole = reading.periods[0]
            days = (q.today - STEPS["year"] * years for years in range(30))
            if same_day := next((day for day in days if day in whole), None):
                # "Last year to date" can also run on to today, as "2020 to date" does.
                others = until_today.periods if q.word(reading.end - 1) == "date" else ()
                return Reading(reading.end, distinct([Period(whole.first, same_day), *others]))
        a_year_ago = q.today - STEPS["year"]
        if reading.kind == "month" and reading.periods and a_year_ago in reading.periods[0]:
            # In December, "last December so far" is set against this one.
            like_for_like = Period(reading.periods[0].first, a_year_ago)
            return Reading(reading.end, distinct([*until_today.periods, like_for_like]))
        return replace(until_today, kind="other") if until_today.periods else reading

    def _is_supported(self, at: int, reading: Reading, cue: str) -> bool:
        """Whether the words around a doubtful date, such as "may" or "2000", make it one."""
        q, end = self.q, reading.end
        if cue == "during":
            return True
        if reading.kind not in ("month", "season") or q.follows(at, "pronoun"):
            return False
        if q.past(q.skip(at, "article"), "also_verb"):
            return bool(cue and q.ends_clause(end) and q.past(at, "article"))
        if q.past(end, "topic") or q.word(end) == "'":
            return True
        after = q.past(end, "list") or (end + 1 if q.word(end) == "," else 0)
        if after and any(r.kind == reading.kind for r in self.periods.at(after)):
            return True
        if q.word(at - 1) in ("at", "on", "to", "buy", "bought", "the", "el", "del", "به"):
            return False
        capital = q.text[slice(*q.span(at, end))] == "May" and not q.ends_clause(at - 1)
        return capital or q.ends_clause(end) or bool(cue and q.past(end, "list"))

    def _bounded(self, at: int) -> Iterator[Reading]:
        """Since June, before 2024, 3月以来, from May onwards."""
        q = self.q
        for side, start in [] if q.past(at - 1, "no_bound") else q.find(at, "bound"):
            for reading in self.periods.at(start):
                if q.word(at) == "zum" and reading.kind != "day" and not reading.edge:
                    continue  # "im Vergleich zum Vorjahr"
                # Not the amounts in "up to 2000" and "rose by 1999", nor "by summer camp".
                doubtful = side == "until" and not q.ends_clause(reading.end)
                if reading.weak and (doubtful or (side == "until" and reading.kind == "year")):
                    continue
                if reading.holiday and side in ("before", "until"):
                    reading = as_deadline(q, reading)
                end = q.skip(reading.end, "so_far")
                repeated = [stop for also, stop in q.find(end, "bound_after") if also == side]
                yield replace(open_period(reading, side), end=max([end, *repeated]))
        start = at + 1 if q.word(at) == "到" else q.skip(at, "from")
        comparative = q.word(at - 1).endswith("تر") or q.word(at - 1) == "بیش"
        for reading in self.periods.at(start):
            for side, end in q.find(reading.end, "bound_after"):
                # 前五 is "top five", and 后 also starts 后勤.
                if not (end == reading.end + 1 and q.word(end - 1) == "前" and q.number(end, 999)):
                    yield replace(open_period(reading, side), end=end)
            is_since = q.words[reading.end - 1 : reading.end + 1] == ["年", "来"]
            if is_since and reading.year and q.ends_phrase(reading.end + 1):
                yield replace(open_period(reading, "since"), end=reading.end + 1)
            if start > at and q.word(reading.end) == "on" and q.ends_clause(reading.end + 1):
                yield replace(open_period(reading, "since"), end=reading.end + 1)
            if q.word(at) == "از" and not comparative and not reading.weak:
                yield open_period(reading, "since")
