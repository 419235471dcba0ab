"""From linked words to a selection of postings: which accounts, with which sign."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.execution.recompute import matching_legs
from beancount_rag.history.taught import Taught
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, ROOTS, Root
from beancount_rag.ledger.legs import Legs
from beancount_rag.planning.intent import Conditions
from beancount_rag.planning.plan import Select
from beancount_rag.text.periods import Period
from router.query import Condition, Key, Query

_FLOWS: dict[str, tuple[tuple[Root, ...], int, str]] = {
    "spend": (("expenses",), 1, "spending"),
    "income": (("income",), -1, "income"),
    "net": (FLOW_ROOTS, -1, "net income"),
}
_HELD_NOUNS = {
    "assets": "assets",
    "debts": "debt",
    "receivable": "money owed to you",
    "cash": "cash",
    "investments": "value of investments",
}


@dataclass
class Scopes:
    """Makes the selections of one plan, and keeps track of the liberties it took."""

    snapshot: Snapshot
    taught: Taught
    #: "off scope": the question said spending, say, and its topic has none.
    doubts: set[str] = field(default_factory=set)
    #: Ways in which the plan is known to fall short of the question, as sentences.
    caveats: list[str] = field(default_factory=list)

    def _legs(self, conditions: Conditions) -> Legs:
        return matching_legs(Query(conditions), self.snapshot.books)

    def with_role(self, role: str) -> frozenset[str]:
        return self.snapshot.accounts.with_role(role, self.taught.roles)

    def _parted(
        self, conditions: Conditions
    ) -> tuple[list[Condition], list[Condition], Conditions]:
        """Those on income or expense accounts, those on other accounts, and the rest."""
        books = self.snapshot.books
        on_accounts = [c for c in conditions if c.source == "accounts" and c.keys]
        flows = [c for c in on_accounts if all(books.root(str(k)) in FLOW_ROOTS for k in c.keys)]
        held = [c for c in on_accounts if c not in flows]
        return flows, held, tuple(c for c in conditions if c not in on_accounts)

    def _sizes(self, conditions: Conditions) -> dict[Root, float]:
        """Roughly how much these entries move under each root."""
        legs, sizes = self._legs(conditions), dict.fromkeys(ROOTS, 0.0)
        accounts = legs.accounts
        for name, size in zip(
            accounts.names, np.bincount(accounts.codes, abs(legs.sizes)), strict=False
        ):
            sizes[self.snapshot.books.root(name)] += size
        return sizes

    def _pays_for_things(self, condition: Condition) -> bool:
        """A card or a current account, and not a loan or a savings pot."""
        spending = Condition("accounts", frozenset[Key](self.snapshot.books.under("expenses")))
        outflows, buying = (
            np.count_nonzero(self._legs(conditions).sizes < 0)
            for conditions in ((condition,), (condition, _counterpart(spending)))
        )
        return bool(buying * 2 > outflows)

    def _traded(self, conditions: Conditions) -> frozenset[Key]:
        """The commodities whose lots these entries buy and sell, if that is what they do."""
        if not conditions or not (lots := (legs := self._legs(conditions)).lots):
            return frozenset()
        mostly = 2 * len(lots.transaction_ids) > len(legs.transaction_ids)
        return frozenset(lots.currencies.used() if mostly else ())

    def settlement(
        self, select: Select, period: Period, *, of_invoice: bool
    ) -> tuple[Select, Period]:
        """Where these entries are invoices or bills, the payments that settled them."""
        books, owed = self.snapshot.books, self.with_role("receivable") | self.with_role("payable")
        if not select.conditions and select.accounts >= books.under("expenses"):
            return select, period
        legs = matching_legs(select.query(), books)
        every = self._legs((Condition("accounts", frozenset[Key](owed)),))
        booked = {
            leg.transaction_id: leg
            for leg in every.where(legs.transaction_mask[every.transaction_of])
        }
        with_links = [leg for leg in booked.values() if leg.transaction.links]
        if len(with_links) * 2 <= len(legs.transaction_ids):
            return select, period
        direction = -1 if books.root(with_links[0].account) == "assets" else 1
        raised = [leg for leg in with_links if leg.number * direction < 0]
        # In "the March invoice", the date is the invoice's and not the payment's.
        dated = [leg for leg in raised if leg.date in period]
        if of_invoice and dated and period.first:
            raised, period = dated, Period(period.first)
        links = frozenset[Key](link for leg in raised for link in leg.transaction.links or ())
        accounts = frozenset(leg.account for leg in with_links)
        settling = (Condition("links", links, words="its invoices"),)
        return Select(
            accounts, settling, direction=direction, sign=direction, noun="payments"
        ), period

    def _moved(self, scope: str, held: list[Condition], others: Conditions) -> Select:
        """Money into or out of an account."""
        books = self.snapshot.books
        accounts = _common(held) if held else books.under(*BALANCE_ROOTS)
        commodities = any(condition.source == "commodities" for condition in others)
        if not held and not commodities and scope == "into" and not others:
            accounts = books.under("assets")
        sign = 1 if scope == "into" else -1
        return Select(
            accounts,
            others,
            direction=sign,
            sign=sign,
            noun="money in" if sign > 0 else "money out",
        )

    def flow(
        self,
        scope: str,
        topic: Conditions,
        paid: Conditions,
        cues: frozenset[str],
        *,
        entries: bool = False,
    ) -> Select:
        """`entries` is for questions about transactions themselves, which need no side."""
        books = self.snapshot.books
        flows, held, rest = self._parted(topic)
        paying, wallets, paid_rest = self._parted(paid)
        rest += tuple(
            _counterpart(c) if c.source == "commodities" and flows else c for c in paid_rest
        )
        scope = scope if scope in (*_FLOWS, "into", "out") else "any"
        traded = self._traded((*held, *rest))
        side = {"bought": "into", "sold": "out"}.get("".join(cues & {"bought", "sold"}))
        side = side or {"spend": "into", "income": "out"}.get(scope)
        if traded and side and not flows:
            scope, rest = side, (*rest, Condition("commodities", traded))
        receivable = frozenset[Key](self.with_role("receivable"))
        if scope == "income" and "invoice" in cues and not topic and receivable:
            rest += (Condition("accounts", receivable, counterpart=True, words="invoices"),)
        if flows:
            rest = tuple(
                _counterpart(c) if c.source == "commodities" and not self._legs((*flows, c)) else c
                for c in rest
            )

        if scope in ("into", "out") and (held or wallets or not flows):
            main = held or wallets[:1]
            sides = [c for c in (*flows, *paying, *wallets) if c not in main]
            if len(main) > 1 and not _common(main):
                main, sides = main[-1:], [*main[:-1], *sides]
            if sides:  # an opening entry touches both accounts, and is no transfer
                equity = frozenset[Key](books.under("equity"))
                rest += (Condition("accounts", equity, negated=True, counterpart=True),)
            return self._moved(scope, main, (*rest, *map(_counterpart, sides)))
        if held and not flows:
            repaid = entries and "paid" in cues and _common(held) <= books.under("liabilities")
            pays = not repaid and all(map(self._pays_for_things, held))
            wallet = scope != "any" and (scope != "spend" or pays)
            if not wallet or (wallets and scope == "spend"):
                others = (*rest, *map(_counterpart, (*wallets, *paying)))
                if scope == "spend":
                    return self._moved("into", held, others)
                noun = "amount" if entries else "net change"
                return Select(_common(held), others, noun=noun)
        rest += tuple(map(_counterpart, (*held, *wallets, *paying)))

        if flows:
            accounts = _common(flows)
            roots = {books.root(str(key)) for key in flows[0].keys}
            own = "net" if len(roots) > 1 else "spend" if roots == {"expenses"} else "income"
            if own == "net" and scope != "net" and not entries:
                self.caveats.append("These words took in both income and expenses.")
            if scope in ("spend", "income") and scope != own:
                self.doubts.add("off scope")
            return Select(accounts, rest, sign=_FLOWS[own][1], noun=_FLOWS[own][2])
        return self._by_contents(scope, rest, entries=entries)

    def _by_contents(self, scope: str, conditions: Conditions, *, entries: bool) -> Select:
        """No account was named, so the side is the question's, or the one these entries are on."""
        books = self.snapshot.books
        sizes = self._sizes(conditions)
        suits = scope != "any" and any(sizes[root] for root in _FLOWS[scope][0])
        if not suits and any(sizes.values()) and (conditions or (scope == "any" and entries)):
            if scope != "any":
                self.doubts.add("off scope")
            if entries:
                return Select(frozenset(books.accounts), conditions)
            if not sizes["expenses"] and not sizes["income"]:
                return replace(self._moved("into", [], conditions), noun="money moved")
            scope = "income" if conditions and sizes["income"] > sizes["expenses"] else "spend"
            if conditions and min(sizes["income"], sizes["expenses"]) * 3 > max(
                sizes["income"], sizes["expenses"]
            ):
                self.doubts.add("two sides")
        roots, sign, noun = _FLOWS.get(scope, _FLOWS["spend"])
        return Select(books.under(*roots), conditions, sign=sign, noun=noun)

    def names_only_flows(self, topic: Conditions) -> bool:
        flows, held, _ = self._parted(topic)
        return bool(flows) and not held

    def _with_settlements(self, conditions: Conditions) -> Conditions:
        """An invoice's payments share its link, though not its words or metadata."""
        describing = tuple(
            c
            for c in conditions
            if c.counterpart or c.source in ("transactions", "postings", "metadata")
        )
        links = (
            {k for leg in self._legs(conditions) for k in leg.transaction.links or ()}
            if describing
            else ()
        )
        if not links:
            return conditions
        words = " ".join(condition.words for condition in describing)
        return (Condition("links", frozenset[Key](links), words=words),)

    def held(self, scope: str, topic: Conditions, *, owed: bool = False) -> Select:
        """What is held or owed. `owed` limits it to receivables and payables."""
        books = self.snapshot.books
        flows, named, rest = self._parted(topic)
        rest = self._with_settlements((*rest, *map(_counterpart, flows)))
        between_people = any(condition.source != "commodities" for condition in rest)
        receivable, payable = self.with_role("receivable"), self.with_role("payable")
        if named:
            accounts = _common(named)
        elif between_people or owed:
            sides = {"receivable": receivable, "debts": payable or books.under("liabilities")}
            sizes = self._sizes(
                (Condition("accounts", frozenset[Key](receivable | payable)), *rest)
            )
            usual = "debts" if sizes["liabilities"] and not sizes["assets"] else "receivable"
            accounts = sides[usual] if between_people or scope not in sides else sides[scope]
            if scope in sides and between_people and sizes["assets"] and sizes["liabilities"]:
                accounts = sides[scope]
            if between_people and not self._legs(
                (Condition("accounts", frozenset[Key](accounts)), *rest)
            ):
                self.doubts.add("off scope")
        elif scope in ("receivable", "cash", "investments") and not rest:
            accounts = self.with_role(scope)
        else:
            roots = {"assets": ("assets",), "debts": ("liabilities",)}.get(scope, BALANCE_ROOTS)
            accounts = books.under(*roots)
        debt = bool(accounts) and accounts <= books.under("liabilities")
        noun = (
            "amount owed" if debt else "balance" if topic else _HELD_NOUNS.get(scope, "net worth")
        )
        return Select(accounts, rest, sign=-1 if debt else 1, noun=noun)


def _common(conditions: list[Condition]) -> frozenset[str]:
    return frozenset(
        map(str, frozenset.intersection(*(condition.keys for condition in conditions)))
    )


def _counterpart(condition: Condition) -> Condition:
    return replace(condition, counterpart=True)
