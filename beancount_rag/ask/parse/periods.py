"""The days that a slot's words name."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from beancount_rag.ask.parse.question import Question
from beancount_rag.query.intervals import YearEnd, span_of
from beancount_rag.text.dates import DateMention, find_dates
from beancount_rag.text.periods import ONE_DAY, STEPS, Period
from beancount_rag.text.words import WORD, is_filler

#: The weight of another reading of the same words, beside the usual one.
_ALTERNATIVE = 0.15


def _day(day: date | None, shift: int = 0) -> Period | None:
    return Period(day + shift * ONE_DAY, day + shift * ONE_DAY) if day else None


#: Each kind of slot, and what it makes of the period that its words name.
PERIOD_SLOTS: dict[str, Callable[[Period], Period | None]] = {
    "period": lambda period: period,
    "period before": lambda period: period.earlier() if period.first and period.last else None,
    "year before": lambda period: period.earlier("year") if period.first and period.last else None,
    "eve": lambda period: _day(period.first, -1),
    "last day": lambda period: _day(period.last),
    "first day": lambda period: _day(period.first),
    "until": lambda period: Period(None, period.last) if period.last else None,
    "since": lambda period: Period(period.first) if period.first else None,
}


@dataclass(frozen=True)
class Dating:
    """One way to read a slot's words."""

    period: Period
    weight: float = 1.0
    #: Words of the slot that play no part in it.
    unread: tuple[str, ...] = ()
    #: Whether it was counted from another period.
    is_relative: bool = False


def _is_alike(one: Period, other: Period) -> bool:
    """Whether they differ in their year at most."""
    ends = [
        [day and day.replace(2000, day=min(day.day, 28)) for day in vars(p).values()]
        for p in (one, other)
    ]
    return ends[0] == ends[1]


def _shifted(mention: DateMention, base: Period, today: date, year_end: YearEnd) -> Period | None:
    """What "the year before" or "the following month" is, beside another period."""
    if not (base.first and base.last):
        base = Period(base.first or base.last, base.last or today)
    if mention.later and base.last:
        return span_of(base.last + ONE_DAY, mention.later, year_end).period
    grain = None if mention.earlier == "period" else mention.earlier
    if grain and base.first and base.last and base.first + STEPS[grain] <= base.last:
        return span_of(base.first - ONE_DAY, grain, year_end).period
    return base.earlier(grain)


def _datings(mention: DateMention) -> list[Dating]:
    weight = 1.0 if mention.swappable else _ALTERNATIVE
    others = (Dating(period, weight) for period in mention.alternatives)
    return [Dating(mention.period), *others] if mention.period else []


def _in_a_row(mentions: list[DateMention]) -> Period | None:
    """The days of several periods that follow on each other, as "2023 and 2024" do."""
    periods = [one.period for one in mentions if one.period and not (one.earlier or one.later)]
    ends = sorted((own.first, own.last) for own in periods if own.first and own.last)
    if len(ends) < max(len(mentions), 2) or any(a[1] + ONE_DAY != b[0] for a, b in pairwise(ends)):
        return None
    return Period(ends[0][0], ends[-1][1])


def _only_names_it(words: str, mention: DateMention, question: Question) -> bool:
    """Whether they only say that a span of twelve months is a year, as "tax year" does."""
    first, last = (mention.period.first, mention.period.last) if mention.period else (None, None)
    if not (first and last and first + STEPS["year"] == last + ONE_DAY):
        return False
    text = f"this {words}"
    return [(0, len(text))] == [(m.start, m.end) for m in find_dates(text, question.today)]


def datings(question: Question, first: int, last: int, base: Period | None) -> list[Dating]:
    """The readings of these words, likeliest first. "The year before" counts from `base`."""
    (start, end), year_end = question.extent(first, last), question.year_end
    words, today = question.text[start:end], question.today
    around = question.dates_at(start, end)
    # On their own, "May" and "2019" are dates only after a preposition.
    text = words if find_dates(words, today, year_end) else f"in {words}"
    alone = find_dates(text, today, year_end)
    if joined := _in_a_row(alone):
        return [Dating(joined)]
    if len(alone) != 1:
        text, alone = question.text[:end], around
        text = " " * start + text[start:]
    if len(alone) != 1:
        return []
    (mention,) = alone
    rest = text[: mention.start] + " " + text[mention.end :]
    unread = tuple(word for word in WORD.findall(rest) if not is_filler(word))
    found = _datings(mention)
    if unread and _only_names_it(" ".join(unread), mention, question):
        unread = ()
    if (mention.earlier or mention.later) and (base or not found):
        period = _shifted(mention, base or Period(today, today), today, year_end)
        found = [Dating(period)] if period else []
    elif found and not mention.year_given:
        found = _in_its_year(found, around, text, question, base)
    is_relative = bool(mention.earlier or mention.later)
    return [Dating(one.period, one.weight, unread, is_relative) for one in found]


def _in_its_year(
    found: list[Dating],
    around: list[DateMention],
    text: str,
    question: Question,
    base: Period | None,
) -> list[Dating]:
    """A month takes its year from its neighbours, or else from the period in view."""
    for mention in around:
        alike = [p for p in (mention.period, *mention.parts) if p and _is_alike(p, found[0].period)]
        if alike and (mention.year_given or alike[0] != found[0].period):
            return _datings(mention) if alike[0] == mention.period else [Dating(alike[0])]
    day = base and (base.last or base.first)
    again = day and find_dates(text, question.today, question.year_end, day.year)
    dated = _datings(again[0]) if again else []
    is_past = dated and (dated[0].period.first or date.min) <= question.today
    if not is_past or dated[0] == found[0]:
        return found
    return [*dated, Dating(found[0].period, _ALTERNATIVE)]
