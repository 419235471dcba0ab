"""Entries whose being wrong would put an account off by just so much."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from beancount.core import data

from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.ledger.legs import Leg
from beancount_rag.review.places import summary

#: How long a bank may take to book something.
_CLEARING_DAYS = 10


def _within(legs: Sequence[Leg], first: int, end: int) -> Sequence[Leg]:
    start, stop = (
        bisect_left(legs, day, key=lambda leg: leg.date.toordinal()) for day in (first, end)
    )
    return legs[start:stop]


def _is_transposed(number: Decimal, true: Decimal) -> bool:
    one, other = f"{number:f}", f"{true:f}"
    differing = [at for at, pair in enumerate(zip(one, other, strict=False)) if len(set(pair)) > 1]
    neighbours = len(differing) == 2 and differing[1] - differing[0] <= 2
    return neighbours and sorted(one) == sorted(other)


def _alone(leg: Leg, excess: Decimal) -> str | None:
    true = leg.number - excess
    if not true:
        return "does not belong in this account, or cleared later"
    if true == -leg.number:
        return "has its sign reversed"
    if any(true == leg.number.scaleb(shift) for shift in (-3, -2, -1, 1, 2, 3)):
        return f"should be {abs(true):,f}, with the decimal point moved"
    if _is_transposed(leg.number, true):
        return f"should be {abs(true):,f}, with two digits swapped"
    return None


def explanations(
    books: Books, assertion: data.Balance, since: date, excess: Decimal
) -> Iterator[tuple[list[data.Transaction], str]]:
    """The likeliest first, each with a clause that begins with "if"."""
    first, end = since.toordinal(), assertion.date.toordinal()
    own = books.with_children([assertion.account])

    def legs(accounts: frozenset[str], start: int, stop: int) -> list[Leg]:
        found = (
            leg for a in sorted(accounts) for leg in _within(books.legs_in.get(a, []), start, stop)
        )
        return [leg for leg in found if leg.currency == assertion.amount.currency][::-1]

    def named(leg: Leg) -> str:
        return f"the entry of {leg.date} ({summary(leg.transaction)})"

    inside = legs(own, first, end)
    for leg in inside:
        if how := _alone(leg, excess):
            yield [leg.transaction], f"if {named(leg)} {how}"
    for leg in legs(own, end, end + _CLEARING_DAYS):
        if leg.number == -excess:
            yield [leg.transaction], f"if {named(leg)} cleared before the assertion"
    touched = {leg.transaction_id for leg in inside}
    for leg in legs(books.under(*BALANCE_ROOTS) - own, first, end):
        if leg.number == -excess and leg.transaction_id not in touched:
            yield [leg.transaction], f"if {named(leg)} belongs here and not in {leg.account}"
    # Among many entries, some two add up to anything.
    seen: dict[Decimal, Leg] = {}
    for leg in inside if len(inside) <= 60 else ():
        if other := seen.get(excess - leg.number):
            clause = f"if {named(leg)} and {named(other)} do not belong here, or cleared later"
            yield [leg.transaction, other.transaction], clause
        seen[leg.number] = leg
