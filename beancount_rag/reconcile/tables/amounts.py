"""The ways in which a table's columns can give each row one signed amount."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations

from beancount_rag.reconcile.tables.columns import Column
from beancount_rag.reconcile.tables.figures import is_blank, signed
from beancount_rag.reconcile.tables.running import Numbers
from beancount_rag.reconcile.tables.words import direction_of


@dataclass(frozen=True)
class Amounts:
    """One way to read the rows' amounts, and the columns that it uses."""

    #: By role. The first is the one that stands for all in a message.
    columns: Mapping[str, Column]
    #: None for a row that has none.
    numbers: Numbers
    #: How far the headings and the cells speak for it.
    rank: int
    #: Whether the file says which way the money went.
    is_sign_stated: bool = False
    #: The rows whose sign the file does not give, though it gives those of the others.
    guessed: Sequence[int] = ()
    #: Where "CR" is mixed with signs: whether those are taken the "same" or "reversed".
    sign: str | None = None

    @property
    def main(self) -> Column:
        """The column that stands for all of them in a message."""
        return next(iter(self.columns.values()))

    @property
    def roles(self) -> str:
        """Its columns as the user would name them: "debit=3,credit=4"."""
        return ",".join(f"{role}={column.at + 1}" for role, column in self.columns.items())

    @property
    def described(self) -> str:
        """Its columns in words."""
        words = {"debit": "out: ", "credit": "in: ", "direction": "in or out: ", "fee": "less "}
        return ", ".join(words.get(role, "") + own.name for role, own in self.columns.items())

    @property
    def is_unsigned(self) -> bool:
        """Whether it is a single column without a negative number."""
        return [*self.columns] == ["amount"] and all((n or 0) >= 0 for n in self.numbers)


def _rank(column: Column) -> int:
    own = column.meanings
    if own & {"foreign", "fee"}:
        return 0
    return 8 if "net" in own else 6 if "amount" in own else 4 if column.has_decimals else 2


def _side(column: Column) -> int:
    """-1 for a column of debits, 1 for one of credits, and 0 for any other."""
    return ("credit" in column.meanings) - ("debit" in column.meanings)


def _directed(single: Amounts, column: Column) -> Amounts | None:
    """With a column that says of each amount whether it is money in or out."""
    cells = {cell for cell, n in zip(column.cells, single.numbers, strict=True) if n}
    if len(cells) > 6:
        return None
    signs = {cell: direction_of(cell) for cell in cells}
    known = set(signs.values()) - {0}
    if len(cells) == 2 and len(known) == 1 and 0 in signs.values():
        # One word and a blank, or a word that is not known, for the other way.
        signs = {cell: sign or -sum(known) for cell, sign in signs.items()}
    elif not known and len(cells) == 2 and not column.is_numeric:
        signs = dict(zip(sorted(cells), (-1, 1), strict=True))
    pairs = list(zip(column.cells, single.numbers, strict=True))
    # Wallets call a move to the holder's own bank neither in nor out.
    guessed = [row for row, (cell, n) in enumerate(pairs) if n and not signs[cell]]
    if not cells or 2 * len(guessed) >= len(pairs) or (guessed and not known):
        return None
    numbers = [n and n * (signs[cell] or -1) for cell, n in pairs]
    is_plain = bool(known) and all(direction_of(cell) or is_blank(cell) for cell in cells)
    is_headed = {"debit", "credit"} <= column.meanings
    rank = single.rank + (1 if is_plain or is_headed or len(known) == 2 else -1)
    return Amounts({**single.columns, "direction": column}, numbers, rank, bool(known), guessed)


def _sizes(numbers: Numbers) -> Numbers:
    """A column of debits may have them all negative. The odd one out is then a reversal."""
    balance = sum(1 if number > 0 else -1 for number in numbers if number)
    return numbers if balance >= 0 else [number and -number for number in numbers]


