"""Applies a measure to all of a table's rows, or to each group of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from beancount_rag.errors import QueryError
from beancount_rag.ledger.legs import Ids
from beancount_rag.query import tree
from beancount_rag.query.arithmetic import divided
from beancount_rag.query.averages import spread
from beancount_rag.query.comparing import numbers_of
from beancount_rag.query.grouping import (
    Grouping,
    apart_from_time,
    filled,
    grouped,
    key_name,
    known_until,
)
from beancount_rag.query.groups import Group, Groups, label_of
from beancount_rag.query.intervals import Span, finest
from beancount_rag.query.measures import MEASURES
from beancount_rag.query.merging import is_of_each_posting, is_on_money, still_held
from beancount_rag.query.ordering import in_order, measured, sort_keys
from beancount_rag.query.postings import FLOW_SUMS, HELD_SUMS, Postings
from beancount_rag.query.sizes import doubt_unpriced
from beancount_rag.query.sources.budgets import Budgets
from beancount_rag.query.table import Evaluate, Figure, Outcome, Table, Values, zero
from beancount_rag.query.valuation import Holding
from beancount_rag.query.values import AMOUNTS, NUMBERS, Repeated
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import counted

#: The collection by which the mirror groups for each of these keys.
_COLLECTIONS = {
    "account": "accounts",
    "payee": "payees",
    "tag": "tags",
    "link": "links",
    "transaction": "transactions",
}
_DAY = tree.Column("day")


class _Measured(NamedTuple):
    """A figure for each group, and the rows that they were made of."""

    figures: Values
    table: Table
    #: The group of each row, and for a measure that picks, the row picked in each group.
    groups: Ids
    picked: Sequence[int | None] = ()


def _summed_column(table: Table, step: tree.Aggregate) -> str | None:
    """The column, if it is one that is added up from the postings themselves."""
    name = step.of.name if isinstance(step.of, tree.Column) else None if step.of else table.main
    sums = HELD_SUMS if table.source.is_state else FLOW_SUMS
    adds = step.measure == "sum" or (step.measure == "mean" and not table.source.is_state)
    return name if isinstance(table, Postings) and adds and name in sums else None


def _over_time(table: Postings, name: str, grouping: Grouping, interval: str) -> list[Any]:
    """What is held at the end of each interval, at that day's prices."""
    keys, context, place = grouping.keys, table.context, [*grouping.key_types].index(interval)
    if grouping.has_gaps:
        context.doubt("There are too many periods to show those without a posting too.")
    changes = Holding.by_group(*table.counted(grouping.rows, grouping.groups), len(keys))
    held: dict[tuple[Any, ...], Holding] = defaultdict(lambda: Holding({}, {}, {}))
    figures: list[Any] = [None] * len(keys)
    for group in sorted(range(len(keys)), key=lambda group: keys[group][place]):
        span, others = keys[group][place], apart_from_time(keys[group], grouping)
        held[others] += changes[group]
        if span.period.overlaps(context.period or Period()):
            figures[group] = table.measured(held[others], name, min(span.last, context.as_of))
    return figures


def _of_postings(table: Postings, name: str, grouping: Grouping, step: tree.Aggregate) -> _Measured:
    count, interval = len(grouping.keys), finest(grouping.key_types)
    if table.source.is_state and interval:
        sums: Sequence[Any] = _over_time(table, name, grouping, interval)
    else:
        sums = table.sums(name, grouping.rows, grouping.groups, count)
    merged, groups = table, grouping.groups
    if not table.source.is_state:
        merged, groups = table.within_groups(grouping.rows, grouping.groups)
    if step.measure == "mean":
        sums = [*map(divided, sums, np.bincount(groups, minlength=count).tolist())]
    return _Measured(Values("units" if name == "units" else "money", sums), merged, groups)


def _is_unmerged(table: Table, step: tree.Aggregate) -> bool:
    """Whether each posting is measured, as for `distinct account`. A count is always of rows."""
    return step.measure != "count" and is_of_each_posting(step.of, table)


