"""Rules for periods counted from today, or from another period."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from beancount_rag.text.dates.calendars import GRAINS, Year, rolling, shifted
from beancount_rag.text.dates.fiscal_years import fiscal_periods, fiscal_unit
from beancount_rag.text.dates.reading import Question, Reading, distinct, whole_year
from beancount_rag.text.dates.tokens import is_han
from beancount_rag.text.dates.yearless import unit_at
from beancount_rag.text.periods import ONE_DAY, STEPS, Grain, Period, period_of

_MOST: dict[Grain, int] = {"day": 9999, "week": 999, "month": 999, "quarter": 99, "year": 99}
_SATURDAY = 5


def relative(q: Question, at: int) -> Iterator[Reading]:
    """Every reading at token `at` that is counted from today or from another period."""
    for rule in (_stepped, _same_period, _shifted, _weekdays, _rolling, _ago, _to_date):
        yield from rule(q, at)
    yield from fiscal_periods(q, at)
    yield from _just_ended(q, at)


def durations(q: Question, at: int) -> Iterator[tuple[int, Grain, int]]:
    """Count, unit and end of "3 months" or "a year"."""
    for value, end in q.find(at + (q.word(at) == "a"), "duration"):
        size, unit = value.split()
        yield int(size), GRAINS[unit], end
    found = q.number(at, 9999) or ((1, at + 1) if q.past(at, "one") else None)
    if found:
        for grain, end in unit_at(q, q.skip(found[1] + (q.word(found[1]) == "-"), "whole"), True):
            if found[0] <= _MOST[grain]:
                yield found[0], grain, end


def shifts(q: Question, at: int, of_name: bool = False) -> list[tuple[int, int]]:
    """Offset and end of "last", "this" or "next". Before a name, "this past" means "last"."""
    found = [(int(offset), end) for offset, end in q.find(at, "shift")]
    return found + [(-1, end) for _, end in q.find(at, "this_past") if of_name]


def shifts_after(q: Question, at: int) -> list[tuple[int, int]]:
    """Offset and end of a "last" or "next" that follows its unit: "le mois dernier"."""
    found = [(int(offset), end) for offset, end in q.find(at, "shift_after")]
    # "The week before last Friday" is not "the week before last".
    return [(n, end) for n, end in found if n != -2 or not _names_time(q, end)]


def _names_time(q: Question, at: int) -> bool:
    return any(q.past(at, tag) for tag in ("unit", "month", "weekday", "season"))


def _unit(q: Question, end: int, grain: Grain, offset: int) -> Reading:
    if grain == "year":
        return whole_year(end, Year(q.today.year + offset))
    return Reading(end, (shifted(q.today, grain, offset),), "day" if grain == "day" else "other")


def _shifted(q: Question, at: int) -> Iterator[Reading]:
    """Yesterday, last month, le mois dernier, this fiscal year."""
    for value, end in q.find(at, "fixed"):
        steps, name = value.split()
        german_here = q.word(at) == "hier" and {"ich", "wie", "und", "ist"} & set(q.words)
        if not german_here and not (q.word(at) == "last" and q.follows(at, "article")):
            yield _unit(q, end, GRAINS[name], int(steps))
    for before, start in [*shifts(q, at), (None, at)]:
        units = [(True, unit, end) for unit, end in q.find(start, "fiscal")]
        units += [(False, unit, end) for unit, end in q.find(start, "unit") if unit != "day"]
        for fiscal, unit, stop in units:
            for offset, end in shifts_after(q, stop) + ([] if before is None else [(before, stop)]):
                if fiscal:
                    yield fiscal_unit(q, end, unit, offset)
                elif q.word(at) == "last" and end == stop:
                    yield _last(q, at, end, GRAINS[unit])
                else:
                    yield _unit(q, end, GRAINS[unit], offset)


def _just_ended(q: Question, at: int) -> Iterator[Reading]:
    """The year just gone, the last full month."""
    for grain, stop in unit_at(q, at + (q.word(at) == "this")):
        if grain != "day" and (end := q.past(stop, "just_ended")):
            yield _unit(q, end, grain, -1)
    for _, start in q.find(at, "rolling") + q.find(at, "rolling_counted"):
        for grain, stop in unit_at(q, q.skip(start, "whole")):
            end = q.skip(stop, "whole_after")
            if end > stop or q.word(start) in ("complete", "completed", "volle", "vollen"):
                yield _unit(q, end, grain, -1)


def _last(q: Question, at: int, end: int, grain: Grain) -> Reading:
    """With "the", a last month can end today; that "of my lease" is unknown."""
    owned = q.word(at - 1) in ("my", "our") and q.word(end) in ("at", "with", "before")
    if owned or (q.word(end) == "of" and q.past(end + 1, "owner")):
        return Reading(end, kind="ignored")
    if q.word(at - 1) != "the":
        return _unit(q, end, grain, -1)
    periods = [rolling(q.today, grain, 1), shifted(q.today, grain, -1)]
    return Reading(end, distinct(reversed(periods) if grain == "quarter" else periods))


def _weekdays(q: Question, at: int) -> Iterator[Reading]:
    """Last Friday, on Monday, Tuesday last week, last weekend."""
    for before, start in [*shifts(q, at, of_name=True), (None, at)]:
        days = [(int(day), 1, end) for day, end in q.find(start, "weekday")]
        days += [(_SATURDAY, 2, end) for _, end in q.find(start, "weekend")]
        for weekday, length, stop in days:
            this_week = q.today + (weekday - q.today.weekday()) * ONE_DAY
            latest = this_week if this_week <= q.today else this_week - STEPS["week"]
            for offset, end in shifts_after(q, stop) + ([] if before is None else [(before, stop)]):
                firsts = [this_week + STEPS["week"] * offset]
                over = this_week + length * ONE_DAY <= q.today
                if offset < 0 and over and not is_han(q.word(at)):
                    firsts = [firsts[0] + STEPS["week"]]
                elif offset == 0 and this_week > q.today:
                    firsts.append(latest)
                yield _days(end, length, *firsts)
            if before is None:
                named_day = q.word(at - 1) == "on" and length == 1
                yield replace(_days(stop, length, latest), weak=not named_day)
                for offset, after in shifts(q, q.skip(stop, "of")):
                    for grain, end in unit_at(q, after):
                        if grain == "week":
                            yield _days(end, length, this_week + STEPS["week"] * offset)


def _days(end: int, length: int, *firsts: date) -> Reading:
    return Reading(end, tuple(Period(day, day + (length - 1) * ONE_DAY) for day in firsts))


def _rolling(q: Question, at: int) -> Iterator[Reading]:
    """The past 90 days, les 3 derniers mois, 近半年, the next two weeks."""
    if end := q.past(at, "trailing_year"):
        yield Reading(end, (rolling(q.today, "month", 12),))
    found: list[tuple[int, Grain, int]] = []
    for tag in ("rolling", "rolling_counted", "rolling_since"):
        for _, start in q.find(at, tag):
            found += durations(q, start)
    number = q.number(at, 99)
    if number and (start := q.past(number[1], "rolling_plural")):
        found += [(number[0], grain, end) for grain, end in unit_at(q, start, counted=True)]
    for count, grain, stop in durations(q, at):
        if end := q.past(stop, "rolling_after"):
            found.append((count, grain, end))
    for count, grain, end in found:
        periods = [rolling(q.today, grain, count)]
        whole = Period(shifted(q.today, grain, -count).first, shifted(q.today, grain, -1).last)
        if any(q.past(position, "whole") for position in range(at, end)):
            periods = [whole]
        elif stop := q.past(end, "whole_after"):
            periods, end = [whole], stop
        elif grain == "quarter" or (grain == "year" and count > 1 and q.year_is_young):
            periods.append(whole)
        if q.word(at) == "前" and grain == "month" and count < 12:
            periods.append(Period(date(q.today.year, 1, 1), _month_end(q.today.year, count)))
        reading = Reading(q.skip(end, "rolling_after"), distinct(periods))
        steps_back = q.past(at, "previous") and not is_han(q.word(at))
        yield replace(reading, earlier="period") if steps_back else reading
    for _, start in q.find(at, "rolling"):
        for grain, end in unit_at(q, start):
            also_calendar = q.word(at) not in ("past", "this", "trailing") and q.continental
            also_calendar = also_calendar or q.word(at) in ("ultimo", "ultima", "este")
            # In January, "this past year" is the one that has just ended.
            just_over = grain == "quarter" or (grain == "year" and q.year_is_young)
            just_over = just_over and q.word(at) in ("this", "este")
            calendar = shifted(q.today, grain, -1) if also_calendar or just_over else None
            periods = list(distinct([rolling(q.today, grain, 1), calendar]))
            if grain != "day":
                calendar_first = just_over or grain == "quarter"
                yield Reading(end, tuple(periods[::-1] if calendar_first else periods))
    for _, start in q.find(at, "ahead"):
        for count, grain, end in durations(q, start):
            yield Reading(end, (Period(q.today, q.today + STEPS[grain] * count - ONE_DAY),))


def _month_end(year: int, month: int) -> date | None:
    return period_of(date(year, month, 1), "month").last


def _ago(q: Question, at: int) -> Iterator[Reading]:
    """The calendar unit that holds the day so long ago."""
    start = q.skip(at, "ago_before")
    for count, grain, stop in durations(q, start):
        end = stop if start > at else q.past(stop, "ago")
        ranks = q.word(stop) == "前" and q.number(end, 99)  # 前五 is "top five"
        if end and not ranks and q.word(stop - 1) != "日" and q.word(end) != "از":
            point = q.today - STEPS[grain] * count
            unit, day = replace(_unit(q, end, grain, -count), point=point), Period(point, point)
            # "The balance a year ago" is that of a day.
            is_year = (count, grain) == (1, "year")
            yield replace(unit, periods=(*unit.periods, day)) if is_year else unit
            if grain != "day" and q.word(end) in ("today", "heute", "hoy"):
                yield Reading(end + 1, (day,), "day")


def _to_date(q: Question, at: int) -> Iterator[Reading]:
    for grain, stop in unit_at(q, at) if at == 0 or q.follows(at, "article") else ():
        if grain != "day" and q.words[stop : stop + 2] == ["so", "far"]:
            yield Reading(stop + 2, (Period(period_of(q.today, grain).first, q.today),))
    for unit, end in q.find(at, "to_date"):
        whole = (
            fiscal_unit(q, end, "year", 0) if unit == "fiscal" else _unit(q, end, GRAINS[unit], 0)
        )
        yield Reading(end, tuple(Period(period.first, q.today) for period in whole.periods))


def _stepped(q: Question, at: int) -> Iterator[Reading]:
    """The previous month, the year before, a year later."""
    for value, end in q.find(at, "step"):
        direction, unit = value.split()
        if direction == "later":
            yield Reading(end, later=GRAINS[unit])
        elif not q.past(end, "owner"):
            yield Reading(end, earlier=GRAINS.get(unit) or "period")
    previous = [(GRAINS[unit], end) for unit, end in q.find(at, "previous_unit")]
    for _, start in q.find(at, "previous"):
        previous += unit_at(q, start)
        for unit, end in q.find(start, "fiscal"):
            yield replace(fiscal_unit(q, end, unit, -1), earlier=GRAINS.get(unit, "year"))
    for unit, stop in q.find(at, "fiscal"):
        if (end := q.past(stop, "previous_after")) and q.word(end) != "از":
            yield replace(fiscal_unit(q, end, unit, -1), earlier=GRAINS.get(unit, "year"))
        elif (end := q.past(stop, "earlier")) and _stands_alone(q, stop, end):
            yield Reading(end, earlier=GRAINS.get(unit, "year"))
    for _, start in q.find(at, "following"):
        yield from (Reading(end, later=grain) for grain, end in unit_at(q, start))
    single = [(grain, end) for count, grain, end in durations(q, at) if count == 1]
    for grain, stop in single or unit_at(q, at):
        if not single and (end := q.past(stop, "previous_after")) and q.word(end) != "از":
            previous.append((grain, end))
        # "By month before 2024" and "per year after tax" name no period.
        definite = q.follows(at, "article") or q.follows(at, "same") or q.word(at) == "l"
        if not (single or definite or at == 0 or q.persian):
            continue
        if (end := q.past(stop, "earlier")) and _stands_alone(q, stop, end):
            yield Reading(end, earlier=grain)
        if (end := q.past(stop, "later")) and _stands_alone(q, stop, end):
            yield Reading(end, later=grain)
    for count, _, stop in durations(q, at) if q.follows(at, "article") or q.persian else ():
        if count > 1 and (end := q.past(stop, "earlier")) and _stands_alone(q, stop, end):
            yield Reading(end, earlier="period")  # the three months before
    for grain, end in previous:
        yield replace(_unit(q, end, grain, -1), earlier=grain)


def _same_period(q: Question, at: int) -> Iterator[Reading]:
    """The same period last year, this time a month ago."""
    if start := q.past(at, "same"):
        start = q.skip(start + (q.word(start) == "as"), "of", "article")
        for other in (*_stepped(q, start), *_shifted(q, start), *_ago(q, start)):
            grain_before = other.periods[0].grain if other.periods else None
            if other.earlier:
                yield Reading(other.end, earlier=other.earlier)
            elif grain_before and other.periods[0] == shifted(q.today, grain_before, -1):
                yield Reading(other.end, earlier=grain_before)
            elif other.year and other.periods == fiscal_unit(q, start, "year", -1).periods:
                yield Reading(other.end, earlier="year")
    for offset, start in shifts(q, at):  # this month last year
        for grain, stop in unit_at(q, start) if offset == 0 else ():
            for other in _shifted(q, stop) if grain in ("month", "quarter") else ():
                if other.year == Year(q.today.year - 1):
                    yield Reading(other.end, (period_of(q.today - STEPS["year"], grain),))


def _stands_alone(q: Question, at: int, end: int) -> bool:
    """Whether the "before" or "after" at `at` has no object, as it has in "before the move"."""
    if not q.past(at, "bound") or q.past(at, "bound") < end:
        return q.word(end) not in ("than", "de", "del", "از")
    return q.ends_clause(end) or any(q.past(end, tag) for tag in ("list", "lead", "during"))
