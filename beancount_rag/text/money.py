"""Amounts in several commodities, which are never added together."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal

from beancount_rag.text.phrasing import series

Amounts = dict[str, Decimal]

#: Wide enough that no sum or product of the mirror's 38-digit numbers is rounded.
EXACT = Context(prec=100)
_CENT, _RESIDUE = Decimal("0.01"), Decimal("1e-36")


def total(parts: Iterable[Amounts]) -> Amounts:
    """The sum in each commodity."""
    sums: Amounts = {}
    for part in parts:
        for currency, number in part.items():
            sums[currency] = sums.get(currency, 0) + number
    return sums


def scaled(amounts: Amounts, factor: Decimal | int) -> Amounts:
    """Each amount times the factor."""
    return {currency: number * factor for currency, number in amounts.items()}


def difference(left: Amounts, right: Amounts) -> Amounts:
    """The left less the right, in each commodity."""
    return total([left, scaled(right, -1)])


def without_residue(number: Decimal) -> Decimal:
    """An inverted rate such as 1/150 is off in the last of its hundred digits."""
    return number.quantize(_RESIDUE, context=EXACT)


def to_cents(number: Decimal) -> Decimal:
    """Rounds a quotient or a conversion to cents. Below 1, four significant digits stay."""
    number = without_residue(number)
    places = _CENT if abs(number) >= 1 or not number else Decimal(10) ** (number.adjusted() - 3)
    return number.quantize(places, ROUND_HALF_UP, EXACT)


def percent(part: Decimal, of: Decimal) -> Decimal | None:
    """The part in per cent of the whole's size, to two places. None if that is zero."""
    return (100 * part / abs(of)).quantize(_CENT, ROUND_HALF_UP, EXACT) + 0 if of else None


def plain(number: Decimal) -> Decimal:
    """The same number with at least two decimals, no trailing zeros past them and no "-0"."""
    cents = number.quantize(_CENT, context=EXACT)
    return EXACT.plus(cents if cents == number else number.normalize(EXACT))


def spoken(amounts: Amounts) -> str:
    """The amounts in words: "1,200.00 USD and 30.00 EUR", or "nothing"."""
    parts = [f"{number:,f} {currency}" for currency, number in amounts.items()]
    return series(parts, "and") or "nothing"
