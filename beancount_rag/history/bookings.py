"""Transactions in brief: who with, what for, how much and from which account."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeVar

from beancount.core import data, flags

from beancount_rag.history.parties import numbers_of, parties_in
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, Books
from beancount_rag.ledger.legs import Leg
from beancount_rag.text.name_words import Words, undated_words
from beancount_rag.text.phrasing import shortened

GENERATED_FLAGS = (flags.FLAG_PADDING, flags.FLAG_SUMMARIZE, flags.FLAG_CONVERSIONS)

#: By account and currency.
Sums = dict[tuple[str, str], Decimal]
Key = TypeVar("Key", bound=Hashable)


@dataclass(slots=True, eq=False)
class Booking:
    """A transaction in brief. The audit corrects a wrong `day` or `party` for its later checks."""

    entry: data.Transaction
    day: int
    legs: list[Leg]
    sums: Sums
    #: The income and expense accounts.
    flows: tuple[str, ...]
    #: What it was for: the largest of `flows`, or in a transfer the same side whichever way it ran.
    account: str
    currency: str
    number: Decimal
    #: The asset or liability that paid or received it, if there is one.
    source: str
    #: The payee's words, or the start of the narration. Empty if there is no text.
    party: Words
    narration: Words

    @property
    def accounts(self) -> list[str]:
        """The accounts that it posts to, once for each currency."""
        return [account for account, _ in self.sums]

    @property
    def name(self) -> str:
        """Its payee or narration in quotes, or else its account, for a message."""
        text = " ".join((self.entry.payee or self.entry.narration or "").split())
        return f"“{shortened(text, 50)}”" if text else self.account

    @property
    def position(self) -> tuple[str, int]:
        """Its file and line."""
        return self.entry.meta["filename"], self.entry.meta["lineno"]


def grouped(bookings: Iterable[Booking], key: Callable[[Booking], Key]) -> dict[Key, list[Booking]]:
    """The bookings by key, each list in the order given."""
    groups = defaultdict(list)
    for booking in bookings:
        groups[key(booking)].append(booking)
    return dict(groups)


def day_of(booking: Booking) -> int:
    """A booking's day, as a key for sorting and bisecting."""
    return booking.day


def between(bookings: Sequence[Booking], first: float, last: float) -> Sequence[Booking]:
    """The bookings from one day to another, both included. They must be in date order."""
    start = bisect_left(bookings, first, key=day_of)
    return bookings[start : bisect_right(bookings, last, key=day_of)]


def _booking(entry: data.Transaction, legs: list[Leg], roots: dict[str, str]) -> Booking:
    sums: Sums = {}
    for leg in legs:
        key = leg.account, leg.currency
        sums[key] = sums[key] + leg.number if key in sums else leg.number
    by_size = sorted(sums, key=lambda key: (-abs(sums[key]), key))
    flows = [key for key in by_size if roots[key[0]] in FLOW_ROOTS]
    lots = {leg.currency for leg in legs if leg.posting.cost}
    main = (flows or [key for key in by_size if key[1] not in lots] or by_size)[0]
    sources = (key[0] for key in by_size if key != main and roots[key[0]] in BALANCE_ROOTS)
    payee = entry.payee or ""
    return Booking(
        entry,
        entry.date.toordinal(),
        legs,
        sums,
        tuple(dict.fromkeys(account for account, _ in flows)),
        *main,
        sums[main],
        next(sources, ""),
        (*undated_words(payee), *numbers_of(payee)) or tuple(payee.split()),
        undated_words(entry.narration or ""),
    )


def is_written(entry: data.Transaction) -> bool:
    """Whether the entry stands in a file, or in a ledger given as text, and no plugin made it."""
    file = entry.meta.get("filename") or "<"
    in_file = bool(entry.meta.get("lineno")) and (file == "<string>" or not file.startswith("<"))
    return in_file and entry.flag not in GENERATED_FLAGS


def bookings_of(books: Books) -> list[Booking]:
    """The transactions in date order, without those that pads and plugins generated."""
    roots: dict[str, str] = {account: books.root(account) for account in books.accounts}
    written: dict[tuple[str, int], Booking] = {}
    for entry, legs in zip(books.transactions, books.legs_of, strict=True):
        position = entry.meta.get("filename") or "", entry.meta.get("lineno") or 0
        if legs and is_written(entry) and position not in written:
            written[position] = _booking(entry, legs, roots)
    unnamed = [booking for booking in written.values() if not booking.party]
    narrations: dict[Words, Counter[str]] = defaultdict(Counter)
    for booking in unnamed:
        narrations[booking.narration][booking.account] += 1
    parties = parties_in(narrations)
    for booking in unnamed:
        booking.party = parties[booking.narration]
    return list(written.values())
