"""Orders a table's rows: sorting, and the top of all or of each group."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from beancount_rag.errors import QueryError
from beancount_rag.ledger.legs import Ids
from beancount_rag.query import tree
from beancount_rag.query.comparing import as_span, numbers_of
from beancount_rag.query.grouping import grouped
from beancount_rag.query.groups import Groups, label_of
from beancount_rag.query.merging import is_on_money
from beancount_rag.query.sizes import Sizes, doubt_unpriced, sizes_of
from beancount_rag.query.table import Evaluate, Table, Values
from beancount_rag.query.values import NUMBERS, mapped, objects
from beancount_rag.text.phrasing import listed

#: A ranking for a single winner shows this many rows.
SHOWN = 10


def measured(
    of: tree.Expression | None, table: Table, evaluate: Evaluate, step: tree.Node
) -> Values:
    """The values that a step is about: those it names, or else the table's main column."""
    if of is None and table.main is None:
        raise QueryError(f"{table.source.row}s have no figure, so name a column", step)
    return evaluate(of or tree.Column(str(table.main)), table)


def sort_keys(column: Values, table: Table) -> Sizes:
    """For each row something that can be ordered, or None."""
    kind, values = column
    is_dated = kind == "any" and any(isinstance(value, date) for value in values)
    if is_dated or kind in ("date", "period"):
        return Sizes(objects(mapped(as_span, values)), {})
    if kind in NUMBERS:
        figures = numbers_of(column).values
        if kind != "any" or any(value is not None for value in figures):
            return sizes_of([figures], table.context, units=kind == "units")[0]
    texts = mapped(
        lambda v: None if v is None else label_of(v, kind, table.context).casefold(), values
    )
    return Sizes(objects(texts), {})


def in_order(keys: Sizes, rows: Ids, *, descending: bool = False) -> list[int]:
    """The rows that have a key, sorted by it. Equal ones keep their order."""
    known = rows[keys.known[rows]]
    numbers: list[Any] = keys.numbers.tolist()
    return sorted(known.tolist(), key=numbers.__getitem__, reverse=descending)


def row_labels(table: Table) -> list[str]:
    """What each row is called."""
    columns = [column for key in table.keys if (column := table.column(key))]
    parts = [[label_of(value, kind, table.context) for value in values] for kind, values in columns]
    return [" / ".join(own) for own in zip(*parts, strict=True)]


def _rows(places: list[int]) -> Ids:
    return np.array(places, np.intp)


def sort(table: Table, step: tree.Sort, evaluate: Evaluate) -> Table:
    """Rows without a value come last."""
    table = (table.in_money() if is_on_money(step.of, table) else table).merged()
    keys = sort_keys(measured(step.of, table, evaluate, step), table)
    doubt_unpriced(keys.unpriced.values(), table.context)
    order = in_order(keys, table.every_row(), descending=step.descending)
    unknown = np.flatnonzero(~keys.known).tolist()
    return replace(table.take(_rows(order + unknown)), order=step)


def _contestants(table: Table, step: tree.Top, evaluate: Evaluate) -> tuple[Table, list[Ids]]:
    """The rows to be ranked, and those of each group that has a ranking of its own."""
    table = table if step.of == tree.Column("units") else table.in_money()
    if step.lowest and isinstance(table, Groups):
        table = table.finished()
    if step.within is None:
        table = table.merged()
        return table, [table.every_row()]
    within = grouped(table, (step.within,), evaluate)
    table, groups = table.within_groups(within.rows, within.groups)
    return table, replace(within, rows=table.every_row(), groups=groups).rows_by_group()


def _ranked(keys: Sizes, rows: Ids, *, lowest: bool) -> list[int]:
    """What has no price at all is neither the highest nor the lowest."""
    order = in_order(keys, rows, descending=not lowest)
    blank = {row for row in keys.unpriced if not keys.numbers[row]}
    return sorted(order, key=blank.__contains__) if blank else order


def top(table: Table, step: tree.Top, evaluate: Evaluate) -> Table:
    """The highest or lowest rows, best first."""
    table, groups = _contestants(table, step, evaluate)
    column = measured(step.of, table, evaluate, step)
    if step.of is not None and column.type in NUMBERS and column.type != "any":
        table = replace(table, figures=column, is_additive=False)
        table = replace(table, total=None) if isinstance(table, Groups) else table
    keys, stop = sort_keys(column, table), step.skip + (step.count or 1)
    orders = [_ranked(keys, rows, lowest=step.lowest) for rows in groups]
    leaders = {order[0] for order in orders if order and not step.lowest}
    # More money for a row that is ahead already changes nothing.
    rests = (r for row, r in keys.unpriced.items() if row not in leaders or min(r.values()) < 0)
    doubt_unpriced(rests, table.context)
    chosen = [row for order in orders for row in order[step.skip : stop]]
    ranked = replace(table.take(_rows(chosen)), order=step)
    if step.within is not None or not chosen:
        return ranked
    near = orders[0][step.skip : stop + SHOWN]
    if (tied := [row for row in near if keys.numbers[row] == keys.numbers[chosen[0]]])[1:]:
        table.context.note(f"{listed(row_labels(table.take(_rows(tied))))} are tied.")
    return ranked if step.count else replace(ranked, runners_up=table.take(_rows(near[1:SHOWN])))
