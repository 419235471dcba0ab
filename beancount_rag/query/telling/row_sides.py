"""The two figures that each row of a table is the difference of."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from beancount_rag.ledger.books import Root
from beancount_rag.query import tree
from beancount_rag.query.groups import Groups
from beancount_rag.query.intervals import Span
from beancount_rag.query.result import Row
from beancount_rag.query.sentence import side_labels
from beancount_rag.query.sentence.expressions import ungrouped
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.telling.teller import Teller
from beancount_rag.query.valuation import FlowSums
from beancount_rag.query.values import Money
from beancount_rag.text import money

Columns = dict[str, Sequence[Money]]
_SIGNS: dict[Root, int] = {"income": -1, "expenses": 1}


def _compared(table: Groups, node: tree.Expression) -> Columns:
    while isinstance(node, tree.Query) and not isinstance(node.source, str):
        node = node.source
    match node:
        case tree.Arithmetic("-", left, right) | tree.Call("growth", (left, right)):
            labels = side_labels([ungrouped(left)[0], ungrouped(right)[0]])
        case _:
            return {}
    sides = [table.others.get(name) for name in ("left", "right")]
    columns = [side.values for side in sides if side and side.type == "money"]
    return dict(zip(labels, columns, strict=True)) if len(columns) == len({*labels}) == 2 else {}


def _income_and_expenses(table: Groups) -> Columns:
    """Of a trend of net income, if its rows are plain sums."""
    books, spans = table.context.books, [group.key[0] for group in table.groups]
    is_trend = len(table.keys) == 1 and all(isinstance(span, Span) for span in spans)
    if not is_trend or not table.figures or table.figures.type != "money" or not spans:
        return {}
    firsts = np.array([span.first.toordinal() for span in spans])
    order, legs, columns = np.argsort(firsts), table.evidence().legs(books), Columns()
    for root, sign in _SIGNS.items():
        own = legs.where(legs.accounts.among(books.under(root)))
        rows = order[np.searchsorted(firsts[order], books.columns.day[own.ids], "right") - 1]
        signs = np.full(len(own), sign, np.intp)
        sums = FlowSums(own, signs, rows, len(spans), table.context.currency, books)
        columns[books.options[f"name_{root}"]] = [*sums]
    rests = (
        money.difference((earned - spent).booked, net.booked)
        for earned, spent, net in zip(*columns.values(), table.figures.values, strict=True)
    )
    return {} if any(any(rest.values()) for rest in rests) else columns


def rows_with_sides(table: Groups, node: tree.Expression, teller: Teller) -> list[Row]:
    """The rows. Those of a comparison, or of a trend of net income, have both of its sides."""
    rows = teller.rows(table)
    if table.others:
        columns = _compared(table, node)
    else:
        columns = _income_and_expenses(table) if table.source is SOURCES["profit"] else {}
    shown = {label: teller.amounts_of(values) for label, values in columns.items()}
    return [
        replace(row, sides={label: own[place] for label, own in shown.items()})
        for place, row in enumerate(rows)
    ]
