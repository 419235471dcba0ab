"""Purchases, sales by lot, and the lots that are held."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

import numpy as np

from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Leg
from beancount_rag.ledger.trades import cost_of, own_price
from beancount_rag.query.context import AT_COST, Context
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.sources.columns import LEG_FIELDS
from beancount_rag.query.sources.register import Register
from beancount_rag.query.table import Items, Say, Source, attribute
from beancount_rag.query.valuation import valued
from beancount_rag.query.values import Money
from beancount_rag.text.periods import STEPS
from beancount_rag.text.phrasing import joined


@dataclass(frozen=True)
class Lot:
    """Units of one commodity at one cost: bought, sold, or held on a day."""

    context: Context
    #: The posting that bought or sold them, and any others that changed the lot.
    legs: Sequence[Leg]
    number: Decimal
    #: The day of the trade, or the one on which the lot is valued.
    day: date
    is_held: bool = False

    @property
    def leg(self) -> Leg:
        """The posting that bought or sold it."""
        return self.legs[0]

    @property
    def evidence(self) -> Evidence:
        """Its postings."""
        return Evidence((np.array([leg.id for leg in self.legs], np.intp),))

    @property
    def units(self) -> Money:
        """How many units it has."""
        return Money.unvalued({self.leg.currency: self.number})

    @property
    def acquired(self) -> date | None:
        """The date of its cost, or of the purchase."""
        cost = cost_of(self.leg)
        return cost.date if cost else self.day if self.leg.number > 0 else None

    @property
    def name(self) -> str:
        """Its commodity and the day it was bought."""
        return joined(self.leg.currency, f"bought on {self.acquired}" if self.acquired else "")

    @property
    def days_held(self) -> Decimal | None:
        """The days from its purchase to its day."""
        return Decimal((self.day - self.acquired).days) if self.acquired else None

    @property
    def days_from_purchase(self) -> Decimal | None:
        """The days to the commodity's nearest other purchase, before or after."""
        context, own = self.context, (self.leg.account, self.acquired)
        others = (
            leg.date
            for leg in _purchases(context.books).get(self.leg.currency, ())
            if leg.date <= context.today and (leg.account, leg.date) != own
        )
        return min((Decimal(abs((day - self.day).days)) for day in others), default=None)

    @property
    def is_long_term(self) -> bool:
        """Whether it was held for more than a year."""
        return self.acquired is not None and self.day - STEPS["year"] > self.acquired

    def _valued(self, number: Decimal, currency: str) -> Money:
        context = self.context
        return valued(
            {currency: number}, self.day, context.currency, context.books, held=self.is_held
        )

    @cached_property
    def cost(self) -> Money | None:
        """What it cost, if the books say."""
        cost = cost_of(self.leg)
        if cost is None:
            return self.amount if self.leg.number > 0 else None
        return self._valued(self.number * cost.number, cost.currency)

    @cached_property
    def amount(self) -> Money:
        """What it was bought or sold for, or what it is worth."""
        own, cost = own_price(self.leg), cost_of(self.leg)
        if own is None or (self.is_held and self.context.conversion != AT_COST):
            return self._valued(self.number, self.leg.currency)
        is_unpriced_sale = cost and self.leg.number < 0 and self.leg.posting.price is None
        gain = self._booked_gain(own[1]) if is_unpriced_sale else 0
        return self._valued(self.number * own[0] + gain, own[1])

    def _booked_gain(self, currency: str) -> Decimal:
        """Without a price, the lots of a sale share its gain at one price for each unit."""
        books = self.context.books
        legs = books.legs_of[self.leg.transaction_id]
        sold = [(leg, cost) for leg in legs if (cost := cost_of(leg)) and leg.number < 0]
        gains = [g for g in legs if books.root(g.account) == "income" and g.currency == currency]
        if len({leg.currency for leg, _ in sold}) > 1:
            self.context.doubt(
                "A sale of several commodities has no prices, so it is taken at cost."
            )
            return Decimal(0)
        if not gains:  # spent or given away at cost
            return Decimal(0)
        proceeds = -sum(leg.number for leg in gains) - sum(g.number * c.number for g, c in sold)
        own = next(cost for leg, cost in sold if leg is self.leg)
        units = -sum((leg.number for leg, _ in sold), Decimal(0))
        return self.number * (proceeds / units - own.number)

    @property
    def gain(self) -> Money | None:
        """Its amount less its cost."""
        if self.cost is None:
            return None
        gain = self.amount - self.cost
        return Money(gain.valued, gain.valued, gain.notes, True) if self.is_held else gain

    @property
    def price(self) -> Money:
        """Its amount for one unit."""
        return self.amount.scaled(1 / self.number)


