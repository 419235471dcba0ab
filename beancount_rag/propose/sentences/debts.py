"""The accounts for what is owed: whose each is, and which of a party's invoices are open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import numpy as np
from beancount.core.account import leaf
from numpy.typing import NDArray

from beancount_rag.history.chart import Chart
from beancount_rag.history.settlements import Invoice, settlements
from beancount_rag.history.taught import Taught
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.sentences.replies import need_debt
from beancount_rag.text.name_words import name_key
from beancount_rag.text.words import content_terms, readable, terms

#: What an account for debts is called when it is not one party's own.
_ANYONE = frozenset(
    terms(
        """receivable receivables accounts owed owing due me to from friends family others other
        people personal shared split splitwise iou ious loans lent reimbursable reimbursement misc
        payable payables ar ap clients customers suppliers vendors trade forderungen auslagen
        verbindlichkeiten freunde creances dettes amis cobrar pagar por amigos debtors creditors
        current 应收 应付 应收款 应付款 朋友"""
    )
)
_NO_PARTYS = ("money", "credit-card", "investments", "property", "vehicle", "loans.mortgage")


@dataclass(frozen=True)
class Open:
    """What a party still owes, or is owed, in one account."""

    account: str
    currency: str
    invoices: Sequence[Invoice]

    @property
    def outstanding(self) -> Decimal:
        return sum((invoice.outstanding for invoice in self.invoices), Decimal(0))


class Debts:
    def __init__(self, chart: Chart, taught: Taught) -> None:
        self._chart, self._taught = chart, taught
        self.receivable, self.payable = self._of_role("receivable"), self._of_role("payable")

    def _of_role(self, role: str) -> NDArray[np.bool_]:
        chart, guessed = self._chart, self._chart.is_debt(role)
        for parent in sorted(self._taught.roles, key=len):
            below = np.isin(chart.accounts, [*chart.books.with_children([parent])])
            guessed[below] = self._taught.roles[parent] == role
        return guessed

    def own(self, name: str, day: date) -> list[str]:
        """The accounts that are named after a party, or were taught as its own."""
        chart, wanted = self._chart, {*content_terms(name)} - _ANYONE
        is_debt = self.receivable | self.payable
        fitting = is_debt | (~chart.is_flow & (chart.roots != "equity") & (chart.being(*_NO_PARTYS) < 0.5))
        accounts = [chart.accounts[row] for row in np.flatnonzero(fitting & chart.usable(day, None))]
        if alias := self._taught.alias(name) if name else None:
            return [account for account in accounts if account in alias.names]
        words = {a: {*terms(readable(leaf(a) or ""))} - _ANYONE for a in accounts}
        return [
            account
            for account, own in words.items()
            if own and wanted and (own <= wanted or wanted <= own or name_key(name) == name_key(readable(leaf(account) or "")))
        ]

    def account(self, name: str, day: date, currency: str | None, *, is_owed_to_us: bool) -> str:
        """The party's own account, the one that its entries use, or anybody's. Or MissingError."""
        chart, role = self._chart, self.receivable if is_owed_to_us else self.payable
        accounts = [chart.accounts[row] for row in np.flatnonzero(role & chart.usable(day, currency))]
        own = [one for one in self.own(name, day) if chart.takes(one, day, currency)]
        used = [
            account
            for account in accounts
            if name and any(name_key(leg.transaction.payee or "") == name_key(name) for leg in chart.books.legs_in.get(account, ()))
        ]
        common = [one for one in accounts if {*terms(readable(leaf(one) or ""))} <= _ANYONE]
        common = [one for one in common if not any(a.startswith(f"{one}:") for a in accounts)]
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
        chart, own = self._chart, self.own(name, day)
        accounts = [chart.accounts[row] for row in np.flatnonzero(self.receivable | self.payable)]
        found: dict[tuple[str, str], list[Invoice]] = {}
        for invoice in settlements(chart.books, {*accounts, *own}, day).invoices:
            leg, payee = invoice.leg, invoice.leg.transaction.payee
            is_theirs = leg.account in own or (name and name_key(payee or "") == name_key(name))
            if invoice.outstanding and (is_theirs or (not name and is_quoted(invoice, references))):
                found.setdefault((leg.account, leg.currency), []).append(invoice)
        return [Open(*key, invoices) for key, invoices in found.items()]


def is_quoted(invoice: Invoice, references: Sequence[str]) -> bool:
    """Whether one of these is its number, or the end of its link."""
    names = [*(invoice.leg.transaction.links or ()), invoice.number or ""]
    wanted = [own for own in map(terms, references) if own]
    return any(terms(name)[-len(own) :] == own for name in names for own in wanted)
