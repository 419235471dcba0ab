"""Postings: one at a time, as columns of arrays, and as selections from those columns."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import chain, compress
from operator import attrgetter
from typing import Any, overload

import numpy as np
from beancount.core import data
from numpy.typing import NDArray

from beancount_rag.errors import LedgerError
from beancount_rag.text.money import EXACT

_SMALLEST, _LARGEST = Decimal("1e-18"), Decimal("1e18")

Ids = NDArray[np.intp]
Mask = NDArray[np.bool_]


def user_metadata(meta: Mapping[str, Any] | None) -> dict[str, Any]:
    """The metadata that the owner wrote, without Beancount's own."""
    return {
        key: value
        for key, value in (meta or {}).items()
        if key not in ("filename", "lineno") and not key.startswith("_") and value is not None
    }


# Not frozen, which would make building a large ledger's legs three times as slow.
@dataclass(slots=True, eq=False)
class Leg:
    """A posting, with its place in the ledger."""

    id: int
    transaction_id: int
    transaction: data.Transaction
    posting: data.Posting
    account: str
    number: Decimal
    currency: str

    @property
    def date(self) -> date:
        return self.transaction.date

    @property
    def metadata(self) -> dict[str, Any]:
        """Its own metadata over its transaction's."""
        return user_metadata(self.transaction.meta) | user_metadata(self.posting.meta)


@dataclass(frozen=True)
class Coded:
    """A column of names, as their places in a list, which `of` sorts."""

    names: list[str]
    codes: Ids

    @classmethod
    def of(cls, values: Sequence[str]) -> Coded:
        """The column of these names."""
        names = sorted(set(values))
        code_of = {name: code for code, name in enumerate(names)}
        return cls(names, np.fromiter(map(code_of.__getitem__, values), np.intp, len(values)))

    def at(self, rows: Ids | slice) -> Coded:
        """The column of some rows."""
        return Coded(self.names, self.codes[rows])

    def among(self, wanted: Collection[object]) -> Mask:
        """Which rows have one of these names."""
        return np.array([name in wanted for name in self.names], bool).take(self.codes)

    def used(self) -> set[str]:
        """The names that any row has."""
        return {self.names[code] for code in np.flatnonzero(np.bincount(self.codes))}


def run_starts(values: Ids) -> Ids:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[len(values) > 0], values[1:] != values[:-1]]))


def _storable(number: Decimal, entry: data.Transaction) -> Decimal:
    """As the mirror can hold it."""
    if number.copy_abs() >= _LARGEST:
        where = f"{entry.meta.get('filename')}:{entry.meta.get('lineno')}"
        raise LedgerError(f"{where}: {number} has more than 18 digits before the decimal point.")
    rounded = number.quantize(_SMALLEST, context=EXACT)
    return number if rounded == number else rounded


class Columns:
    """Each array has an item for each leg, in order of date. A leg's id is its place in them."""

    def __init__(self, transactions: Sequence[data.Transaction]) -> None:
        postings: list[Any] = [*chain.from_iterable(map(attrgetter("postings"), transactions))]
        counts = [*map(len, map(attrgetter("postings"), transactions))]
        owners = np.repeat(np.arange(len(transactions)), counts)
        numbers = [getattr(posting.units, "number", None) for posting in postings]
        if set(map(type, numbers)) - {Decimal}:  # Beancount could not complete a posting
            whole = [isinstance(number, Decimal) for number in numbers]
            postings, numbers = [*compress(postings, whole)], [*compress(numbers, whole)]
            owners = owners[whole]
        self.transactions, self.postings, self.transaction = transactions, postings, owners
        self.number: NDArray[np.object_] = np.fromiter(numbers, object)
        written = [*map(str, numbers)]
        for i in (i for i, text in enumerate(written) if len(text) > 18 or "E" in text):
            self.number[i] = _storable(self.number[i], transactions[owners[i]])
        #: Only for signs and for ordering. No figure is made of it.
        self.size: NDArray[np.float64] = np.array(written, np.float64) * self.number.astype(bool)
        self.day = np.array([t.date.toordinal() for t in transactions], np.intp)[owners]
        self.has_cost = np.array([posting.cost is not None for posting in postings], bool)
        self.has_price = np.array([posting.price is not None for posting in postings], bool)
        self.account = Coded.of([*map(attrgetter("account"), postings)])
        self.currency = Coded.of([*map(attrgetter("units.currency"), postings)])
        self.payee = Coded.of([entry.payee or "" for entry in transactions]).at(owners)
        # Made on demand: a question touches few, and each burdens the cycle collector.
        self._legs: list[Leg | None] = [None] * len(postings)

    def leg(self, index: int) -> Leg:
        """The posting with this id."""
        leg = self._legs[index]
        if leg is None:
            owner, posting = self.transaction.item(index), self.postings[index]
            amount = self.number[index], posting.units.currency
            leg = Leg(index, owner, self.transactions[owner], posting, posting.account, *amount)
            self._legs[index] = leg
        return leg

    def sharing_a_transaction(self, chosen: Mask, rows: slice = slice(None)) -> Mask:
        """For each of `rows`, whether it or another leg of its transaction is chosen."""
        met, own = np.zeros(len(self.transactions), bool), self.transaction[rows]
        met[own[chosen]] = True
        return met.take(own)


