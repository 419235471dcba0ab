"""Puts a selection on the side of the books where its names turned out to be."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from beancount_rag.ask.link.lookup import Lookup, accounts_in
from beancount_rag.ask.parse.leaves import subject_of
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, Root
from beancount_rag.query import tree
from beancount_rag.query.sources.cash import billed
from beancount_rag.query.tree import Expression, Not, With, named

_OF_FLOWS: dict[str, tuple[Root, ...]] = {
    **dict.fromkeys(("spending", "paid"), ("expenses",)),
    **dict.fromkeys(("income", "received"), ("income",)),
    "profit": FLOW_ROOTS,
}
_AS_BOOKED = {"paid": "spending", "received": "income"}
_OF_BALANCES = ("balances", "debts", "inflows", "outflows", "invoices", "buys", "sales", "lots")
_SOURCES = {"expenses": "spending", "income": "income", "equity": "postings"}


@dataclass(frozen=True)
class Side:
    """A source, and the conditions on its rows."""

    source: str
    conditions: tuple[Expression, ...]
    #: Whether it is another side of the books than the words suggest.
    is_off: bool = False


def _pays_for_things(account: Expression, lookup: Lookup) -> bool:
    """A card or a current account, and not a loan or a savings pot."""
    outflows, buying = (
        np.count_nonzero(lookup.legs(conditions).sizes < 0)
        for conditions in ((account,), (account, With(named("root", ["expenses"]))))
    )
    return bool(buying * 2 > outflows)


def _is_traded(conditions: tuple[Expression, ...], lookup: Lookup) -> bool:
    """Whether these entries mostly buy and sell lots."""
    legs = lookup.legs(conditions)
    return bool(legs.lots) and 2 * len(legs.lots.transaction_ids) > len(legs.transaction_ids)


def _placed(condition: Expression, own: tuple[Root, ...], lookup: Lookup) -> Expression:
    """An account is of the rows themselves if it has one of their roots, and else beside them."""
    if isinstance(condition, Not):
        return Not(_placed(condition.condition, own, lookup))
    inner = condition.condition if isinstance(condition, With) else condition
    if subject_of(inner) in (None, "commodity", "meta"):
        return condition
    roots = lookup.roots(inner)
    if roots and own == BALANCE_ROOTS and isinstance(condition, With):
        return condition
    return With(inner) if roots and roots.isdisjoint(own) else inner


def _of_flows(side: Side, lookup: Lookup) -> Side:
    own, conditions = _OF_FLOWS[side.source], side.conditions
    roots = {root for condition in conditions for root in lookup.roots(condition)}
    if roots.isdisjoint(own) and (other := next((r for r in _SOURCES if r in roots), None)):
        own, side = (other,), Side(_SOURCES[other], conditions, is_off=True)
    elif roots.isdisjoint(own) and side.source != "profit":
        held = tuple(c for c in conditions if lookup.roots(c) or subject_of(c) == "commodity")
        is_spent = own == ("expenses",)
        if held and _is_traded(held, lookup) and not lookup.legs(conditions, side.source):
            is_earned = not is_spent and lookup.legs(map(With, held), side.source)
            if not is_earned:
                return Side("buys" if is_spent else "sales", conditions, is_off=True)
        if roots and is_spent and not all(_pays_for_things(c, lookup) for c in held):
            return Side("inflows", conditions, is_off=True)
    placed = [_placed(condition, own, lookup) for condition in conditions]
    for index, condition in enumerate(placed):
        is_held = set(tree.names_in(condition, "commodity") or ()) & lookup.books.held_at_cost
        placed[index] = With(condition) if is_held else condition
    return Side(side.source, tuple(placed), side.is_off)


def _as_counterparts(conditions: tuple[Expression, ...], lookup: Lookup) -> tuple[Expression, ...]:
    """No posting is in two unrelated accounts, so the second is where the money came or went."""
    accounts = [accounts_in(condition, lookup.books) for condition in conditions]
    first = next(filter(None, accounts), frozenset[str]())
    pairs = zip(conditions, accounts, strict=True)
    return tuple(With(one) if own and own.isdisjoint(first) else one for one, own in pairs)


def _of_balances(side: Side, lookup: Lookup) -> Side:
    source, conditions = side.source, side.conditions
    roots = {root for condition in conditions for root in lookup.roots(condition)}
    is_state = source in ("balances", "debts")
    if roots and roots.isdisjoint(BALANCE_ROOTS) and (is_state or source.endswith("flows")):
        has_wallet = any(not subject_of(c) and not isinstance(c, Not) for c in conditions)
        if is_state or not has_wallet:
            moved = Side(_SOURCES[min(roots)], conditions, is_off=True)
            return _of_flows(moved, lookup) if moved.source in _OF_FLOWS else moved
    if is_state and roots in ({"liabilities"}, {"assets"}):
        source = "debts" if roots == {"liabilities"} else "balances"
    if source == "balances" and {*map(subject_of, conditions)} == {"payee"}:
        # What a payee has paid into the bank is no part of their balance.
        owed = (*conditions, Not(named("role", ["cash"])))
        return Side(source, owed if lookup.legs(owed, source) else conditions)
    conditions = tuple(_placed(condition, BALANCE_ROOTS, lookup) for condition in conditions)
    conditions = conditions if is_state else _as_counterparts(conditions, lookup)
    is_transfer = source.endswith("flows") and any(isinstance(c, With) for c in conditions)
    opening = With(named("root", ["equity"]))
    # An opening entry touches both accounts, and is no transfer.
    if is_transfer and 0 < len(lookup.legs((*conditions, opening))) < len(lookup.legs(conditions)):
        conditions += (Not(opening),)
    return Side(source, conditions)


def _is_invoiced(side: Side, lookup: Lookup) -> bool:
    """Whether any of its entries is an invoice or a bill."""
    invoices = billed(_OF_FLOWS[side.source][0], lookup.context)
    if not invoices:
        return False
    named_only = [condition for condition in side.conditions if subject_of(condition)]
    chosen = lookup.legs(named_only).transaction_mask
    return any(chosen[invoice.leg.transaction_id] for invoice in invoices)


def on_its_side(source: str, conditions: tuple[Expression, ...], lookup: Lookup) -> Side:
    """The selection that these conditions make sense in."""
    side = Side(source, conditions)
    if source in _OF_BALANCES:
        return _of_balances(side, lookup)
    if source == "recurring":
        return Side(
            source,
            tuple(
                _placed(c, FLOW_ROOTS, lookup) if lookup.roots(c) and len(conditions) > 2 else c
                for c in conditions
            ),
        )
    if source not in _OF_FLOWS:
        return side
    side = _of_flows(side, lookup)
    if side.source in _AS_BOOKED and not _is_invoiced(side, lookup):
        return Side(_AS_BOOKED[side.source], side.conditions, side.is_off)
    return side
