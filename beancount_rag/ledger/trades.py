"""Which postings buy or sell a commodity, and the prices that they imply."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from beancount.core.amount import Amount
from beancount.core.position import Cost

from beancount_rag.ledger.legs import Leg, Legs
from beancount_rag.ledger.prices import Quote
from beancount_rag.text.money import EXACT


def cost_of(leg: Leg) -> Cost | None:
    """The cost of the posting's lot, if it is held at cost."""
    cost = leg.posting.cost
    return cost if isinstance(cost, Cost) and isinstance(cost.number, Decimal) else None


def own_price(leg: Leg) -> tuple[Decimal, str] | None:
    """What one unit changed hands for: a purchase's cost, else the price, else the cost."""
    cost, price = cost_of(leg), leg.posting.price
    if isinstance(price, Amount) and price.number is not None and not (cost and leg.number > 0):
        return price.number, price.currency
    return (cost.number, cost.currency) if cost else None


def _at_cost(legs: Sequence[Leg]) -> Decimal:
    costs = ((leg.number, cost.number) for leg in legs if (cost := cost_of(leg)))
    return sum((EXACT.multiply(*pair) for pair in costs), Decimal(0))


def rearrangements(lots: Legs) -> list[list[Leg]]:
    """The splits and transfers: lots of one commodity that leave and return at the same cost."""
    together = defaultdict(list)
    for leg in lots:
        together[leg.transaction_id, leg.currency].append(leg)
    found = []
    for legs in together.values():
        leaving = _at_cost([leg for leg in legs if leg.number < 0])
        # A third of a cost is rounded, and a transfer may lose a network fee on its way.
        if leaving and legs[1:] and abs(_at_cost(legs)) * 200 < -leaving:
            found.append(legs)
    return found


def implied_quotes(priced: Legs, rearranged: Sequence[Sequence[Leg]]) -> Iterator[Quote]:
    """The prices at which these postings traded, in order of date. A split restates the last."""
    firsts = {legs[0].id: legs for legs in rearranged}
    moved = {leg.id for legs in rearranged for leg in legs}
    latest: dict[str, Quote] = {}
    for leg in priced:
        cost, price = cost_of(leg), own_price(leg)
        if leg.id in firsts and (before := latest.get(leg.currency)):
            numbers = [other.number for other in firsts[leg.id]]
            old = -sum((n for n in numbers if n < 0), Decimal())
            new = sum((n for n in numbers if n > 0), Decimal())
            if abs(old - new) * 200 > old:
                number = EXACT.divide(EXACT.multiply(before.number, old), new)
                latest[leg.currency] = before._replace(day=leg.date, number=number)
                yield latest[leg.currency]
        # The cost of an older lot says nothing of today's price.
        is_new = not cost or (cost.date == leg.date if leg.number > 0 else leg.posting.price)
        if price and price[0] and is_new and leg.id not in moved:
            latest[leg.currency] = Quote(leg.date, leg.currency, price[1], price[0])
            yield latest[leg.currency]