class Legs(Sequence[Leg]):
    """Some of a ledger's legs, without the cost of listing them."""

    def __init__(self, columns: Columns, ids: Ids) -> None:
        self.columns, self.ids = columns, ids

    @classmethod
    def joined(cls, columns: Columns, parts: Iterable[Legs]) -> Legs:
        """Several selections, one after another."""
        return cls(columns, np.concatenate([np.zeros(0, np.intp), *(part.ids for part in parts)]))

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, index: int) -> Leg: ...

    @overload
    def __getitem__(self, index: slice) -> Legs: ...

    def __getitem__(self, index: int | slice) -> Leg | Legs:
        if isinstance(index, slice):
            return Legs(self.columns, self.ids[index])
        return self.columns.leg(self.ids.item(index))

    def __iter__(self) -> Iterator[Leg]:
        return map(self.columns.leg, self.ids.tolist())

    def where(self, kept: Mask | Ids) -> Legs:
        """The legs that a mask or some places select."""
        return Legs(self.columns, self.ids[kept])

    @property
    def accounts(self) -> Coded:
        """The account of each."""
        return self.columns.account.at(self.ids)

    @property
    def currencies(self) -> Coded:
        """The commodity of each one's units."""
        return self.columns.currency.at(self.ids)

    @property
    def sizes(self) -> NDArray[np.float64]:
        """The number of each as a float, for signs and ordering only."""
        return self.columns.size[self.ids]

    @property
    def lots(self) -> Legs:
        """The legs that are held at cost."""
        return self.where(self.columns.has_cost[self.ids])

    @property
    def transaction_of(self) -> Ids:
        """The id of each one's transaction."""
        return self.columns.transaction[self.ids]

    @cached_property
    def transaction_ids(self) -> Ids:
        """The ids of their transactions, each once and in order."""
        ids = np.sort(self.transaction_of, kind="stable")
        return ids[run_starts(ids)]

    @property
    def transaction_mask(self) -> Mask:
        """For each of the ledger's transactions, whether it has one of these legs."""
        mask = np.zeros(len(self.columns.transactions), bool)
        mask[self.transaction_of] = True
        return mask

    def split(self, keys: Ids) -> Iterator[tuple[int, Legs]]:
        """The legs in groups, by a key for each leg. The lowest key comes first."""
        order = np.argsort(keys, kind="stable")
        ids, starts = self.ids[order], run_starts(keys[order]).tolist()
        for start, end in zip(starts, [*starts[1:], len(ids)], strict=False):
            yield int(keys[order[start]]), Legs(self.columns, ids[start:end])


class LegsByTransaction:
    """Each transaction's legs, by its id."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._starts = np.searchsorted(
            columns.transaction, np.arange(len(columns.transactions) + 1)
        )

    def __getitem__(self, transaction: int) -> list[Leg]:
        return [
            *map(self._columns.leg, range(*self._starts[transaction : transaction + 2].tolist()))
        ]

    def __iter__(self) -> Iterator[list[Leg]]:
        return map(self.__getitem__, range(len(self._starts) - 1))
