"""From a grouped query to the query of one of its groups."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.intervals import Span
from beancount_rag.query.parts import exactly, leading_conditions, selecting, with_selections
from beancount_rag.query.tree import Expression, Query


def has_value(key: Expression, value: Any) -> Expression:
    """The condition that rows are in the group of this value."""
    match key, value:
        case _, None:
            return tree.Not(tree.Has(key))
        case _, bool():
            return key if value else tree.Not(key)
        case _, Span() | date():
            label = value.label if isinstance(value, Span) else value.isoformat()
            return tree.Comparison("=", key, tree.When(label))
        case _, Decimal():
            return tree.Comparison("=", key, tree.Number(value))
        case tree.Call("level", (_, tree.Number(depth))), _ if value.count(":") + 1 == depth:
            return tree.named("account", [value])
        case tree.Call("level") | tree.Column("account"), _:
            return exactly([value])
    return tree.Comparison("=", key, tree.Text(value))


def in_group(node: Expression, keys: Sequence[Expression], values: Sequence[Any]) -> Expression:
    """The tree with each selection kept to the rows that have these keys, and no longer grouped."""
    conditions = [*map(has_value, keys, values)]

    def narrowed(query: Query) -> Query:
        leading, steps = leading_conditions(query)
        whole = (structs.replace(s, by=()) if isinstance(s, tree.Aggregate) else s for s in steps)
        return selecting(str(query.source), query.period, [*leading, *conditions], *whole)

    return with_selections(node, narrowed)