def _traded(direction: int, books: Books) -> list[Leg]:
    """The postings that buy (1) or sell (-1)."""
    columns, moved = books.columns, {leg.id for legs in books.rearrangements for leg in legs}
    is_asset = columns.account.among(books.under("assets")) & (columns.size * direction > 0)
    legs = books.legs.where(is_asset & (columns.has_cost | columns.has_price))
    return [leg for leg in legs if leg.id not in moved and leg.currency != books.currency]


def _purchases(books: Books) -> dict[str, list[Leg]]:
    def by_commodity() -> dict[str, list[Leg]]:
        found = defaultdict(list)
        for leg in _traded(1, books):
            found[leg.currency].append(leg)
        return found

    return books.derived("purchases", by_commodity)


def _trades(direction: int, source: Source, context: Context) -> Items:
    days = context.days
    lots = [
        Lot(context, [leg], abs(leg.number), leg.date)
        for leg in _traded(direction, context.books)
        if leg.date in days and context.passes(leg.transaction)
    ]
    return Items(source=source, context=context, items=lots)


def _held(source: Source, context: Context) -> Items:
    by_lot, day = defaultdict(list), context.as_of
    for leg in context.books.legs.lots:
        if leg.date <= day and (cost := cost_of(leg)) and context.passes(leg.transaction):
            by_lot[leg.account, leg.currency, cost].append(leg)
    sizes = ((legs, sum((leg.number for leg in legs), Decimal(0))) for legs in by_lot.values())
    lots = [Lot(context, legs, number, day, is_held=True) for legs, number in sizes if number]
    lots.sort(key=lambda lot: lot.acquired or date.min)
    return Items(source=source, context=context, items=lots)


def _detail(lot: Lot, say: Say) -> str:
    if lot.is_held:
        return f"{say(lot.units)} that cost {say(lot.cost)}"
    if lot.leg.number > 0:
        return f"{say(lot.units)} for {say(lot.amount)}"
    return f"{say(lot.units)} sold on {lot.day} for {say(lot.amount)}"


def _source(
    meaning: str, noun: str, row: str, amount: str, open_: Callable[..., Items], **more: Any
) -> Source:
    fields = LEG_FIELDS | {
        "lot": attribute("text", "the commodity and the day it was acquired", "name"),
        "units": attribute("units", "how many", "units"),
        "amount": attribute("money", amount, "amount"),
        "price": attribute("money", "the amount for one unit", "price"),
        "cost": attribute("money", "what they cost", "cost"),
        "gain": attribute("money", "the amount less the cost", "gain"),
        "acquired": attribute("date", "the lot's date", "acquired"),
        "days_held": attribute("number", "days since then", "days_held"),
        "days_from_purchase": attribute(
            "number",
            "days to the nearest other purchase of the commodity, before or after",
            "days_from_purchase",
        ),
        "long_term": attribute("boolean", "whether held for more than a year", "is_long_term"),
    }
    return Register(
        meaning=meaning,
        noun=noun,
        row=row,
        fields=fields,
        main="amount",
        label="lot",
        open=open_,
        detail=_detail,
        kind_of=lambda lot, column: id(lot) if column == "price" else None,
        unlike="This adds up prices for one unit.",
        **more,
    )


SOURCES = {
    "buys": _source(
        "purchases of commodities. A split or a transfer is none",
        "cost of purchases",
        "purchase",
        "what was paid",
        partial(_trades, 1),
        detailed=("amount", "units"),
    ),
    "sales": _source(
        "sales, a row for each lot",
        "proceeds of sales",
        "sale",
        "the proceeds",
        partial(_trades, -1),
        detailed=("amount", "units"),
    ),
    "lots": _source(
        "the lots held on a day",
        "value of lots",
        "lot",
        "the value on the day",
        _held,
        detailed=("cost", "units"),
        is_state=True,
    ),
}