def _paired(one: Column, other: Column, numbers: Mapping[int, Numbers]) -> Amounts | None:
    if _side(one) > _side(other):
        one, other = other, one
    is_headed = _side(one) < 0 < _side(other)
    pairs = list(zip(_sizes(numbers[one.at]), _sizes(numbers[other.at]), strict=True))
    if not is_headed:
        # A column of amounts with both signs is whole. The other may have a batch's parts.
        for column in (one, other):
            if "amount" in column.meanings and len({n > 0 for n in numbers[column.at] if n}) == 2:
                return None
        is_used = any(out for out, _ in pairs) and any(in_ for _, in_ in pairs)
        if not is_used or any(out and in_ for out, in_ in pairs) or _side(one) == _side(other) != 0:
            return None
    net = [None if o is None and i is None else (i or Decimal(0)) - (o or 0) for o, i in pairs]
    rank = 7 if is_headed else min(_rank(one), _rank(other)) + 1
    is_stated = _side(one) != _side(other)
    return Amounts({"debit": one, "credit": other}, net, rank, is_stated)


def _less_fee(single: Amounts, fee: Column, fees: Numbers) -> Amounts:
    pairs = zip(single.numbers, _sizes(fees), strict=True)
    numbers = [None if number is None else number - (own or 0) for number, own in pairs]
    return replace(single, columns={**single.columns, "fee": fee}, numbers=numbers, rank=1)


def _mixed(single: Amounts) -> list[Amounts]:
    """Both readings of a column with 5 CR, -5 and 5. A card's minus is a credit, a bank's not."""
    pairs = list(zip(single.main.figures, single.numbers, strict=True))
    signs = {n > 0 for one, n in pairs if one and n and not one.side}
    has_minus = any(one.is_negative and not one.side for one, _ in pairs if one)
    if not (single.is_sign_stated and has_minus and len(signs) == 2):
        return [single]
    turned = [-n if one and n and not one.side else n for one, n in pairs]
    return [replace(single, sign="same"), replace(single, numbers=turned, sign="reversed")]


def _ways(columns: Sequence[Column], mark: str) -> Iterator[Amounts]:
    numeric = [c for c in columns if c.is_numeric and "balance" not in c.meanings][:8]
    numbers = {column.at: signed(column.figures, mark) for column in numeric}
    fees = [column for column in numeric if "fee" in column.meanings and any(numbers[column.at])]

    def with_fees(*ways: Amounts) -> Iterator[Amounts]:
        yield from ways
        for fee in fees:
            free = (way for way in ways if fee not in way.columns.values())
            yield from (_less_fee(way, fee, numbers[fee.at]) for way in free)

    for column in numeric:
        own, side = numbers[column.at], _side(column)
        is_marked = any(one.side for one in column.figures if one)
        # Without its other half, and with both signs, it is a column of amounts by another name.
        is_lone = all(_side(other) != -side for other in numeric)
        if side and not (is_lone and len({n > 0 for n in own if n}) == 2):
            sizes = [size and side * size for size in _sizes(own)]
            half = Amounts({"debit" if side < 0 else "credit": column}, sizes, 3, True)
            yield from with_fees(half) if is_lone else [half]
            continue
        ways = _mixed(single := Amounts({"amount": column}, own, _rank(column), is_marked))
        if single.is_unsigned:
            ways += filter(None, (_directed(single, c) for c in columns if c is not column))
        yield from with_fees(*ways)
    pairs = (_paired(*pair, numbers) for pair in combinations(numeric, 2))
    yield from with_fees(*filter(None, pairs))


def ways_of(columns: Sequence[Column], mark: str) -> list[Amounts]:
    """The ways to read the amounts that use all columns that the user named, best first."""
    roles = {"amount", "debit", "credit", "direction", "fee"}
    named = {c.at for c in columns if "named" in c.meanings and c.meanings & roles}
    ways = [way for way in _ways(columns, mark) if named <= {c.at for c in way.columns.values()}]
    # Amounts that the user named alone are taken without a fee.
    ways = [w for w in ways if not named or "fee" not in w.columns or w.columns["fee"].at in named]
    counts = [sum(number is not None for number in way.numbers) for way in ways]
    # One half of a pair of columns is no reading, nor is a column that few rows fill.
    pairs = [way for way in ways if {"debit", "credit"} <= way.columns.keys() and way.rank >= 5]
    halves = {column.at for way in pairs for column in way.columns.values()}
    kept = [
        way
        for way, count in zip(ways, counts, strict=True)
        if count and (2 * count > max(counts) or way.rank >= 6)
        if len(way.columns) > 1 or way.main.at not in halves
    ]
    return sorted(kept, key=lambda way: -way.rank)
