"""Chooses the account that paid or received, and the currency that it did so in."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

import numpy as np

from beancount_rag.history.accounts.prediction import Guess
from beancount_rag.history.chart import Chart
from beancount_rag.propose.draft import SURE, MissingError
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.replies import need_amount, need_wallet
from beancount_rag.propose.sentences.wallets import Mask, Wallets

_QUESTION = "Which account was it paid from or into?"


def currency_of(wallet: str, guess: Guess, day: date, chart: Chart) -> str:
    """The merchant's usual one if the wallet holds that, and otherwise the wallet's."""
    held = chart.held_in(wallet)
    wanted = [*(precedent.currency for precedent in guess.own[:1]), chart.books.currency, *held]
    fitting = (c for c in wanted if chart.takes(wallet, day, c) and (c in held or not held))
    return next(fitting, chart.books.currency)


def holding(currency: str, chart: Chart) -> Mask:
    """The accounts that have held a currency or are opened for it, and those not yet used."""
    is_home = currency == chart.books.currency
    return np.array([currency in own or (is_home and not own) for own in map(chart.held_in, chart.accounts)])


def wallet_for(
    guess: Guess,
    said: Sequence[str],
    currency: str | None,
    day: date,
    allowed: Mask,
    wallets: Wallets,
    chart: Chart,
    case: Case,
) -> str:
    """The one that is `said`, or else the usual one of those `allowed`. Or MissingError."""
    usable, words = chart.usable(day, None, [guess.account]), " ".join(said)
    named = wallets.meant(said) & usable if said else allowed & usable
    if not named.any():
        lead = f"No account called “{words}”" if said else "No account"
        choices = [account for account, _ in wallets.usual(guess, day, allowed & usable)]
        raise MissingError(need_wallet(f"{lead} is open on {day}. {_QUESTION}", choices))
    if currency:
        named &= chart.usable(day, currency) & holding(currency, chart)
    if not (some := wallets.usual(guess, day, named)):
        home, payer = chart.books.currency, f"“{words}” does not hold" if said else "No account holds"
        if currency in (None, home):
            raise MissingError(need_wallet(f"{payer} {currency or 'money'}. {_QUESTION}"))
        raise MissingError(need_amount(f"{payer} {currency}. What did it come to in {home}?", (), home))
    wallet, chance = some[0]
    if chance < SURE and guess.own and all(wallet in (p.debit, p.credit) for p in guess.own):
        chance = max(chance, wallets.constancy(min(len(guess.own), 3)))
    if chance < SURE:
        choices = [account for account, share in some if share > 0.01]
        case.needs.append(need_wallet(_QUESTION, choices))
        case.chance *= chance
    return wallet
