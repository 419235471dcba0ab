"""When each account was opened and used: one for a project or a party has a season."""

from __future__ import annotations

import numpy as np
from beancount.core import data
from numpy.typing import NDArray

from beancount_rag.history.chart import Chart
from beancount_rag.history.precedents.similarity import Weights
from beancount_rag.history.precedents.table import Precedents

#: An account that is first used within so many days was opened for that entry.
_AT_ONCE = 3
_NEW_DAYS, _NEWEST = 120, 4


class Lives:
    """When each account of the chart was opened, first used and last used."""

    def __init__(self, chart: Chart, precedents: Precedents) -> None:
        count = len(chart.accounts)
        self._opened = np.zeros(count)
        for entry in chart.books.of_type(data.Open):
            self._opened[chart.ids[entry.account]] = entry.date.toordinal()
        uses = [(row, chart.ids[a]) for row, p in enumerate(precedents.all) for a, _ in p.legs]
        rows, accounts = np.array(uses, np.int64).reshape(-1, 2).T
        days = precedents.days[rows]
        self._first, self._last = np.full(count, np.inf), np.zeros(count)
        np.minimum.at(self._first, accounts, days)
        np.maximum.at(self._last, accounts, days)
        self._is_used = self._last > 0
        self._first[~self._is_used] = 0
        months = np.unique(np.stack([accounts, days // 30]), axis=1)
        self._months, self._month_of = months[0], months[1] * 30
        self._days = precedents.days
        waits = (self._first - self._opened)[self._is_used]
        #: How far this owner opens an account only when an entry needs it.
        self._habit = float((waits <= _AT_ONCE).sum() / (len(waits) + 2))

    def newest(self, day: int, usable: NDArray[np.bool_]) -> list[int]:
        """The accounts that were opened shortly before `day`."""
        new = np.flatnonzero(usable & (day - self._opened <= _NEW_DAYS))
        return [*new[np.argsort(-self._opened[new], kind="stable")][:_NEWEST].tolist()]

    def features(self, day: int) -> dict[str, Weights]:
        """For each account, how new, idle or steady it is on this day."""
        before = self._days[self._days <= day]
        end = before[-1] if len(before) else day
        age, used = (day - self._opened).clip(0), self._is_used
        waiting = ~used * self._habit
        span, silence = self._last - self._first, (day - self._last).clip(0)
        lately = 0.5 ** (np.abs(end - self._month_of) / 365)
        return {
            "opened that day": waiting * (age == 0),
            "opened that week": waiting * np.exp(-age / 7),
            "opened that season": waiting * np.exp(-age / 45),
            "never used": ~used * 1.0,
            "just begun": used * np.exp(-(day - self._first).clip(0) / 30),
            "over": used * np.exp(-span / 120) * (1 - np.exp(-silence / 60)),
            "idle": used * (1 - np.exp(-(end - self._last).clip(0) / 240)),
            "steady": np.log1p(np.bincount(self._months, lately, len(used))) / 2,
        }
