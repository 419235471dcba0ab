"""Amounts in several commodities, which are never added together."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

Amounts = dict[str, Decimal]

_CENT = Decimal("0.01")


def total(parts: Iterable[Amounts]) -> Amounts:
    sums: Amounts = {}
    for part in parts:
        for currency, number in part.items():
            sums[currency] = sums.get(currency, 0) + number
    return sums


def scaled(amounts: Amounts, factor: Decimal | int) -> Amounts:
    return {currency: number * factor for currency, number in amounts.items()}


def difference(left: Amounts, right: Amounts) -> Amounts:
    return total([left, scaled(right, -1)])


def to_cents(number: Decimal) -> Decimal:
    """For quotients and conversions. Below one unit, four significant digits are kept."""
    places = _CENT if abs(number) >= 1 or not number else Decimal(10) ** (number.adjusted() - 3)
    return number.quantize(min(places, _CENT), ROUND_HALF_UP)


def plain(number: Decimal) -> Decimal:
    """The same number with at least two decimals, no trailing zeros past them and no "-0"."""
    cents = number.quantize(_CENT)
    return (cents if cents == number else number.normalize()) + 0


def spoken(amounts: Amounts) -> str:
    parts = [f"{number:,f} {currency}" for currency, number in amounts.items()]
    return " and ".join(parts) or "nothing"
