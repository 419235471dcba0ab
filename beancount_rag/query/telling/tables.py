"""The results that are tables: rankings, breakdowns and lists."""

from __future__ import annotations

from dataclasses import replace
from datetime import date

import numpy as np

from beancount_rag.query import tree
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.expressions import column_of
from beancount_rag.query.groups import Groups, label_of
from beancount_rag.query.ordering import sort_keys
from beancount_rag.query.parts import names_of
from beancount_rag.query.postings import Postings
from beancount_rag.query.result import Result, Row
from beancount_rag.query.table import Figure, Items, Table
from beancount_rag.query.telling.differences import difference
from beancount_rag.query.telling.lists import are_entries, entry_said, listing, rows_said
from beancount_rag.query.telling.row_sides import rows_with_sides
from beancount_rag.query.telling.teller import Headline, Teller, reading
from beancount_rag.query.telling.totals import unlike_sum
from beancount_rag.query.values import NUMBERS
from beancount_rag.text import money

#: So many rows of a ranking are cited in its order.
_CITED_IN_ORDER = 20


def _ranked_evidence(table: Table) -> Evidence:
    rows = table.every_row()
    parts = [table.evidence(np.array([row])) for row in rows[:_CITED_IN_ORDER]]
    parts.append(table.evidence(rows[_CITED_IN_ORDER:]))
    if table.runners_up is not None and isinstance(table, Postings) and not table.source.is_state:
        parts.append(table.runners_up.evidence())
    return Evidence.in_turn(parts)


def _is_named(table: Table, headline: Headline, node: tree.Expression) -> bool:
    """Whether the only row is a dated amount of the very thing that the query names."""
    is_plain = isinstance(table, Items) and len(table) == 1 and not table.source.detail
    if not is_plain or not isinstance(node, tree.Query) or "amounts" not in headline:
        return False
    return names_of(node, table.source.label) == [headline["name"]]


def _under_their_groups(rows: list[Row], table: Table) -> list[Row]:
    """Where each group has its one winner, the rows are the groups."""
    step = table.order
    if not isinstance(step, tree.Top) or (step.count or 1) > 1 or isinstance(table, Groups):
        return rows
    column = column_of(step.within, table) if isinstance(step.within, tree.Column) else None
    if column is None or len(column.values) != len(rows):
        return rows
    labels = (label_of(value, column.type, table.context) for value in column.values)
    return [replace(row, label=own) for row, own in zip(rows, labels, strict=True)]


def _ranking(
    table: Table, order: tree.Top | tree.Sort, node: tree.Expression, teller: Teller
) -> Result:
    headline, others = teller.first_row(table), table.runners_up
    is_one_entry = len(table) == 1 and are_entries(table) and isinstance(order, tree.Top)
    if isinstance(table, Postings) and is_one_entry:
        said = entry_said(table.legs[0].transaction, headline)
    elif _is_named(table, headline, node):
        said = f"{money.spoken(headline['amounts'])} on {headline['date']}"
    else:
        is_long = isinstance(order, tree.Top) and (order.count or 1) > 4
        said = rows_said(table, node, teller, 5 if is_long else 4)
    if isinstance(order, tree.Sort):
        headline.setdefault("count", len(table))
    key = table.column(order.of.name) if isinstance(order.of, tree.Column) else None
    main = table.column("value")
    if key and key.type == "date" and not (main and isinstance(main.values[0], date)):
        headline["date"] = key.values[0]
    is_alone = is_one_entry and others is None and order == tree.Top()
    rows = [] if is_alone else teller.rows(table) + ([] if others is None else teller.rows(others))
    text, rows = f"{reading(node)}: {said}.", _under_their_groups(rows, table)
    return Result(text, rows=rows, evidence=_ranked_evidence(table), **headline)


def _changes(table: Groups, total: Figure, node: tree.Expression, teller: Teller) -> Result:
    """The difference of two breakdowns, and the rows that make it."""
    assert table.figures
    is_changed = np.array([*map(bool, table.figures.values)], bool)
    changed, whole = table.take(np.flatnonzero(is_changed)), difference(total, None, teller)
    if not len(changed):
        return whole
    rows = rows_with_sides(table.take(np.argsort(~is_changed, kind="stable")), node, teller)
    sizes = sort_keys(changed.figures or table.figures, changed).numbers
    causes = changed.take(np.argsort(-np.abs(sizes), kind="stable")[:3])
    are = "differences are" if len(changed) > 1 else "difference is"
    text = f"{whole.text} The largest {are} {rows_said(causes, node, teller)}."
    evidence = Evidence.in_turn([causes.evidence(), total.evidence])
    return replace(whole, text=text, name=rows[0].label, rows=rows, evidence=evidence)


def _breakdown(table: Groups, total: Figure, node: tree.Expression, teller: Teller) -> Result:
    is_difference = isinstance(node, tree.Arithmetic) and node.operator == "-"
    if is_difference and total.sides and total.type in NUMBERS and table.time_key is None:
        return _changes(table, total, node, teller)
    if table.source.is_state and table.time_key is not None:
        ending = " at the end"
    else:
        ending = " in all" if table.is_additive else " overall"
    rows, headline = rows_with_sides(table, node, teller), teller.fields(total.type, total.value)
    if len(table) == 1:
        # "Who fixed the roof?" is a sum by payee, and is after the name.
        name = rows[0].label if rows and table.time_key is None else None
        ending, headline["name"] = f" ({name})" if name else "", name
    text = f"{reading(node)}: {teller.say(total.value, total.type)}{ending}."
    return Result(text, rows=rows, evidence=total.evidence, **headline)


def table_told(table: Table, node: tree.Expression, teller: Teller) -> Result:
    """A ranking's headline is its first row, and any other table's its total, if it has one."""
    table = (table.in_money() if table.order is None else table).merged()
    if not len(table):
        return Result(f"{reading(node)}: none.", count=0)
    if table.order is not None:
        found = _ranking(table, table.order, node, teller)
        return teller.with_summary(found, table, is_listed=True)
    if isinstance(table, Groups) and table.total and table.total.value is not None:
        if not (reason := unlike_sum(table.total, node)):
            return _breakdown(table, table.total, node, teller)
        # The groups may keep the kinds apart, or not. Only their total surely mixes them.
        if table.time_key is not None or len(table) == 1:
            table.context.doubt(reason)
        table = replace(table, is_additive=False)
    found = listing(table, node, teller)
    found = replace(found, text=f"{reading(node)}: {found.text}.")
    return teller.with_summary(found, table, is_listed=True)
