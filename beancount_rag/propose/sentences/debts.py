"""The accounts for what is owed: whose each is, and which of a party's invoices are open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import numpy as np
from beancount.core.account import leaf, parent
from numpy.typing import NDArray

from beancount_rag.history.chart import Chart
from beancount_rag.history.settlements import Invoice, settlements
from beancount_rag.history.taught import Taught
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.sentences.replies import need_debt
from beancount_rag.text.name_words import name_key
from beancount_rag.text.words import content_terms, readable, terms

#: What an account for debts is called when it is not one party's own, and is for trade or friends.
_OF_TRADE = frozenset(terms("ar ap clients customers suppliers vendors trade kunden 客户"))
_OF_FRIENDS = frozenset(
    terms("friends family people personal shared split splitwise iou ious freunde amis amigos 朋友")
)
_ANYONE = _OF_TRADE.union(
    _OF_FRIENDS,
    terms(
        """receivable receivables accounts owed owing due me to from others other loans lent
        reimbursable reimbursement misc payable payables forderungen auslagen verbindlichkeiten
        creances dettes cobrar pagar por debtors creditors current 应收 应付 应收款 应付款"""
    ),
)
#: An account with the entries of so many payees is anybody's, whatever it is called.
_MANY_PAYEES = 3
_NO_PARTYS = ("money", "credit-card", "investments", "property", "vehicle", "loans.mortgage")


@dataclass(frozen=True)
class Open:
    """What a party still owes, or is owed, in one account."""

    account: str
    currency: str
    invoices: Sequence[Invoice]

    @property
    def outstanding(self) -> Decimal:
        """The sum that is open."""
        return sum((invoice.outstanding for invoice in self.invoices), Decimal(0))

    @property
    def is_ours(self) -> bool:
        """Whether the owner owes it."""
        return self.invoices[0].leg.number < 0


def _own_words(account: str) -> set[str]:
    return {*terms(readable(leaf(account) or ""))} - _ANYONE


def _is_named_after(account: str, name: str) -> bool:
    """Assets:Receivable:Moreau is Atelier Moreau's, and Liabilities:AnnaBerg is Anna's."""
    own, wanted = _own_words(account), {*content_terms(name)} - _ANYONE
    is_run_together = name_key(name) == name_key(leaf(account) or "")
    return bool(own and wanted) and (own <= wanted or wanted <= own or is_run_together)


class Debts:
    """Finds the receivables and payables of a party."""

    def __init__(self, chart: Chart, taught: Taught) -> None:
        self._chart, self._taught = chart, taught
        self.receivable, self.payable = self._of_role("receivable"), self._of_role("payable")

    def _of_role(self, role: str) -> NDArray[np.bool_]:
        chart, guessed = self._chart, self._chart.is_debt(role)
        for account, taught in sorted(self._taught.roles.items()):
            guessed[np.isin(chart.accounts, [*chart.books.with_children([account])])] = (
                taught == role
            )
        return guessed

    def _listed(self, mask: NDArray[np.bool_]) -> list[str]:
        return [self._chart.accounts[row] for row in np.flatnonzero(mask)]

    def has_invoice(self, sides: tuple[str, str]) -> bool:
        """Whether an entry with this debit and credit makes something owed."""
        debit, credit = map(self._chart.ids.__getitem__, sides)
        return bool(self.receivable[debit] or self.payable[credit])

    def own(self, name: str, day: date) -> list[str]:
        """The accounts that are named after a party, or were taught as its own."""
        chart = self._chart
        nameless = np.isin(chart.roots, BALANCE_ROOTS) & (chart.being(*_NO_PARTYS) < 0.5)
        accounts = self._listed(
            (self.receivable | self.payable | nameless) & chart.usable(day, None)
        )
        if alias := self._taught.alias(name) if name else None:
            return [account for account in accounts if account in alias.names]
        named = [account for account in accounts if _is_named_after(account, name)]
        return named or [account for account in accounts if self._is_used_by(account, name)]

    def _is_used_by(self, account: str, name: str) -> bool:
        """Whether it is one person's, and its loans have this payee: XiaoLi's have 小李."""
        row, flows = self._chart.ids[account], self._chart.books.under(*FLOW_ROOTS)
        if not (self.receivable[row] or self.payable[row]) or not _own_words(account):
            return False
        entries = (leg.transaction for leg in self._chart.books.legs_in.get(account, ()))
        loans = [one for one in entries if flows.isdisjoint(p.account for p in one.postings)]
        return {name_key(one.payee) for one in loans if one.payee} == {name_key(name)}

    def is_claim(self, account: str) -> bool:
        """Whether it is owed to someone who has paid several shops for the owner."""
        is_owed = self._chart.books.root(account) == "liabilities"
        return is_owed and bool(_own_words(account)) and len(self._payees(account)) >= _MANY_PAYEES

    def _payees(self, account: str) -> set[str]:
        legs = self._chart.books.legs_in.get(account, ())
        return {name_key(leg.transaction.payee or "") for leg in legs} - {""}

    def _is_common(self, account: str, *, is_trade: bool) -> bool:
        """Whether an invoice, or else a debt between people, may go there whoever it is with."""
        if not (_OF_FRIENDS if is_trade else _OF_TRADE).isdisjoint(terms(readable(account))):
            return False
        is_busy = len(self._payees(account)) >= _MANY_PAYEES and not self.is_claim(account)
        return not _own_words(account) or (is_trade and is_busy)

    def account(
        self,
        name: str,
        day: date,
        currency: str | None,
        *,
        is_owed_to_us: bool,
        is_trade: bool = False,
    ) -> str:
        """The party's own account, the one that its entries use, or anybody's. Or MissingError."""
        chart, role = self._chart, self.receivable if is_owed_to_us else self.payable
        accounts = self._listed(role & chart.usable(day, currency))
        own = [one for one in self.own(name, day) if chart.takes(one, day, currency)]
        used = [one for one in accounts if name_key(name) in self._payees(one)]
        used = [one for one in used if self._is_common(one, is_trade=is_trade) or is_trade]
        leaves = {*accounts} - {*map(parent, accounts)}
        common = sorted(one for one in leaves if self._is_common(one, is_trade=is_trade))
        # One that the owner gave the role is anybody's too.
        common = common or [
            one for one in accounts if one in self._taught.roles and not accounts[1:]
        ]
        fitting = [one for one in own if one in accounts] or own or used or common
        if len(fitting) == 1:
            return fitting[0]
        whose = "what you are owed" if is_owed_to_us else "what you owe"
        if not accounts and not fitting:
            question = f"The ledger has no account for {whose}. Open one, or name the one to use."
            raise MissingError(need_debt(question))
        raise MissingError(need_debt(f"Which account holds {whose}?", fitting or accounts))

    def still_open(self, name: str, references: Sequence[str], day: date) -> list[Open]:
        """A party's unpaid invoices and loans, and any that has one of these numbers."""
        chart = self._chart
        # A bank's loan is no invoice: its instalments carry interest.
        is_loan = (chart.roots == "liabilities") & (chart.being("loans") > 0.5) & ~self.payable
        own = [account for account in self.own(name, day) if not is_loan[chart.ids[account]]]
        accounts = self._listed(self.receivable | self.payable)
        expenses, claims = chart.books.under("expenses"), {*filter(self.is_claim, accounts)}
        found: dict[tuple[str, str], list[Invoice]] = {}
        for invoice in settlements(chart.books, {*accounts, *own}, day).invoices:
            leg, entry = invoice.leg, invoice.leg.transaction
            # On a friend's share of a dinner or a member's claim, the payee is the shop.
            is_share = leg.number > 0 and any(p.account in expenses for p in entry.postings)
            payee = None if is_share or leg.account in claims else entry.payee
            is_theirs = leg.account in own or (name and name_key(payee or "") == name_key(name))
            if invoice.outstanding and (is_theirs or (not name and is_quoted(invoice, references))):
                found.setdefault((leg.account, leg.currency), []).append(invoice)
        return [Open(*key, invoices) for key, invoices in found.items()]


def is_quoted(invoice: Invoice, references: Sequence[str]) -> bool:
    """Whether one of these is its number, or the end of its link."""
    names = [*(invoice.leg.transaction.links or ()), invoice.number or ""]
    wanted = [own for own in map(terms, references) if own]
    return any(terms(name)[-len(own) :] == own for name in names for own in wanted)
