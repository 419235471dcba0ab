"""Finds the account that a statement's money went to or came from."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from beancount_rag.history.accounts.prediction import AccountPredictor, Guess
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.models.meanings import Meanings
from beancount_rag.models.scorer import Scorer
from beancount_rag.propose import habits
from beancount_rag.propose.draft import SURE, MissingError, Need
from beancount_rag.propose.judging import Case, citations
from beancount_rag.propose.sentences.marks import BOOKED_TO
from beancount_rag.propose.sentences.shares import debt_account
from beancount_rag.propose.sentences.statement import Named, Statement
from beancount_rag.text.dates.money_words import ISO_CODES
from beancount_rag.text.words import content_terms

#: Below this chance the best account is no better than any other, and none is offered as a draft.
_NO_IDEA = 0.15
_LIKELY = 0.5


@dataclass(frozen=True)
class Purposes:
    predictor: AccountPredictor
    scorer: Scorer

    def directed(self, said: Statement) -> Statement:
        """In "Nordwind paid 1200" the money came in, if Nordwind is someone who pays the owner."""
        precedents, books = self.predictor.precedents, self.predictor.chart.books
        if not said.subject or said.outgoing is not None:
            return said
        rows = precedents.of_merchants(precedents.merchants.match(said.payee).keys)
        is_client = any(books.root(precedents.all[row].credit) == "income" for row in rows)
        return replace(said, outgoing=False) if is_client else said

    def _unfit(self, said: Statement) -> set[str]:
        """Such as an account for days of leave, when the sentence is about money."""
        chart, named = self.predictor.chart, {figure.currency for figure in said.figures}
        money = {*ISO_CODES, chart.books.currency, *named}
        unfit = {
            a for a in chart.accounts if chart.held_in(a) and money.isdisjoint(chart.held_in(a))
        }
        if said.verb == "billed":
            unfit |= set(chart.accounts) - chart.books.under("income")
        return unfit

    def find(self, said: Statement, case: Case) -> tuple[Guess, bool]:
        """The account, and whether money leaves the owner's wallet."""
        chart, figure = self.predictor.chart, said.figures[0] if said.figures else None
        sole = np.flatnonzero(said.wallet.accounts if said.wallet else [])
        is_pay = said.verb == "in" and not said.payee and not said.narration
        query = PartialEntry(
            said.day,
            said.payee,
            "salary" if is_pay and not said.target else said.narration,  # "got paid"
            chart.accounts[sole[0]] if len(sole) == 1 else None,
            figure.number if figure else None,
            tags=frozenset(said.marks.tags),
            # A refund belongs where the purchase does.
            outgoing=None if said.is_refund else said.outgoing,
            anonymous=said.anonymous,
        )
        meanings = self.predictor.meanings([query])[0]
        if account := self._stated(said, query, case):
            guess = self.predictor.named(query, meanings, account)
            case.reason = case.reason or f"The sentence says that it belongs in {account}."
            case.cited += citations(guess)
        else:
            guess = self._guessed(said, query, meanings, case)
        if not guess.own and not said.payee and self._is_the_usual(guess, said):
            guess = replace(guess, own=guess.others)
        if said.outgoing is not None:
            return guess, said.outgoing
        model = [*guess.own, *guess.others][:1]
        if chart.is_flow[chart.ids[guess.account]] or not model or said.target:
            return guess, chart.books.root(guess.account) != "income"
        return guess, model[0].debit == guess.account

    def _is_the_usual(self, guess: Guess, said: Statement) -> bool:
        """Whether "the rent" or "salary" means the one payment that recurs in this account."""
        root = self.predictor.chart.books.root(guess.account)
        # A transfer has a usual form without keeping to a rhythm.
        is_transfer = root in BALANCE_ROOTS and guess.others[2:] and habits.sole_payee(guess.others)
        if guess.chance < _LIKELY or not (is_transfer or habits.is_regular(guess.others)):
            return False
        if not said.figures or root != "expenses":
            return True
        sizes = [precedent.size for precedent in guess.others[:6]]
        return min(sizes) * 3 <= said.figures[0].number * 4 <= max(sizes) * 5

    def _stated(self, said: Statement, query: PartialEntry, case: Case) -> str | None:
        accounts = said.marks.accounts
        if "account" in accounts:
            return accounts["account"]
        if said.verb in ("lent", "repaid") or (said.share and said.share.size == Fraction(1)):
            name = f"{said.share.debtor if said.share else ''} {said.payee} {said.narration}"
            currency = said.figures[0].currency if said.figures else None
            chart = self.predictor.chart
            return accounts.get("owed-on") or debt_account(
                chart, "receivable", name, said.day, currency
            )
        return self._target(said.target, query, case) if said.target else None

    def _target(self, target: Named, query: PartialEntry, case: Case) -> str:
        chart = self.predictor.chart
        at_cost = chart.books.held_at_cost
        allowed = target.accounts & chart.usable(query.day, None, [query.account or ""])
        # Of a broker's accounts, money goes to the one that holds money.
        money = allowed & [set(chart.held_in(a)).isdisjoint(at_cost) for a in chart.accounts]
        allowed = money if money.any() else allowed
        some = habits.usual_wallets(self.predictor, Guess("", 1, [], 0, [], []), query.day, allowed)
        if not some:
            question = f"No account called “{target.said}” is open on {query.day}. Which is meant?"
            raise MissingError(Need("account", question, wording=BOOKED_TO))
        case.chance *= some[0][1]
        if some[0][1] < SURE:
            choices = [account for account, _ in some]
            case.needs.append(Need("account", f"Which is “{target.said}”?", choices, BOOKED_TO))
        return some[0][0]

    def _guessed(
        self, said: Statement, query: PartialEntry, meanings: Meanings, case: Case
    ) -> Guess:
        if not query.payee and not content_terms(query.narration):
            raise MissingError(Need("account", "What was it for?", wording=", for {}"))
        ranking = self.predictor.rank(query, meanings, self.scorer, self._unfit(said))
        if not ranking.guesses:
            raise MissingError(Need("date", f"No account is open on {said.day}.", [], ", dated {}"))
        settling = (self._settled(said, guess, query, meanings) for guess in ranking.guesses)
        if settled := next(filter(None, settling), None):
            case.reason = f"Earlier payments with “{said.payee}” settled {settled.account}."
            case.cited += citations(settled)
            case.chance *= 0.95
            return settled
        best = ranking.guesses[0]
        choices = [guess.account for guess in ranking.guesses if guess.chance > 0.02]
        need = Need("account", "Which account does it belong in?", choices, BOOKED_TO)
        if best.chance < _NO_IDEA and said.figures:
            raise MissingError(need)
        case.weigh_category(ranking, said.payee or said.narration)
        if best.chance < SURE:
            case.needs.append(need)
        return best

    def _settled(
        self, said: Statement, best: Guess, query: PartialEntry, meanings: Meanings
    ) -> Guess | None:
        """Where a client is invoiced or a supplier's bill booked first, paying settles that."""
        if said.verb not in ("in", "out") or said.is_refund or not said.payee or not best.own:
            return None
        chart, latest = self.predictor.chart, best.own[0]
        if not chart.is_flow[chart.ids[best.account]] or best.own_count < 2:
            return None
        sides = set.intersection(*({p.debit, p.credit} for p in best.own[:3]))
        debts = chart.is_debt("receivable") | chart.is_debt("payable")
        for account in (side for side in sides if side != best.account and debts[chart.ids[side]]):
            outgoing = account == latest.credit
            legs = chart.books.legs_in[account]
            is_open = sum(leg.number for leg in legs if leg.date <= said.day)
            turned = replace(query, outgoing=outgoing)
            guess = self.predictor.named(turned, meanings, account)
            if guess.own and is_open and said.outgoing in (None, outgoing):
                return guess
        return None
