"""Spending and income that were paid in coins or shares, and are booked at their worth."""

from __future__ import annotations

from beancount_rag.ask.link.lookup import Lookup
from beancount_rag.ledger.books import Root
from beancount_rag.query import tree
from beancount_rag.query.parts import leading_conditions, selecting
from beancount_rag.query.tree import Aggregate, Column, Expression, Query, With

#: For each source: the root of its postings, and the source that has the coins' own.
_FLOWS: dict[str, tuple[Root, str]] = {
    **dict.fromkeys(("spending", "paid"), ("expenses", "outflows")),
    **dict.fromkeys(("income", "received"), ("income", "inflows")),
}
_IN_UNITS, _IN_MONEY = (Aggregate("sum", Column("units")),), (Aggregate("sum"),)


def _coins(query: Query, lookup: Lookup) -> set[str]:
    """Those that the other postings of its entries must have."""
    beside = (own.condition for own in leading_conditions(query)[0] if isinstance(own, With))
    named = {name for own in beside for name in tree.names_in(own, "commodity") or ()}
    return named & lookup.books.held_at_cost if query.source in _FLOWS else set()


def in_coins(query: Query, lookup: Lookup) -> Query:
    """A sum of units as that of the coins which moved, if they paid for nothing else."""
    coins, (conditions, steps) = _coins(query, lookup), leading_conditions(query)
    if not coins or steps != _IN_UNITS:
        return query
    root, source = _FLOWS[str(query.source)]
    legs = lookup.rows(selecting(str(query.source), query.period, conditions)).legs
    if not legs or not legs.currencies.used().isdisjoint(coins):
        return query
    books = lookup.books
    alike = books.columns.account.among(books.under(root))
    if len(books.legs.where(alike & legs.transaction_mask[books.legs.transaction_of])) > len(legs):
        return query

    def turned(condition: Expression) -> Expression:
        if isinstance(condition, With):
            return condition.condition
        return With(condition) if "account" in tree.columns_in(condition) else condition

    moved = [With(tree.named("root", [root])), *map(turned, conditions)]
    found = lookup.rows(selecting(source, query.period, moved)).legs
    is_same = found and found.transaction_ids.tolist() == legs.transaction_ids.tolist()
    return selecting(source, query.period, moved, *steps) if is_same else query


def is_only_worth(query: Query, lookup: Lookup) -> bool:
    """Whether it may ask for coins, as "how much ETH went on grants" does, and counts money."""
    coins, (conditions, steps) = _coins(query, lookup), leading_conditions(query)
    if not coins or steps not in (_IN_UNITS, _IN_MONEY):
        return False
    if steps == _IN_MONEY:
        return _FLOWS[str(query.source)][0] == "expenses"
    legs = lookup.rows(selecting(str(query.source), query.period, conditions)).legs
    return bool(legs and legs.currencies.used() - coins)
