"""Finds the payments and income that recur, posting by posting, for queries and reports."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median

import numpy as np

from beancount_rag.history.parties import numbers_of, usual_spellings
from beancount_rag.history.rhythms import Rhythm, rhythm_of
from beancount_rag.ledger.books import FLOW_ROOTS, Books
from beancount_rag.ledger.closing import closing_transactions
from beancount_rag.ledger.legs import Leg, Legs
from beancount_rag.text.name_words import undated_words

#: By how much a bill usually differs from the one before, at most.
_DRIFT = Decimal("0.25")
#: The same for a series that was picked out of a party's other entries, which may be chance.
_DRIFT_OF_A_PART = Decimal("0.1")
#: So many of the latest payments show a habit that the earlier ones did not have.
_LATELY = 6


@dataclass(frozen=True)
class Series:
    """The postings of each payment, oldest first. What is booked on one day is one payment."""

    name: str
    rhythm: Rhythm
    payments: Sequence[Sequence[Leg]]
    #: Whether another party has taken over, as a new landlord does.
    is_replaced: bool = False

    @cached_property
    def days(self) -> list[date]:
        """The day of each payment."""
        return [payment[0].date for payment in self.payments]

    @property
    def legs(self) -> list[Leg]:
        """The postings of all its payments."""
        return [leg for payment in self.payments for leg in payment]


def size_of(payment: Sequence[Leg]) -> Decimal:
    """What a payment's postings add up to, without the sign."""
    return abs(sum((leg.number for leg in payment), Decimal(0)))


def _grouped(legs: Iterable[Leg], key: Callable[[Leg], Hashable]) -> list[list[Leg]]:
    groups = defaultdict(list)
    for leg in legs:
        groups[key(leg)].append(leg)
    return [*groups.values()]


def _by_day(legs: Sequence[Leg]) -> list[list[Leg]]:
    return [list(own) for _, own in groupby(legs, attrgetter("date"))]


def _series(name: str, legs: Sequence[Leg], *, is_part: bool = False) -> Series | None:
    days = [leg.date for leg in legs]
    if not (rhythm := rhythm_of(days, spare=is_part)):
        return None
    payments = _by_day(legs)
    # A bill varies a little; two payments a year apart prove a habit only if they are equal.
    drift = median(abs(b - a) / (a or 1) for a, b in pairwise(map(size_of, payments)))
    most = 0 if len(payments) == 2 else _DRIFT_OF_A_PART if is_part else _DRIFT
    # Without a price to know it by, it takes one more payment on time.
    if drift > most or (drift > _DRIFT_OF_A_PART and not rhythm_of(days, spare=1)):
        return None
    return Series(name, rhythm, payments)


def _is_one_a_day(series: Series) -> bool:
    return len({leg.transaction_id for leg in series.legs}) <= 1.2 * len(series.payments)


def _name(legs: Sequence[Leg], spellings: Mapping[str, str]) -> str:
    """The payee, or the words that the latest narrations share, or else the account."""
    if payee := legs[-1].transaction.payee:
        return spellings[payee]
    first, *others = ((leg.transaction.narration or "").split() for leg in legs[-_LATELY:])
    shared = [word for word in first if all(word in other for other in others)]
    return " ".join(shared) if shared[1:] or (shared and shared == first) else legs[0].account


def _of_party(legs: Sequence[Leg], spellings: Mapping[str, str]) -> list[Series]:
    """One series, or one for each thing that the party bills, or one that began lately."""
    name = _name(legs, spellings)
    whole = _series(name, legs)
    if whole and _is_one_a_day(whole):
        return [whole]
    ways: tuple[Callable[[Leg], Hashable], ...] = (
        lambda leg: numbers_of(leg.transaction.narration or ""),
        attrgetter("number"),
    )
    for way in ways:
        groups = [own for own in _grouped(legs, way) if 3 < len(own) < len(legs)]
        parts = [s for own in groups if (s := _series(_name(own, spellings), own, is_part=True))]
        # Among many purchases, a few of one price keep some rhythm by chance.
        if 2 * sum(len(part.payments) for part in parts) > len(legs):
            return parts
    lately = whole or (_series(name, legs[-_LATELY:], is_part=True) if legs[_LATELY:] else None)
    return [lately] if lately else []


