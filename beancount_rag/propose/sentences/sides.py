"""Finds what a payment was for: an account for each item, or the debt that it settles."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from beancount_rag.history.accounts.prediction import Guess
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.history.settlements import Invoice
from beancount_rag.propose import habits
from beancount_rag.propose.judging import Case, citations
from beancount_rag.propose.sentences.debts import Open, is_quoted
from beancount_rag.propose.sentences.linking import Linkers
from beancount_rag.propose.sentences.parties import Party
from beancount_rag.propose.sentences.replies import item_key, need_account
from beancount_rag.propose.sentences.statement import LOANS, OUTGOING, Figure, Item, Statement
from beancount_rag.propose.sentences.sums import times
from beancount_rag.propose.sentences.trades import commodity_named
from beancount_rag.text.name_words import name_key, search_terms


@dataclass(frozen=True)
class Side:
    """The side of a payment that is not the wallet's."""

    #: For each item.
    guesses: list[Guess]
    is_outgoing: bool
    #: What is open, if it settles a debt, and the one invoice that it is for.
    debt: Open | None = None
    invoice: Invoice | None = None


class Sides:
    def __init__(self, said: Statement, party: Party, ledger: Linkers, case: Case) -> None:
        self._said, self._party, self._ledger, self._case = said, party, ledger, case
        self._chart, self._books = ledger.chart, ledger.books
        precedents = ledger.predictor.precedents
        rows = precedents.by_key.get(name_key(party.name), ()) if party.is_known else ()
        self._earlier = [precedents.all[row] for row in rows]

    def _query(self, item: Item, outgoing: bool | None) -> PartialEntry:
        said, name, has_payees = self._said, self._party.name, self._ledger.parties.has_payees
        named = np.flatnonzero(self._ledger.wallets.meant(own)) if (own := said.source or said.target) else []
        what = f"{said.asset} {item.words}".strip()
        return PartialEntry(
            said.day,
            name,
            what or "salary" * (said.kind == "received" and not name and not said.notes),  # "got paid"
            self._chart.accounts[named[0]] if len(named) == 1 else None,
            item.price.number if item.price else None,
            outgoing=outgoing,
            anonymous=has_payees and not name,
        )

    def _unfit(self) -> set[str]:
        """Such as an account for days of leave, or for the dividends of another fund."""
        chart, books, said = self._chart, self._books, self._said
        held = ((a, chart.held_in(a)) for a in chart.accounts)
        unfit = {a for a, own in held if own and not any(c == said.currency or books.is_money(c) for c in own)}
        if said.kind == "invoiced":
            unfit |= {*chart.accounts} - books.under("income")
        if ticker := next((word for word in f"{said.asset} {said.who} {said.what}".upper().split() if word in books.held_at_cost), None) or commodity_named(said.asset, self._ledger.commodities):
            others = {*self._ledger.commodities.names} - {ticker}
            unfit |= {a for a in chart.accounts if others.intersection(a.split(":")) and chart.is_flow[chart.ids[a]]}
        return unfit

    def _settling(self) -> Side | None:
        """The party's open debt, if money runs the way that settles it."""
        said, item, name = self._said, self._said.items[0], self._party.name
        if said.kind in ("invoiced", "billed", "lent", "borrowed") or said.items[1:] or said.share:
            return None
        owing = [
            debt
            for debt in self._ledger.debts.still_open(name, said.references, said.day)
            if OUTGOING.get(said.kind) in (None, debt.invoices[0].leg.number < 0)
        ]
        price = item.price and times(item.price.number, item.count if item.each and item.count else 1)
        owing.sort(key=lambda debt: all(price != one.outstanding for one in debt.invoices))
        if not owing:
            return None
        debt, is_outgoing = owing[0], owing[0].invoices[0].leg.number < 0
        quoted = [one for one in debt.invoices if is_quoted(one, said.references)]
        exact = [one for one in debt.invoices if one.outstanding == price]
        fitting = quoted or exact or (debt.invoices if not debt.invoices[1:] else [])
        is_exact = bool(quoted or exact) or price == debt.outstanding
        told = {term for one in debt.invoices for term in search_terms(one.leg.transaction.narration or "")}
        is_other = not search_terms(item.words) <= told and said.kind not in LOANS
        if not is_exact and (said.kind == "noted" or is_other or (price or 0) > debt.outstanding):
            if not self._is_always_owed(debt.account):
                self._case.doubts.append(f"{debt.outstanding} {debt.currency} is open in {debt.account}, and this may settle it.")
                return None
            self._case.doubts.append(f"It is taken to settle {debt.account}, where {debt.outstanding} {debt.currency} is open.")
        guess = self._ledger.purposes.named(self._query(item, is_outgoing), debt.account)
        self._case.reason = f"{debt.outstanding} {debt.currency} is open in {debt.account}."
        self._case.cited += citations(guess)
        return Side([guess], is_outgoing, debt, fitting[0] if fitting else None)

    def _is_always_owed(self, account: str) -> bool:
        return all(any(own == account for own, _ in one.legs) for one in self._earlier[-6:])

    def _loan(self) -> Side | None:
        said, debts, name = self._said, self._ledger.debts, self._party.name
        is_shop = any(self._books.root(one.debit) == "expenses" for one in self._earlier)
        if said.kind not in LOANS or (said.kind == "borrowed" and said.what):
            return None
        if said.kind == "collected" and is_shop and not debts.own(name, said.day):
            return None  # a refund
        is_owed_to_us = said.kind in ("lent", "collected")
        account = said.owed_on and self._ledger.purposes.stated(said.owed_on)
        account = account or debts.account(name, said.day, said.currency, is_owed_to_us=is_owed_to_us)
        if said.kind in ("collected", "repaid"):
            balance = sum(leg.number for leg in self._books.legs_in.get(account, ()))
            if (balance <= 0) if is_owed_to_us else (balance >= 0):
                self._case.doubts.append(f"Nothing is open in {account}.")
        guess = self._ledger.purposes.named(self._query(said.items[0], OUTGOING[said.kind]), account)
        self._case.reason = f"What is owed is kept in {account}."
        return Side([guess] * len(said.items), OUTGOING[said.kind])

    def _of_item(self, item: Item, outgoing: bool | None) -> Guess:
        said, purposes, party = self._said, self._ledger.purposes, self._party
        query, name = self._query(item, outgoing), item.words if said.items[1:] else ""
        if reply := said.accounts.get(item_key(name)) or said.accounts.get(""):
            return purposes.chosen(query, purposes.stated(reply, name), self._case)
        if account := purposes.taught_account([item.words, said.who]):
            return purposes.chosen(query, account, self._case)
        if name:  # the merchant's usual account would drown out the item's own words
            query, party = replace(query, payee="", anonymous=True), Party()
        note = "" if name else " ".join(said.notes)
        guess = purposes.guessed(query, party, note, self._unfit(), self._case, name)
        for what in item.what if item.what[1:] else ():
            alone = purposes.ranking(replace(query, payee="", narration=what, anonymous=True), ())
            if any(one.account != guess.account and one.chance > 0.8 for one in alone.guesses):
                self._case.doubts.append(f"“{what}” may belong in another account than the rest.")
        return replace(guess, own=guess.others) if self._is_the_usual(guess, item.price) else guess

    def _is_the_usual(self, guess: Guess, price: Figure | None) -> bool:
        """Whether "the rent" or "salary" means the one payment that recurs in this account."""
        if guess.own or self._party.name or guess.chance < 0.5 or not habits.is_regular(guess.others):
            return False
        sizes = [precedent.size for precedent in guess.others[:6]]
        is_expense = self._books.root(guess.account) == "expenses"
        return not (price and is_expense) or min(sizes) * 3 <= price.number * 4 <= max(sizes) * 5

    def _check_way(self, guess: Guess, is_outgoing: bool, is_refund: bool) -> None:
        account, root = guess.account, self._books.root(guess.account)
        alike = [one for one in guess.own if (one.debit == account) == is_outgoing]
        if self._said.accounts:
            return
        if root == ("income" if is_outgoing else "expenses") and not (is_refund or alike):
            self._case.doubts.append(f"Money seldom goes this way in {account}.")
        debts = self._ledger.debts
        is_debt = debts.payable if is_outgoing else debts.receivable
        if is_debt[self._chart.ids[account]]:
            self._case.doubts.append(f"Nothing of this party's is open in {account}.")
        if is_refund and root == "income" and not any("refund" in search_terms(f"{account} {one.entry.narration}".replace(":", " ")) for one in guess.others[:9] or [None] if one):
            self._case.needs.append(need_account("Which account does the refund belong in?", [account]))

    def found(self) -> Side:
        """Raises MissingError."""
        said = self._said
        if not said.accounts.get("") and (side := self._settling() or self._loan()):
            return side
        is_outgoing = True if said.kind == "borrowed" else OUTGOING.get(said.kind)
        roots = {self._books.root(account) for one in self._earlier for account in (one.debit, one.credit)}
        is_shop = "expenses" in roots and "income" not in roots and not said.what
        is_refund = said.kind in ("refund", "collected") or (said.kind == "received" and is_shop)
        # A refund belongs where the purchase does.
        guesses = [self._of_item(item, True if is_refund else is_outgoing) for item in said.items]
        first = guesses[0]
        if is_outgoing is None:
            model = [*first.own, *first.others][:1]
            is_flow = self._chart.is_flow[self._chart.ids[first.account]]
            is_income = self._books.root(first.account) == "income"
            is_outgoing = not is_income if is_flow or not model else model[0].debit == first.account
        for guess in guesses:
            self._check_way(guess, is_outgoing, is_refund)
        return Side(guesses, is_outgoing)
