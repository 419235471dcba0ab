"""What belongs to one posting, and what to the postings that are merged into a row."""

from __future__ import annotations

from typing import TypeGuard

import numpy as np

from beancount_rag.query import tree
from beancount_rag.query.postings import HELD_SUMS, Postings
from beancount_rag.query.table import Evaluate, Table, Values
from beancount_rag.query.values import Repeated


def is_on_sums(node: tree.Node) -> bool:
    """Whether an expression is on what a transaction's or an account's postings add up to."""
    return not tree.columns_in(node).isdisjoint((*HELD_SUMS, "value"))


def is_on_money(node: tree.Node | None, table: Table) -> bool:
    """Whether an expression, or without one the table's main column, is on amounts of money."""
    names = {table.main} if node is None else tree.columns_in(node)
    own = (name for name, field in table.source.fields.items() if field.type == "money")
    return not names.isdisjoint(("value", *own))


def is_apart(table: Table) -> TypeGuard[Postings]:
    """Whether each row is a posting that is yet to be merged with others."""
    return isinstance(table, Postings) and not table.is_merged and not table.figures


def of_merged(node: tree.Expression, table: Postings, evaluate: Evaluate) -> Values:
    """For each posting, an expression's value for the row that it is merged into."""
    merged = table.merged()
    kind, values = evaluate(node, merged)
    known = values if isinstance(values, Repeated) else Repeated(values, merged.every_row())
    codes = np.full(len(table.context.books.legs), len(known.distinct), np.intp)
    codes[merged.ids] = known.codes[merged.row_of]
    return Values(kind, Repeated([*known.distinct, None], codes[table.ids]))


def is_of_each_posting(node: tree.Expression | None, table: Table) -> bool:
    """Whether a measure is of something in which the postings of one row differ."""
    if node is None or not isinstance(table, Postings) or table.figures or is_on_sums(node):
        return False
    names = tree.columns_in(node)
    if table.source.is_state:
        return bool(names - {"account", "root", "role"})
    return not names.isdisjoint(Postings.OWN_COLUMNS)


def still_held(table: Postings) -> Postings:
    """The postings, without those of a commodity that their account no longer holds."""
    legs = table.every_leg
    pairs = legs.accounts.codes * len(legs.currencies.names) + legs.currencies.codes
    distinct, groups = np.unique(pairs, return_inverse=True)
    units = table.sums("units", table.every_row(), groups, len(distinct))
    return table.take(np.flatnonzero(np.array([*map(bool, units)], bool)[groups]))
