"""The measures: each makes one figure of the values in a group."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from beancount_rag.query import tree
from beancount_rag.query.arithmetic import divided
from beancount_rag.query.comparing import members_of
from beancount_rag.query.values import Money


@dataclass(frozen=True)
class Measure:
    """`compute` is given a group's values, none of them missing, in the rows' order or by size."""

    #: A template for its part of a sentence.
    words: str
    compute: Callable[[Sequence[Any]], Any]
    needs_figures: bool = False
    needs_sorting: bool = False
    #: Whether it is a count, and if it is one row's value, that row's place among the values.
    counts: bool = False
    picks: int | None = None
    #: Whether the figures of groups add up to that of all, and an empty group has zero.
    is_additive: bool = False
    #: Whether a period that has only begun would distort it.
    needs_whole_periods: bool = False


def _sum(values: Sequence[Any]) -> Any:
    is_money = bool(values) and isinstance(values[0], Money)
    return Money.total(values) if is_money else sum(values, Decimal(0))


def _mean(values: Sequence[Any]) -> Any:
    return divided(_sum(values), len(values))


def _median(values: Sequence[Any]) -> Any:
    middle = len(values) // 2
    return values[middle] if len(values) % 2 else _mean([values[middle - 1], values[middle]])


def _distinct(values: Sequence[Any]) -> Decimal:
    plain = (tuple(v.booked.items()) if isinstance(v, Money) else v for v in values)
    return Decimal(len({member for value in plain for member in members_of(value)} - {""}))


def _picking(words: str, place: int, **traits: bool) -> Measure:
    return Measure(words, lambda values: values[place], picks=place, **traits)


MEASURES: dict[tree.Measure, Measure] = {
    "sum": Measure("total {}", _sum, needs_figures=True, is_additive=True),
    "count": Measure(
        "number of {}", lambda values: Decimal(len(values)), counts=True, is_additive=True
    ),
    "distinct": Measure("number of different {}", _distinct, counts=True),
    "mean": Measure("average {}", _mean, needs_figures=True, needs_whole_periods=True),
    "median": Measure(
        "median {}", _median, needs_figures=True, needs_sorting=True, needs_whole_periods=True
    ),
    "min": _picking("lowest {}", 0, needs_sorting=True, needs_whole_periods=True),
    "max": _picking("highest {}", -1, needs_sorting=True),
    "first": _picking("first {}", 0),
    "last": _picking("latest {}", -1),
}
