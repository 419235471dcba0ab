"""The ledger's transactions as examples to follow."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import numpy as np
from beancount.core import convert, data
from numpy.typing import NDArray

from beancount_rag.history.bank_wording import bare_name
from beancount_rag.history.bookings import GENERATED_FLAGS
from beancount_rag.history.chart import Chart
from beancount_rag.history.merchants import Merchants
from beancount_rag.ledger.books import FLOW_ROOTS, Books
from beancount_rag.ledger.closing import closing_transactions
from beancount_rag.ledger.draft_marks import BANK_TEXT, is_unchecked_draft
from beancount_rag.text.name_words import is_bank_text, name_key

Ids = NDArray[np.int64]

#: A fee smaller than this share of a transfer is not what the transfer is about.
_INCIDENTAL = Decimal("0.1")


@dataclass(frozen=True, slots=True)
class Precedent:
    """A transaction, with its two main accounts and the amount between them."""

    entry: data.Transaction
    #: The net amount by account and currency, in the order of the postings.
    legs: dict[tuple[str, str], Decimal]
    #: The main accounts that the money went to and came from.
    debit: str
    credit: str
    #: What moved, as the bank would show it.
    size: Decimal
    currency: str

    @property
    def name(self) -> str:
        """Many ledgers have no payees, and name the merchant in the narration."""
        return self.entry.payee or self.entry.narration or ""

    @property
    def is_priced(self) -> bool:
        """Whether any posting has a cost or a price."""
        return any(posting.cost or posting.price for posting in self.entry.postings)


def _is_settled(entry: data.Transaction) -> bool:
    """A guess that nobody has checked is no precedent, and nor is what Beancount made up."""
    return not is_unchecked_draft(entry) and entry.flag not in GENERATED_FLAGS


def _precedent(entry: data.Transaction, books: Books) -> Precedent | None:
    legs: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    weights: dict[str, dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for posting in entry.postings:
        if posting.units is None or not isinstance(posting.units.number, Decimal):
            return None
        legs[posting.account, posting.units.currency] += posting.units.number
        weight = convert.get_weight(posting)
        weights[weight.currency][posting.account] += weight.number
    if not weights:
        return None
    currency = max(weights, key=lambda name: (len(weights[name]), name == books.currency))
    moved = weights[currency]
    largest = max(map(abs, moved.values()))

    def main(sign: int, *, flows_first: bool) -> str | None:
        def rank(account: str) -> tuple[bool, Decimal]:
            size = abs(moved[account])
            if books.root(account) in FLOW_ROOTS:
                return flows_first and size >= _INCIDENTAL * largest, size
            return not flows_first, size

        return max((a for a in moved if sign * moved[a] > 0), key=rank, default=None)

    debit, credit = main(1, flows_first=True), main(-1, flows_first=True)
    if debit is None or credit is None:
        return None
    # A payslip is about the salary and the account it went to, not about the tax.
    if books.root(debit) in FLOW_ROOTS and books.root(credit) in FLOW_ROOTS:
        if abs(moved[credit]) > moved[debit] and books.root(credit) == "income":
            debit = main(1, flows_first=False) or debit
        else:
            credit = main(-1, flows_first=False) or credit
    size = abs(moved[debit if books.root(credit) in FLOW_ROOTS else credit])
    return Precedent(entry, dict(legs), debit, credit, size, currency)


def _ids(numbers: Iterable[int]) -> Ids:
    return np.fromiter(numbers, np.int64)


class Precedents:
    """A ledger's precedents in date order. Each array has an element for each."""

    def __init__(self, chart: Chart, ignored: Collection[str] = ()) -> None:
        """Leaves out closing entries, and what touches a placeholder or an `ignored` account."""
        self._chart, self.books = chart, chart.books
        books = chart.books
        left_out = chart.placeholders.union(ignored)
        closing = closing_transactions(books)
        found = {
            number: precedent
            for number, entry in enumerate(books.transactions)
            if _is_settled(entry)
            and number not in closing
            and not any(posting.account in left_out for posting in entry.postings)
            and (precedent := _precedent(entry, books))
        }
        self._take(found)

    def part(self, rows: range) -> Precedents:
        """A copy that has only these rows."""
        part = copy(self)
        part._take({int(self.transaction_ids[row]): self.all[row] for row in rows})
        return part

    def _take(self, found: Mapping[int, Precedent]) -> None:
        chart = self._chart
        self.all, self.transaction_ids = list(found.values()), _ids(found)
        self.days = _ids(p.entry.date.toordinal() for p in self.all)
        self.log_sizes = np.array([math.log(p.size) for p in self.all])
        self._sides = np.array(
            [(chart.ids[p.debit], chart.ids[p.credit]) for p in self.all], np.int64
        ).reshape(-1, 2)
        self._sides_in: dict[int, Ids] = {}
        self.payees: dict[str, Counter[str]] = defaultdict(Counter)
        by_key = defaultdict(list)
        for row, precedent in enumerate(self.all):
            for name in self._names(precedent):
                by_key[name_key(name)].append(row)
                self.payees[name_key(name)][precedent.entry.payee or ""] += 1
        self.by_key = {key: _ids(dict.fromkeys(rows)) for key, rows in by_key.items() if key}
        self.merchants = Merchants(dict.fromkeys(name for p in self.all for name in self._names(p)))

    @staticmethod
    def _names(precedent: Precedent) -> list[str]:
        """Where the owner tidies the payee and keeps the bank's text, that names the payee too."""
        narration = precedent.entry.narration or ""
        kept = precedent.entry.payee and narration.isupper() and is_bank_text(narration)
        names = [precedent.name, narration] if kept and len(narration) > 7 else [precedent.name]
        if isinstance(wording := precedent.entry.meta.get(BANK_TEXT), str):
            names.append(wording)
        return list(dict.fromkeys(map(bare_name, names)))

    def of_merchants(self, keys: Iterable[str]) -> Ids:
        """The rows of the merchants with these keys."""
        return np.unique(np.concatenate([_ids(()), *(self.by_key[key] for key in keys)]))

    def paid_from(self, account: str | None, day: date, count: int) -> list[Precedent]:
        """The latest expenses that were paid from an account, newest first."""
        chart, (debit, credit) = self._chart, self._sides.T
        paid = (credit == chart.ids.get(account or "")) & (chart.roots[debit] == "expenses")
        rows = np.flatnonzero(paid & (self.days <= day.toordinal()))
        return [self.all[row] for row in rows[::-1][:count]]

    def sides(self, year: int) -> Ids:
        """The debit and credit account of each, had it been booked in `year`."""
        if year not in self._sides_in:
            chart, sides = self._chart, self._sides.copy()
            yearly = np.array([chart.is_yearly(account) for account in chart.accounts])
            for row, side in np.argwhere(yearly[sides]):
                years = year - self.all[row].entry.date.year
                sides[row, side] = chart.ids[chart.rolled(chart.accounts[sides[row, side]], years)]
            self._sides_in[year] = sides
        return self._sides_in[year]

    def ages(self, day: int) -> NDArray[np.float64]:
        """Each one's age in days, from the books' last entry if they have fallen behind."""
        before = self.days[self.days <= day]
        return np.abs((before[-1] if len(before) else day) - self.days).astype(np.float64)
