"""Exchange rates, from the ledger's price directives and from its own trades."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from operator import attrgetter
from typing import NamedTuple

from beancount_rag.recent import Recent
from beancount_rag.text.money import EXACT

#: For this many days a price line is taken to be the price on a flow's date, whatever was traded.
_CURRENT = 31
_MOST_STEPS = 3


class Quote(NamedTuple):
    """What one unit of `base` cost in `quote` on a day."""

    day: date
    base: str
    quote: str
    number: Decimal


class Rate(NamedTuple):
    """A rate, and the day of the oldest price that went into it."""

    number: Decimal
    day: date


def _by_pair(quotes: Iterable[Quote]) -> dict[tuple[str, str], list[Rate]]:
    stated, inverted = defaultdict(list), defaultdict(list)
    for day, base, quote, number in quotes:
        if base != quote and number >= 0:
            stated[base, quote].append(Rate(number, day))
            if number:
                inverted[quote, base].append(Rate(EXACT.divide(1, number), day))
    # Of one day's prices the last counts, and a stated one before an inverted one.
    pairs = stated.keys() | inverted.keys()
    return {pair: sorted(inverted[pair] + stated[pair], key=attrgetter("day")) for pair in pairs}


def _latest(rates: list[Rate], day: date) -> Rate | None:
    known = bisect_right(rates, day, key=attrgetter("day"))
    return rates[known - 1] if known else None


class Prices:
    """The rates between a ledger's commodities on any day, through others if need be."""

    def __init__(self, stated: Iterable[Quote], traded: Iterable[Quote]) -> None:
        self._stated, self._traded = _by_pair(stated), _by_pair(traded)
        self._rates: Recent[Rate | None] = Recent(50_000)
        self._quoted_in: dict[str, list[str]] = defaultdict(list)
        for base, quote in sorted(self._stated.keys() | self._traded.keys()):
            self._quoted_in[base].append(quote)

    def has_price(self, commodity: str) -> bool:
        """Whether the commodity has a price in anything, on any day."""
        return commodity in self._quoted_in

    def _direct(self, base: str, quote: str, day: date, *, held: bool) -> Rate | None:
        stated, traded = (
            _latest(rates.get((base, quote), []), day) for rates in (self._stated, self._traded)
        )
        if not stated or not traded:
            return stated or traded
        is_current = not held and (day - stated.day).days <= _CURRENT
        return stated if is_current or stated.day >= traded.day else traded

    def _freshest(self, base: str, quote: str, day: date, *, held: bool) -> Rate | None:
        best = frontier = {base: Rate(Decimal(1), day)}
        for _ in range(_MOST_STEPS):
            found: dict[str, Rate] = {}
            for here, so_far in frontier.items():
                for there in self._quoted_in.get(here, ()) if here != quote else ():
                    if step := self._direct(here, there, day, held=held):
                        oldest, rival = min(so_far.day, step.day), found.get(there, best.get(there))
                        if rival is None or oldest > rival.day:
                            found[there] = Rate(EXACT.multiply(so_far.number, step.number), oldest)
            best, frontier = best | found, found
            if quote in best and best[quote].day == day:
                break
        return best.get(quote)

    def latest(self, base: str, quote: str, day: date, *, held: bool = False) -> Rate | None:
        """The rate on `day`, by the way whose oldest price is freshest, and then the shortest.

        For what is `held`, the ledger's latest trade counts as a price like any other.
        """
        key = base, quote, day, held
        return self._rates.get(key, lambda: self._freshest(base, quote, day, held=held))

    def rate(self, base: str, quote: str, day: date) -> Decimal | None:
        """The rate for a flow on `day`, if any price is known by then."""
        found = self.latest(base, quote, day)
        return found.number if found else None
