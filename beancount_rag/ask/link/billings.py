"""What was invoiced, or came from clients: the income that these books send invoices for."""

from __future__ import annotations

import numpy as np

from beancount_rag.ask.link.lookup import Lookup
from beancount_rag.ask.parse.leaves import subject_of
from beancount_rag.query import tree
from beancount_rag.query.parts import leading_conditions, selecting
from beancount_rag.query.sources.cash import billed

EARNINGS = ("income", "received")
#: Where less of the income is invoiced, the rest may well come from clients too.
_MOST = 0.5


def of_billings(query: tree.Query, lookup: Lookup) -> tree.Query:
    """A query of all income, kept to the accounts that invoices are booked to."""
    conditions, steps = leading_conditions(query)
    if query.source not in EARNINGS or any(map(subject_of, conditions)):
        return query
    books, income = lookup.books, lookup.legs([], "income")
    invoices = [invoice.leg.transaction_id for invoice in billed("income", lookup.context)]
    accounts = income.where(np.isin(income.transaction_of, invoices)).accounts.used()
    own, sizes = income.accounts.among(accounts), np.abs(income.sizes)
    if own.all() or sizes[own].sum() < _MOST * sizes.sum():
        return query
    named = tree.named("account", books.abridged(accounts))
    return selecting(str(query.source), query.period, [*conditions, named], *steps)
