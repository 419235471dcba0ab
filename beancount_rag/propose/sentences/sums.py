"""A statement's arithmetic, and its amounts as the ledger would write them."""

from __future__ import annotations

from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from beancount_rag.history.accounts.prediction import Guess
from beancount_rag.history.chart import Chart, usual_unit
from beancount_rag.ledger.books import Books
from beancount_rag.propose import habits
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.replies import need_amount
from beancount_rag.propose.sentences.statement import Figure, Item, Size
from beancount_rag.propose.splits import CENT, examples
from beancount_rag.text.money import EXACT

#: An amount within this of another is the same but for rounding.
ROUNDING = Decimal("0.011")


def as_usual(number: Decimal, currency: str, books: Books) -> Decimal:
    """The number with the ledger's decimals for its currency, and never fewer than it needs."""
    padded = number.quantize(usual_unit(currency, books), context=EXACT)
    return padded if padded == number else number


def times(number: Decimal, factor: Fraction) -> Decimal:
    """The product, rounded to cents, or to the number's own last place if that is finer."""
    product = EXACT.divide(EXACT.multiply(number, factor.numerator), factor.denominator)
    unit = min(CENT, Decimal(10) ** int(number.as_tuple().exponent))
    rounded = product.quantize(unit, ROUND_HALF_UP, EXACT)
    return rounded.quantize(1) if rounded % 1 == 0 and number.as_tuple().exponent == 0 else rounded


def part_of(whole: Decimal, size: Size, currency: str | None) -> Decimal:
    """A share of the whole, or a sum as it is. Raises MissingError for another currency."""
    if isinstance(size, Fraction):
        return times(whole, size)
    if size.currency not in (None, currency):
        raise MissingError(need_amount(f"{size} is in another currency. What was paid in all?"))
    return size.number


def usual_price(guess: Guess, day: date, chart: Chart) -> tuple[Figure, bool] | None:
    """What recurs at a fixed price, such as rent or a salary, and whether the net is fixed too."""
    latest = examples(guess.own[:3], day.year, guess.account, chart)
    prices = {
        n for one in latest for (account, _), n in one.rest.items() if account == guess.account
    }
    is_steady = len({example.number for example in latest}) == 1
    if not (len(prices) == 1 or is_steady) or not habits.is_regular(guess.own):
        return None
    return Figure(abs(latest[0].number), latest[0].precedent.currency), is_steady


def cost_of(item: Item, usual: tuple[Figure, bool] | None, case: Case) -> Figure:
    """What all of an item cost. Raises MissingError if neither it nor a habit tells."""
    count, price = item.count or Fraction(1), item.price
    if price is None:
        if usual is None:
            raise MissingError(need_amount("How much was it?"))
        price, is_steady = usual
        if is_steady:
            case.reason += f" The usual amount is {price}."
        else:
            question = f"It varies, and was {price.number} last time. How much was it this time?"
            case.needs.append(need_amount(question, [price.number]))
    if not price.number:
        raise MissingError(need_amount("The amount is zero. How much was it?"))
    product = Figure(times(price.number, count), price.currency)
    if item.each and not item.count:
        case.needs.append(
            need_amount(f"{price} is the price of each. What was paid in all?", [price])
        )
    if not item.amount:
        return product
    fits = usual and times(usual[0].number, count) == price.number
    is_unit = usual and usual[0].number == price.number
    if count != 1 and not fits and (is_unit or not item.is_number):
        question = f"It says “{item.counted}”. How much was paid in all?"
        case.needs.append(need_amount(question, [price, product]))
    return price


def net_of(number: Decimal, guess: Guess, day: date, chart: Chart) -> Decimal:
    """Someone who names their gross pay means the payslip that has it."""
    for example in examples(guess.own[:1], day.year, guess.account, chart):
        gross = example.rest.get((guess.account, example.precedent.currency))
        if gross == -number and example.number > 0:
            return example.number
    return number
