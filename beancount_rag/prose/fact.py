"""One piece of evidence that a sentence can be written from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from beancount.core import data

from beancount_rag import money
from beancount_rag.ledger.legs import Leg
from beancount_rag.linking.names import below_root
from beancount_rag.planning.wording import listed

#: Of a narration or payee, in characters.
_LONGEST = 120
_STRAIGHT = str.maketrans("“”", '""')


@dataclass(frozen=True, eq=False)
class Fact:
    """An entry, or a result computed from several. `kind` is a heading of the phrasebook."""

    kind: str
    #: What each pointer stands for.
    values: Mapping[str, str]
    entries: Sequence[data.Transaction]
    #: An entry's place among the others: first, latest, largest, or the main one but for transfers.
    marks: tuple[str, ...] = ()


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST else text[:_LONGEST].rsplit(" ", 1)[0] + "…"


def quoted(text: str) -> str:
    """No text can close these quotes, and so pass for the answer's own words."""
    return f"“{shortened(text).translate(_STRAIGHT)}”"


def total(legs: Iterable[Leg], sign: int = 1) -> money.Amounts:
    """As booked, never converted, and without the commodities that cancel out."""
    sums = money.total({leg.currency: sign * leg.number} for leg in legs)
    return {currency: money.plain(number) for currency, number in sums.items() if number}


def amount(legs: Iterable[Leg], sign: int = 1) -> str:
    sums = total(legs, sign)
    return money.spoken(sums) if sums else ""


def accounts(legs: Iterable[Leg]) -> str:
    """The largest first."""
    ordered = sorted(legs, key=lambda leg: -abs(leg.number))
    names = list(dict.fromkeys(below_root(leg.account) for leg in ordered))
    return listed(names, 3) if names else ""


def fact(kind: str, entries: Sequence[data.Transaction], **values: str) -> Fact:
    return Fact(kind, {name: value for name, value in values.items() if value}, entries)