def _column(table: Table, step: tree.Aggregate, evaluate: Evaluate) -> Values:
    measure = MEASURES[step.measure]
    if step.of is None and measure.picks is not None and not table.main:
        return Values("number", Repeated.constant(Decimal(1), len(table)))
    column = measured(step.of, table, evaluate, step)
    if measure.needs_figures and column.type not in NUMBERS:
        raise QueryError(f"{step.measure} needs figures, and this is {column.type}", step)
    return numbers_of(column) if measure.needs_figures else column


def _measured(
    table: Table, grouping: Grouping, step: tree.Aggregate, evaluate: Evaluate
) -> _Measured:
    if isinstance(table, Postings) and (name := _summed_column(table, step)):
        return _of_postings(table, name, grouping, step)
    measure = MEASURES[step.measure]
    if _is_unmerged(table, step):
        table, groups = table.take(grouping.rows), grouping.groups
    else:
        table, groups = table.within_groups(grouping.rows, grouping.groups)
    if step.measure == "count" and step.of is None:
        counts = np.bincount(groups, minlength=len(grouping.keys)).tolist()
        return _Measured(Values("number", [*map(Decimal, counts)]), table, groups)
    column = _column(table, step, evaluate)
    keys = sort_keys(column, table) if measure.needs_sorting else None
    doubt_unpriced(keys.unpriced.values() if keys else (), table.context)
    kind = "number" if measure.counts else column.type
    of_none = zero(kind) if measure.is_additive or measure.counts else None
    figures, picked = [], []
    for rows in replace(grouping, rows=table.every_row(), groups=groups).rows_by_group():
        order = in_order(keys, rows) if keys else rows.tolist()
        if measure.picks is not None and step.of is None:
            order = order[:1] + order[-1:]
        known = {row: value for row in order if (value := column.values[row]) is not None}
        figures.append(measure.compute([*known.values()]) if known else of_none)
        picked.append([*known][measure.picks] if known and measure.picks is not None else None)
    return _Measured(Values(kind, figures), table, groups, picked)


def _per(found: _Measured, divisor: Decimal | None) -> Values:
    kind, figures = found.figures
    if divisor is None:
        return found.figures
    return Values(kind, [None if value is None else divided(value, divisor) for value in figures])


def _whole(
    table: Table, step: tree.Aggregate, divisor: Decimal | None, evaluate: Evaluate
) -> Figure:
    table = table.addable() if step.measure == "sum" else table
    found = _measured(table, grouped(table, (), evaluate), step, evaluate)
    kind, (value,) = _per(found, divisor)
    if MEASURES[step.measure].picks is None:
        return Figure(kind, value, table.evidence(), found.table)
    row = found.table.take(np.array([row for row in found.picked if row is not None], np.intp))
    return Figure(kind, value, row.evidence(), row, is_picked=True)


def _natural_order(table: Groups) -> Ids:
    """Periods in order of date, and anything else with the largest first."""
    assert table.figures
    if table.time_key is None and len(table.keys) == 1 and table.figures.type in NUMBERS:
        keys = sort_keys(table.figures, table)
        return np.array(in_order(keys, table.every_row(), descending=True), np.intp)

    def place(row: int) -> list[tuple[Any, ...]]:
        pairs = zip(table.groups[row].key, table.key_types.values(), strict=True)
        return [
            (str(v.first) if isinstance(v, Span) else label_of(v, k, table.context),)
            for v, k in pairs
        ]

    known = (row for row, value in enumerate(table.figures.values) if value is not None)
    return np.array(sorted(known, key=place), np.intp)


def _covers(table: Table) -> Period:
    """The days of the period that the books tell of."""
    if isinstance(table, Groups):
        return table.covers
    context = table.context
    last = None if context.is_ahead else known_until(table)
    return Period(context.opened, last).within(context.period or Period())


