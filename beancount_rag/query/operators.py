"""Literals, and operators and functions applied to the values of their operands."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.arithmetic import calculated
from beancount_rag.query.comparing import compared
from beancount_rag.query.context import Context
from beancount_rag.query.functions import FUNCTIONS, Function
from beancount_rag.query.intervals import resolved
from beancount_rag.query.table import Figure, Table, Values
from beancount_rag.query.tree import Expression
from beancount_rag.query.valuation import valued
from beancount_rag.query.values import mapped, mask_of, truths
from beancount_rag.text.spellings import nearest


def unknown(what: str, name: str, known: Sequence[str], node: tree.Node) -> QueryError:
    """The error for a source, column or function that does not exist."""
    return QueryError(f"there is no {what} “{name}”. The nearest is {nearest(name, known)}", node)


def operands(node: Expression) -> list[Expression]:
    """The expressions directly below a node."""
    return [child for _, child in tree.children(node) if isinstance(child, Expression)]


def is_constant(node: Expression) -> bool:
    """Whether an expression is the same for every row."""
    if isinstance(node, tree.Column | tree.With | tree.Mentions | tree.About):
        return False
    if isinstance(node, tree.Call) and function_of(node).needs_rows:
        return False
    return isinstance(node, tree.Query) or all(map(is_constant, operands(node)))


def function_of(node: tree.Call) -> Function:
    """The function called. Raises QueryError if it is unknown, or its arguments do not fit."""
    if node.function not in FUNCTIONS:
        raise unknown("function", node.function, [*FUNCTIONS], node)
    function, given = FUNCTIONS[node.function], len(node.arguments)
    wanted = len(function.takes)
    if given < wanted or (given > wanted and not function.repeats):
        raise QueryError(f"{node.function} takes {wanted}, not {given} arguments", node)
    return function


def literal(node: tree.Text | tree.Number | tree.When, context: Context) -> Figure:
    """The figure that a text, a number or a period stands for."""
    match node:
        case tree.Text(value):
            return Figure("text", value)
        case tree.When():
            span = resolved(node, context.today, context.books.fiscal_year_end)
            return Figure("date", span.first) if span.first == span.last else Figure("period", span)
    tree.check_number(node)
    if node.unit is None or node.unit == "%":
        return Figure("percent" if node.unit else "number", node.value)
    amounts = {node.unit: node.value}
    return Figure("money", valued(amounts, context.as_of, context.currency, context.books))


def _called(node: tree.Call, given: Table | Context | None, columns: Sequence[Values]) -> Values:
    function = function_of(node)
    for place, (argument, column) in enumerate(zip(node.arguments, columns, strict=True)):
        wanted = function.takes[min(place, len(function.takes) - 1)]
        if column.type not in wanted:
            problem = f"{node.function} needs {wanted[0]} here, and this is {column.type}"
            raise QueryError(problem, argument)
    return function.apply(given, *columns)


def _logical(node: Expression, columns: Sequence[Values]) -> Values:
    for part, column in zip(operands(node), columns, strict=True):
        if column.type not in ("boolean", "any"):
            raise QueryError(f"this is {column.type}, and no condition", part)
    masks = [mask_of(column.values) for column in columns]
    met = np.any(masks, 0) if isinstance(node, tree.Or) else np.all(masks, 0)
    return Values("boolean", truths(met != isinstance(node, tree.Not)))


def applied(node: Expression, context: Context, rows: Table | None, *columns: Values) -> Values:
    """An operator's or a function's values, given a column for each of its operands."""
    match node:
        case tree.Arithmetic():
            return calculated(node, columns[0], columns[1], context)
        case tree.Comparison():
            return compared(node, columns[0], columns[1], context)
        case tree.Has():
            present = mapped(lambda value: value not in (None, "", frozenset()), columns[0].values)
            return Values("boolean", present)
        case tree.Call():
            return _called(node, rows if function_of(node).needs_rows else context, columns)
    return _logical(node, columns)
