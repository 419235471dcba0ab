"""The periods that a conversation names on a given day, so that they can move on with time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from beancount_rag.text.dates import DateMention, find_dates
from beancount_rag.text.normalise import normalise
from beancount_rag.text.periods import ONE_DAY, STEPS, Period, period_of

#: A question's number from the newest, a date's number in it, and which meaning of that date.
Place = tuple[int, int, str]


def _shifted(mention: DateMention, base: Period) -> Period:
    """Where "the year before" or "the month after" is, seen from `base`."""
    if mention.later and base.first and base.last:
        step = STEPS[mention.later]
        return Period(base.first + step, base.last + ONE_DAY + step - ONE_DAY)
    return base.earlier(None if mention.earlier == "period" else mention.earlier)


def _meanings(mention: DateMention, base: Period | None, day: date) -> Iterator[tuple[str, Period]]:
    if base and (mention.earlier or mention.later):
        yield "usual", _shifted(mention, base)
        return
    if mention.period:
        yield "usual", mention.period
    if mention.earlier:
        yield "now", period_of(day, "year" if mention.earlier == "period" else mention.earlier)
    yield from ((f"part {number}", part) for number, part in enumerate(mention.parts))
    yield from ((f"other {number}", other) for number, other in enumerate(mention.alternatives))


def named_periods(
    questions: Sequence[str], day: date, year_end: tuple[int, int]
) -> dict[Place, Period]:
    """The likeliest first, and last those that a comparison may add. `questions` are in order."""
    named: dict[Place, Period] = {}
    base = None
    for age, question in reversed([*enumerate(reversed(questions))]):
        mentions = find_dates(normalise(question), day, year_end)
        base = next((m.period for m in mentions if not (m.earlier or m.later)), base)
        own: dict[Place, Period] = {}
        for number, mention in enumerate(mentions):
            with suppress(OverflowError, ValueError):
                own |= {(age, number, name): p for name, p in _meanings(mention, base, day)}
        named, base = own | named, next(iter(own.values()), base)
    for (age, number, name), period in [*named.items()]:
        with suppress(OverflowError, ValueError):
            named[age, number, f"before {name}"] = period.earlier()
            named[age, number, f"a year before {name}"] = period.earlier("year")
    return named
