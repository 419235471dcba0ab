"""What flows and holdings are worth in one currency."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Ids, Leg, Legs
from beancount_rag.ledger.trades import cost_of, own_price
from beancount_rag.query.context import AT_COST, Context
from beancount_rag.query.values import Money, Objects, sums_by
from beancount_rag.text import money
from beancount_rag.text.money import Amounts

#: The age in days from which a price is called old.
OLD_PRICE = 45


def valued(amounts: Amounts, day: date, target: str, books: Books, *, held: bool = False) -> Money:
    """Amounts at the prices on a day. What has no price stays as it is."""
    parts, notes = [], set()
    for currency, number in amounts.items():
        if currency == target or not number:
            parts.append({target: number})
        elif rate := books.prices.latest(currency, target, day, held=held):
            parts.append({target: number * rate.number})
            when = "the latest prices known on the day" if held else "the price on each date"
            notes.add(f"Converted to {target} at {when}.")
            if (day - rate.day).days > OLD_PRICE:
                age = f", {(day - rate.day).days:,} days before {day}" if held else ""
                notes.add(f"The price of {currency} is an old one, of {rate.day}{age}.")
        else:
            parts.append({currency: number})
            notes.add(f"{currency} has no price in {target} for that time, so it is shown apart.")
    return Money(amounts, money.total(parts), frozenset(notes))


def flow_value(leg: Leg, target: str, books: Books) -> Money:
    """A posting at its own cost or price, and failing that at the price on its date."""
    booked, own = {leg.currency: leg.number}, own_price(leg)
    if leg.currency == target or not own:
        return valued(booked, leg.date, target, books)
    paid = valued({own[1]: leg.number * own[0]}, leg.date, target, books)
    if target not in paid.valued and books.prices.latest(leg.currency, target, leg.date):
        return valued(booked, leg.date, target, books)
    return Money(booked, paid.valued, paid.notes | {"Valued at each posting's own cost or price."})


class FlowSums(Sequence[Money]):
    """The value of the postings in each of many groups, made into `Money` only on demand."""

    def __init__(
        self, legs: Legs, signs: Ids, groups: Ids, count: int, target: str, books: Books
    ) -> None:
        self._legs, self._signs, self._groups, self._count = legs, signs, groups, count
        self._target, self._books = target, books

    def in_currency(self, target: str) -> FlowSums:
        """The same sums, valued in another currency."""
        return FlowSums(self._legs, self._signs, self._groups, self._count, target, self._books)

    def used(self) -> set[str]:
        """The commodities in which the postings were booked."""
        return self._legs.currencies.used()

    @cached_property
    def _numbers(self) -> Objects:
        numbers = self._legs.columns.number[self._legs.ids]
        numbers[self._signs < 0] *= -1
        return numbers

    def booked_sizes(self) -> Objects:
        """Each group's sum, for postings that are all in one commodity."""
        return sums_by(self._groups, self._numbers, self._count)

    @cached_property
    def _home(self) -> tuple[Objects, Ids]:
        """Each group's sum of what needs no valuing, and how many such postings it has."""
        own = self._legs.currencies.among({self._target})
        groups = self._groups[own]
        sums = sums_by(groups, self._numbers[own], self._count)
        return sums, np.bincount(groups, minlength=self._count)

    @cached_property
    def foreign(self) -> dict[int, Money]:
        """By group, the value of its other postings."""
        known: dict[int, Money] = self._books.derived(("flow values", self._target), dict)
        rows, parts = (
            np.flatnonzero(~self._legs.currencies.among({self._target})),
            defaultdict(list),
        )
        columns = self._legs.ids[rows], self._groups[rows], self._signs[rows]
        for leg, group, sign in zip(*(column.tolist() for column in columns), strict=True):
            if leg not in known:
                known[leg] = flow_value(self._books.legs[leg], self._target, self._books)
            parts[group].append(known[leg] if sign > 0 else known[leg].scaled(-1))
        return {group: Money.total(own) for group, own in parts.items()}

    def valued_sizes(self) -> Objects:
        """Each group's value, without what has no price."""
        sizes = self._home[0].copy()
        for group, value in self.foreign.items():
            sizes[group] = money.without_residue(sizes[group] + value.valued.get(self._target, 0))
        return sizes

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        sums, counts = self._home
        own = Money.unvalued({self._target: sums[index]} if counts[index] else {})
        return own + self.foreign[index] if index in self.foreign else own

    def __iter__(self) -> Iterator[Money]:
        return map(self.__getitem__, range(self._count))


