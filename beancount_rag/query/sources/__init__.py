"""The sources of a query. Each is a table with named, typed columns."""

from beancount_rag.query.sources import (
    budgets,
    cash,
    directives,
    invoices,
    postings,
    recurring,
    trades,
)
from beancount_rag.query.table import Source

SOURCES: dict[str, Source] = {
    name: source
    for module in (postings, cash, trades, invoices, recurring, budgets, directives)
    for name, source in module.SOURCES.items()
}
