"""What an amount says of its account: rent is large, round and monthly, and a lunch is not."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from decimal import Decimal

import numpy as np

from beancount_rag.history.bank_wording import bare_name
from beancount_rag.history.chart import Chart
from beancount_rag.history.precedents.similarity import Weights
from beancount_rag.history.precedents.table import Precedents
from beancount_rag.text.name_words import name_key


def _ending(number: Decimal) -> int:
    """0 for a whole amount, 1 for a list price such as 9.99, and else 2."""
    return {0: 0, 95: 1, 99: 1}.get(int(abs(number) * 100) % 100, 2)


def _log_ratio(counts: Weights, column: int) -> Weights:
    """By account, how much commoner a column is there than in all accounts."""
    usual = (counts[:, column].sum() + 0.1) / (counts.sum() + 1)
    ratios: Weights = np.log((counts[:, column] + 2 * usual) / (counts.sum(1) + 2) / usual)
    return ratios


class Prices:
    """The amounts of each account's merchants. One with many entries counts for little more."""

    def __init__(self, chart: Chart, precedents: Precedents) -> None:
        count, paid, latest = len(chart.accounts), defaultdict(list), {}
        self._endings, self._moments, self._fixed = (np.zeros((count, n)) for n in (3, 3, 2))
        for precedent, day in zip(precedents.all, precedents.days, strict=True):
            credit = chart.ids[precedent.credit]
            account = credit if chart.is_flow[credit] else chart.ids[precedent.debit]
            key = account, name_key(bare_name(precedent.name))
            paid[key].append(precedent.size)
            latest[key] = day
        for key, sizes in paid.items():
            weight = (0.2 + 0.5 ** ((precedents.days[-1] - latest[key]) / 365)) / len(sizes) ** 0.7
            for size, times in Counter(sizes).items():
                self._endings[key[0], _ending(size)] += weight * times
                self._moments[key[0]] += weight * times * math.log(size) ** np.arange(3)
                is_fixed = times > 1 and 4 * times >= len(sizes)
                self._fixed[key[0], int(is_fixed)] += weight * times

    def _size(self, number: Decimal) -> Weights:
        """By Student's t with four degrees, on the logarithm."""
        total, first, second = self._moments.sum(0) + np.array([1e-9, 0, 0])
        mean = first / total
        spread = second / total - mean**2 + 0.05
        weights, sums, squares = self._moments.T
        means = (sums + mean) / (weights + 1)
        spreads = (squares + spread + mean**2) / (weights + 1) - means**2 + 0.1
        size = math.log(abs(number))
        own = -np.log(spreads) / 2 - 2.5 * np.log1p((size - means) ** 2 / spreads / 4)
        usual = -math.log(spread) / 2 - 2.5 * math.log1p((size - mean) ** 2 / spread / 4)
        ratios: Weights = own - usual
        return ratios

    def features(self, number: Decimal, *, recurs: bool) -> dict[str, Weights]:
        """Logarithms of likelihood ratios, by account."""
        return {
            "ending": _log_ratio(self._endings, _ending(number)),
            "size": self._size(number),
            "recurs": recurs * _log_ratio(self._fixed, 1),
        }
