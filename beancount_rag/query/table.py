"""Tables of typed columns, the sources that make them, and the figures that come of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, NamedTuple, Self

import numpy as np

from beancount_rag.ledger.legs import Ids, Legs
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.values import Money, Type
from beancount_rag.text.phrasing import listed

#: Puts a value into words, as the answer at hand shows it.
Say = Callable[[Any], str]


class Values(NamedTuple):
    """One value for each row of a table."""

    type: Type
    values: Sequence[Any]


class Field(NamedTuple):
    """A column of a source: its type, what it holds, and how to read it off the table."""

    type: Type
    meaning: str
    read: Callable[[Any], Sequence[Any]]


class Summary(NamedTuple):
    """What a source has to add about some of its rows."""

    text: str
    percent: Decimal | None = None


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where rows come from."""

    meaning: str
    #: What its main column adds up to ("spending"), and what one row is ("invoice").
    noun: str
    row: str
    #: As in "spending on Expenses:Food".
    preposition: str = "in"
    fields: Mapping[str, Field]
    #: The column that is measured unless another is named, and the one that names a row.
    main: str | None
    label: str
    open: Callable[[Source, Context], Table]
    #: Whether it tells how things stand on a day, and not what happened over a period.
    is_state: bool = False
    #: What a row says beside its label, and what some rows come to.
    detail: Callable[[Any, Say], str] | None = None
    summary: Callable[[Sequence[Any], Say, Context], Summary | None] | None = None


@dataclass(frozen=True, kw_only=True)
class Table(ABC):
    """Rows with named, typed columns. Each row has entries as its evidence."""

    source: Source
    context: Context
    #: The figure of each row, in place of the source's main column.
    figures: Values | None = None
    #: Whether those figures can be added up, as running totals and means cannot.
    is_additive: bool = True
    #: The step that last ordered the rows.
    order: tree.Top | tree.Sort | None = None
    #: The rows that a ranking for a single winner shows after it.
    runners_up: Table | None = None

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _take(self, rows: Ids) -> Self: ...

    @abstractmethod
    def evidence(self, rows: Ids | None = None) -> Evidence:
        """The entries behind some rows, or behind all."""

    @property
    def fields(self) -> Mapping[str, Field]:
        """Its columns, by name."""
        return self.source.fields

    @property
    def legs(self) -> Legs | None:
        """A posting for each row, if the rows have such."""
        return None

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns that name a row."""
        return (self.source.label,)

    @property
    def main(self) -> str | None:
        """The column that is measured unless another is named."""
        return "value" if self.figures else self.source.main

    def column(self, name: str) -> Values | None:
        """A column's values, or None if it has no such column."""
        if name == "value" and (self.figures or self.source.main):
            return self.figures or self.column(str(self.source.main))
        found = self.fields.get(name)
        return found and Values(found.type, found.read(self))

    def take(self, rows: Ids) -> Self:
        """These rows, in this order."""
        figures = self.figures
        if figures:
            figures = Values(figures.type, [figures.values[row] for row in rows.tolist()])
        return replace(self._take(rows), figures=figures, runners_up=None)

    def merged(self) -> Self:
        """The table with the rows that are counted, ranked and listed as one made one."""
        return self

    def unmerged(self) -> Self:
        """The table with merged rows apart again."""
        return self

    def within_groups(self, rows: Ids, groups: Ids) -> tuple[Self, Ids]:
        """These rows, merged within their groups, and the group of each."""
        return self.take(rows), groups

    def in_money(self) -> Self:
        """The table without the rows that are no money, unless none is money."""
        return self

    def _no_money(self, used: set[str]) -> set[str]:
        """Those of the rows' commodities that `in_money` leaves out, which a note then names."""
        others = {name for name in used if not self.context.books.is_money(name)}
        if not others or others == used:
            return set()
        self.context.note(f"Left out, as no money: {listed(sorted(others))}.")
        return others

    def addable(self) -> Self:
        """The table without the rows that another row includes."""
        return self

    def every_row(self) -> Ids:
        """The numbers of all its rows."""
        return np.arange(len(self))


@dataclass(frozen=True, kw_only=True)
class Items(Table):
    """A table whose rows are objects with `evidence`, and perhaps with a `leg`."""

    items: Sequence[Any]

    def __len__(self) -> int:
        return len(self.items)

    def _take(self, rows: Ids) -> Self:
        return replace(self, items=[self.items[row] for row in rows.tolist()])

    def evidence(self, rows: Ids | None = None) -> Evidence:
        items = self.items if rows is None else [self.items[row] for row in rows.tolist()]
        return Evidence.together(item.evidence for item in items)

    @property
    def legs(self) -> Legs | None:
        if "tag" not in self.source.fields:
            return None
        ids = np.array([item.leg.id for item in self.items], np.intp)
        return Legs(self.context.books.columns, ids)

    def in_money(self) -> Self:
        legs = None if self.figures else self.legs
        if legs is None or not (others := self._no_money(legs.currencies.used())):
            return self
        return self.take(np.flatnonzero(~legs.currencies.among(others)))


def each(kind: Type, meaning: str, read: Callable[[Any], Any]) -> Field:
    """A column of an `Items` table, read item by item."""
    return Field(kind, meaning, lambda table: [*map(read, table.items)])


def attribute(kind: Type, meaning: str, name: str) -> Field:
    """A column of an `Items` table that each item has as an attribute."""
    return each(kind, meaning, lambda item: getattr(item, name))


@dataclass(frozen=True)
class Figure:
    """A single result."""

    type: Type
    value: Any
    evidence: Evidence = field(default_factory=Evidence)
    #: The rows that it was taken from or that explain it, and whether it is one of those rows.
    rows: Table | None = None
    is_picked: bool = False
    #: The two figures that were set against each other, if it came of that.
    sides: tuple[Figure, Figure] | None = None
    #: The part of the query that it is the result of.
    node: tree.Expression | None = None


Outcome = Figure | Table
#: Works out an expression for each row of a table.
Evaluate = Callable[[tree.Expression, Table], Values]


def zero(kind: Type) -> Money | Decimal:
    """What nothing adds up to."""
    return Money({}, {}) if kind in ("money", "units") else Decimal(0)
