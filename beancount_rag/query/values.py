"""The values in a query's tables: their types, money, and columns of repeated values."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from beancount_rag.ledger.legs import Coded, Ids
from beancount_rag.text import money
from beancount_rag.text.money import Amounts

#: "names" is a set of tags or links. "any" is a metadata value, whose type only the value tells.
Type = Literal[
    "money",
    "units",
    "number",
    "percent",
    "date",
    "period",
    "text",
    "account",
    "payee",
    "commodity",
    "names",
    "transaction",
    "boolean",
    "any",
]
AMOUNTS: tuple[Type, ...] = ("money", "units")
NUMBERS: tuple[Type, ...] = (*AMOUNTS, "number", "percent", "any")
TEXTS: tuple[Type, ...] = ("text", "account", "payee", "commodity", "names", "any")
TIMES: tuple[Type, ...] = ("date", "period", "any")
Objects = NDArray[np.object_]


@dataclass(frozen=True, slots=True)
class Money:
    """An amount as it was booked, and as it is valued in the query's currency."""

    booked: Amounts
    #: What has no price stays in its own commodity.
    valued: Amounts
    #: How it was valued, as sentences.
    notes: frozenset[str] = frozenset()
    is_quotient: bool = False

    @classmethod
    def unvalued(cls, amounts: Amounts) -> Money:
        """Amounts that stay as they are."""
        return cls(amounts, amounts)

    @classmethod
    def total(cls, parts: Iterable[Money]) -> Money:
        """The sum, with the notes of all its parts."""
        each = list(parts)
        return cls(
            money.total(part.booked for part in each),
            money.total(part.valued for part in each),
            frozenset[str]().union(*(part.notes for part in each)),
            any(part.is_quotient for part in each),
        )

    def scaled(self, factor: Decimal | int) -> Money:
        """This money times a factor."""
        booked, valued = money.scaled(self.booked, factor), money.scaled(self.valued, factor)
        return Money(booked, valued, self.notes, self.is_quotient or factor % 1 != 0)

    def __add__(self, other: Money) -> Money:
        return Money.total([self, other])

    def __sub__(self, other: Money) -> Money:
        return self + other.scaled(-1)

    def __bool__(self) -> bool:
        return any(self.booked.values()) or any(self.valued.values())


class Repeated(Sequence[Any]):
    """A long column of few distinct values, so that work is done once for each of those."""

    def __init__(self, distinct: Sequence[Any], codes: Ids) -> None:
        self.distinct, self.codes = distinct, codes

    @classmethod
    def of(cls, values: Sequence[Hashable] | Coded) -> Repeated:
        """Any column as one of distinct values and their codes."""
        if isinstance(values, Repeated):
            return values
        if isinstance(values, Coded):
            return cls(values.names, values.codes)
        code_of: dict[Hashable, int] = {}
        codes = [code_of.setdefault(value, len(code_of)) for value in values]
        return cls(list(code_of), np.array(codes, np.intp))

    @classmethod
    def constant(cls, value: object, count: int) -> Repeated:
        """A column that has one value `count` times."""
        return cls([value], np.zeros(count, np.intp))

    def compact(self) -> Repeated:
        """The same column, with each value that occurs listed once and no others."""
        used = np.flatnonzero(np.bincount(self.codes, minlength=len(self.distinct)))
        merged = Repeated.of([self.distinct[code] for code in used.tolist()])
        recoded = np.zeros(len(self.distinct), np.intp)
        recoded[used] = merged.codes
        return Repeated(merged.distinct, recoded[self.codes])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: Any) -> Any:
        return self.distinct[self.codes[index]]

    def __iter__(self) -> Iterator[Any]:
        return map(self.distinct.__getitem__, self.codes.tolist())


def mapped(function: Callable[[Any], Any], values: Sequence[Any]) -> Sequence[Any]:
    """`function` of each value."""
    if isinstance(values, Repeated) and len(values.distinct) < len(values):
        return Repeated([*map(function, values.distinct)], values.codes)
    return [*map(function, values)]


def mask_of(values: Sequence[Any]) -> NDArray[np.bool_]:
    """Which values are true."""
    if isinstance(values, Repeated):
        return np.array([*map(bool, values.distinct)], bool)[values.codes]
    return np.fromiter(map(bool, values), bool, len(values))


def truths(met: NDArray[np.bool_]) -> Repeated:
    """A mask as a column."""
    return Repeated([False, True], met.astype(np.intp))


def objects(values: Sequence[Any]) -> Objects:
    """The values as an array of Python objects."""
    return np.fromiter(values, object, len(values))


def sums_by(groups: Ids, numbers: Objects, count: int) -> Objects:
    """The exact sum of the numbers in each of `count` groups. Call it in a wide decimal context."""
    sums = np.full(count, Decimal(0), object)
    if len(groups):
        order = np.argsort(groups, kind="stable")
        starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
        sums[groups[order[starts]]] = np.add.reduceat(numbers[order], starts)
    return sums
