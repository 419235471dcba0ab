"""Finds out which of a question's dates a stored sentence's periods are.

The sentence has "December 2025" for "last month", and a line did not say when it was asked.
So this looks for a day on which the question meant just those periods.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple

from beancount_rag.query.intervals import YearEnd, resolved, when_of
from beancount_rag.query.tree import When
from beancount_rag.store.migration.names import UncertainError
from beancount_rag.store.question_dates import named_periods
from beancount_rag.store.readings import KeyedReading
from beancount_rag.text.periods import Period, period_of

_DAY = r"(\d{4}-\d\d-\d\d)"
_ENDING = re.compile(
    rf" (?:over all time|today|since {_DAY}|up to {_DAY}|on {_DAY}|from {_DAY} to {_DAY}"
    r"|in (\d{4}(?:-Q\d)?)|in ([A-Z][a-z]+ \d{4}))$"
)
#: In days, how far from the ends of its periods a question may have been asked.
_OFFSETS = sorted({*range(-8, 32), *range(-400, 800, 14), *range(800, 4000, 180)}, key=abs)
#: What a question without dates is taken to mean: a comparison is with the year before.
_ASSUMED = (None, When("this year"), When("last year"))


class Stated(NamedTuple):
    """A period of a sentence. Of a balance it says only the last day."""

    period: Period
    is_balance: bool = False


def without_period(text: str) -> tuple[str, Period]:
    """The text before the period that it ends in, and that period."""
    if not (found := _ENDING.search(text)):
        return text, Period()
    since, until, day, first, last = (d and date.fromisoformat(d) for d in found.groups()[:5])
    period = Period(since or day or first or None, until or day or last or None)
    if found[6]:
        period = resolved(When(found[6]), date.min, (12, 31)).period
    if found[7]:
        period = period_of(datetime.strptime(found[7], "%B %Y").date(), "month")
    return text[: found.start()], period


def _states(stated: Stated, meant: Period, day: date) -> bool:
    """A sentence may have cut the period short at the day on which it was asked."""
    ends = (meant.last, min(meant.last or day, day))
    return stated.period.last in ends and (stated.is_balance or stated.period.first == meant.first)


def _days_near(stated: Sequence[Stated]) -> Iterator[date]:
    ends = [end for own in stated for end in (own.period.last, own.period.first) if end]
    for offset in _OFFSETS:
        for end in dict.fromkeys(ends):
            with suppress(OverflowError):
                yield end + timedelta(offset)


def _meant(questions: Sequence[str], day: date, year_end: YearEnd) -> dict[When | None, Period]:
    """What the questions can mean on a day, the likeliest first."""
    if named := named_periods(questions, day, year_end):
        return {when_of(period, year_end): period for period in named.values()}
    return {when: resolved(when, day, year_end).period if when else Period() for when in _ASSUMED}


def _searched(
    questions: Sequence[str], stated: Sequence[Stated], year_end: YearEnd
) -> tuple[date, Mapping[Stated, When | None]]:
    """Of all days that fit, that with the fewest periods cut short and the likeliest meanings."""
    found = []
    for day in _days_near(stated):
        meant = [*_meant(questions, day, year_end).items()]
        fits = [
            [
                (not own.is_balance and own.period != period, rank)
                for rank, (_, period) in enumerate(meant)
                if _states(own, period, day)
            ]
            for own in stated
        ]
        if all(fits):
            cuts, ranks = zip(*map(min, fits), strict=True)
            whens = {own: meant[rank][0] for own, rank in zip(stated, ranks, strict=True)}
            found.append(((sum(cuts), sorted(ranks)), day, whens))
            if not any(cuts) and max(ranks) < len(stated):
                break
    if not found:
        raise UncertainError(questions[-1])
    return min(found, key=lambda match: match[0])[1:]


def _is_spelt_out(questions: Sequence[str], stated: Stated, year_end: YearEnd) -> bool:
    """Whether the period joins dates that are the same on any day, as in "2024 and 2025"."""
    end = stated.period.last or stated.period.first or date.min
    one, other = (named_periods(questions, end + timedelta(n), year_end) for n in (45, 1000))
    firsts, lasts = {p.first for p in one.values()}, {p.last for p in one.values()}
    return one == other and stated.period.first in firsts and stated.period.last in lasts


def dated(
    row: KeyedReading, stated: Sequence[Stated], year_end: YearEnd
) -> tuple[date | None, dict[Stated, When | None]]:
    """A day on which the row may have been asked, and what each period then was in a query."""
    whens: dict[Stated, When | None] = dict.fromkeys(stated)
    bounded = [own for own in whens if own.period != Period()]
    questions = (*row.history, row.question)
    if row.period and row.as_of:
        for own in whens:
            is_given = _states(own, row.period, row.as_of)
            if not is_given and own.period.last == row.as_of:
                raise UncertainError("It may have meant any day on which it is asked.")
            period = row.period if is_given else own.period
            whens[own] = when_of(period, year_end) if period != Period() else None
        return row.as_of, whens
    if all(_is_spelt_out(questions, own, year_end) for own in bounded):
        return None, whens | {own: when_of(own.period, year_end) for own in bounded}
    day, found = _searched(questions, bounded, year_end)
    return day, whens | dict(found)
