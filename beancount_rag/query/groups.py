"""A table of groups, each with its key and its figure."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple, Self

import numpy as np

from beancount_rag.ledger.legs import Ids
from beancount_rag.query.context import Context
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.intervals import Span, finest
from beancount_rag.query.table import Field, Figure, Table, Values
from beancount_rag.query.values import Type
from beancount_rag.text.periods import Period


class Group(NamedTuple):
    """One key of a breakdown, and the rows that have it."""

    key: tuple[Any, ...]
    #: Its rows in each of the tables that it was made from.
    rows: tuple[Ids, ...]
    #: The number of transactions, or other rows, in it.
    size: int


@dataclass(frozen=True, kw_only=True)
class Groups(Table):
    """A table whose rows are groups. Its `figures` are always set."""

    key_types: Mapping[str, Type]
    groups: Sequence[Group]
    #: For each table that it was made from, the evidence of some of that table's rows.
    cite: tuple[Callable[[Ids], Evidence], ...]
    #: More figures for each group, such as the two sides of a difference.
    others: Mapping[str, Values] = field(default_factory=dict)
    #: The same measure of everything, as long as every group is there.
    total: Figure | None = None
    #: The days that were asked for and that the books tell of.
    covers: Period = field(default_factory=Period)
    #: Of a sum or a count, the groups before any were left out. Any other group has zero.
    every_group: Sequence[Group] | None = None
    #: Whether each figure includes those before it, as balances and running totals do.
    is_cumulative: bool = False
    #: Whether there were too many empty periods to give each a row.
    has_gaps: bool = False

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(self.key_types)

    @property
    def time_key(self) -> int | None:
        """The place of the key that is a day or a period. Of several, the shortest."""
        times = [name for name, kind in self.key_types.items() if kind in ("period", "date")]
        if not times:
            return None
        return self.keys.index("date" if "date" in times else finest(times) or times[0])

    def _dates(self) -> list[date | None]:
        kinds, transactions = [*self.key_types.values()], self.context.books.transactions
        if "transaction" in kinds:
            return [
                transactions[group.key[kinds.index("transaction")]].date for group in self.groups
            ]
        times = [group.key[self.time_key or 0] for group in self.groups]
        return [time.first if isinstance(time, Span) else time for time in times]

    @property
    def fields(self) -> Mapping[str, Field]:
        def key(place: int) -> Callable[[Groups], Sequence[Any]]:
            return lambda table: [group.key[place] for group in table.groups]

        def other(name: str) -> Callable[[Groups], Sequence[Any]]:
            return lambda table: table.others[name].values

        found = {name: Field(own.type, "", other(name)) for name, own in self.others.items()}
        found["count"] = Field("number", "", lambda table: [Decimal(g.size) for g in table.groups])
        if self.time_key is not None or "transaction" in self.key_types.values():
            found["date"] = Field("date", "", Groups._dates)
        keys = enumerate(self.key_types.items())
        return found | {name: Field(kind, "", key(place)) for place, (name, kind) in keys}

    def _take(self, rows: Ids) -> Self:
        places = rows.tolist()
        others = {
            name: Values(own.type, [own.values[row] for row in places])
            for name, own in self.others.items()
        }
        total = self.total if len(places) == len(self) else None
        return replace(
            self, groups=[self.groups[row] for row in places], others=others, total=total
        )

    def evidence(self, rows: Ids | None = None) -> Evidence:
        groups = self.groups if rows is None else [self.groups[row] for row in rows.tolist()]
        none = np.zeros(0, np.intp)
        return Evidence.together(
            cite(np.concatenate([none, *(group.rows[place] for group in groups)]))
            for place, cite in enumerate(self.cite)
        )

    def finished(self) -> Self:
        """The table without periods that count only in part, unless all do."""
        if self.has_gaps:
            self.context.doubt("There are too many periods to count the empty ones too.")
        if self.time_key is None or self.source.is_state:
            return self
        spans, covers = [group.key[self.time_key] for group in self.groups], Span.of(self.covers)
        partial = {
            span
            for span in spans
            if isinstance(span, Span) and (span.first < covers.first or span.last > covers.last)
        }
        if partial.issuperset(spans) or not partial:
            return self
        for span in sorted(partial)[:4]:
            is_running = span.last > self.context.today
            said = "{} is not over, and is" if is_running else "Only part of {} counts, so it is"
            self.context.note(f"{said.format(span.label)} left out.")
        return self.take(np.flatnonzero([span not in partial for span in spans]))


def label_of(value: Any, kind: Type, context: Context) -> str:
    """A key or a row's name, as it is shown."""
    if kind == "transaction":
        entry = context.books.transactions[value]
        payee = context.spellings.get(entry.payee or "")
        return payee or entry.narration or "(no payee)"
    if isinstance(value, Span):
        return value.label
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, frozenset):
        value = ", ".join(sorted(value))
    if value is None or value == "":
        return "(no payee)" if kind == "payee" else "(none)"
    return str(value)
