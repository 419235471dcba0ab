"""Chooses the account that paid or received, and the currency that it did so in."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

import numpy as np

from beancount_rag.history.accounts.prediction import AccountPredictor, Guess
from beancount_rag.history.chart import Chart
from beancount_rag.ledger.books import FLOW_ROOTS
from beancount_rag.propose import habits
from beancount_rag.propose.draft import SURE, MissingError
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.replies import need_amount, need_wallet
from beancount_rag.propose.sentences.wallets import Mask, Wallets

_USUAL = 0.7
_QUESTION = "Which account was it paid from or into?"
#: Of an account that nothing is known about.
NO_GUESS = Guess("", 1, [], 0, [], [])


def currency_of(wallet: str, guess: Guess, day: date, chart: Chart) -> str:
    """The merchant's usual currency if the wallet holds that, and otherwise the wallet's."""
    held = chart.held_in(wallet)
    wanted = [*(precedent.currency for precedent in guess.own[:1]), chart.books.currency, *held]
    fitting = (c for c in wanted if chart.takes(wallet, day, c) and (c in held or not held))
    return next(fitting, chart.books.currency)


def holding(currency: str, chart: Chart) -> Mask:
    """The accounts that have held a currency or are opened for it. A new one holds the usual."""
    held = (chart.held_in(account) or [chart.books.currency] for account in chart.accounts)
    return np.array([currency in own for own in held])


class Paying:
    """Chooses the account that paid or received."""

    def __init__(self, predictor: AccountPredictor, wallets: Wallets) -> None:
        self._predictor, self._chart, self._wallets = predictor, predictor.chart, wallets

    def usual(self, guess: Guess, day: date, allowed: Mask) -> list[tuple[str, float]]:
        """The usual wallets, best first. A broker's money is in the account without lots."""
        books = self._chart.books
        money = [
            not held or any(books.is_money(c) and c not in books.held_at_cost for c in held)
            for held in map(self._chart.held_in, self._chart.accounts)
        ]
        return habits.usual_wallets(self._predictor, guess, day, allowed & money)

    def _constancy(self, count: int) -> float:
        """How often a party that was paid from one account `count` times was so the next time."""
        precedents, flows = self._predictor.precedents, self._chart.books.under(*FLOW_ROOTS)
        kept = []
        for rows in precedents.by_key.values():
            own = (precedents.all[row] for row in rows[: count + 1])
            *earlier, last = ({one.debit, one.credit} - flows for one in own)
            if len(earlier) == count and all(sides == earlier[0] for sides in earlier):
                kept.append(last == earlier[0])
        return (sum(kept) + 1) / (len(kept) + 2)

    def wallet(
        self,
        guess: Guess,
        said: Sequence[str],
        currency: str | None,
        day: date,
        case: Case,
        among: Mask | None = None,
    ) -> str:
        """The account that is `said`, or else the usual one `among` these. Raises MissingError."""
        chart, words = self._chart, " ".join(said)
        usable = chart.usable(day, None, [guess.account])
        allowed = usable & (self._wallets.no_debts if among is None else among)
        named = self._wallets.meant(said) & usable if said else allowed
        if not named.any():
            lead = f"No account called “{words}”" if said else "No account"
            choices = [account for account, _ in self.usual(guess, day, allowed)]
            raise MissingError(need_wallet(f"{lead} is open on {day}. {_QUESTION}", choices))
        if currency:
            named = named & chart.usable(day, currency) & holding(currency, chart)
        if not (some := self.usual(guess, day, named)):
            home = chart.books.currency
            lead = f"“{words}” does not hold" if said else "No account holds"
            if currency in (None, home):
                raise MissingError(need_wallet(f"{lead} {currency or 'money'}. {_QUESTION}"))
            question = f"{lead} {currency}. What did it come to in {home}?"
            raise MissingError(need_amount(question, (), home))
        wallet, chance = some[0]
        if chance < SURE and guess.own and all(wallet in (p.debit, p.credit) for p in guess.own):
            chance = max(chance, self._constancy(min(len(guess.own), 3)))
        # Whoever paid in another way than usual says so.
        is_rare = not self._wallets.paying[chart.ids[wallet]] and len(guess.own) == 1
        if chance < (SURE if said else _USUAL) or (is_rare and not said and some[1:]):
            choices = [account for account, share in some if share > 0.01]
            case.needs.append(need_wallet(_QUESTION, choices))
            case.chance *= chance
        return wallet
