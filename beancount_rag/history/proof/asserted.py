"""The stretches of an account that its balance assertions prove right."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from datetime import date
from decimal import Decimal

from beancount.core import data, flags
from beancount.core.account import parents

from beancount_rag.ledger.accounts import is_under
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Leg


def difference(assertion: data.Balance) -> Decimal:
    """How much more the books have than was asserted."""
    return (assertion.diff_amount and assertion.diff_amount.number) or Decimal(0)


class Assertions:
    """The proved stretches: both ends are off by as much, and no pad lies between."""

    def __init__(self, books: Books) -> None:
        self._series: dict[tuple[str, str], list[data.Balance]] = defaultdict(list)
        for entry in books.of_type(data.Balance):
            self._series[entry.account, entry.amount.currency].append(entry)
        self._days = {key: [e.date for e in series] for key, series in self._series.items()}
        pads = (entry for entry in books.transactions if entry.flag == flags.FLAG_PADDING)
        self._padded = {
            stretch
            for entry in pads
            for posting in entry.postings
            if posting.units
            for stretch in self._stretches(posting.account, posting.units.currency, entry.date)
        }

    def _stretches(self, account: str, currency: str, day: date) -> list[tuple[str, str, int]]:
        """The first assertion after `day` of the account, and of each parent."""
        return [
            (name, currency, at)
            for name in (parents(account) if self._days else ())
            if (days := self._days.get((name, currency)))
            and (at := bisect_right(days, day)) < len(days)
        ]

    def covering(self, account: str, currency: str, day: date) -> list[str]:
        """The account and those of its parents that have a proved stretch with this day in it."""
        return [
            name
            for name, _, at in self._stretches(account, currency, day)
            if (series := self._series[name, currency])
            and difference(series[at]) == (difference(series[at - 1]) if at else 0)
            and (name, currency, at) not in self._padded
        ]

    def proves(self, leg: Leg) -> bool:
        """Whether the posting lies in a proved stretch. A move within an account changes none."""
        return any(
            sum(
                posting.units.number or 0
                for posting in leg.transaction.postings
                if posting.units and posting.units.currency == leg.currency
                if is_under(posting.account, name)
            )
            for name in self.covering(leg.account, leg.currency, leg.date)
        )

    def last_held(self, account: str, currency: str, until: date) -> date:
        """The day of the last assertion up to `until` that passes, or `date.min`."""
        series = self._series.get((account, currency), [])
        return max(
            (e.date for e in series if e.date <= until and not difference(e)), default=date.min
        )


def assertions_of(books: Books) -> Assertions:
    """The proved stretches of these books, worked out once."""
    return books.derived("assertions", lambda: Assertions(books))
