"""The parts of a query that people speak of: its selections, their conditions and periods."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import Any

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.tree import Expression, Query, Step


def selections(node: tree.Node) -> Iterator[Query]:
    """The queries on sources that the answer is computed from, the main one first.

    One that only finds a period or a name for another is not among them.
    """
    if isinstance(node, Query):
        yield from [node] if isinstance(node.source, str) else selections(node.source)
    else:
        for _, child in tree.children(node):
            yield from selections(child)


def with_selections(node: Expression, change: Callable[[Query], Expression]) -> Expression:
    """The tree with `change` applied to each of its selections."""
    if not isinstance(node, Query):
        return tree.with_children(node, lambda child: with_selections(child, change))
    if isinstance(node.source, str):
        return change(node)
    return structs.replace(node, source=with_selections(node.source, change))


def shared_conversion(node: Expression) -> str | None:
    """The currency that every selection of a tree is stated in, if each names the same."""
    named = ([s.to for s in own.steps if isinstance(s, tree.Convert)] for own in selections(node))
    last = {names[-1] if names else None for names in named}
    return last.pop() if len(last) == 1 else None


def leading_conditions(query: Query) -> tuple[list[Expression], tuple[Step, ...]]:
    """The conditions on a source's own rows, and the steps that follow them."""
    settings = (tree.Convert, tree.FavaFilter)
    leading = [*takewhile(lambda step: isinstance(step, (tree.Where, *settings)), query.steps)]
    conditions = [
        c for s in leading if isinstance(s, tree.Where) for c in tree.conjuncts(s.condition)
    ]
    kept = (step for step in leading if isinstance(step, settings))
    return conditions, (*query.steps[len(leading) :], *kept)


def selecting(
    source: str, period: Expression | None, conditions: list[Expression], *steps: Step
) -> Query:
    """A query on the rows of a source that meet the conditions, if there are any."""
    where = [tree.Where(tree.all_of(conditions))] if conditions else []
    return Query(source, period, (*where, *steps))


def names_of(query: Query, column: str) -> list[str]:
    """The accounts, payees or tags that a selection asks for by name."""
    parts = (
        part
        for condition in leading_conditions(query)[0]
        for part in (condition.conditions if isinstance(condition, tree.Or) else [condition])
    )
    return sorted({name for part in parts for name in tree.names_in(part, column) or ()})


def last_step(node: Expression, kind: type[Any] | tuple[type[Any], ...]) -> Any:
    """The last step of a kind in the tree's outermost query or main selection, or None."""
    queries = [*([node] if isinstance(node, Query) else []), *selections(node)][:2]
    steps = (step for query in queries for step in reversed(query.steps))
    return next((step for step in steps if isinstance(step, kind)), None)


def has_twin_sides(node: tree.Expression) -> bool:
    """Whether it holds a figure against itself."""
    sides = [*selections(node)]
    return len({*sides}) < len(sides)


def exactly(accounts: Iterable[str]) -> Expression:
    """The condition that a posting is to one of these accounts, and not to one below."""
    column = tree.Column("account")
    return tree.any_of(tree.Comparison("is", column, tree.Text(a)) for a in sorted(accounts))
