"""The forecast's view of the books: what queries find, as plain values in one currency."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from beancount.core import data

from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.execute import outcome_of
from beancount_rag.query.intervals import when_of
from beancount_rag.query.parts import exactly, selecting
from beancount_rag.query.postings import Postings
from beancount_rag.query.table import Table
from beancount_rag.query.valuation import FlowSums
from beancount_rag.text.periods import Period

ZERO = Decimal(0)


@dataclass(frozen=True, slots=True)
class Movement:
    """A transaction, with what it adds to each of some accounts."""

    id: int
    entry: data.Transaction
    amounts: dict[str, Decimal]

    @property
    def day(self) -> date:
        return self.entry.date

    def on(self, accounts: Collection[str]) -> Decimal:
        """What it adds to these accounts together."""
        return sum((n for account, n in self.amounts.items() if account in accounts), ZERO)


def just(movement: Movement) -> tree.Expression:
    """The condition that selects one transaction: by its day and its largest number."""
    day = tree.Comparison("=", tree.Column("date"), tree.When(str(movement.day)))
    units = (posting.units for posting in movement.entry.postings if posting.units)
    size = tree.Number(max(abs(own.number or ZERO) for own in units))
    return tree.And((day, tree.With(tree.Comparison("=", tree.Column("size"), size))))


def query_of(
    source: str, period: Period, conditions: list[tree.Expression], currency: str
) -> tree.Query:
    """A query on a source's rows, in one currency."""
    return selecting(source, when_of(period), conditions, tree.Convert(currency))


def rows_of(query: tree.Query, context: Context) -> Table:
    """The table that such a query gives."""
    table = outcome_of(query, context)
    assert isinstance(table, Table)
    return table


def movements(accounts: Collection[str], period: Period, context: Context) -> list[Movement]:
    """A period's transactions on some accounts, by date. What has no price counts as 0."""
    if not accounts:
        return []
    table = rows_of(query_of("postings", period, [exactly(accounts)], context.currency), context)
    assert isinstance(table, Postings)
    table = table.unmerged()
    sums, legs = table.sums("amount"), table.every_leg
    assert isinstance(sums, FlowSums)
    names, entries = legs.accounts, context.books.transactions
    found: dict[int, dict[str, Decimal]] = defaultdict(dict)
    columns = legs.transaction_of.tolist(), names.codes.tolist(), sums.valued_sizes().tolist()
    for place, code, number in zip(*columns, strict=True):
        own = found[place]
        own[names.names[code]] = own.get(names.names[code], ZERO) + number
    return [Movement(place, entries[place], own) for place, own in found.items()]
