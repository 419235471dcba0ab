"""Finds what a payment was for, and which way it ran."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from beancount_rag.history.accounts.prediction import Guess
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.propose import habits
from beancount_rag.propose.judging import Case, citations
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.linking import Linkers, Side
from beancount_rag.propose.sentences.parties import Party
from beancount_rag.propose.sentences.replies import item_key
from beancount_rag.propose.sentences.settling import loan_account, settled
from beancount_rag.propose.sentences.statement import OUTGOING, Figure, Item, Statement

#: From this chance, one of several things under one price belongs elsewhere.
_ELSEWHERE = 0.8


class Sides:
    """Finds the side of one payment that is not the wallet's."""

    def __init__(self, said: Statement, party: Party, linkers: Linkers, case: Case) -> None:
        self._said, self._party, self._linkers, self._case = said, party, linkers, case
        self._chart, self._books = linkers.chart, linkers.books

    def _query(self, item: Item, outgoing: bool | None) -> PartialEntry:
        said, name, wallets = self._said, self._party.name, self._linkers.wallets
        words = said.source or said.target
        named = np.flatnonzero(wallets.meant(words) if words else [])
        is_pay = said.kind == "received" and not name and bool(cues(said.text, "wages"))
        return PartialEntry(
            said.day,
            name,
            f"{said.asset} {item.words}".strip() or "salary" * is_pay,
            self._chart.accounts[named[0]] if len(named) == 1 else None,
            item.price.number if item.price else None,
            outgoing=outgoing,
            anonymous=self._linkers.parties.has_payees and not name,
        )

    def _unfit(self) -> set[str]:
        """Such as an account for days of leave, or for the dividends of another fund."""
        chart, books, said = self._chart, self._books, self._said
        money = {*filter(books.is_money, books.commodities)} - books.held_at_cost
        money |= {said.currency or books.currency, books.currency}
        unfit = {a for a in chart.accounts if money.isdisjoint(chart.held_in(a) or money)}
        if said.kind == "billed":
            unfit |= books.under("liabilities")
        if said.what and said.kind == "spent":  # a debt that it settles would have been found
            unfit |= self._linkers.debts.claims
        if said.what:  # a thing that is named is no wallet
            wallets = self._linkers.wallets.paying & (chart.roots == "assets")
            unfit |= {chart.accounts[row] for row in np.flatnonzero(wallets)}
        if not self._party.is_known:
            unfit |= self._linkers.purposes.for_trips(said.text, said.day)
        if said.kind == "invoiced":
            unfit |= {*chart.accounts} - books.under("income")
        words = f"{said.asset} {said.who} {said.what}".upper().split()
        if named := books.held_at_cost & {*words, self._linkers.commodity(said.asset)}:
            others = books.held_at_cost - named
            unfit |= {a for a in books.under("income") if not others.isdisjoint(a.split(":"))}
        return unfit

    def _is_the_usual(self, guess: Guess, price: Figure | None) -> bool:
        """Whether "the rent" or "salary" means the one payment that recurs in this account."""
        is_other = self._party.name and not self._party.is_in(guess.account)
        if is_other or guess.chance < 0.5 or not habits.is_regular(guess.others):
            return False
        sizes = [precedent.size for precedent in guess.others[:6]]
        is_expense = self._books.root(guess.account) == "expenses"
        return not (price and is_expense) or min(sizes) * 3 <= price.number * 4 <= max(sizes) * 5

    def _guessed(self, item: Item, query: PartialEntry, name: str) -> Guess:
        purposes, alone = self._linkers.purposes, replace(query, payee="", anonymous=True)
        if name:  # the merchant's usual account would drown out the item's own words
            return purposes.guessed(alone, Party(), "", self._unfit(), self._case, name)
        note = " ".join(self._said.notes)
        text = "" if self._said.has_asides else self._said.text.replace(self._said.who, "", 1)
        guess = purposes.guessed(query, self._party, note, self._unfit(), self._case, text=text)
        for what in item.what if item.what[1:] else ():
            own = purposes.ranking(replace(alone, narration=what), ()).guesses
            if any(one.account != guess.account and one.chance > _ELSEWHERE for one in own):
                self._case.doubts.append(f"“{what}” may belong in another account than the rest.")
        return guess

    def _of_item(self, item: Item, outgoing: bool | None) -> Guess:
        said, purposes = self._said, self._linkers.purposes
        query, name = self._query(item, outgoing), item.words if said.items[1:] else ""
        reply = said.accounts.get(item_key(name)) or said.accounts.get("")
        stated = purposes.stated(reply, name) if reply else None
        if account := stated or purposes.taught_account([item.words, self._party.name]):
            guess = purposes.chosen(query, account, self._case)
        else:
            guess = self._guessed(item, query, name)
        is_usual = not guess.own and self._is_the_usual(guess, item.price)
        return replace(guess, own=guess.others) if is_usual else guess

    def _is_recipient(self) -> bool:
        """As the food bank is in "donation 100 to the food bank"."""
        said = self._said
        after_sum = (end for _, end in cues(said.text, "to") if re.search(r"\d", said.text[:end]))
        ends = (said.text[end:].lstrip() for end in after_sum)
        is_open = said.who and said.kind in ("noted", "received") and not cues(said.text, "sold")
        return bool(is_open) and any(rest.startswith(said.who) for rest in ends)

    def _notice_odd(self, guess: Guess, is_outgoing: bool, is_refund: bool) -> None:
        """Money that runs against its account's nature, or settles what nobody owes."""
        account, debts = guess.account, self._linkers.debts
        is_against = self._books.root(account) == ("income" if is_outgoing else "expenses")
        has_precedent = any((one.debit == account) == is_outgoing for one in guess.own)
        if is_against and not (is_refund or has_precedent):
            self._case.doubts.append(f"Money seldom goes this way in {account}.")
        elif is_refund and not cues(self._said.text, "back"):
            self._case.doubts.append("It is taken for a refund, though no word says so.")
        elif self._said.kind == "noted" and cues(self._said.text, "refund"):
            self._case.doubts.append("It may be a refund.")
        if (debts.payable if is_outgoing else debts.receivable)[self._chart.ids[account]]:
            self._case.doubts.append(f"Nothing of this party's is open in {account}.")
        elif is_refund and debts.payable[self._chart.ids[account]]:
            self._case.doubts.append("It may be a credit note, with no money paid.")
        elif not (is_outgoing or is_refund) and self._is_recipient():
            self._case.doubts.append(f"The money may have gone to “{self._said.who}”.")
        meant = self._chart.being("tax-refund", "cashback", "other-income")[
            self._chart.ids[account]
        ]
        if is_refund and self._books.root(account) == "income" and meant < 0.5:
            self._case.doubts.append(f"A refund is no income of the kind in {account}.")

    def _notice_debtor(self, guess: Guess) -> None:
        """What is bought for someone who has a receivable may be owed, unless it is a gift."""
        said, debts, ids = self._said, self._linkers.debts, self._chart.ids
        for name in re.findall(r"\b(?:for|für) (\w+)(?:$|[,.])", said.text):
            is_debtor = any(debts.receivable[ids[one]] for one in debts.own(name, said.day))
            if is_debtor and self._chart.being("gifts")[ids[guess.account]] < 0.5:
                self._case.doubts.append(f"It does not say whether {name} owes it.")

    def _of_debt(self) -> Side | None:
        said, party, purposes, case = self._said, self._party, self._linkers.purposes, self._case
        if found := settled(said, party.name, party.earlier, self._linkers.debts, case):
            debt, invoices = found
            guess = purposes.named(self._query(said.items[0], debt.is_ours), debt.account)
            case.cited += citations(guess)
            return Side([guess], debt.is_ours, debt, invoices)
        if account := loan_account(said, party.name, party.earlier, self._linkers, case):
            guess = purposes.named(self._query(said.items[0], OUTGOING[said.kind]), account)
            return Side([guess] * len(said.items), OUTGOING[said.kind])
        return None

    def _runs_out(self, guess: Guess) -> bool:
        """Where the sentence does not say: as the account's nature or its latest entry has it."""
        model = [*guess.own, *guess.others][:1]
        if self._chart.is_flow[self._chart.ids[guess.account]] or not model:
            return self._books.root(guess.account) != "income"
        ways = {one.debit == guess.account for one in (guess.own or guess.others)[:6]}
        if len(ways) > 1:
            self._case.doubts.append("It does not say which way the money went.")
        return model[0].debit == guess.account

    def found(self) -> Side:
        """The debt that it settles, or else each item's account. Raises MissingError."""
        said, earlier = self._said, self._party.earlier
        if not said.accounts.get("") and (side := self._of_debt()):
            return side
        way = True if said.kind == "borrowed" else OUTGOING.get(said.kind)
        roots = {self._books.root(side) for one in earlier for side in (one.debit, one.credit)}
        is_shop = "expenses" in roots and "income" not in roots and not said.what
        is_refund = said.kind in ("refund", "collected") or (said.kind == "received" and is_shop)
        # A refund belongs where the purchase does.
        guesses = [self._of_item(item, is_refund or way) for item in said.items]
        is_outgoing = self._runs_out(guesses[0]) if way is None else way
        for guess in () if said.accounts else guesses:
            self._notice_odd(guess, is_outgoing, is_refund)
        if is_outgoing and not (said.share or said.accounts):
            self._notice_debtor(guesses[0])
        return Side(guesses, is_outgoing)
