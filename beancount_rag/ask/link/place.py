"""Where in a query a phrase stands."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from beancount_rag.ask.parse.actions import Slot
from beancount_rag.ask.parse.kinds import kind_of
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, ROOTS, Root
from beancount_rag.query import tree

#: Sources that treat a phrase alike, and the roots of the postings that they stand on.
FAMILIES: dict[str, tuple[tuple[str, ...], tuple[Root, ...]]] = {
    "spending": (("spending", "paid"), ("expenses",)),
    "income": (("income", "received"), ("income",)),
    "profit": (("profit", "recurring"), FLOW_ROOTS),
    "entries": (("transactions", "postings"), ROOTS),
    "moved": (("inflows", "outflows"), BALANCE_ROOTS),
    "balances": (("balances",), BALANCE_ROOTS),
    "debts": (("debts",), ("liabilities",)),
    "trades": (("buys", "sales", "lots", "prices"), ("assets",)),
    "invoices": (("invoices",), BALANCE_ROOTS),
    "budgets": (("budgets",), FLOW_ROOTS),
    "directives": (("assertions", "accounts", "notes", "documents", "events"), ROOTS),
}
_KINDS = {
    "picks": ("first", "last", "exists", "find", "field"),
    "counts": ("count", "rank", "average", "breakdown"),
    "holdings": ("units", "cost", "gain", "price"),
}


@dataclass(frozen=True)
class Place:
    """The source that a phrase selects from, and what is asked of that."""

    source: str
    kind: str
    #: Whether it is about the other postings of a transaction, and whether it is left out.
    is_beside: bool = False
    is_negated: bool = False
    #: Whether other phrases select from the same rows, and whether those are grouped by payee.
    has_company: bool = False
    by_payee: bool = False

    @property
    def family(self) -> str:
        """The key in `FAMILIES` of its source."""
        return next((name for name, (own, _) in FAMILIES.items() if self.source in own), "entries")

    @property
    def roots(self) -> tuple[Root, ...]:
        """The roots that the phrase's postings are expected under."""
        own = FAMILIES[self.family][1]
        if not self.is_beside:
            return own
        if self.family == "spending":  # a payslip's deductions stand beside the pay
            return (*BALANCE_ROOTS, "income")
        return BALANCE_ROOTS if {*own} <= {*FLOW_ROOTS} else ROOTS

    def features(self) -> dict[str, float]:
        """What the scorers know of it."""
        return (
            {f"of {name}": name == self.family for name in FAMILIES}
            | {name: self.kind in kinds for name, kinds in _KINDS.items()}
            | {"beside": self.is_beside, "negated": self.is_negated}
            | {"has company": self.has_company, "by payee": self.by_payee}
        )


def _is_phrase(node: tree.Node) -> bool:
    if isinstance(node, Slot):
        return node.kind == "topic"
    return isinstance(node, tree.About) and not node.unmatched


def _place(query: tree.Query) -> Place:
    parts = [part for step in query.steps for part in tree.walk(step)]
    company = len({*filter(_is_phrase, parts)}) > 1
    by_payee = tree.Column("payee") in parts
    return Place(str(query.source), kind_of(query), has_company=company, by_payee=by_payee)


def _changed(part: Any, place: Place, change: Callable[[Any, Place], Any]) -> Any:
    if _is_phrase(part):
        return change(part, place)
    if isinstance(part, tree.Query):
        named = (own for own in tree.walk(part) if isinstance(own, tree.Query))
        place = next((_place(own) for own in named if isinstance(own.source, str)), place)
    elif isinstance(part, tree.With):
        place = replace(place, is_beside=True)
    elif isinstance(part, tree.Not):
        place = replace(place, is_negated=True)
    return tree.with_children(part, lambda child: _changed(child, place, change))


def with_phrases(node: tree.Expression, change: Callable[[Any, Place], Any]) -> tree.Expression:
    """The tree with `change` applied to each slot or `about` that has a phrase to be linked."""
    linked: tree.Expression = _changed(node, Place("transactions", "find"), change)
    return linked