def _by_group(
    table: Table, step: tree.Aggregate, divisor: Decimal | None, evaluate: Evaluate
) -> Groups:
    is_held = table.source.is_state and isinstance(table, Postings)
    # A balance by date is the balance on each day, and not that day's change.
    by = tuple(_DAY if is_held and key == tree.Column("date") else key for key in step.by)
    measure, grouping = MEASURES[step.measure], grouped(table, by, evaluate)
    is_trend = is_held and finest(grouping.key_types) is not None
    if is_trend and not _summed_column(table, step):
        raise QueryError("balances over time can only be summed. Sum them first", step)
    if measure.is_additive and not isinstance(table, Groups):
        grouping = filled(grouping, table)
    found = _measured(table, grouping, step, evaluate)
    sizes = np.bincount(found.groups, minlength=len(grouping.keys)).tolist()
    rows, cite = grouping.rows_by_group(), table.evidence
    if measure.picks is not None:
        rows = [np.array([] if row is None else [row], np.intp) for row in found.picked]
        cite = found.table.evidence
    figures = _per(found, divisor)
    if is_held and not is_trend:
        figures = Values(figures.type, [value or None for value in figures.values])
    memberships = np.bincount(grouping.rows, minlength=len(table))
    groups = Groups(
        source=table.source,
        context=table.context,
        figures=figures,
        is_additive=measure.is_additive and not is_trend and not (memberships > 1).any(),
        key_types=grouping.key_types,
        groups=[
            Group(key, (own,), n) for key, own, n in zip(grouping.keys, rows, sizes, strict=True)
        ],
        cite=(cite,),
        covers=_covers(table),
        is_cumulative=is_trend,
        has_gaps=grouping.has_gaps,
    )
    groups = groups.take(_natural_order(groups))
    whole = table if memberships.all() else table.take(np.flatnonzero(memberships))
    return replace(
        groups,
        total=_whole(whole, step, divisor, evaluate),
        every_group=groups.groups if measure.is_additive or measure.counts else None,
    )


def _check(table: Table, step: tree.Aggregate) -> None:
    if isinstance(table, Postings):
        names = [key.name for key in step.by if isinstance(key, tree.Column)]
        collection = next(filter(None, map(_COLLECTIONS.get, names)), None)
        table.check(collection, monthly=not {"month", "quarter", "year"}.isdisjoint(names))


def _measurable(table: Table, step: tree.Aggregate) -> Table:
    """The rows that count in a measure."""
    measure = MEASURES[step.measure]
    if isinstance(table, Budgets) and tree.Column("period") in step.by:
        table = table.in_own_periods()
    if not measure.counts and is_on_money(step.of, table):
        table = table.in_money()
    if isinstance(table, Postings) and _is_unmerged(table, step):
        is_held = table.source.is_state and step.measure == "distinct"
        return still_held(table.unmerged()) if is_held else table.unmerged()
    if not isinstance(table, Groups):
        return table
    is_across_time = table.time_key is None or table.keys[table.time_key] not in map(
        key_name, step.by
    )
    if table.is_cumulative and step.measure == "sum" and is_across_time:
        raise QueryError("each of these figures includes the one before. Take the last", step)
    return table.finished() if measure.needs_whole_periods else table


def aggregate(table: Table, step: tree.Aggregate, evaluate: Evaluate, *, is_trip: bool) -> Outcome:
    """A figure, or with keys a table of groups. `first` and `last` alone give that row."""
    table, measure, divisor = _measurable(table, step), MEASURES[step.measure], None
    if step.per:
        if not measure.is_additive or table.source.is_state or not table.column("date"):
            raise QueryError("only a sum or a count of dated rows can be spread over time", step)
        table, divisor = spread(table.unmerged(), step.per, is_trip=is_trip)
    _check(table, step)
    if step.by:
        return _by_group(table.unmerged(), step, divisor, evaluate)
    figure = _whole(table, step, divisor, evaluate)
    if step.measure in ("first", "last") and step.of is None and figure.rows is not None:
        return replace(figure.rows, order=tree.Top())
    if figure.type in AMOUNTS and step.measure == "mean" and figure.rows is not None:
        table.context.note(f"Averaged over {_rows_said(figure.rows)}.")
    return figure


def _rows_said(table: Table) -> str:
    row = table.keys[0].replace("_", " ") if isinstance(table, Groups) else table.source.row
    return counted(len(table), row)
