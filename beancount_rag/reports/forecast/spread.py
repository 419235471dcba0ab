"""How far a forecast may be off, judged by how far the books' own past strayed from its mean."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from statistics import median

import numpy as np
from numpy.typing import NDArray

from beancount_rag.reports.forecast.assumptions import Payment
from beancount_rag.reports.forecast.gathering import Outlook
from beancount_rag.reports.forecast.movements import ZERO
from beancount_rag.reports.forecast.typical import WINDOW

Floats = NDArray[np.float64]

#: How often the balance is meant to be within the range, in per cent.
CHANCE = 80
#: The lengths of time, in days, for which the past is measured. Others lie in between.
_LENGTHS = (1, 3, 7, 14, 30, 60, 90, 135, 180)
#: Beyond them, errors grow faster than chance alone would make them, since the means are off too.
_GROWTH = 0.75
#: The stretches that began in so many of the latest days are measured.
_LOOKBACK = 540
#: The series have surprises too, in their days and amounts, which the past does not show.
_WIDER = 1.1
#: The least share of the range's width that lies on either side of the line.
_LEAN = 0.35


def _surprises(outlook: Outlook, length: int) -> dict[int, Floats]:
    """What no series foresaw on each past day, by the days that it took to reach cash."""
    routes, start = outlook.routes, outlook.pool.start
    foreseen = {}
    for habit in (habit for habit in outlook.habits if habit.is_running):
        amounts = [*map(routes.net, habit.movements)]
        for place, movement in enumerate(habit.movements):
            before = amounts[max(place - habit.averaged, 0) : place] or amounts[:1]
            foreseen[movement.id] = before[-1] if before[-2:-1] == before[-1:] else median(before)
    delays = {
        way: (routes.payment(way, start, ZERO).cash_day - start).days for way in routes.delayed
    }
    found: dict[int, Floats] = defaultdict(lambda: np.zeros(length))
    for movement in outlook.history:
        if (place := length - 1 - (start - movement.day).days) > 0:
            surprise = routes.net(movement) - foreseen.get(movement.id, ZERO)
            found[delays.get(routes.through(movement) or "", 0)][place] += float(surprise)
    return found


def _missed_by(totals: dict[int, Floats], length: int, days: int) -> Floats:
    """By how much a forecast by the mean until then would have been too high, and too low."""
    starts = np.arange(max(length - days - _LOOKBACK, 0), length - days)
    # The first days have too little before them, and take the mean of the first months.
    until = np.maximum(starts, min(120, length - 1))
    since = np.maximum(until - WINDOW, 0)
    errors = np.zeros(len(starts))
    for delay, total in totals.items():
        span = max(days - delay, 0)
        mean = (total[until] - total[since]) / (until - since)
        errors += total[starts + span] - total[starts] - mean * span
    low, middle, high = np.percentile(errors, [50 - CHANCE / 2, 50, 50 + CHANCE / 2])
    # Where gifts come in lumps, the range reaches farther up than down.
    lean = np.clip((middle - low) / (high - low) if high > low else 0.5, _LEAN, 1 - _LEAN)
    width = 2 * np.percentile(np.abs(errors), CHANCE)
    # Few independent stretches understate how wide the next may be.
    sides: Floats = np.array([lean, 1 - lean]) * width * (_WIDER + days / len(starts) / 2)
    return sides


def _by_chance(outlook: Outlook, first: date) -> Iterator[Floats]:
    """Below and then above, on each day. The typical flows are the mean from `first` on."""
    start = outlook.pool.start
    is_whole_year = (start - first).days + 1 >= WINDOW
    length = (start - (outlook.history[0].day if is_whole_year else first)).days + 1
    totals = {delay: own.cumsum() for delay, own in _surprises(outlook, length).items()}
    lengths = [own for own in _LENGTHS if 2 * own <= length]
    ahead = np.arange((outlook.end - start).days + 1)
    beyond = np.maximum(ahead / lengths[-1], 1) ** _GROWTH
    for widths in np.maximum.accumulate([_missed_by(totals, length, own) for own in lengths]).T:
        # Most weeks may bring nothing, and any of them may bring its share of a month's surprises.
        share = np.interp(30, lengths, widths) * np.minimum(ahead / 30, 1)
        yield np.maximum(np.interp(ahead, [0, *lengths], [0, *widths]), share) * beyond


def spread_of(outlook: Outlook, first: date, payments: Iterable[Payment]) -> tuple[Floats, Floats]:
    """How far the range reaches below and above the line, from the start to the end."""
    start = outlook.pool.start
    below, above = (side**2 for side in _by_chance(outlook, first))
    uncertain: dict[tuple[int, int, bool], float] = defaultdict(float)
    for payment in (payment for payment in payments if payment.slack):
        place = (payment.cash_day - start).days
        uncertain[place, payment.slack, payment.amount > 0] += float(payment.amount) ** 2
    for (place, slack, comes_in), size in uncertain.items():
        # Around its day, a payment may have come already, or may not have come yet.
        early, late = (above, below) if comes_in else (below, above)
        for day in range(max(place - slack, 1), min(place + slack, len(below))):
            nearness = min(2 * (1 - abs(day + 0.5 - place) / (slack + 0.5)), 1)
            (early if day < place else late)[day] += size * nearness**2
    return np.sqrt(below), np.sqrt(above)
