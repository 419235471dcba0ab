"""A statement's arithmetic, and its amounts as the ledger would write them."""

from __future__ import annotations

import math
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from beancount.core import data
from beancount.core.amount import Amount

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

#: Roughly how many go to a dollar. It only tells which way round a rate is quoted.
_TO_A_DOLLAR = """USD 1 EUR 0.9 GBP 0.77 CHF 0.85 CAD 1.37 AUD 1.52 NZD 1.67 SGD 1.32 ILS 3.5 AED 3.7
    PLN 3.9 MYR 4.4 BRL 5.4 DKK 6.7 CNY 7.1 HKD 7.8 SEK 10 NOK 10 ZAR 18 MXN 19 CZK 22 TWD 31 THB 34
    TRY 38 PHP 57 INR 85 JPY 148 HUF 350 KRW 1380 IDR 16000 VND 25000"""
_ROUGH = dict(zip(_TO_A_DOLLAR.split()[::2], map(float, _TO_A_DOLLAR.split()[1::2]), strict=True))
#: How far from the known rate a stated one may lie, as a logarithm.
_FAR = 0.35
#: An amount within this of another is the same but for rounding.
ROUNDING = Decimal("0.011")


def as_usual(number: Decimal, currency: str, books: Books) -> Decimal:
    """With the decimals that the ledger gives this currency, and never fewer than it needs."""
    padded = number.quantize(usual_unit(currency, books), context=EXACT)
    return padded if padded == number else number


def times(number: Decimal, factor: Fraction) -> Decimal:
    """Rounded to cents, or to the number's own last place if that is finer."""
    product = EXACT.divide(EXACT.multiply(number, factor.numerator), factor.denominator)
    unit = min(CENT, Decimal(10) ** int(number.as_tuple().exponent))
    rounded = product.quantize(unit, ROUND_HALF_UP, EXACT)
    return rounded.quantize(1) if rounded % 1 == 0 and number.as_tuple().exponent == 0 else rounded


def part_of(whole: Decimal, size: Size, currency: str | None) -> Decimal:
    """Raises MissingError for a sum in another currency than the whole's."""
    if isinstance(size, Fraction):
        return times(whole, size)
    if size.currency not in (None, currency):
        raise MissingError(need_amount(f"{size} is in another currency. What was paid in all?"))
    return size.number


def usual_price(guess: Guess, day: date, chart: Chart) -> tuple[Figure, bool] | None:
    """What recurs at a fixed price: rent, a subscription, a salary. And whether the net is fixed."""
    latest = examples(guess.own[:3], day.year, guess.account, chart)
    prices = {n for one in latest for (account, _), n in one.rest.items() if account == guess.account}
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
        case.needs.append(need_amount(f"{price} is the price of each. What was paid in all?", [price]))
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


def converted(sum_: Figure, rate: Figure, into: str, day: date, books: Books, case: Case) -> Decimal:
    """A rate may be quoted either way round. The ledger's prices tell which, or a rough table."""
    base, factor = sum_.currency or "", Fraction(rate.number)
    known = books.prices.rate(base, into, day)
    rough = _ROUGH[into] / _ROUGH[base] if {base, into} <= _ROUGH.keys() else None
    expected = float(known) if known else rough
    ways = [factor] if rate.currency == into else [1 / factor] if rate.currency else [factor, 1 / factor]
    if expected:
        ways.sort(key=lambda way: abs(math.log(way / expected)))
    is_plausible = abs(math.log(ways[0] / expected)) < _FAR if expected else not ways[1:]
    if not is_plausible:
        choices = [times(sum_.number, way) for way in ways]
        case.needs.append(need_amount(f"At {rate}, what did it come to in {into}?", choices, into))
    return times(sum_.number, ways[0]).quantize(min(usual_unit(into, books), CENT), ROUND_HALF_UP)


def priced(account: str, units: Amount, cost: Amount) -> data.Posting:
    """A posting with the shortest price at which its units come to the cost."""
    assert units.number
    assert cost.number is not None
    count, total = abs(units.number), abs(cost.number)
    prices = (round(total / count, places) for places in range(2, 20))
    price = next((p for p in prices if abs(p * count - total) < CENT / 20), total / count)
    return data.Posting(account, units, None, Amount(price, cost.currency), None, None)
