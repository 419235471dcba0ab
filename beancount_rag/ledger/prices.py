"""Exchange rates, from the ledger's price directives."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from decimal import Decimal, localcontext
from typing import Any

from beancount.core import prices

from beancount_rag.recent import Recent
from beancount_rag.text.money import EXACT


class Prices:
    def __init__(self, entries: Sequence[Any]) -> None:
        with localcontext(EXACT):
            self._map = prices.build_price_map(entries)
        self._rates: Recent[Decimal | None] = Recent(50_000)
        self._quotes: dict[str, list[str]] = {}
        for base, quote in sorted(self._map):
            self._quotes.setdefault(base, []).append(quote)

    def _direct(self, base: str, quote: str, day: date) -> Decimal | None:
        rate: Decimal | None = prices.get_price(self._map, (base, quote), day)[1]
        return rate

    def rate(self, base: str, quote: str, day: date) -> Decimal | None:
        """The latest rate on or before `day`, through a third currency if need be."""
        return self._rates.get((base, quote, day), lambda: self._rate(base, quote, day))

    def _rate(self, base: str, quote: str, day: date) -> Decimal | None:
        direct = self._direct(base, quote, day)
        if direct is not None:
            return direct
        for between in self._quotes.get(base, ()):
            first, second = self._direct(base, between, day), self._direct(between, quote, day)
            if first is not None and second is not None:
                return EXACT.multiply(first, second)
        return None
