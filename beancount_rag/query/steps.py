"""The steps that keep or change a table's rows: where, get, running, change, any and all."""

from __future__ import annotations

from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from beancount_rag.errors import QueryError
from beancount_rag.ledger.legs import Mask
from beancount_rag.query import tree
from beancount_rag.query.comparing import numbers_of
from beancount_rag.query.groups import Groups
from beancount_rag.query.ordering import measured
from beancount_rag.query.postings import HELD_SUMS, Postings
from beancount_rag.query.selection import narrower_query
from beancount_rag.query.table import Evaluate, Figure, Table, Values, zero
from beancount_rag.query.values import NUMBERS, mask_of


def _is_on_sums(node: tree.Node) -> bool:
    """Whether a condition is on what a transaction's or an account's postings add up to."""
    if isinstance(node, tree.Column):
        return node.name in (*HELD_SUMS, "value")
    is_apart = isinstance(node, tree.Query | tree.With)
    return not is_apart and any(_is_on_sums(child) for _, child in tree.children(node))


def meets(condition: tree.Expression, table: Table, evaluate: Evaluate) -> Mask:
    """Which rows meet a condition."""
    kind, values = evaluate(condition, table)
    if kind not in ("boolean", "any"):
        raise QueryError(f"this is {kind}, and no condition", condition)
    return mask_of(values)


def _filtered(table: Table, condition: tree.Expression, evaluate: Evaluate) -> Table:
    if isinstance(table, Postings) and not table.figures:
        if query := narrower_query(condition, table, evaluate):
            return table.selected(query)
        if not table.is_merged and (table.is_whole or _is_on_sums(condition)):
            merged = table.merged()
            return merged.take(np.flatnonzero(meets(condition, merged, evaluate))).unmerged()
    return table.take(np.flatnonzero(meets(condition, table, evaluate)))


def where(table: Table, condition: tree.Expression, evaluate: Evaluate) -> Table:
    """A threshold applies to what the postings that the other conditions select add up to."""
    for part in sorted(tree.conjuncts(condition), key=_is_on_sums):
        table = _filtered(table, part, evaluate)
    return table


def get(table: Table, step: tree.Get, evaluate: Evaluate) -> Table:
    table = table.merged()
    figures = evaluate(step.value, table)
    is_additive = table.is_additive and isinstance(step.value, tree.Column | tree.Call)
    found = replace(table, figures=figures, is_additive=is_additive, runners_up=None)
    return replace(found, total=None) if isinstance(found, Groups) else found


def in_sequence(table: Table, step: tree.Running | tree.Change, evaluate: Evaluate) -> Table:
    """With each row's running total, or its change from the row before, as its figure."""
    table = table.in_money().merged()
    kind, values = numbers_of(measured(None, table, evaluate, step))
    if kind not in NUMBERS:
        raise QueryError(f"this needs figures, and the rows have {kind}", step)
    known = [zero(kind) if value is None else value for value in values]
    changes = [None, *(now - before for before, now in pairwise(known))][: len(known)]
    figures = Values(kind, [*accumulate(known)] if isinstance(step, tree.Running) else changes)
    found = replace(table, figures=figures, is_additive=False)
    if isinstance(found, Groups):
        found = replace(found, total=found.total if isinstance(step, tree.Running) else None)
    return found if isinstance(step, tree.Running) else found.take(found.every_row()[1:])


def check(table: Table, step: tree.Check, evaluate: Evaluate) -> Figure:
    """Its rows are those that decide it. Without any row, not all of them meet a condition."""
    deciding = table
    if step.condition is not None:
        wanted = step.condition if step.quantifier == "any" else tree.Not(step.condition)
        deciding = where(table, wanted, evaluate)
    holds = bool(len(deciding))
    if step.quantifier == "all" and step.condition is not None:
        holds = bool(len(table)) and not holds
    shown = deciding if len(deciding) else table
    return Figure("boolean", holds, shown.evidence(), shown, is_picked=bool(len(deciding)))
