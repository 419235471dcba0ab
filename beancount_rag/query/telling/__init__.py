"""Turns a query's figure or table into its headline, its rows and a sentence."""

from __future__ import annotations

from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.result import Result
from beancount_rag.query.table import Figure, Outcome
from beancount_rag.query.telling.figures import figure_told
from beancount_rag.query.telling.tables import table_told
from beancount_rag.query.telling.teller import Teller


def told(outcome: Outcome, node: tree.Expression, context: Context) -> Result:
    """The result that people see of what a query came to."""
    teller = Teller(outcome, context)
    if isinstance(outcome, Figure):
        return figure_told(outcome, node, teller)
    return table_told(outcome, node, teller)
