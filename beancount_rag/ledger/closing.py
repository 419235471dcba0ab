"""Closing entries: those that only move the totals of income and expenses into equity.

They are known by their effect. A closing entry touches no asset or liability, and it empties the
accounts that it posts to. An expense that the owner paid, or an opening entry, fills them.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from itertools import groupby
from weakref import WeakKeyDictionary

import numpy as np
from dateutil.relativedelta import relativedelta

from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, Books
from beancount_rag.ledger.legs import Ids, Mask

_CLOSING_WORDS = re.compile(
    r"\bclos(?:e|ed|ing)\b(?! costs?)|retained|summary|earnings|abschluss|vortrag|guv"
    r"|cl[oô]ture|r[ée]sultat|cierre|结转|結轉|本年利润|未分配利润|اختتامیه",
    re.IGNORECASE,
)
#: The share of an account's total that closing may leave over, since entries get added to a
#: closed year; and the share if the entry says what it is.
_LEFT_OVER, _LEFT_OVER_IF_NAMED = 0.1, 0.45
_EXACTLY = 1e-6

_found: WeakKeyDictionary[Books, frozenset[int]] = WeakKeyDictionary()


def closing_transactions(books: Books) -> frozenset[int]:
    """The positions in `books.transactions` of the closing entries, worked out once a ledger."""
    if books not in _found:
        _found[books] = frozenset(_Search(books).run())
    return _found[books]


@lru_cache(maxsize=4096)
def _period_starts(end: int) -> list[int]:
    """The first days of the year, half, quarter and month that end before the day `end`."""
    day = date.fromordinal(min(max(end, 400), date.max.toordinal()))
    return [(day - relativedelta(months=months)).toordinal() for months in (12, 6, 3, 1)]


@dataclass
class _Account:
    """One income or expense account's postings in one currency, in order of date."""

    legs: list[int]
    days: list[int]
    #: The balance before each posting, and after the last.
    balances: list[float]
    #: The same without the entries that may be closing ones.
    ordinary: list[float]
    #: The day and size of the postings that have closed it so far.
    closings: list[tuple[int, float]] = field(default_factory=list)

    def totals(self, leg: int) -> Iterator[float]:
        """What a posting may be meant to close: the balance, or the total of a period."""
        at = bisect_left(self.legs, leg)
        day = self.days[at]
        morning = self.balances[bisect_left(self.days, day)]
        still_to_come = self.ordinary[bisect_left(self.days, day + 1)] - self.ordinary[at]
        before = self.balances[at]
        ends = ((day + 1, before), (day, morning), (day + 1, before + still_to_come))
        yield from (balance for _, balance in ends)
        for end, balance in ends:
            for start in _period_starts(end):
                closed = sum(n for _, n in self.closings[bisect_left(self.closings, (start,)) :])
                yield balance - self.balances[bisect_left(self.days, start)] - closed

    def is_emptied(self, leg: int, size: float, left_over: float) -> bool:
        return any(abs(total + size) <= left_over * abs(total) for total in self.totals(leg))


