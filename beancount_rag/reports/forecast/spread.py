"""How far a forecast may be off, judged by how far the books' own past strayed from its mean."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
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
_LOOKBACK = 540
_WIDER = 1.0


def _surprises(outlook: Outlook, length: int) -> dict[int, Floats]:
    """What no series foresaw on each past day, by the days that it took to reach cash."""
    routes, start = outlook.routes, outlook.pool.start
    foreseen = {}
    for habit in (habit for habit in outlook.habits if habit.is_running):
        for place, movement in enumerate(habit.movements):
            before = habit.movements[max(place - 3, 0) : place] or [movement]
            foreseen[movement.id] = median(map(routes.net, before))
    delays = {way: (routes.payment(way, start, ZERO).cash_day - start).days for way in routes.delayed}
    found: dict[int, Floats] = defaultdict(lambda: np.zeros(length))
    for movement in outlook.history:
        if (place := length - 1 - (start - movement.day).days) > 0:
            surprise = routes.net(movement) - foreseen.get(movement.id, ZERO)
            found[delays.get(routes.through(movement) or "", 0)][place] += float(surprise)
    return found


def _missed_by(totals: dict[int, Floats], length: int, days: int) -> float:
    """What a forecast by the mean until then would have missed by, after so many days."""
    starts = np.arange(max(length - days - _LOOKBACK, 0), length - days)
    # The first days have too little before them, and take the mean of the first months.
    until = np.maximum(starts, min(120, length - 1))
    since = np.maximum(until - WINDOW, 0)
    errors = np.zeros(len(starts))
    for delay, total in totals.items():
        span = max(days - delay, 0)
        mean = (total[until] - total[since]) / (until - since)
        errors += total[starts + span] - total[starts] - mean * span
    # Few independent stretches understate how wide the next may be.
    return float(np.percentile(np.abs(errors), CHANCE)) * (1 + _WIDER * days / len(starts))


def _by_chance(outlook: Outlook, days: int) -> Floats:
    assert outlook.window
    assert outlook.window.first
    start, first = outlook.pool.start, outlook.window.first
    is_whole_year = (start - first).days + 1 >= WINDOW
    length = (start - (outlook.history[0].day if is_whole_year else first)).days + 1
    totals = {delay: own.cumsum() for delay, own in _surprises(outlook, length).items()}
    lengths = [own for own in _LENGTHS if 2 * own <= length]
    widths = np.maximum.accumulate([_missed_by(totals, length, own) for own in lengths])
    ahead = np.arange(days + 1)
    beyond = np.maximum(ahead / lengths[-1], 1) ** _GROWTH
    return np.interp(ahead, [0, *lengths], [0, *widths]) * beyond


def spread_of(outlook: Outlook, payments: Iterable[Payment]) -> tuple[Floats, Floats]:
    """How far the range reaches below and above the line, from the start to the end."""
    start = outlook.pool.start
    squares = _by_chance(outlook, (outlook.end - start).days) ** 2
    below, above = squares, squares.copy()
    for payment in (payment for payment in payments if payment.slack):
        # Around its day, a payment may have come already, or may not have come yet.
        place, size = (payment.cash_day - start).days, float(payment.amount) ** 2
        early, late = (above, below) if payment.amount > 0 else (below, above)
        early[max(place - payment.slack, 1) : place] += size
        late[place : place + payment.slack] += size
    return np.sqrt(below), np.sqrt(above)
