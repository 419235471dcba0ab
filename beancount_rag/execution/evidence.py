"""The transactions behind a figure, ordered on demand since most readings are never shown."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import overload

import numpy as np
from beancount.core import data

from beancount_rag.ledger.legs import Ids, Legs


class Evidence(Sequence[data.Transaction]):
    """The most relevant first, then the largest, then the latest; or with `by_date`, the latest."""

    def __init__(
        self, legs: Legs, relevance: Mapping[int, float], *, by_date: bool = False
    ) -> None:
        self.legs, self._relevance, self._by_date = legs, relevance, by_date

    @cached_property
    def _order(self) -> Ids:
        legs, ids = self.legs, self.legs.transaction_ids
        sizes = np.bincount(legs.transaction_of, np.abs(legs.sizes))[ids].round(9)
        foremost = np.zeros(len(legs.columns.transactions))
        if self._by_date:
            foremost[legs.transaction_of] = legs.columns.day[legs.ids]
        else:
            foremost[list(self._relevance)] = np.round(list(self._relevance.values()), 2)
        return ids[np.lexsort((sizes, foremost[ids]))[::-1]]

    def __len__(self) -> int:
        return len(self.legs.transaction_ids)

    @overload
    def __getitem__(self, index: int) -> data.Transaction: ...

    @overload
    def __getitem__(self, index: slice) -> list[data.Transaction]: ...

    def __getitem__(self, index: int | slice) -> data.Transaction | list[data.Transaction]:
        transactions = self.legs.columns.transactions
        if isinstance(index, slice):
            return [transactions[i] for i in self._order[index].tolist()]
        return transactions[int(self._order[index])]

    def __iter__(self) -> Iterator[data.Transaction]:
        return iter(self[:])


def are_same(one: Sequence[object], other: Sequence[object]) -> bool:
    """In any order."""
    if isinstance(one, Evidence) and isinstance(other, Evidence):
        return np.array_equal(one.legs.transaction_ids, other.legs.transaction_ids)
    return len(one) == len(other) and set(map(id, one)) == set(map(id, other))