def _successor(series: Series, legs: Sequence[Leg], spellings: Mapping[str, str]) -> Series | None:
    """A new party's first payments, where they carry on a series that had the account to itself."""
    first, last = series.days[0], series.days[-1]
    later = [leg for leg in legs if leg.date > last]
    during = sum(first <= leg.date <= last for leg in legs)
    if not 0 < len(later) <= series.rhythm.least + 1 or during > 1.2 * len(series.legs):
        return None
    payments, rhythm, size = _by_day(later), series.rhythm, size_of(series.payments[-1])
    gaps = [(b - a).days for a, b in pairwise([last, *(own[0].date for own in payments)])]
    keeps_time = rhythm.days / 2 <= gaps[0] <= 3 * rhythm.days and all(
        map(rhythm.is_on_time, gaps[1:])
    )
    is_alike = size / 2 <= size_of(payments[-1]) <= 2 * size
    if keeps_time and is_alike and len({leg.transaction.payee for leg in later}) == 1:
        return Series(_name(later, spellings), rhythm, payments)
    return None


def _of_account(legs: Sequence[Leg], spellings: Mapping[str, str]) -> Iterator[Series]:
    named = [leg for leg in legs if leg.transaction.payee]
    parties = _grouped(named, lambda leg: spellings[leg.transaction.payee or ""])
    found = [series for own in parties if own[1:] for series in _of_party(own, spellings)]
    unnamed = [leg for leg in legs if not leg.transaction.payee]
    texts = _grouped(unnamed, lambda leg: undated_words(leg.transaction.narration or ""))
    parts = [series for own in texts if own[1:] for series in _of_party(own, spellings)]
    # "Rent" and "Paid the landlord" have only their account in common.
    whole = _series(_name(unnamed, spellings), unnamed) if unnamed else None
    if whole and _is_one_a_day(whole) and all(p.rhythm == whole.rhythm for p in parts):
        parts = [whole]
    else:
        taken = {leg for series in parts for leg in series.legs}
        rest = _series(legs[0].account, [leg for leg in unnamed if leg not in taken])
        parts += [rest] if rest else []
    found = sorted([*found, *parts], key=lambda series: series.days[-1])
    if found and (successor := _successor(found[-1], legs, spellings)):
        found[-1:] = [replace(found[-1], is_replaced=True), successor]
    yield from found


def _candidates(books: Books, day: date) -> Legs:
    """Expenses and income without their refunds, and the debits of transfers.

    What is taken out of an income, as taxes are out of pay, is no payment to whoever paid that.
    Nor is the fee on a trade.
    """
    columns = books.columns
    is_money = books.money_mask()
    spends, earns = (columns.account.among(books.under(root)) for root in FLOW_ROOTS)
    buys = columns.has_cost & (columns.size > 0) & ~spends
    is_transfer = buys | ~columns.sharing_a_transaction(spends | earns)
    net = np.bincount(columns.transaction, columns.size * ((spends | earns) & is_money))
    is_paid = spends & (net[columns.transaction] > 0) & ~columns.sharing_a_transaction(buys)
    kept = np.where(earns, columns.size < 0, (is_paid | is_transfer) & (columns.size > 0))
    kept &= ~np.isin(columns.transaction, [*closing_transactions(books)])
    return books.legs.where(kept & (columns.day <= day.toordinal()))


def recurrences(books: Books, day: date, payables: Collection[str] = ()) -> list[Series]:
    """The series up to a day. A bill that recurs is one series, and paying it is not another."""
    legs, spellings = _candidates(books, day), usual_spellings(books)
    keys = legs.accounts.codes * len(legs.currencies.names) + legs.currencies.codes
    found = [s for _, own in legs.split(keys) for s in _of_account([*own], spellings)]
    billed = {s.name for s in found if books.root(s.payments[0][0].account) == "expenses"}
    return [s for s in found if s.payments[0][0].account not in payables or s.name not in billed]
