"""The one query every store answers: postings, filtered, grouped and summed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple, Protocol

from router.paths import IllegalRouteError
from router.schema import JOINS, Join

Key = str | int


@dataclass(frozen=True)
class Condition:
    """Keeps the postings that join one of these rows of `source`."""

    source: str
    keys: frozenset[Key]
    negated: bool = False
    #: Any posting of the same transaction may meet it ("paid from checking").
    counterpart: bool = False
    #: The words it came from, for telling people how a question was read.
    words: str = field(default="", compare=False)


@dataclass(frozen=True)
class Bounds:
    """Limits on the size of a transaction: what its selected postings add up to."""

    low: Decimal | None = None
    high: Decimal | None = None
    low_open: bool = False
    high_open: bool = False

    def comparisons(self) -> list[tuple[str, Decimal]]:
        """Each limit with its operator."""
        sides = (
            (">" if self.low_open else ">=", self.low),
            ("<" if self.high_open else "<=", self.high),
        )
        return [(operator, limit) for operator, limit in sides if limit is not None]


class Pooling(NamedTuple):
    """A currency that needs no conversion, and so no cell for each day: one in all, or a month."""

    currency: str
    monthly: bool = False


@dataclass(frozen=True)
class Query:
    """Selects postings by conditions, dates, sign and size, and says how to group their sums."""

    conditions: tuple[Condition, ...]
    first: date | None = None
    last: date | None = None
    #: 1 keeps only debits, -1 only credits.
    direction: int = 0
    bounds: Bounds | None = None
    #: The collection whose rows the sums are grouped by, besides day and commodity.
    group: str | None = None
    pooling: Pooling | None = None


class Cell(NamedTuple):
    """The sum of one group's postings on one day in one commodity."""

    key: Key | None
    #: Of a pooled cell, the first that it has a posting on.
    day: date
    currency: str
    number: Decimal


def pooled(cells: Iterable[Cell], pooling: Pooling | None) -> list[Cell]:
    """Daily cells, pooled. Call it in a decimal context that is wide enough for their sums."""
    found: dict[object, Cell] = {}
    for cell in sorted(cells, key=lambda cell: cell.day):
        stretch: object = cell.day
        if pooling and cell.currency == pooling.currency:
            stretch = pooling.monthly and cell.day.replace(day=1)
        known = found.get(key := (cell.key, cell.currency, stretch))
        found[key] = known._replace(number=known.number + cell.number) if known else cell
    return list(found.values())


class Answerer(Protocol):
    """A store of the collections."""

    def cells(self, query: Query) -> list[Cell]: ...


def join_from_postings(collection: str) -> Join:
    """The join from postings to a collection. Raises IllegalRouteError if there is none."""
    if collection == "postings":
        return Join("id", "id")
    if ("postings", collection) not in JOINS:
        raise IllegalRouteError(f"no join leads from postings to {collection}")
    return JOINS["postings", collection]
