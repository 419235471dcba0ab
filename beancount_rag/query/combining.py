"""Results used with each other: as single figures, row by row, and side by side."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from beancount_rag.errors import QueryError
from beancount_rag.ledger.legs import Ids
from beancount_rag.query import tree
from beancount_rag.query.comparing import as_span, members_of
from beancount_rag.query.context import Context
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.groups import Group, Groups
from beancount_rag.query.intervals import Span
from beancount_rag.query.ordering import in_order, sort_keys
from beancount_rag.query.table import Figure, Items, Outcome, Source, Values, zero
from beancount_rag.query.values import NUMBERS, Repeated, Type

#: Works out a column from one column for each operand.
Combine = Callable[..., Values]

_NO_ROWS = np.zeros(0, np.intp)


_SIDES = Source(
    meaning="figures side by side",
    noun="figure",
    row="side",
    fields={},
    main=None,
    label="side",
    open=lambda source, context: Items(source=source, context=context, items=()),
)


def spans_of(outcome: Outcome, node: tree.Node) -> list[Span]:
    """The days that a result stands for: a date, a period, or those of a table's rows."""
    if isinstance(outcome, Figure):
        column: Values | None = Values(outcome.type, [outcome.value])
    else:
        names = (*outcome.keys, "value", "period", "date")
        columns = (outcome.column(name) for name in names if name != "value" or outcome.figures)
        column = next((own for own in columns if own and own.type in ("period", "date")), None)
    if column is None or column.type not in ("period", "date", "any"):
        raise QueryError("this is no date or period, and has none", node)
    return sorted({*filter(None, map(as_span, Repeated.of(column.values).compact().distinct))})


def members(outcome: Outcome, name: str | None, kind: Type, node: tree.Node) -> list[Any]:
    """What a column of this name and type is tested against, when a result stands after `in`."""
    if kind in ("date", "period"):
        return spans_of(outcome, node)
    if isinstance(outcome, Figure):
        return [*members_of(outcome.value)]
    if kind == "transaction":
        return [*outcome.evidence().legs(outcome.context.books).transaction_ids.tolist()]
    is_chosen = outcome.figures and not isinstance(outcome, Groups)
    names = ("value",) if is_chosen else (name, *outcome.keys)
    column = next(filter(None, (outcome.unmerged().column(own) for own in names if own)), None)
    distinct = Repeated.of(column.values).compact().distinct if column else []
    return [member for value in distinct for member in members_of(value)]


def of_figures(combine: Combine, figures: Sequence[Figure]) -> Figure:
    """The operands' evidence is the result's, the first operand's first."""
    kind, (value,) = combine(*(Values(figure.type, [figure.value]) for figure in figures))
    evidence = Evidence.in_turn(figure.evidence for figure in figures)
    if len(figures) == 2:
        return Figure(kind, value, evidence, sides=(figures[0], figures[1]))
    return Figure(kind, value, evidence)


def _aligned(operand: Figure | Groups, keys: Sequence[tuple[Any, ...]]) -> Values:
    if isinstance(operand, Figure):
        return Values(operand.type, Repeated.constant(operand.value, len(keys)))
    assert operand.figures
    kind, values = operand.figures
    by_key = {group.key: value for group, value in zip(operand.groups, values, strict=True)}
    missing = zero(kind) if operand.is_additive and kind in NUMBERS else None
    return Values(kind, [by_key.get(key, missing) for key in keys])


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


def _largest_changes_first(table: Groups) -> Ids:
    assert table.figures
    known = np.flatnonzero([value is not None for value in table.figures.values])
    if table.time_key is not None:
        return np.array(
            sorted(known, key=lambda row: table.groups[row].key[table.time_key or 0]), np.intp
        )
    if table.figures.type not in NUMBERS:
        return known
    keys = sort_keys(table.figures, table)
    has_fallen = table.is_additive and keys.numbers[known].sum() < 0
    return np.array(in_order(keys, known, descending=not has_fallen), np.intp)


def row_by_row(combine: Combine, operands: Sequence[Figure | Groups], node: tree.Node) -> Groups:
    """Groups are matched by their keys. One that a sum lacks counts as zero there."""
    tables = [operand for operand in operands if isinstance(operand, Groups)]
    if len({tuple(table.key_types.values()) for table in tables}) > 1:
        raise QueryError("the two sides are not grouped alike", node)
    groups = _joined(tables)
    columns = [_aligned(operand, [group.key for group in groups]) for operand in operands]
    totals = [own if isinstance(own, Figure) else own.total for own in operands]
    is_sum = isinstance(node, tree.Arithmetic) and node.operator in ("+-" if tables[1:] else "*/")
    is_additive = is_sum and all(table.is_additive for table in tables)
    table = replace(
        tables[0],
        figures=combine(*columns),
        is_additive=is_additive,
        order=None,
        runners_up=None,
        groups=groups,
        cite=tuple(cite for table in tables for cite in table.cite),
        others=dict(zip(("left", "right"), columns, strict=False)),
    )
    total = of_figures(combine, [*filter(None, totals)]) if all(totals) else None
    return replace(table.take(_largest_changes_first(table)), total=total)


def side_by_side(
    figures: Sequence[Figure], labels: Sequence[str], context: Context, node: tree.Node
) -> Groups:
    """A row for each figure."""
    if len({figure.type for figure in figures}) > 1:
        raise QueryError("the sides are not figures of one type", node)
    return Groups(
        source=_SIDES,
        context=context,
        figures=Values(figures[0].type, [figure.value for figure in figures]),
        is_additive=False,
        key_types={"side": "text"},
        groups=[
            Group((label,), (np.array([place]),), figure.evidence.count(context.books))
            for place, (label, figure) in enumerate(zip(labels, figures, strict=True))
        ],
        cite=(lambda rows: Evidence.together(figures[row].evidence for row in rows.tolist()),),
    )