def units_by(legs: Legs, signs: Ids, groups: Ids, count: int) -> list[Amounts]:
    """What the postings of each group add up to, commodity by commodity."""
    currencies, numbers = legs.currencies, legs.columns.number[legs.ids]
    numbers[signs < 0] *= -1
    cells, cell_of = np.unique(
        groups * len(currencies.names) + currencies.codes, return_inverse=True
    )
    found: list[Amounts] = [{} for _ in range(count)]
    for cell, number in zip(cells.tolist(), sums_by(cell_of, numbers, len(cells)), strict=True):
        group, code = divmod(cell, len(currencies.names))
        found[group][currencies.names[code]] = number
    return found


class Holding:
    """Units held, and of those the lots with what was paid for them."""

    def __init__(self, units: Amounts, lots: Amounts, costs: dict[str, Amounts]) -> None:
        self.units, self._lots, self._costs = units, lots, costs

    @classmethod
    def by_group(cls, legs: Legs, signs: Ids, groups: Ids, count: int) -> list[Holding]:
        """What the postings of each of `count` groups leave held."""
        found = [cls(units, {}, {}) for units in units_by(legs, signs, groups, count)]
        for row in np.flatnonzero(legs.columns.has_cost[legs.ids]).tolist():
            leg, own = legs[row], found[groups[row]]
            if cost := cost_of(leg):
                number, paid = leg.number * int(signs[row]), own._costs.setdefault(leg.currency, {})
                own._lots[leg.currency] = own._lots.get(leg.currency, 0) + number
                paid[cost.currency] = paid.get(cost.currency, 0) + number * cost.number
        return found

    def __add__(self, other: Holding) -> Holding:
        costs = {
            name: money.total([self._costs.get(name, {}), other._costs.get(name, {})])
            for name in self._costs | other._costs
        }
        units = money.total([self.units, other.units])
        return Holding(units, money.total([self._lots, other._lots]), costs)

    def _worth(self, amounts: Amounts, day: date, context: Context) -> Money:
        held = {name: number for name, number in amounts.items() if number} or amounts
        return valued(held, day, context.currency, context.books, held=True)

    def cost(self, day: date, context: Context) -> Money:
        """What was paid for the lots. Cash costs itself."""
        costs = (paid for name, paid in self._costs.items() if self._lots[name])
        cash = {name: n for name, n in money.difference(self.units, self._lots).items() if n}
        return self._worth(money.total([cash, *costs]), day, context)

    def value(self, day: date, context: Context) -> Money:
        """Its worth at the day's prices, or its cost if the query says so."""
        if context.conversion == AT_COST:
            return self.cost(day, context)
        return self._worth(self.units, day, context)

    def gain(self, day: date, context: Context) -> Money:
        """What the lots are worth above their cost."""
        gains = []
        for name, units in self._lots.items():
            gain = self._worth(money.difference({name: units}, self._costs[name]), day, context)
            if units and gain.valued.keys() == {context.currency}:
                gains.append(Money(gain.valued, gain.valued, gain.notes, is_quotient=True))
            elif units:
                context.doubt(f"{name} has no price in {context.currency}, so its gain is unknown.")
        return Money.total(gains) if gains else Money.unvalued({context.currency: Decimal(0)})
