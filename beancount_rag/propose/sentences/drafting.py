"""Makes an entry of a statement, and fills what it leaves out from the precedents."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

import numpy as np
from beancount.core import data

from beancount_rag.errors import DraftError
from beancount_rag.history.accounts.prediction import AccountPredictor, Guess
from beancount_rag.history.duplicates.originals import Originals
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.models.scorer import Scorer
from beancount_rag.propose import habits
from beancount_rag.propose.checking import Checker
from beancount_rag.propose.draft import SURE, Draft, MissingError, Need, no_draft
from beancount_rag.propose.judging import Case, in_usual_order, judged, postings_of
from beancount_rag.propose.sentences import amounts
from beancount_rag.propose.sentences.figures import need_amount
from beancount_rag.propose.sentences.marks import PAID_FROM
from beancount_rag.propose.sentences.purposes import Purposes
from beancount_rag.propose.sentences.shares import debt_account
from beancount_rag.propose.sentences.statement import Reader, Statement
from beancount_rag.propose.sentences.telling import MAX_SENTENCE
from beancount_rag.propose.splits import Legs, split
from beancount_rag.text.normalise import normalise
from beancount_rag.text.words import content_terms

_EXAMPLE = "“paid Lyft 12.40 from checking yesterday”"


@dataclass(frozen=True)
class _Payment:
    wallet: str
    #: Negative where money leaves the wallet.
    number: Decimal
    currency: str


class Drafter:
    def __init__(
        self, predictor: AccountPredictor, scorer: Scorer, checker: Checker, min_use: int
    ) -> None:
        self._predictor, self._chart = predictor, predictor.chart
        self._reader, self._purposes = Reader(predictor), Purposes(predictor, scorer)
        self._checker, self._min_use = checker, min_use

    def draft(self, sentence: str, today: date) -> Draft:
        if len(sentence) > MAX_SENTENCE:
            length = len(sentence)
            return no_draft(f"The sentence has {length:,} characters. The limit is {MAX_SENTENCE}.")
        text, case = normalise(sentence), Case()
        if not any(character.isalnum() for character in text):
            return no_draft(f"The sentence is empty. Try {_EXAMPLE}.")
        if text.endswith("?"):
            case.doubts.append("It reads like a question.")
        try:
            entry = self._entry(self._purposes.directed(self._reader.read(text, today, case)), case)
        except MissingError as error:
            return no_draft(error.need.question, [error.need], case.cited)
        except DraftError as error:
            return no_draft(str(error))
        if original := Originals(self._chart.books).originals([entry])[0]:
            case.note_duplicate(original)
        return judged(entry, case, self._checker, self._min_use)

    def _entry(self, said: Statement, case: Case) -> data.Transaction:
        books, figures = self._chart.books, said.figures
        lots = books.held_at_cost.intersection(f"{said.payee} {said.narration}".split())
        if lots and (said.verb == "bought" or "shares" in said.narration):
            raise DraftError(f"{min(lots)} is held at cost, and trades are not drafted.")
        is_exchange = len(figures) == 2 and len({f.currency for f in figures} - {None}) == 2
        # In "lunch 14 EUR and taxi 20 USD" the one amount is not what the other came to.
        is_exchange = is_exchange and not (said.items and all(map(content_terms, said.items)))
        if len(figures) > 1 and not is_exchange and not (said.items and all(said.items)):
            raise MissingError(need_amount("It names several amounts. Which was paid?", figures))
        if any(not figure.number for figure in figures):
            raise MissingError(need_amount("The amount is zero. How much was it?"))
        is_itemised = len(figures) > 1 and not is_exchange
        first = self._item(said, 0) if is_itemised else said
        guess, outgoing = self._purposes.find(first, case)
        if said.subject.istitle() and outgoing and not guess.own:
            case.doubts.append(f"It may mean that {said.subject} paid, not that you did.")
        usual = None if figures else amounts.usual(guess, said, self._chart, case)
        stated = [figure.currency for figure in figures if figure.currency]
        if is_exchange:  # the wallet's side is the one in the books' own currency
            stated.sort(key=lambda name: name == books.currency)
        wallet, currency = self._wallet(said, guess, stated[-1] if stated else None, case)
        own = [figure for figure in figures if figure.currency in (None, currency)]
        if is_itemised and len(own) < len(figures):
            raise MissingError(need_amount("Its amounts are in several currencies. What was paid?"))
        total = amounts.as_usual(sum((f.number for f in own), Decimal(0)), currency, books)
        if usual and usual[1] != currency:
            question = f"It is usually {usual[0]} {usual[1]}. How much was it in {currency}?"
            raise MissingError(need_amount(question))
        size = usual[0] if usual else amounts.net_of(total, guess, said, self._chart)
        payment = _Payment(wallet, -size if outgoing else size, currency)
        if is_itemised:
            rest = self._itemised(said, guess, payment, case)
        else:
            rest = self._rest(said, guess, payment, case)
        postings = postings_of(rest | {(wallet, currency): payment.number})
        if is_exchange:
            foreign = next(figure for figure in figures if figure not in own)
            postings = amounts.exchanged(postings, foreign, books, case)
        return self._transaction(said, guess, postings)

    def _transaction(
        self, said: Statement, guess: Guess, postings: list[data.Posting]
    ) -> data.Transaction:
        payee, narration = said.payee, said.narration
        if guess.own and not payee and not said.items:
            payee = habits.sole_payee(guess.own)
        # "Salary" says no more than the account does, and the ledger's word for it is "Payroll".
        is_redundant = not said.payee and guess.own and len(narration.split()) == 1
        if not narration or is_redundant or not self._reader.parties.has_payees:
            usual = habits.usual_narration(guess.own, said.day)
            narration = usual if usual and len(narration.split()) < 2 else narration
        if not said.marks.quoted and habits.capitalises(guess.others):
            narration = narration[:1].upper() + narration[1:]
        tags = said.marks.tags | habits.usual_tags(self._predictor, guess.own, said.day)
        return data.Transaction(
            data.new_metadata("<draft>", 0),
            said.day,
            "*",
            payee or None,
            narration,
            frozenset(tags),
            frozenset(said.marks.links),
            in_usual_order(postings, guess),
        )

    def _wallet(
        self, said: Statement, guess: Guess, currency: str | None, case: Case
    ) -> tuple[str, str]:
        """The account that paid or received, and the currency."""
        chart, day, named = self._chart, said.day, said.wallet
        if said.verb == "owing":
            name = f"{said.payee} {said.narration}"
            owed = said.marks.accounts.get("owed-on")
            wallet = owed or debt_account(chart, "payable", name, day, currency)
            return wallet, currency or amounts.currency_of(wallet, guess, day, chart)
        if named and named.said in chart.ids:
            return named.said, currency or amounts.currency_of(named.said, guess, day, chart)
        allowed = chart.usable(day, currency, [guess.account])
        if said.verb != "billed" and not named:
            allowed &= ~chart.is_debt("receivable")
        if currency:
            holding = allowed & np.array([currency in chart.held_in(a) for a in chart.accounts])
            allowed = holding if named is None else allowed
        every = habits.usual_wallets(self._predictor, guess, day, allowed)
        some = every
        if named:
            some = habits.usual_wallets(self._predictor, guess, day, allowed & named.accounts)
        home = chart.books.currency
        if not some and currency not in (None, home) and (named is None or named.accounts.any()):
            payer = f"“{named.said}” does not hold" if named else "No account holds"
            question = f"{payer} {currency}. What did it come to in {home}?"
            raise MissingError(replace(need_amount(question), wording=f", amount {{}} {home}"))
        question = "Which account was it paid from or into?"
        if not some:
            lead = f"No account called “{named.said}”" if named else "No account"
            question = f"{lead} is open on {day}. {question}"
            raise MissingError(Need("paid-from", question, [a for a, _ in every], PAID_FROM))
        wallet, chance = some[0]
        case.chance *= chance
        if chance < SURE or case.chance < SURE <= case.chance / chance:
            choices = [account for account, share in some if share > 0.01]
            case.needs.append(Need("paid-from", question, choices, PAID_FROM))
        currency = currency or amounts.currency_of(wallet, guess, day, chart)
        if chart.held_in(wallet) and currency not in chart.held_in(wallet):
            case.doubts.append(f"{wallet} has never held {currency}.")
        return wallet, currency

    def _rest(self, said: Statement, guess: Guess, payment: _Payment, case: Case) -> Legs:
        """Every posting but the wallet's."""
        wallet, number, currency = payment.wallet, payment.number, payment.currency
        if said.share is None or not self._chart.is_flow[self._chart.ids[guess.account]]:
            query = PartialEntry(said.day, said.payee, said.narration, wallet, number, currency)
            copied = split(guess, query, self._predictor)
            case.weigh_split(copied)
            return copied.legs
        if said.share.currency not in (None, currency):
            raise DraftError(f"It was paid in {currency}: give the part that is owed in that too.")
        owed = amounts.as_usual(said.share.of(abs(number)), currency, self._chart.books)
        if not 0 < owed <= abs(number) or number > 0:
            raise MissingError(
                need_amount("The part that is owed must be a part of what you paid.")
            )
        debt = said.marks.accounts.get("owed-on") or debt_account(
            self._chart, "receivable", said.share.debtor, said.day, currency, owed
        )
        legs = {(guess.account, currency): -number - owed, (debt, currency): owed}
        return {key: part for key, part in legs.items() if part}

    @staticmethod
    def _item(said: Statement, place: int) -> Statement:
        """Without the merchant, whose usual account would drown out the item's own words."""
        narration, figures = said.items[place], said.figures[place : place + 1]
        return replace(said, payee="", narration=narration, figures=figures, anonymous=True)

    def _itemised(self, said: Statement, first: Guess, payment: _Payment, case: Case) -> Legs:
        legs: Legs = {}
        if said.share:
            case.doubts.append("The part that is owed was left out: it has several items.")
        if said.is_refund:
            case.doubts.append("Every item is taken to be refunded.")
        for place, figure in enumerate(said.figures):
            guess = self._purposes.find(self._item(said, place), case)[0] if place else first
            part = amounts.as_usual(figure.number, payment.currency, self._chart.books)
            key = guess.account, payment.currency
            legs[key] = legs.get(key, 0) + part.copy_sign(-payment.number)
        return legs
