"""Postings: one at a time, as columns of arrays, and as selections from those columns."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, overload

import numpy as np
from beancount.core import data
from numpy.typing import NDArray

Ids = NDArray[np.intp]
Mask = NDArray[np.bool_]


def user_metadata(meta: Mapping[str, Any] | None) -> dict[str, Any]:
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
    """A column of names, as their places in a sorted list."""

    names: list[str]
    codes: Ids

    @classmethod
    def of(cls, values: Sequence[str]) -> Coded:
        names = sorted(set(values))
        code_of = {name: code for code, name in enumerate(names)}
        return cls(names, np.fromiter(map(code_of.__getitem__, values), np.intp, len(values)))

    def at(self, rows: Ids | slice) -> Coded:
        return Coded(self.names, self.codes[rows])

    def among(self, wanted: Collection[object]) -> Mask:
        return np.array([name in wanted for name in self.names], bool).take(self.codes)

    def used(self) -> set[str]:
        return {self.names[code] for code in np.flatnonzero(np.bincount(self.codes))}


def run_starts(values: Ids) -> Ids:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[len(values) > 0], values[1:] != values[:-1]]))


class Columns:
    """Each array has one item for each leg, in the order of their ids."""

    def __init__(self, legs: Sequence[Leg], transactions: Sequence[data.Transaction]) -> None:
        self.legs, self.transactions = legs, transactions
        self.transaction = np.array([leg.transaction_id for leg in legs], np.intp)
        self.day = np.array([t.date.toordinal() for t in transactions], np.intp)[self.transaction]
        self.number: NDArray[np.object_] = np.fromiter([leg.number for leg in legs], object)
        #: Only for signs and for ordering. No figure is made of it.
        self.size = self.number.astype(np.float64)
        self.has_cost = np.array([leg.posting.cost is not None for leg in legs], bool)
        self.account = Coded.of([leg.account for leg in legs])
        self.currency = Coded.of([leg.currency for leg in legs])
        self.payee = Coded.of([entry.payee or "" for entry in transactions]).at(self.transaction)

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
        return self.columns.legs[int(self.ids[index])]

    def __iter__(self) -> Iterator[Leg]:
        return map(self.columns.legs.__getitem__, self.ids.tolist())

    def where(self, kept: Mask | Ids) -> Legs:
        return Legs(self.columns, self.ids[kept])

    @property
    def accounts(self) -> Coded:
        return self.columns.account.at(self.ids)

    @property
    def currencies(self) -> Coded:
        return self.columns.currency.at(self.ids)

    @property
    def sizes(self) -> NDArray[np.float64]:
        return self.columns.size[self.ids]

    @property
    def lots(self) -> Legs:
        """Those that are held at cost."""
        return self.where(self.columns.has_cost[self.ids])

    @property
    def transaction_of(self) -> Ids:
        return self.columns.transaction[self.ids]

    @cached_property
    def transaction_ids(self) -> Ids:
        """Each once, in order."""
        ids = np.sort(self.transaction_of, kind="stable")
        return ids[run_starts(ids)]

    @property
    def transaction_mask(self) -> Mask:
        mask = np.zeros(len(self.columns.transactions), bool)
        mask[self.transaction_of] = True
        return mask

    def split(self, keys: Ids) -> Iterator[tuple[int, Legs]]:
        """By a key for each leg, the lowest first."""
        order = np.argsort(keys, kind="stable")
        ids, starts = self.ids[order], run_starts(keys[order]).tolist()
        for start, end in zip(starts, [*starts[1:], len(ids)], strict=False):
            yield int(keys[order[start]]), Legs(self.columns, ids[start:end])
