"""A table of postings. It keeps the mirror's query for its rows, which checks its sums."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import ClassVar, Literal, Self

import numpy as np

from beancount_rag.ledger.legs import Ids, Legs, Mask, run_starts
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.mirror.recompute import matching_legs
from beancount_rag.query.table import Table
from beancount_rag.query.valuation import FlowSums, Holding, units_by
from beancount_rag.query.values import Money
from router.query import Condition, Key, Pooling, Query

#: A longer list of postings is not sent to the mirror.
MAX_LISTED = 20_000
#: The columns that are added up from the postings themselves, and those of what is held.
FLOW_SUMS = ("amount", "units")
HELD_SUMS = (*FLOW_SUMS, "cost", "gain")


@dataclass(frozen=True, kw_only=True)
class Postings(Table):
    """Each row is a posting, or once merged the chosen postings of a transaction or an account."""

    #: The columns in which the postings of one transaction differ.
    OWN_COLUMNS: ClassVar = ("account", "root", "role", "commodity", "size", "posting_flag")

    #: Selects these postings, or if `is_narrowed` some more.
    query: Query
    is_narrowed: bool = False
    #: The postings row by row, and the row of each.
    ids: Ids
    row_of: Ids
    #: Turns Beancount's signs into people's: one for all, or one for each posting of the ledger.
    #: A posting with 0 belongs to its row and is not counted.
    sign: int | Ids = 1
    merges: Literal["transaction", "account"] | None = "transaction"
    is_merged: bool = False

    def __len__(self) -> int:
        return int(self.row_of[-1]) + 1 if len(self.ids) else 0

    @property
    def is_whole(self) -> bool:
        """Whether the rows are whole transactions, which any of their postings can stand for."""
        return not isinstance(self.sign, int)

    @property
    def every_leg(self) -> Legs:
        """All the postings, including those that are merged into one row."""
        return Legs(self.context.books.columns, self.ids)

    @property
    def legs(self) -> Legs:
        if not self.is_merged:
            return self.every_leg
        first = np.lexsort((self._signs == 0, self.row_of))[run_starts(self.row_of)]
        return self.every_leg.where(first)

    @property
    def _signs(self) -> Ids:
        if isinstance(self.sign, int):
            return np.full(len(self.ids), self.sign, np.intp)
        return self.sign[self.ids]

    def _kept(self, kept: Mask) -> Self:
        row_of = np.cumsum(np.diff(self.row_of[kept], prepend=-1) != 0) - 1
        return replace(self, ids=self.ids[kept], row_of=row_of)

    def selected(self, query: Query) -> Self:
        """Only the postings that a narrower query selects."""
        chosen = np.zeros(len(self.context.books.legs), bool)
        chosen[matching_legs(query, self.context.books).ids] = True
        return replace(self._kept(chosen[self.ids]), query=query)

    def _take(self, rows: Ids) -> Self:
        places, row_of = self._places(rows)
        is_narrowed = self.is_narrowed or len(places) < len(self.ids)
        return replace(self, ids=self.ids[places], row_of=row_of, is_narrowed=is_narrowed)

    def merged(self) -> Self:
        if self.is_merged or self.merges is None or self.figures:
            return self
        return self.within_groups(self.every_row(), np.zeros(len(self), np.intp))[0]

    def within_groups(self, rows: Ids, groups: Ids) -> tuple[Self, Ids]:
        if self.is_merged or self.figures:
            order = np.lexsort((rows, groups))
            return self.take(rows[order]), groups[order]
        legs = self.every_leg.where(rows)
        keys = {"transaction": legs.transaction_of, "account": legs.accounts.codes, None: legs.ids}
        own = keys[self.merges]
        order = np.lexsort((legs.ids, own, groups))
        is_new = (np.diff(own[order], prepend=-1) != 0) | (np.diff(groups[order], prepend=-1) != 0)
        table = replace(self, ids=legs.ids[order], row_of=np.cumsum(is_new) - 1, is_merged=True)
        return table._without_empty(groups[order][is_new])

    def _without_empty(self, groups: Ids) -> tuple[Self, Ids]:
        """An account that holds nothing is no row of a balance."""
        if not self.source.is_state:
            return self, groups
        is_held = np.array([*map(bool, self.sums("units"))], bool)
        return self._kept(is_held[self.row_of]), groups[is_held]

    def _places(self, rows: Ids) -> tuple[Ids, Ids]:
        """Where in `ids` the postings of these rows are, and for each its place in `rows`."""
        starts, sizes = run_starts(self.row_of)[rows], np.bincount(self.row_of)[rows]
        offsets = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        return offsets + np.arange(sizes.sum()), np.repeat(np.arange(len(rows)), sizes)

    def unmerged(self) -> Self:
        """A row for each posting, in the ledger's order."""
        if not self.is_merged or self.figures:
            return self
        rows = np.arange(len(self.ids))
        return replace(self, ids=np.sort(self.ids), row_of=rows, is_merged=False)

    def in_money(self) -> Self:
        used = self.every_leg.where(self._signs != 0).currencies.used()
        if self.figures or not (others := self._no_money(used)):
            return self
        without = Condition("commodities", frozenset[Key](others), negated=True)
        query = replace(self.query, conditions=(*self.query.conditions, without))
        kept = self._kept(~self.every_leg.currencies.among(others))
        return replace(kept, query=query) if not query.bounds else replace(kept, is_narrowed=True)

    def evidence(self, rows: Ids | None = None) -> Evidence:
        counted = self._signs != 0
        if rows is not None:
            counted &= np.isin(self.row_of, rows)
        return Evidence((self.ids[counted],))

    def exact_query(self) -> Query | None:
        """The mirror's query for just these postings, unless they are too many to list."""
        if not self.is_narrowed:
            return self.query
        if len(self.ids) > MAX_LISTED:
            return None
        query = replace(self.query, bounds=None)
        these = Condition("postings", frozenset[Key](self.ids.tolist()))
        entries = Condition("transactions", frozenset[Key](self.every_leg.transaction_ids.tolist()))
        by_entry = replace(query, conditions=(*query.conditions, entries))
        if len(matching_legs(by_entry, self.context.books)) == len(self.ids):
            return by_entry
        return replace(query, conditions=(*query.conditions, these))

    def check(self, group: str | None = None, *, monthly: bool = False) -> None:
        """Has the mirror work out these postings' sums, by one of its collections or by month."""
        pooling = Pooling(self.context.books.currency, monthly)
        self.context.check(replace(self.exact_query() or self.query, group=group, pooling=pooling))

    def counted(self, rows: Ids | None, groups: Ids | None) -> tuple[Legs, Ids, Ids]:
        """The postings that count, with the sign and group of each. A row may be in many groups."""
        places, group_of = np.arange(len(self.ids)), self.row_of
        if rows is not None and groups is not None:
            places, among = self._places(rows)
            group_of = groups[among]
        signs = self._signs[places]
        return self.every_leg.where(places[signs != 0]), signs[signs != 0], group_of[signs != 0]

    def sums(
        self, name: str, rows: Ids | None = None, groups: Ids | None = None, count: int = 0
    ) -> Sequence[Money]:
        """One of HELD_SUMS for each row, or for each of `count` groups of rows."""
        context, count = self.context, len(self) if groups is None else count
        parts = (*self.counted(rows, groups), count)
        if name == "units":
            return [*map(Money.unvalued, units_by(*parts))]
        if not self.source.is_state:
            return FlowSums(*parts, context.currency, context.books)
        return [self.measured(held, name, context.as_of) for held in Holding.by_group(*parts)]

    def measured(self, holding: Holding, name: str, day: date) -> Money:
        """One of HELD_SUMS of a holding, on a day."""
        if name == "units":
            held = {unit: number for unit, number in holding.units.items() if number}
            return Money.unvalued(held or holding.units)
        measure = {"amount": holding.value, "cost": holding.cost, "gain": holding.gain}[name]
        return measure(day, self.context)
