"""Chooses the source for a question's topic: which side of the books, flows or balances."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from beancount_rag.ask.parse.parse import Filters
from beancount_rag.ask.parse.subjects import Lookup, accounts_in, subject_of
from beancount_rag.ledger.books import FLOW_ROOTS, ROOTS, Root
from beancount_rag.query import tree
from beancount_rag.query.parts import selecting
from beancount_rag.query.sources.cash import billed
from beancount_rag.query.tree import Expression, With, named

_FLOWS: dict[str, tuple[tuple[Root, ...], str]] = {
    "spend": (("expenses",), "spending"),
    "income": (("income",), "income"),
    "net": (FLOW_ROOTS, "profit"),
}
_MOVED = {"into": "inflows", "out": "outflows"}
#: A root, its source on a cash basis, the cues that ask for that, and the sources it replaces.
_CASH_BASES: list[tuple[Root, str, set[str], set[str]]] = [
    ("income", "received", {"paid", "received"}, {"income", "inflows", "transactions"}),
    ("expenses", "paid", {"paid"}, {"spending", "outflows", "transactions"}),
]
_TRADED = {"into": "buys", "out": "sales"}


class Selection(NamedTuple):
    """A source, and the conditions on its rows."""

    source: str
    conditions: Filters

    def plus(self, *conditions: Expression) -> Selection:
        """The selection with more conditions."""
        return Selection(self.source, tuple(dict.fromkeys((*self.conditions, *conditions))))


@dataclass
class Scopes:
    """Makes the selections of one query, and keeps track of the liberties that it took."""

    lookup: Lookup
    #: "off scope": the question said spending, say, and its topic has none.
    doubts: set[str] = field(default_factory=set)
    #: Ways in which the query is known to fall short of the question, as sentences.
    caveats: list[str] = field(default_factory=list)

    def accounts(self, *conditions: Expression) -> frozenset[str]:
        """Those that all the conditions name."""
        return frozenset.intersection(*(accounts_in(c, self.lookup.books) for c in conditions))

    def roots(self, condition: Expression) -> set[Root]:
        """The roots of the accounts that a condition names."""
        return {*map(self.lookup.books.root, self.accounts(condition))}

    def partitioned(self, conditions: Filters) -> tuple[Filters, Filters, Filters]:
        """Those on income or expense accounts, those on other accounts, and the rest."""
        on_accounts = [c for c in conditions if self.accounts(c)]
        flows = tuple(c for c in on_accounts if self.roots(c) <= {*FLOW_ROOTS})
        held = tuple(c for c in on_accounts if c not in flows)
        return flows, held, tuple(c for c in conditions if c not in on_accounts)

    def _sizes(self, conditions: Filters) -> dict[Root, float]:
        """Roughly how much these entries move under each root."""
        legs, sizes = self.lookup.legs(conditions), dict.fromkeys(ROOTS, 0.0)
        by_account = np.bincount(legs.accounts.codes, abs(legs.sizes))
        for name, size in zip(legs.accounts.names, by_account, strict=False):
            sizes[self.lookup.books.root(name)] += size
        return sizes

    def _pays_for_things(self, account: Expression) -> bool:
        """A card or a current account, and not a loan or a savings pot."""
        outflows, buying = (
            np.count_nonzero(self.lookup.legs(conditions).sizes < 0)
            for conditions in ((account,), (account, With(named("root", ["expenses"]))))
        )
        return bool(buying * 2 > outflows)

    def is_traded(self, conditions: Filters) -> bool:
        """Whether these entries mostly buy and sell lots."""
        if not conditions or not (lots := (legs := self.lookup.legs(conditions)).lots):
            return False
        return 2 * len(lots.transaction_ids) > len(legs.transaction_ids)

    def invoiced(self, conditions: Filters, root: Root) -> bool:
        """Whether any of these entries is an invoice or a bill, or the payment of one."""
        invoices = billed(root, self.lookup.context)
        if not invoices:
            return False
        chosen = self.lookup.legs(conditions).transaction_mask
        return any(chosen[invoice.leg.transaction_id] for invoice in invoices)

    def on_a_cash_basis(self, selection: Selection, cues: frozenset[str]) -> Selection:
        """The selection as money that moved, if the question says paid or received."""
        source, conditions = selection
        has_wallet = (
            any(isinstance(own, With) for own in conditions) or self.partitioned(conditions)[1]
        )
        if has_wallet or not (conditions or source in ("income", "spending")):
            return selection
        for root, cash, said, sources in _CASH_BASES:
            is_meant = source in sources and not cues.isdisjoint(said)
            if is_meant and self.invoiced((*conditions, named("root", [root])), root):
                return Selection(cash, conditions)
        return selection

    def _moved(self, scope: str, held: Filters, others: Filters) -> Selection:
        """Money into or out of an account."""
        is_unbounded = not held and not others and scope == "into"
        return Selection(
            _MOVED[scope], (*held, *others, *[named("root", ["assets"])] * is_unbounded)
        )

    def _transfer(self, scope: str, main: Filters, sides: Filters, rest: Filters) -> Selection:
        if len(main) > 1 and not self.accounts(*main):
            main, sides = main[-1:], (*main[:-1], *sides)
        others = (*rest, *map(With, sides))
        opening = With(named("root", ["equity"]))
        # An opening entry touches both accounts, and is no transfer.
        if sides and self.lookup.legs((*main, *others, opening)):
            others += (tree.Not(opening),)
        return self._moved(scope, main, others)

    def _of_accounts(
        self, scope: str, flows: Filters, rest: Filters, *, entries: bool
    ) -> Selection:
        roots = self.roots(flows[0])
        own = "net" if len(roots) > 1 else "spend" if roots == {"expenses"} else "income"
        if own == "net" and scope != "net" and not entries:
            self.caveats.append("These words took in both income and expenses.")
        if scope in ("spend", "income") and scope != own:
            self.doubts.add("off scope")
        return Selection(_FLOWS[own][1], (*flows, *rest))

    def flow(
        self, scope: str, topic: Filters, paid: Filters, cues: frozenset[str], *, entries: bool
    ) -> Selection:
        """The selection for a flow. With `entries` it is of transactions, and needs no side."""
        flows, held, rest = self.partitioned(topic)
        paying, wallets, paid_rest = self.partitioned(paid)
        rest += tuple(With(c) if subject_of(c) == "commodity" and flows else c for c in paid_rest)
        scope = scope if scope in (*_FLOWS, *_MOVED) else "any"
        side = {"bought": "into", "sold": "out"}.get("".join(cues & {"bought", "sold"}))
        side = side or {"spend": "into", "income": "out"}.get(scope)
        if side and not flows and self.is_traded((*held, *rest)):
            return Selection(_TRADED[side], (*held, *rest, *map(With, (*paying, *wallets))))
        if scope == "income" and "invoice" in cues and not topic:
            rest += (With(named("role", ["receivable"])),) * bool(
                self.lookup.context.with_role("receivable")
            )
        if flows:
            rest = tuple(
                With(c)
                if subject_of(c) == "commodity"
                and not isinstance(c, With)
                and not self.lookup.legs((*flows, c))
                else c
                for c in rest
            )
        if scope in _MOVED and (held or wallets or not flows):
            main = held or wallets[:1]
            sides = tuple(c for c in (*flows, *paying, *wallets) if c not in main)
            return self._transfer(scope, main, sides, rest)
        if held and not flows:
            is_debt = self.accounts(*held) <= self.lookup.books.under("liabilities")
            pays = not (entries and "paid" in cues and is_debt) and all(
                map(self._pays_for_things, held)
            )
            is_wallet = scope != "any" and (scope != "spend" or pays)
            if not is_wallet or (wallets and scope == "spend"):
                others = (*rest, *map(With, (*wallets, *paying)))
                return Selection("inflows" if scope == "spend" else "postings", (*held, *others))
        rest += tuple(map(With, (*held, *wallets, *paying)))
        if flows:
            return self._of_accounts(scope, flows, rest, entries=entries)
        return self._by_contents(scope, rest, entries=entries)

    def _by_contents(self, scope: str, conditions: Filters, *, entries: bool) -> Selection:
        """No account was named, so the side is the question's, or the one these entries are on."""
        sizes = self._sizes(conditions)
        suits = scope != "any" and any(sizes[root] for root in _FLOWS[scope][0])
        if not suits and any(sizes.values()) and (conditions or (scope == "any" and entries)):
            if scope != "any":
                self.doubts.add("off scope")
            if entries:
                return Selection("transactions", conditions)
            earned, spent = sizes["income"], sizes["expenses"]
            if not earned and not spent:
                return self._moved("into", (), conditions)
            scope = "income" if conditions and earned > spent else "spend"
            if conditions and min(earned, spent) * 3 > max(earned, spent):
                self.doubts.add("two sides")
        return Selection(_FLOWS.get(scope, _FLOWS["spend"])[1], conditions)

    def _with_settlements(self, conditions: Filters) -> Filters:
        """An invoice's payments share its link, though not its words or metadata."""
        describes = any(
            isinstance(c, With) or subject_of(c) in ("text", "meta") for c in conditions
        )
        if not describes or not any(leg.transaction.links for leg in self.lookup.legs(conditions)):
            return conditions
        return (
            tree.Comparison("in", tree.Column("link"), selecting("postings", None, [*conditions])),
        )

    def _owed(self, scope: str, rest: Filters) -> Selection:
        """What one party owes or is owed."""
        has_payables = bool(self.lookup.context.with_role("payable"))
        sides = {
            "receivable": Selection("balances", (named("role", ["receivable"]), *rest)),
            "debts": Selection("debts", (*[named("role", ["payable"])] * has_payables, *rest)),
        }
        sizes = self._sizes((named("role", ["receivable", "payable"]), *rest))
        usual = "debts" if sizes["liabilities"] and not sizes["assets"] else "receivable"
        is_settled = scope in sides and sizes["assets"] and sizes["liabilities"]
        chosen = sides[scope if is_settled else usual]
        if not self.lookup.legs(chosen.conditions, chosen.source):
            self.doubts.add("off scope")
        return chosen

    def held(self, scope: str, topic: Filters) -> Selection:
        """What is held or owed."""
        flows, accounts, rest = self.partitioned(topic)
        rest = self._with_settlements((*rest, *map(With, flows)))
        if accounts:
            roots = {*map(self.lookup.books.root, self.accounts(*accounts))}
            source = (
                "debts"
                if roots == {"liabilities"}
                else "postings"
                if roots == {"equity"}
                else "balances"
            )
            return Selection(source, (*accounts, *rest))
        if any(subject_of(condition) != "commodity" for condition in rest):
            return self._owed(scope, rest)
        if scope in ("receivable", "cash", "investments") and not rest:
            return Selection("balances", (named("role", [scope]),))
        if scope == "assets":
            return Selection("balances", (named("root", ["assets"]), *rest))
        return Selection("debts" if scope == "debts" else "balances", rest)

    def invoices(self, scope: str, topic: Filters) -> Selection:
        """The invoices or the bills that a topic names."""
        flows, accounts, rest = self.partitioned(topic)
        conditions = (*accounts, *rest, *map(With, flows))
        if accounts:
            return Selection("invoices", conditions)
        roles = {
            self.lookup.context.roles.get(a)
            for a in self.lookup.legs(conditions, "invoices").accounts.used()
        }
        if conditions and not roles:
            self.doubts.add("off scope")
        side = named("role", ["payable" if scope == "debts" else "receivable"])
        return Selection(
            "invoices", (side, *conditions) if len(roles) > 1 or not conditions else conditions
        )
