"""The periods that a question's dates add up to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from beancount_rag.text.dates import DateMention
from beancount_rag.text.periods import ONE_DAY, STEPS, Grain, Period, period_of

#: The weight of a date's second reading. 03/04/2025 is a toss-up; "in the last year" is not.
_TOSS_UP, _LESS_USUAL = 1.0, 0.1


@dataclass(frozen=True)
class Timeframe:
    """One way to read a question's dates."""

    periods: tuple[Period, ...] = ()
    skipped: tuple[Period, ...] = ()
    weight: float = 1.0
    #: Some date of the question has no part in it.
    incomplete: bool = False


def _moved(mention: DateMention, base: Period | None) -> Period | None:
    """Where "the year before" or "the month after" is, seen from `base`."""
    if base is None or base.last is None:
        return mention.period
    grain: Grain | None = None if mention.earlier == "period" else mention.earlier or mention.later
    if base.first is None:
        step = STEPS[grain or "year"]
        after = base.last + ONE_DAY
        return Period(None, (after + step if mention.later else after - step) - ONE_DAY)
    if mention.later:
        step = STEPS[mention.later]
        return Period(base.first + step, base.last + ONE_DAY + step - ONE_DAY)
    return base.earlier(grain)


def _resolved(mentions: Sequence[DateMention], previous: Period | None) -> list[Period | None]:
    def is_relative(mention: DateMention) -> bool:
        return bool(mention.earlier or mention.later)

    base = next((m.period for m in mentions if not is_relative(m)), previous)
    return [_moved(m, base) if is_relative(m) else m.period for m in mentions]


def _one_span(periods: list[Period]) -> Timeframe:
    """Overlapping periods narrow each other ("in 2024, since June"); others are a list."""
    firsts, lasts = [p.first or date.min for p in periods], [p.last or date.max for p in periods]
    gaps = []
    if max(firsts) <= min(lasts):
        first, last = max(firsts), min(lasts)
    else:
        first, last = min(firsts), max(lasts)
        for (_, end), (start, _) in pairwise(sorted(zip(firsts, lasts, strict=True))):
            if (start - end).days > 1:
                gaps.append(Period(end + ONE_DAY, start - ONE_DAY))
    whole = Period(None if first == date.min else first, None if last == date.max else last)
    return Timeframe((whole,), tuple(gaps))


def _frame(
    mentions: Sequence[DateMention],
    found: list[Period | None],
    two_sided: bool,
    today: date,
    previous: Period | None,
) -> Timeframe:
    periods = [period for period in found if period]
    lost = len(periods) < len(found)
    if two_sided and len(mentions) == 1:
        mention = mentions[0]
        if mention.parts:
            return Timeframe(mention.parts[::-1])
        if mention.earlier and not previous:
            now = period_of(today, "year" if mention.earlier == "period" else mention.earlier)
            return Timeframe((now, now.earlier()))
    if two_sided and len(periods) == 2 and periods[0] == periods[1]:  # "this May against last May"
        return Timeframe((periods[0], periods[1].earlier("year")))
    if two_sided and len(periods) > 1:
        sides = [p for p in periods if not any(p != q and _holds(p, q) for q in periods)]
        sides = sides if len(sides) > 1 else periods
        return Timeframe(tuple(sides[:2]), incomplete=lost or len(sides) > 2)
    frame = _one_span(periods) if periods else Timeframe()
    return Timeframe(frame.periods, frame.skipped, incomplete=lost)


def _holds(outer: Period, inner: Period) -> bool:
    return (inner.first or date.min) in outer and (inner.last or date.max) in outer


def timeframes(
    mentions: Sequence[DateMention], today: date, *, two_sided: bool, previous: Period | None = None
) -> list[Timeframe]:
    """The usual reading first, then one for each date that can be read another way."""
    found = _resolved(mentions, previous)
    frames = [_frame(mentions, found, two_sided, today, previous)]
    for index, mention in enumerate(mentions):
        for other in mention.alternatives:
            frame = _frame(
                mentions, [*found[:index], other, *found[index + 1 :]], two_sided, today, previous
            )
            same_kind = mention.period and other.grain == mention.period.grain == "day"
            swapped = (
                mention.period and not (other.first and other.last) and other != mention.period
            )
            weight = _TOSS_UP if same_kind or swapped or mention.swappable else _LESS_USUAL
            frames.append(Timeframe(frame.periods, frame.skipped, weight, frame.incomplete))
    return frames
