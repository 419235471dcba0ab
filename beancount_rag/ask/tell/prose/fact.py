"""The values of a fact in words: amounts as booked, accounts and quoted texts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import TypeVar

from beancount.core import data
from beancount.core.convert import get_weight

from beancount_rag.ask.brief import Fact
from beancount_rag.index.names import below_root
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Leg
from beancount_rag.text import money
from beancount_rag.text.phrasing import listed

Key = TypeVar("Key")

#: Of a narration or payee, in characters.
_LONGEST = 120
_STRAIGHT = str.maketrans("“”", '""')


def shortened(text: str) -> str:
    """The text on one line, cut at a word if it is long."""
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST else text[:_LONGEST].rsplit(" ", 1)[0] + "…"


def quoted(text: str) -> str:
    """The text in quotes that it cannot close, so that it cannot pass for the answer's words."""
    return f"“{shortened(text).translate(_STRAIGHT)}”"


def total(legs: Iterable[Leg], sign: int = 1) -> money.Amounts:
    """The postings' sum as booked, without the commodities that cancel out."""
    sums = money.total({leg.currency: sign * leg.number} for leg in legs)
    return {currency: money.plain(number) for currency, number in sums.items() if number}


def worth_of(groups: Mapping[Key, Sequence[Leg]], books: Books) -> dict[Key, Decimal]:
    """What each group is worth. Empty if, for want of a price, they cannot be compared."""
    weights = {
        key: [(leg.date, get_weight(leg.posting)) for leg in legs] for key, legs in groups.items()
    }
    units = {weight.currency for own in weights.values() for _, weight in own}
    common = units.pop() if len(units) == 1 else books.currency
    worth = dict.fromkeys(groups, Decimal(0))
    for key, own in weights.items():
        for day, (number, unit) in own:
            rate = Decimal(1) if unit == common else books.prices.rate(unit, common, day)
            if rate is None:
                return {}
            worth[key] += number * rate
    return worth


def amount(legs: Iterable[Leg], sign: int = 1) -> str:
    """The postings' sum in words, or an empty string if it is zero."""
    sums = total(legs, sign)
    return money.spoken(sums) if sums else ""


def accounts(legs: Iterable[Leg]) -> str:
    """The postings' accounts in words, the largest first."""
    ordered = sorted(legs, key=lambda leg: -abs(leg.number))
    names = list(dict.fromkeys(below_root(leg.account) for leg in ordered))
    return listed(names, 3) if names else ""


def fact(kind: str, entries: Sequence[data.Transaction], **values: str) -> Fact:
    """A fact with those of its values that are not empty."""
    return Fact(kind, {name: value for name, value in values.items() if value}, entries)
