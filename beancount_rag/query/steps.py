"""The steps that keep or change a table's rows: where, get, running, change, any and all."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from beancount_rag.errors import QueryError
from beancount_rag.ledger.legs import Mask
from beancount_rag.query import tree
from beancount_rag.query.comparing import numbers_of
from beancount_rag.query.groups import Groups
from beancount_rag.query.merging import is_of_each_posting, is_on_money, is_on_sums, of_merged
from beancount_rag.query.ordering import measured
from beancount_rag.query.postings import Postings
from beancount_rag.query.selection import narrower_query
from beancount_rag.query.table import Evaluate, Figure, Table, Values
from beancount_rag.query.values import NUMBERS, mask_of


def meets(condition: tree.Expression, table: Table, evaluate: Evaluate) -> Mask:
    """Which rows meet a condition."""
    kind, values = evaluate(condition, table)
    if kind not in ("boolean", "any"):
        raise QueryError(f"this is {kind}, and no condition", condition)
    return mask_of(values)


def _postings_meeting(condition: tree.Expression, table: Postings, evaluate: Evaluate) -> Mask:
    """A threshold is on a posting's whole row, and any other part of a condition on itself."""
    match condition:
        case _ if not is_on_sums(condition):
            return meets(condition, table, evaluate)
        case tree.Not(inner):
            return ~_postings_meeting(inner, table, evaluate)
        case tree.And(parts) | tree.Or(parts):
            masks = [_postings_meeting(part, table, evaluate) for part in parts]
            return np.asarray((np.any if isinstance(condition, tree.Or) else np.all)(masks, 0))
    return meets(condition, table, lambda node, _: of_merged(node, table, evaluate))


def _filtered(table: Table, condition: tree.Expression, evaluate: Evaluate) -> Table:
    if is_on_money(condition, table):
        table = table.in_money()
    if isinstance(table, Postings) and not table.figures:
        if query := narrower_query(condition, table, evaluate):
            return table.selected(query)
        if not table.is_merged and table.is_whole:
            merged = table.merged()
            return merged.take(np.flatnonzero(meets(condition, merged, evaluate))).unmerged()
        if not table.is_merged:
            return table.take(np.flatnonzero(_postings_meeting(condition, table, evaluate)))
    return table.take(np.flatnonzero(meets(condition, table, evaluate)))


def _turn(condition: tree.Expression) -> tuple[bool, bool]:
    """Names come first, so that no row which they leave out can raise a doubt."""
    is_of_names = tree.columns_in(condition) <= {"account", "root", "role", "payee", "tag", "link"}
    return is_on_sums(condition), not is_of_names


def where(table: Table, condition: tree.Expression, evaluate: Evaluate) -> Table:
    """A threshold applies to what the postings that the other conditions select add up to."""
    for part in sorted(tree.conjuncts(condition), key=_turn):
        table = _filtered(table, part, evaluate)
    return table


def get(table: Table, step: tree.Get, evaluate: Evaluate) -> Table:
    """The table with an expression's value as each row's figure."""
    table = table.in_money() if is_on_money(step.value, table) else table
    table = table.unmerged() if is_of_each_posting(step.value, table) else table.merged()
    figures = evaluate(step.value, table)
    is_additive = table.is_additive and isinstance(step.value, tree.Column | tree.Call)
    found = replace(table, figures=figures, is_additive=is_additive, runners_up=None)
    return replace(found, total=None, every_group=None) if isinstance(found, Groups) else found


def _series(table: Table) -> list[list[int]]:
    """The rows that follow one another: all, or over time those of each account or other key."""
    if not isinstance(table, Groups) or table.time_key is None:
        return [[*range(len(table))]]
    is_time = [kind in ("date", "period") for kind in table.key_types.values()]
    series = defaultdict(list)
    for row, group in enumerate(table.groups):
        series[*(own for own, time in zip(group.key, is_time, strict=True) if not time)].append(row)
    return [*series.values()]


def in_sequence(table: Table, step: tree.Running | tree.Change, evaluate: Evaluate) -> Table:
    """The table with each row's running total, or change from the row before, as its figure."""
    table, is_running = table.in_money().merged(), isinstance(step, tree.Running)
    kind, values = numbers_of(measured(None, table, evaluate, step))
    if kind not in NUMBERS:
        raise QueryError(f"this needs figures, and the rows have {kind}", step)
    values, series, figures = [*values], _series(table), dict[int, Any]()
    for every_row in series:
        rows = [row for row in every_row if values[row] is not None]
        if is_running:
            figures.update(zip(rows, accumulate(values[row] for row in rows), strict=True))
        else:
            figures.update((now, values[now] - values[before]) for before, now in pairwise(rows))
    kept = sorted(figures)
    found = replace(
        table.take(np.array(kept, np.intp)),
        figures=Values(kind, [figures[row] for row in kept]),
        is_additive=False,
    )
    if not isinstance(found, Groups):
        return found
    total = found.total if is_running and not found.is_cumulative else None
    return replace(found, total=total, every_group=None, is_cumulative=is_running)


def check(table: Table, step: tree.Check, evaluate: Evaluate) -> Figure:
    """The yes or no of `any` or `all`, with the rows that decide it. `all` of no rows is no."""
    deciding = table
    if step.condition is not None:
        wanted = step.condition if step.quantifier == "any" else tree.Not(step.condition)
        deciding = where(table, wanted, evaluate)
    if table.source.is_state:  # An account that holds nothing is no row.
        table, deciding = table.merged(), deciding.merged()
    holds = bool(len(deciding))
    if step.quantifier == "all" and step.condition is not None:
        holds = bool(len(table)) and not holds
    shown = deciding if len(deciding) else table
    return Figure("boolean", holds, shown.evidence(), shown, is_picked=bool(len(deciding)))
