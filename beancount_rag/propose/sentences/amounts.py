"""A statement's amount as the ledger would write it, or the usual one if it names none."""

from __future__ import annotations

from datetime import date
from decimal import Decimal

from beancount.core import data
from beancount.core.amount import Amount

from beancount_rag.history.accounts.prediction import Guess
from beancount_rag.history.chart import Chart, usual_unit
from beancount_rag.ledger.books import Books
from beancount_rag.propose import habits
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.figures import Figure, need_amount
from beancount_rag.propose.sentences.statement import Statement
from beancount_rag.propose.splits import examples
from beancount_rag.text.money import EXACT

_HALF_CENT = Decimal("0.005")


def as_usual(number: Decimal, currency: str, books: Books) -> Decimal:
    """With the decimals that the ledger gives this currency, and never fewer than it needs."""
    padded = number.quantize(usual_unit(currency, books), context=EXACT)
    return padded if padded == number else number


def currency_of(wallet: str, guess: Guess, day: date, chart: Chart) -> str:
    """The merchant's usual one if the wallet holds that, and otherwise the wallet's."""
    held = chart.held_in(wallet)
    wanted = [*(precedent.currency for precedent in guess.own[:1]), chart.books.currency, *held]
    fitting = (c for c in wanted if chart.takes(wallet, day, c) and (c in held or not held))
    return next(fitting, chart.books.currency)


def usual(guess: Guess, said: Statement, chart: Chart, case: Case) -> tuple[Decimal, str]:
    """Only what recurs at a fixed price has one: rent, a subscription, a salary."""
    latest = examples(guess.own[:3], said.day.year, guess.account, chart)
    prices = {
        number
        for example in latest
        for (account, _), number in example.rest.items()
        if account == guess.account
    }
    is_fixed = len(prices) == 1 or len({example.number for example in latest}) == 1
    if not is_fixed or said.is_refund or not habits.is_regular(guess.own):
        raise MissingError(need_amount("How much was it?"))
    last, day = abs(latest[0].number), latest[0].precedent.entry.date
    if any(example.number != latest[0].number for example in latest):
        question = f"It varies, and was {last} on {day}. How much was it this time?"
        case.needs.append(need_amount(question, [last]))
    else:
        case.reason += f" The amount is that of the last {len(latest)}."
    return last, latest[0].precedent.currency


def net_of(number: Decimal, guess: Guess, said: Statement, chart: Chart) -> Decimal:
    """Someone who names their gross pay means the payslip that has it."""
    for example in examples(guess.own[:1], said.day.year, guess.account, chart):
        gross = example.rest.get((guess.account, example.precedent.currency))
        if gross == -number and example.number > 0:
            return example.number
    return number


def exchanged(
    postings: list[data.Posting], foreign: Figure, books: Books, case: Case
) -> list[data.Posting]:
    """Books the other postings in the foreign currency, at the price that the two amounts give."""
    *rest, paid = postings
    assert foreign.currency is not None
    assert paid.units is not None
    assert paid.units.number is not None
    cost, units = abs(paid.units.number), as_usual(foreign.number, foreign.currency, books)
    if len(rest) > 1:
        case.reason += f" It is booked at what {foreign} came to."
        return postings
    prices = (round(cost / units, places) for places in range(2, 20))
    price = next((p for p in prices if abs(p * units - cost) < _HALF_CENT / 10), cost / units)
    amount = Amount(units.copy_sign(-paid.units.number), foreign.currency)
    return [rest[0]._replace(units=amount, price=Amount(price, paid.units.currency)), paid]
