"""Combines grouped results row by row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
from dateutil.relativedelta import relativedelta

from beancount_rag.errors import QueryError
from beancount_rag.ledger.legs import Ids
from beancount_rag.query import tree
from beancount_rag.query.combining import Combine, of_figures
from beancount_rag.query.comparing import as_span
from beancount_rag.query.groups import Group, Groups
from beancount_rag.query.intervals import INTERVALS, Span
from beancount_rag.query.ordering import in_order, sort_keys
from beancount_rag.query.table import Figure, Values, zero
from beancount_rag.query.values import NUMBERS, Repeated
from beancount_rag.text.periods import ONE_DAY, Period

_NO_ROWS = np.zeros(0, np.intp)


def _moved_onto(first: Groups, table: Groups) -> Groups:
    """Of two separate periods, each month is set against the one in the same place in the other."""
    ours, theirs = (own.context.period or Period() for own in (first, table))
    intervals = [name for name in table.keys if name in INTERVALS]
    if len(intervals) != 1 or not ours.first or not theirs.first or ours.overlaps(theirs):
        return table
    context, (interval,), place = table.context, intervals, table.keys.index(intervals[0])
    to, start = (context.span(day, interval) for day in (ours.first, theirs.first))
    shift = relativedelta(to.first, start.first)
    if interval in ("day", "week"):
        shift = relativedelta(days=(to.first - start.first).days)

    def moved(groups: Sequence[Group]) -> list[Group]:
        spans = (context.span(group.key[place].first + shift, interval) for group in groups)
        pairs = zip(groups, spans, strict=True)
        return [g._replace(key=(*g.key[:place], span, *g.key[place + 1 :])) for g, span in pairs]

    context.note(f"{to.label} is set against {start.label}, and so on.")
    covers = Span.of(table.covers)
    try:
        return replace(
            table,
            groups=moved(table.groups),
            every_group=None if table.every_group is None else moved(table.every_group),
            covers=Period(covers.first + shift, covers.last + ONE_DAY + shift - ONE_DAY),
        )
    except ValueError as error:
        raise OverflowError from error


def _aligned(operand: Figure | Groups, keys: Sequence[tuple[Any, ...]]) -> Values:
    """A group that a sum lacks has zero, unless a step left it out or its days do not count."""
    if isinstance(operand, Figure):
        return Values(operand.type, Repeated.constant(operand.value, len(keys)))
    assert operand.figures
    (kind, values), place = operand.figures, operand.time_key
    by_key = {group.key: value for group, value in zip(operand.groups, values, strict=True)}
    if operand.every_group is not None and not isinstance(operand.order, tree.Top):
        for key in set(keys) - {group.key for group in operand.every_group}:
            span = None if place is None else as_span(key[place])
            if span is None or span.period.overlaps(operand.covers):
                by_key[key] = zero(kind)
    return Values(kind, [by_key.get(key) for key in keys])


def _joined(tables: Sequence[Groups]) -> list[Group]:
    by_key = [{group.key: group for group in table.groups} for table in tables]
    joined = []
    for key in dict.fromkeys(key for own in by_key for key in own):
        parts = [
            own.get(key) or Group(key, (_NO_ROWS,) * len(table.cite), 0)
            for own, table in zip(by_key, tables, strict=True)
        ]
        rows = tuple(rows for part in parts for rows in part.rows)
        joined.append(Group(key, rows, sum(part.size for part in parts)))
    return joined


def _largest_changes_first(table: Groups, known: Ids) -> Ids:
    assert table.figures
    if (place := table.time_key) is not None:
        spans = [as_span(group.key[place]) for group in table.groups]
        days = [span.first if span else date.max for span in spans]
        return np.array(sorted(known.tolist(), key=days.__getitem__), np.intp)
    if table.figures.type not in NUMBERS:
        return known
    keys = sort_keys(table.figures, table)
    has_fallen = table.is_additive and keys.numbers[keys.known].sum() < 0
    return np.array(in_order(keys, known, descending=not has_fallen), np.intp)


def _is_linear(node: tree.Node, operands: Sequence[Figure | Groups]) -> bool:
    """Whether the rows' results add up to the result for their totals."""
    if not isinstance(node, tree.Arithmetic):
        return False
    left, right = (isinstance(operand, Groups) for operand in operands)
    return node.operator in ("+-" if left and right else "*/" if left else "*")


def row_by_row(combine: Combine, operands: Sequence[Figure | Groups], node: tree.Node) -> Groups:
    """Groups are matched by their keys. A group that one side has no figure for is left out."""
    tables = [operand for operand in operands if isinstance(operand, Groups)]
    intervals = {tuple(name for name in table.keys if name in INTERVALS) for table in tables}
    if len({tuple(table.key_types.values()) for table in tables}) > 1 or len(intervals) > 1:
        raise QueryError("the two sides are not grouped alike", node)
    if len(tables) == len(operands) == 2 and getattr(node, "operator", None) != "+":
        operands = tables = [tables[0], _moved_onto(*tables)]
    groups, is_linear = _joined(tables), _is_linear(node, operands)
    columns = [_aligned(operand, [group.key for group in groups]) for operand in operands]
    figures, is_whole = combine(*columns), all(own.every_group is not None for own in tables)
    table = replace(
        tables[0],
        figures=figures,
        is_additive=is_linear and all(table.is_additive for table in tables),
        order=None,
        runners_up=None,
        groups=groups,
        every_group=groups if is_linear and is_whole and all(own.total for own in tables) else None,
        is_cumulative=is_linear and all(table.is_cumulative for table in tables),
        cite=tuple(cite for table in tables for cite in table.cite),
        others=dict(zip(("left", "right"), columns, strict=False)),
    )
    rows = zip(figures.values, *(column.values for column in columns), strict=True)
    known = np.flatnonzero([all(value is not None for value in row) for row in rows])
    totals = [own if isinstance(own, Figure) else own.total for own in operands]
    has_total = all(totals) and (len(known) == len(groups) or not table.is_additive)
    total = of_figures(combine, [*filter(None, totals)]) if has_total else None
    return replace(table.take(_largest_changes_first(table, known)), total=total)
