"""The entries of a ledger in which a mistake can be planted, by what would give it away."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from decimal import Decimal
from itertools import pairwise

from beancount.core import data

from beancount_rag.ledger.books import FLOW_ROOTS, Books

#: Entries it takes for a payee to be known, and for payments to be a monthly series.
KNOWN, MONTHS = 5, 6


def name(entry: data.Transaction) -> str:
    """An entry's payee, or else its narration without digits."""
    return entry.payee or re.sub(r"\d+", "", entry.narration or "")


def number(posting: data.Posting) -> Decimal:
    """A posting's number, or zero if it has none."""
    return (posting.units.number if posting.units else None) or Decimal(0)


class Targets:
    """One ledger's entries, in lists by what could be planted in them."""

    def __init__(self, books: Books) -> None:
        self.books = books
        self.plain = [
            entry
            for entry in books.transactions
            if entry.flag == "*" and not any(p.cost or p.price for p in entry.postings)
        ]
        two = [entry for entry in self.plain if len(entry.postings) == 2]
        self.transfers = [entry for entry in two if self._flows(entry) == 0 and self._banks(entry)]
        #: Two postings, of which one is an expense or an income.
        self.simple = [entry for entry in two if self._flows(entry) == 1]
        self.by_name: dict[str, list[data.Transaction]] = defaultdict(list)
        for entry in self.simple:
            self.by_name[name(entry)].append(entry)
        self.uses = Counter(map(name, books.transactions))
        self.known = [e for e in self.simple if name(e) and len(self.by_name[name(e)]) >= KNOWN]
        self.once_seen = [e for e in self.simple if name(e) and self.uses[name(e)] == 1]
        self.monthly = [group for group in self.by_name.values() if self._is_monthly(group)]
        #: Known payees with nine entries in ten in this entry's account.
        self.settled = [
            entry
            for group in self.by_name.values()
            for account, count in Counter(self.flow(e).account for e in group).most_common(1)
            if name(group[0]) and count >= max(KNOWN, 0.9 * len(group))
            for entry in group
            if self.flow(entry).account == account
        ]

    def _flows(self, entry: data.Transaction) -> int:
        return sum(self.books.root(p.account) in FLOW_ROOTS for p in entry.postings)

    def _banks(self, entry: data.Transaction) -> bool:
        return all(self.books.root(p.account) != "equity" for p in entry.postings)

    def flow(self, entry: data.Transaction) -> data.Posting:
        """The entry's posting to income or expenses."""
        return next(p for p in entry.postings if self.books.root(p.account) in FLOW_ROOTS)

    def _is_monthly(self, group: list[data.Transaction]) -> bool:
        gaps = [(b.date - a.date).days for a, b in pairwise(group)]
        one_account = len({self.flow(entry).account for entry in group}) == 1
        return len(group) >= MONTHS and one_account and all(24 <= gap <= 37 for gap in gaps)

    def stands_out(self, entry: data.Transaction, factor: Decimal) -> bool:
        """Whether, so scaled, it is over twice the payee's largest or under half its least."""
        sizes = [abs(number(self.flow(other))) for other in self.by_name[name(entry)]]
        size = abs(number(self.flow(entry))) * factor
        return size > 2 * max(sizes) or Decimal("0.05") <= size < min(sizes) / 2

    def is_single(self, entry: data.Transaction) -> bool:
        """Whether nothing within ten days has the same postings, as a daily fare would."""
        own = {(p.account, p.units) for p in entry.postings}
        near = (o for o in self.plain if abs((o.date - entry.date).days) <= 10 and o is not entry)
        return not any({(p.account, p.units) for p in other.postings} == own for other in near)