class _Search:
    def __init__(self, books: Books) -> None:
        self._books, self._columns = books, books.columns
        columns = books.columns
        moves = columns.size != 0
        is_held = columns.account.among(books.under(*BALANCE_ROOTS))
        self._is_internal = moves & ~columns.sharing_a_transaction(is_held & moves)
        self._is_flow = moves & columns.account.among(books.under(*FLOW_ROOTS))
        self._key = columns.account.codes * len(columns.currency.names) + columns.currency.codes
        self._accounts: dict[int, _Account] = {}

    def run(self) -> Iterator[int]:
        columns = self._columns
        if not (self._is_internal & self._is_flow).any():
            return
        self._is_flow &= ~self._summary_legs()
        is_equity = self._is_internal & ~self._is_flow
        candidates = self._is_internal & columns.sharing_a_transaction(is_equity)
        reducing = columns.sharing_a_transaction(self._index_accounts(candidates))
        used: dict[int, set[int]] = defaultdict(set)
        chosen = np.flatnonzero(candidates & reducing).tolist()
        for day, legs in groupby(chosen, columns.day.item):
            entries = [list(own) for _, own in groupby(legs, columns.transaction.item)]
            for entry in self._closing_on(date.fromordinal(day), entries):
                yield columns.transaction.item(entry[0])
                used[day] |= self._equity_of(entry)
                for leg in self._flows_of(entry):
                    self._account(leg).closings.append((day, columns.size.item(leg)))
        # The last step, from the income summary to capital, has no income or expense in it.
        onward = np.flatnonzero(is_equity & ~columns.sharing_a_transaction(self._is_flow))
        for leg in onward.tolist():
            day, account = columns.day.item(leg), columns.account.codes.item(leg)
            if account in used[day] or account in used[day - 1]:
                yield columns.transaction.item(leg)

    def _summary_legs(self) -> Mask:
        """Those of an income summary that is kept under income or expenses, and acts as equity."""
        columns, found = self._columns, np.zeros(len(self._key), bool)
        with_equity = columns.sharing_a_transaction(self._is_internal & ~self._is_flow)
        for account in self._books.under(*FLOW_ROOTS) & self._books.legs_in.keys():
            ids = self._books.legs_in[account].ids
            if self._is_internal[ids].all() and 0 < with_equity[ids].sum() < len(ids):
                sizes, days = columns.size[ids], columns.day[ids]
                rests = np.append(np.diff(days) > 1, True)
                found[ids] = (abs(sizes.cumsum()[rests]) <= _EXACTLY * abs(sizes).max()).all()
        return found

    def _index_accounts(self, candidates: Mask) -> Mask:
        """Fill `_accounts`, and return the postings that run against their account's balance."""
        columns, flows = self._columns, self._books.legs.where(self._is_flow)
        is_income = columns.account.among(self._books.under("income"))
        reducing: Mask = self._is_flow & ((columns.size > 0) == is_income)
        for key, legs in flows.split(self._key[flows.ids]):
            ids: Ids = legs.ids
            balances = np.append(0.0, legs.sizes.cumsum())
            reducing[ids] |= balances[:-1] * legs.sizes < 0
            if (candidates[ids] & reducing[ids]).any():
                days = columns.day[ids].tolist()
                ordinary = np.append(0.0, (legs.sizes * ~candidates[ids]).cumsum()).tolist()
                self._accounts[key] = _Account(ids.tolist(), days, balances.tolist(), ordinary)
        return reducing

    def _account(self, leg: int) -> _Account:
        return self._accounts.get(self._key.item(leg)) or _Account([leg], [0], [0, 0], [0, 0])

    def _flows_of(self, entry: list[int]) -> list[int]:
        return [leg for leg in entry if self._is_flow[leg]]

    def _equity_of(self, entry: list[int]) -> set[int]:
        return {self._columns.account.codes.item(leg) for leg in entry if not self._is_flow[leg]}

    def _keys_of(self, entry: list[int]) -> set[int]:
        return {self._key.item(leg) for leg in self._flows_of(entry)}

    def _is_named(self, entry: list[int]) -> bool:
        transaction = self._books.transactions[self._columns.transaction.item(entry[0])]
        accounts = (self._columns.account.names[code] for code in self._equity_of(entry))
        texts = (transaction.payee, transaction.narration, *(transaction.tags or ()), *accounts)
        return any(_CLOSING_WORDS.search(text or "") for text in texts)

    def _empties(self, entry: list[int], left_over: float) -> bool:
        """Whether it empties at least half of the accounts that it posts to."""
        sizes: dict[int, float] = defaultdict(float)
        first_legs: dict[int, int] = {}
        for leg in self._flows_of(entry):
            sizes[first_legs.setdefault(self._key.item(leg), leg)] += self._columns.size.item(leg)
        emptied = sum(self._account(leg).is_emptied(leg, n, left_over) for leg, n in sizes.items())
        return 2 * emptied >= len(sizes)

    def _closing_on(self, day: date, entries: list[list[int]]) -> list[list[int]]:
        """Of one day's entries between income or expenses and equity, those that close."""
        found = [
            entry
            for entry in entries
            if self._empties(entry, _LEFT_OVER_IF_NAMED if self._is_named(entry) else _LEFT_OVER)
        ]
        closed = {key for entry in found for key in self._keys_of(entry)}
        if not found or not self._ends_a_period(day, closed, any(map(self._is_named, found))):
            return []
        # With one entry an account, the others vouch for one whose total has changed since.
        equity = {account for entry in found for account in self._equity_of(entry)}
        return found + [
            entry
            for entry in entries
            if closed.isdisjoint(self._keys_of(entry)) and self._equity_of(entry) <= equity
            if self._empties(entry, 0.99)
        ]

    def _ends_a_period(self, day: date, closed: set[int], is_named: bool) -> bool:
        """A refund that the owner kept empties an account too, but alone and on any day."""
        ordinal, year_ends = day.toordinal(), ((12, 31), self._books.fiscal_year_end)
        before, after = (
            date.fromordinal(min(max(ordinal + step, 1), date.max.toordinal())) for step in (-1, 1)
        )
        if is_named or any((end.month, end.day) in year_ends for end in (before, day)):
            return True
        first, last = np.searchsorted(self._columns.day, [_period_starts(ordinal)[-1], ordinal + 1])
        in_use = set(self._key[first:last][self._is_flow[first:last]].tolist())
        is_month_end = 1 in (day.day, after.day)
        return 2 * len(closed) > len(in_use) and (is_month_end or len(closed) > 2)
