"""The entries behind a figure, ordered on demand since most readings are never shown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Ids, Legs
from beancount_rag.reflection import Citation


@dataclass(frozen=True, eq=False)
class Evidence:
    """Postings that were counted, and other directives."""

    #: Sets of postings, by id. Those of an earlier set are cited first.
    parts: tuple[Ids, ...] = ()
    directives: tuple[Any, ...] = ()
    #: Whether the latest entries come first, and not the largest.
    by_date: bool = False

    @classmethod
    def in_turn(cls, several: Iterable[Evidence]) -> Evidence:
        """The evidence of several figures, cited one after another."""
        each = list(several)
        directives = {id(entry): entry for one in each for entry in one.directives}
        return cls(tuple(part for one in each for part in one.parts), tuple(directives.values()))

    @classmethod
    def together(cls, several: Iterable[Evidence]) -> Evidence:
        """The evidence of several figures, cited as one set."""
        whole = cls.in_turn(several)
        return cls((whole.ids,), whole.directives)

    @cached_property
    def ids(self) -> Ids:
        """The ids of all the postings. One may occur twice."""
        return np.concatenate([np.zeros(0, np.intp), *self.parts])

    def __bool__(self) -> bool:
        return bool(self.directives) or any(map(len, self.parts))

    def legs(self, books: Books) -> Legs:
        """Each posting once, in the ledger's order."""
        chosen = np.zeros(len(books.legs), bool)
        chosen[self.ids] = True
        return books.legs.where(chosen)

    def count(self, books: Books) -> int:
        """The number of entries."""
        return len(self.directives) + int(Legs(books.columns, self.ids).transaction_mask.sum())

    def is_same(self, other: Evidence, books: Books) -> bool:
        """Whether both cite the same entries, in any order."""
        ours, theirs = (Legs(books.columns, one.ids).transaction_mask for one in (self, other))
        same_directives = {*map(id, self.directives)} == {*map(id, other.directives)}
        return same_directives and np.array_equal(ours, theirs)

    def _ordered(self, legs: Legs, relevance: Mapping[int, float]) -> list[int]:
        ids = legs.transaction_ids
        places = np.searchsorted(ids, legs.transaction_of)
        sizes = np.bincount(places, np.abs(legs.sizes), len(ids)).round(9)
        foremost = np.zeros(len(ids))
        if relevance:
            foremost[:] = [round(relevance.get(position, 0), 2) for position in ids.tolist()]
        elif self.by_date:
            foremost[places] = legs.columns.day[legs.ids]
        return [*ids[np.lexsort((sizes, foremost))[::-1]].tolist()]

    def citations(
        self, books: Books, relevance: Mapping[int, float], most: int | None = None
    ) -> list[Citation]:
        """The most relevant first, then the largest, then the latest."""
        order: dict[int, None] = {}
        for part in self.parts:
            if most is None or len(order) < most:
                order |= dict.fromkeys(self._ordered(Legs(books.columns, part), relevance)[:most])
        positions, legs = [*islice(order, most)], self.legs(books)
        counted = defaultdict(list)
        for leg in legs.where(np.isin(legs.transaction_of, positions)):
            counted[leg.transaction_id].append(leg.posting)
        cited = [*map(Citation, self.directives[:most])]
        for position in positions:
            score = round(relevance[position], 3) if position in relevance else None
            cited.append(Citation(books.transactions[position], score, tuple(counted[position])))
        return cited[:most]
