"""The accounts for what is owed: whose each is, and which of a party's invoices are open."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

import numpy as np
from beancount.core.account import leaf, parent
from numpy.typing import NDArray

from beancount_rag.history.chart import Chart
from beancount_rag.history.settlements import Invoice
from beancount_rag.history.taught import Taught
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.invoices import OpenInvoices, is_quoted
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
_OF_CLAIMS = re.compile(r"(?:claim|reimburs|auslage|erstattung|frais|报销|代墊|垫付).*:", re.I)
#: An account with the entries of so many payees is anybody's, whatever it is called.
_MANY_PAYEES = 3
_NO_PARTYS = ("money", "credit-card", "investments", "property", "vehicle", "loans.mortgage")


@dataclass(frozen=True)
class Open:
    """What a party still owes, or is owed, in one account."""

    account: str
    currency: str
    invoices: Sequence[Invoice]
    among: OpenInvoices

    def settled_by(self, references: Sequence[str], paid: Decimal | None) -> list[Invoice]:
        """Those that have one of these numbers, or else those that come to this sum."""
        quoted = [one for one in self.invoices if is_quoted(one, " ".join(references))]
        equal = self.among.by_amount(self.invoices, paid) if paid else None
        return quoted or [invoice for invoice, _ in (equal.parts if equal else ())]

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
        """Whether it is owed to someone who pays shops for the owner."""
        return account in self.claims

    @cached_property
    def claims(self) -> set[str]:
        """The accounts of what is owed to people who pay shops for the owner."""
        chart = self._chart
        is_other = (chart.being(*_NO_PARTYS, "taxes-owed", "funds-held") > 0.5) & ~self.payable
        accounts = filter(_own_words, self._listed((chart.roots == "liabilities") & ~is_other))
        return {a for a in accounts if _OF_CLAIMS.search(a) or len(self._payees(a)) >= _MANY_PAYEES}

    def claims_of(self, word: str, day: date) -> list[str]:
        """The accounts for the claims of people who have this word in their name."""
        named = (one for one in sorted(self.claims) if _own_words(one) & {*terms(word)})
        return [
            account
            for account in named
            if (self.payable[self._chart.ids[account]] or _OF_CLAIMS.search(account))
            and self._chart.takes(account, day, None)
        ]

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
        """A party's unpaid invoices and loans. Without a name, any with one of these numbers."""
        chart = self._chart
        # A bank's loan is no invoice: its instalments carry interest.
        is_loan = (chart.roots == "liabilities") & (chart.being("loans") > 0.5) & ~self.payable
        own = [account for account in self.own(name, day) if not is_loan[chart.ids[account]]]
        accounts = frozenset([*self._listed(self.receivable | self.payable), *own])
        every = chart.books.derived(
            ("open invoices", accounts, day), lambda: OpenInvoices(chart, accounts, day)
        )
        found: dict[tuple[str, str], list[Invoice]] = {}
        for invoice in every.unpaid:
            leg, payee = invoice.leg, name_key(every.payee_of(invoice) or "")
            is_theirs = (
                payee == name_key(name) if name else is_quoted(invoice, " ".join(references))
            )
            if leg.account in own or (is_theirs and not self.is_claim(leg.account)):
                found.setdefault((leg.account, leg.currency), []).append(invoice)
        return [Open(*key, invoices, every) for key, invoices in found.items()]
