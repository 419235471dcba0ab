"""Divides a table's rows into groups, and fills in the periods in which nothing happened."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from typing import Any

import numpy as np
from beancount.core import data

from beancount_rag.errors import QueryError
from beancount_rag.ledger.legs import Ids
from beancount_rag.query import tree
from beancount_rag.query.intervals import INTERVALS, Span, finest, spans_between
from beancount_rag.query.merging import is_apart, is_on_sums, of_merged
from beancount_rag.query.table import Evaluate, Table
from beancount_rag.query.text_form import to_text
from beancount_rag.query.values import AMOUNTS, Money, Repeated, Type, mapped
from beancount_rag.text import money
from beancount_rag.text.periods import Period

#: Empty periods get a row of their own, up to this many rows in all.
MAX_GROUPS = 20_000


@dataclass(frozen=True)
class Grouping:
    """Pairs of a row and a group that it is in. A row with several tags is in several groups."""

    key_types: dict[str, Type]
    keys: list[tuple[Any, ...]]
    rows: Ids
    groups: Ids
    #: Whether there were too many empty periods to give each a group.
    has_gaps: bool = False

    def rows_by_group(self) -> list[Ids]:
        """The rows of each group."""
        order = np.argsort(self.groups, kind="stable")
        ends = np.cumsum(np.bincount(self.groups, minlength=len(self.keys)))
        return np.split(self.rows[order], ends[:-1]) if self.keys else []


def key_name(key: tree.Expression) -> str:
    """The name of the column that a key becomes."""
    match key:
        case tree.Call("level"):
            return "account"
        case tree.Call(name, (tree.Column("date"),)) if name in INTERVALS:
            return name
    return to_text(key)


def _exploded(names: Repeated) -> tuple[Ids, Repeated]:
    """A row for each of a row's names, and the name of each."""
    counts = np.array([*map(len, names.distinct)], np.intp)[names.codes]
    marked = (names[row] for row in np.flatnonzero(counts).tolist())
    each = Repeated.of([name for own in marked for name in sorted(own)])
    return np.repeat(np.arange(len(names)), counts), each


def grouped(table: Table, by: tuple[tree.Expression, ...], evaluate: Evaluate) -> Grouping:
    """The table's rows in groups. Without keys, all rows are one group."""
    rows, groups = table.every_row(), np.zeros(len(table), np.intp)
    keys: list[tuple[Any, ...]] = [()]
    key_types: dict[str, Type] = {}
    for key in by:
        if is_on_sums(key) and is_apart(table):
            kind, values = of_merged(key, table, evaluate)
        else:
            kind, values = evaluate(key, table)
        if key_name(key) in key_types:
            raise QueryError("this key is given twice", key)
        if kind in (*AMOUNTS, "any"):
            values = mapped(lambda v: money.spoken(v.booked) if isinstance(v, Money) else v, values)
        column = Repeated.of(values)
        column = Repeated(column.distinct, column.codes[rows]).compact()
        if kind == "names":
            places, column = _exploded(column)
            rows, groups = rows[places], groups[places]
        width = max(len(column.distinct), 1)
        pairs, groups = np.unique(groups * width + column.codes, return_inverse=True)
        keys = [(*keys[pair // width], column.distinct[pair % width]) for pair in pairs.tolist()]
        key_types[key_name(key)] = "text" if kind in (*AMOUNTS, "names") else kind
    return Grouping(key_types, keys, rows, groups)


def known_until(table: Table) -> date:
    """The last day that the books tell of: today, or the end of the month of their last entry."""
    context = table.context
    last = context.books.last_day(context.today)
    if table.source.is_state:
        prices = (entry.date for entry in context.books.of_type(data.Price))
        last = max(last, max((day for day in prices if day <= context.today), default=last))
    return min(context.span(last, "month").last, context.today)


def covered(table: Table) -> tuple[date, date] | None:
    """The days that a trend or an average runs over: the period, as far as the books cover it."""
    context, dates = table.context, table.column("date")
    days = [*filter(None, Repeated.of(dates.values).compact().distinct)] if dates else []
    if not days:
        return None
    period, opened = context.period or Period(), context.opened
    first = max(period.first, min(opened, *days)) if period.first else min(days)
    last = min(period.last or date.max, max(known_until(table), *days))
    if table.source.is_state and period.last:
        last = context.as_of
    return first, max(first, last)


def filled(grouping: Grouping, table: Table) -> Grouping:
    """The grouping, with a group for each interval of the period in which nothing happened."""
    context, kinds, interval = table.context, grouping.key_types, finest(grouping.key_types)
    names_days = any(kind in ("date", "transaction") for kind in kinds.values())
    if not interval or names_days or (interval == "day" and not table.source.is_state):
        return grouping
    if not (days := covered(table)):
        return grouping
    others = dict.fromkeys(apart_from_time(key, grouping) for key in grouping.keys)
    every = spans_between(*days, interval, context.books.fiscal_year_end)
    spans: list[Span] = [*islice(every, MAX_GROUPS // max(len(others), 1) + 1)]
    if len(spans) * len(others) > MAX_GROUPS:
        return replace(grouping, has_gaps=True)
    if context.stretches and not table.source.is_state:
        spans = [s for s in spans if any(s.period.overlaps(r.period) for r in context.stretches)]
    wanted = (
        tuple(
            context.span(span.first, name) if name in INTERVALS else value
            for name, value in zip(kinds, other, strict=True)
        )
        for other in others
        for span in spans
    )
    return replace(grouping, keys=[*dict.fromkeys([*grouping.keys, *wanted])])


def apart_from_time(key: tuple[Any, ...], grouping: Grouping) -> tuple[Any, ...]:
    """A group's key, with None for each interval in it."""
    pairs = zip(grouping.key_types, key, strict=True)
    return tuple(None if name in INTERVALS else value for name, value in pairs)
