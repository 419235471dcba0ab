"""Whether the figures of some rows add up to anything that has a meaning."""

from __future__ import annotations

from dataclasses import replace

from beancount_rag.ledger.books import FLOW_ROOTS
from beancount_rag.query import tree
from beancount_rag.query.execute import as_figure
from beancount_rag.query.parts import last_step
from beancount_rag.query.postings import Postings
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.sources.register import Register
from beancount_rag.query.table import Figure, Items, Table
from beancount_rag.query.values import AMOUNTS


def figure_column(table: Table, node: tree.Expression) -> str:
    """The source's column that the rows' figures come from, or "" for a formula."""
    steps = node.steps if isinstance(node, tree.Query) else ()
    for step in reversed(steps):
        value = step.value if isinstance(step, tree.Get) else None
        if isinstance(step, tree.Aggregate) or (isinstance(step, tree.Top) and table.figures):
            value = step.of
        if value not in (None, tree.Column("value")):
            return value.name if isinstance(value, tree.Column) else ""
    return table.source.main or ""


def unlike(table: Table | None, node: tree.Expression) -> str | None:
    """Why the sum of these rows has no meaning, if it has none."""
    if isinstance(table, Items) and isinstance(table.source, Register):
        column = figure_column(table, node)
        kinds = {table.source.kind_of(item, column) for item in table.items}
        return table.source.unlike if len(kinds) > 1 else None
    if isinstance(table, Postings) and table.is_whole and not table.figures:
        roots = {*map(table.context.books.root, table.counted(None, None)[0].accounts.used())}
        if len(roots) > 1 and not roots.isdisjoint(FLOW_ROOTS):
            return "This adds up income, spending and transfers as if they were alike."
    return None


def unlike_sum(figure: Figure, node: tree.Expression) -> str | None:
    """Why a figure has no meaning, if it, or a side of it, is a sum of unlike rows."""
    if figure.sides:
        reasons = (unlike_sum(side, side.node) for side in figure.sides if side.node)
        return next(filter(None, reasons), None)
    step = last_step(node, tree.Aggregate)
    is_sum = figure.type in AMOUNTS and (step is None or step.measure == "sum")
    return unlike(figure.rows, node) if is_sum else None


def total_of(table: Table, node: tree.Expression) -> Figure | None:
    """What a list adds up to, if that means anything."""
    main = table.column("value")
    if not main or main.type not in AMOUNTS or not table.is_additive or unlike(table, node):
        return None
    # Postings on both sides of their entries only cancel out.
    is_signed = isinstance(table, Postings) and table.source is SOURCES["postings"]
    if is_signed and isinstance(table, Postings) and len(table.every_leg.accounts.used()) > 1:
        return None
    return as_figure(replace(table, order=None), node)
