"""A running balance, which proves a table's amounts, their signs and the order of its rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import groupby, pairwise

Numbers = Sequence[Decimal | None]
#: A way to walk the rows is tried on so many of them.
_TRIED = 150


@dataclass(frozen=True)
class Proof:
    """How far a column of balances follows from the amounts, in one order of the rows."""

    #: 1 if the balance rises with the amounts, and -1 if it falls.
    sign: int
    #: The rows, oldest first.
    order: Sequence[int]
    steps: int
    #: The rows whose balance does not follow from the one before.
    breaks: Sequence[int]
    opening: Decimal
    closing: Decimal

    @property
    def holds(self) -> bool:
        """Whether at least two of three steps follow."""
        return self.steps > 0 and 3 * len(self.breaks) <= self.steps


def walks(rows: Sequence[int], days: Sequence[date]) -> list[list[int]]:
    """The file's order and its reverse, and both by date: a day's rows may run the other way."""
    ahead, back = list(rows), list(reversed(rows))
    by_date = [sorted(own, key=days.__getitem__) for own in (ahead, back)]
    is_falling = bool(rows) and days[rows[0]] > days[rows[-1]]
    by_date, own = (by_date[::-1], back) if is_falling else (by_date, ahead)
    return by_date if own in by_date else [*by_date, own]


def _walked(order: Sequence[int], numbers: Numbers, balances: Numbers, sign: int) -> Proof | None:
    opening = known = None
    moved, steps, breaks = Decimal(0), 0, []
    for row in order:
        moved += sign * (numbers[row] or 0)
        if (balance := balances[row]) is None:
            continue
        if known is None:
            opening = balance - moved
        elif moved or balance != known:
            steps += 1
            breaks += [row] * (known + moved != balance)
        known, moved = balance, Decimal(0)
    if known is None or opening is None:
        return None
    return Proof(sign, order, steps, breaks, opening, known + moved)


def _at_days_end(order: Sequence[int], balances: Numbers, days: Sequence[date]) -> Numbers:
    """Some banks repeat the day's last balance on each of its rows."""
    kept = list(balances)
    for _, (*earlier, last) in groupby(order, days.__getitem__):
        if all(balances[row] == balances[last] for row in earlier):
            for row in earlier:
                kept[row] = None
    return kept


def proof_of(
    orders: Sequence[Sequence[int]], numbers: Numbers, balances: Numbers, days: Sequence[date]
) -> Proof | None:
    """The walk in which the balances follow best from the amounts, if they mostly do."""

    def tries() -> Iterator[tuple[Proof, Sequence[int], Numbers]]:
        for order in orders:
            for own in (balances, _at_days_end(order, balances, days)):
                for sign in (1, -1):
                    if (proof := _walked(order[:_TRIED], numbers, own, sign)) and proof.holds:
                        yield proof, order, own

    def before() -> Iterator[tuple[Proof, Sequence[int], Numbers]]:
        """Where each row has the balance before it."""
        pairs = zip(balances, numbers, strict=True)
        own = [None if balance is None else balance + (n or 0) for balance, n in pairs]
        for order in orders:
            proof = _walked(order[:_TRIED], numbers, own, 1)
            if proof and proof.steps > 2 and not proof.breaks:
                yield proof, order, own

    tried = list(tries()) or list(before())
    fewest = min((len(proof.breaks) for proof, _, _ in tried), default=0)
    whole = (_walked(o, numbers, own, p.sign) for p, o, own in tried if len(p.breaks) == fewest)
    return min(filter(None, whole), key=lambda proof: len(proof.breaks), default=None)


def signs_from(order: Sequence[int], sizes: Numbers, balances: Numbers) -> list[Decimal | None]:
    """Amounts without signs, with those that the balance gives them. The first stays as it is."""
    numbers = list(sizes)
    for before, row in pairwise(order):
        size, earlier, later = sizes[row], balances[before], balances[row]
        if size and earlier is not None and later is not None and later < earlier:
            numbers[row] = -size
    return numbers
