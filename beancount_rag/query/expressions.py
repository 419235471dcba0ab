"""Works out an expression for each row of a table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from beancount_rag.errors import QueryError
from beancount_rag.query import combining, steps, tree
from beancount_rag.query.comparing import among, check_times, compared
from beancount_rag.query.context import Context
from beancount_rag.query.functions import FUNCTIONS, OF_THE_DATE
from beancount_rag.query.grouping import key_name
from beancount_rag.query.groups import Groups
from beancount_rag.query.matching import beside, mentioning
from beancount_rag.query.operators import applied, is_constant, operands, unknown
from beancount_rag.query.postings import Postings
from beancount_rag.query.table import Figure, Outcome, Table, Values
from beancount_rag.query.tree import Expression
from beancount_rag.query.values import NUMBERS, Repeated, mapped, mask_of, truths


def is_membership(node: tree.Comparison) -> bool:
    """Whether it is `in`, with a list or an inner query on its right."""
    has_members = isinstance(node.right, tree.OneOf | tree.Query)
    return node.operator == "in" and has_members and is_constant(node.right)


def column_of(node: tree.Column, table: Table) -> Values:
    """A column of the table, or a part of its dates. Raises QueryError if it has neither."""
    if found := table.column(node.name):
        return found
    if node.name in OF_THE_DATE and (dates := table.column("date")):
        return FUNCTIONS[node.name].apply(table.context, dates)
    known = [*table.fields, *(OF_THE_DATE if "date" in table.fields else ())]
    raise unknown("column", node.name, known + ["value"] * bool(table.main), node)


def _for_each(figure: Figure, count: int) -> Values:
    return Values(figure.type, Repeated.constant(figure.value, count))


def _is_of_any_posting(node: tree.Comparison | tree.Has, table: Table) -> bool:
    """A transaction has an account or a commodity if any of its postings has."""
    subject = operands(node)[0]
    is_whole = isinstance(table, Postings) and table.is_whole and table.is_merged
    return is_whole and not tree.columns_in(subject).isdisjoint(Postings.OWN_COLUMNS)


def _key_of(node: Expression, table: Table) -> Values | None:
    """The column of a table of groups that was made by this key, if it is no plain column."""
    is_level = isinstance(node, tree.Call) and node.function == "level"
    if not isinstance(table, Groups) or is_level or isinstance(node, tree.Column):
        return None
    return table.column(name) if (name := key_name(node)) in table.keys else None


@dataclass(frozen=True)
class Evaluator:
    """An `Evaluate`. It is given the two ways to work out a part that needs no rows."""

    result: Callable[[Expression, Context], Outcome]
    figure: Callable[[Expression, Context], Figure]

    def __call__(self, node: Expression, table: Table) -> Values:
        context = table.context
        if found := _key_of(node, table):
            return found
        if is_constant(node):
            return _for_each(self.figure(node, context), len(table))
        match node:
            case tree.Column():
                return column_of(node, table)
            case tree.Mentions() | tree.About():
                return mentioning(node, table)
            case tree.With():
                return beside(node, table, partial(steps.meets, evaluate=self))
            case tree.OneOf() | tree.Sides():
                raise QueryError("this cannot be worked out for each row", node)
            case tree.Comparison() | tree.Has() if _is_of_any_posting(node, table):
                return self(tree.With(node), table)
            case tree.Comparison() if is_membership(node):
                return self.membership(node, context, self(node.left, table))
        return applied(node, context, table, *(self(part, table) for part in operands(node)))

    def membership(self, node: tree.Comparison, context: Context, left: Values) -> Values:
        """Which values are in the list, or in the result, on the right of `in`."""
        if not isinstance(node.right, tree.OneOf):
            name = node.left.name if isinstance(node.left, tree.Column) else None
            found = self.result(node.right, context)
            members = combining.members(found, name, left.type, node.right)
        else:
            listed, count = [self.figure(i, context) for i in node.right.items], len(left.values)
            if left.type in NUMBERS and left.type != "any":
                tests = (compared(node, left, _for_each(one, count), context) for one in listed)
                masks = [np.zeros(count, bool), *(mask_of(test.values) for test in tests)]
                return Values("boolean", truths(np.any(masks, 0)))
            members = [figure.value for figure in listed]
            if left.type in ("date", "period"):
                check_times(members, node)
        test = among(left.type, members, context, exactly=False)
        return Values("boolean", mapped(test, left.values))
