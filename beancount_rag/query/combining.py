"""Results used with each other: as periods, as members, as single figures and side by side."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.comparing import as_span, members_of
from beancount_rag.query.context import Context
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.groups import Group, Groups
from beancount_rag.query.intervals import Span
from beancount_rag.query.table import Figure, Items, Outcome, Source, Values
from beancount_rag.query.values import Repeated, Type

#: Works out a column from one column for each operand.
Combine = Callable[..., Values]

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
