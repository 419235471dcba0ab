"""A recurring expense that rose by more than it ever moves."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from statistics import median, median_low

from beancount_rag.audit.case import Case
from beancount_rag.audit.series import Series
from beancount_rag.audit.suspicion import Suspicion, amount
from beancount_rag.review import kinds

#: A rise must be this many times the series' ordinary step.
_STEPS = 5


def _jumps(case: Case, series: Series) -> Iterator[Suspicion]:
    payments = series.payments
    prices = [payment.number for payment in payments]
    steps = [abs(math.log(b / a)) for a, b in pairwise(prices)]
    least = 1 + case.tuning.of(payments[-1].accounts).price_jump_percent / 100
    for at in range(2 if series.period > 80 else 3, len(prices)):
        if prices[at] <= prices[at - 1]:
            continue
        usual = median_low(prices[max(at - 3, 0) : at])
        rise = float(prices[at] / usual)
        # A step up and the step back down are one event, and one more may be another mistake.
        others = sorted(steps[max(at - 25, 0) : at - 1] + steps[at + 1 : at + 25])
        wild = others[-1 - min(len(others) // 6, 2)]
        earlier = sorted(prices[max(at - 13, 0) : at])
        highest = max(earlier[-1 - (len(earlier) > 5)], prices[at - 1])
        catches_up = series.missed(series.gaps[at - 1]) and prices[at] % usual == 0
        if rise < least - 1e-9 or float(prices[at] / highest) < min(1.1, least) or catches_up:
            continue
        ordinary = max(_STEPS * median(others), 2 * wild, 0.1 * math.log(least))
        if len(set(earlier)) > len(earlier) / 2 + 1 and at < 5:
            ordinary *= 2
        payment = payments[at]
        message = (
            f"{payment.name} rose by {rise - 1:.0%}, from {amount(usual, payment.currency)}"
            f" to {amount(payment.number, payment.currency)}."
        )
        # A price that stays is worth knowing of, but is less often a mistake.
        stays = at + 1 < len(prices) and float(prices[at + 1] / usual) >= least
        odds = min((math.log(rise) / ordinary) ** 3, 2.5 if stays else 4)
        # Paid from another account, it may be for something else.
        if odds >= 0.25 and payment.source in {other.source for other in payments[at - 2 : at]}:
            cited = case.cite(payment, payments[max(at - 4, 0) : at])
            yield Suspicion(kinds.PRICE_JUMP, payment.entry, odds, message, precedents=cited)


def check(case: Case) -> Iterator[Suspicion]:
    """Suspects the rises in each recurring expense."""
    for series in case.series:
        first = series.payments[0]
        is_bill = first.number > 0 and case.books.root(first.account) == "expenses"
        if is_bill and all(payment.number for payment in series.payments):
            yield from _jumps(case, series)
