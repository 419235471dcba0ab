"""Sums in a foreign currency: what they came to, and their postings at a price."""

from __future__ import annotations

import math
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from beancount.core import data
from beancount.core.amount import Amount

from beancount_rag.history.chart import usual_unit
from beancount_rag.ledger.books import Books
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.replies import need_amount
from beancount_rag.propose.sentences.statement import Figure, Statement
from beancount_rag.propose.sentences.sums import times
from beancount_rag.propose.splits import CENT

#: Roughly how many go to a dollar. It only tells which way round a rate is quoted.
_TO_A_DOLLAR = """USD 1 EUR 0.9 GBP 0.77 CHF 0.85 CAD 1.37 AUD 1.52 NZD 1.67 SGD 1.32 ILS 3.5
    AED 3.7 PLN 3.9 MYR 4.4 BRL 5.4 DKK 6.7 CNY 7.1 HKD 7.8 SEK 10 NOK 10 ZAR 18 MXN 19 CZK 22
    TWD 31 THB 34 TRY 38 PHP 57 INR 85 JPY 148 HUF 350 KRW 1380 IDR 16000 VND 25000"""
_ROUGH = dict(zip(_TO_A_DOLLAR.split()[::2], map(float, _TO_A_DOLLAR.split()[1::2]), strict=True))
#: How far from the known rate a stated one may lie, as a logarithm.
_FAR = 0.35
#: By what share a total may differ from what a rate gives, since people round rates.
_ROUNDED_RATE = Decimal("0.01")


def paid_in(said: Statement, stated: str | None, home: str) -> str | None:
    """The currency of the owner's side, for prices in `stated`. None if nothing tells."""
    if said.total and said.total.currency:
        return said.total.currency
    if said.rate:
        return said.rate.currency if said.rate.currency not in (None, stated) else home
    # In "40 EUR, came to 44" the total is in the owner's money, but in "40 EUR plus 4, 44" not.
    return home if said.total and stated and not said.extras else stated


def came_to(sum_: Figure, said: Statement, into: str, books: Books, case: Case) -> Decimal:
    """What a foreign sum came to: the stated total, checked against the rate, or by the rate."""
    if said.total is None:
        assert said.rate is not None
        return _converted(sum_, said.rate, into, said.day, books, case)
    if not said.total.number:
        raise MissingError(need_amount("The amount is zero. What did it come to?", (), into))
    implied = said.total.number / sum_.number
    rates = [said.rate.number, 1 / said.rate.number] if said.rate else []
    expected = _known_rate(sum_.currency, into, said.day, books)
    if min((abs(implied / rate - 1) for rate in rates), default=0) > _ROUNDED_RATE:
        case.doubts.append(f"The rate of {said.rate} does not give {said.total}.")
    elif expected and abs(math.log(float(implied) / expected)) > 2 * _FAR:
        case.doubts.append(f"{said.total.number} {into} is far from what {sum_} is worth.")
    return said.total.number


def _known_rate(base: str | None, into: str, day: date, books: Books) -> float | None:
    if base and (known := books.prices.rate(base, into, day)):
        return float(known)
    return _ROUGH[into] / _ROUGH[base] if base in _ROUGH and into in _ROUGH else None


def _converted(
    sum_: Figure, rate: Figure, into: str, day: date, books: Books, case: Case
) -> Decimal:
    """A rate may be quoted either way round. The ledger's prices tell which, or a rough table."""
    factor, expected = Fraction(rate.number), _known_rate(sum_.currency, into, day, books)
    ways = [factor] * (rate.currency in (None, into)) + [1 / factor] * (rate.currency != into)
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
