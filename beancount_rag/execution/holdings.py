"""What is held on a day, and its value, cost and gain."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from beancount.core.position import Cost

from beancount_rag.execution.groups import Group
from beancount_rag.execution.run import AT_COST, Run
from beancount_rag.text import money
from beancount_rag.text.money import Amounts


@dataclass
class Holdings:
    units: Amounts = field(default_factory=lambda: defaultdict(Decimal))
    #: What was paid for each commodity. Cash costs itself.
    costs: dict[str, Amounts] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(Decimal))
    )

    def add(self, group: Group) -> Holdings:
        cash = money.total({cell.currency: cell.number} for cell in group.cells)
        for currency, number in cash.items():
            self.units[currency] += number
        for leg in group.legs.lots:
            if isinstance(cost := leg.posting.cost, Cost):
                self.costs[leg.currency][cost.currency] += leg.number * cost.number
                cash[leg.currency] = cash.get(leg.currency, 0) - leg.number
        for currency in group.legs.where(
            ~group.legs.columns.has_cost[group.legs.ids]
        ).currencies.used():
            self.costs[currency][currency] += cash.get(currency, 0)
        return self

    def _gain(self, target: str, day: date, run: Run) -> Amounts:
        gains = []
        for commodity, units in self.units.items():
            cost = self.costs[commodity]
            if not units or cost.keys() == {commodity}:
                continue
            if any(run.books.prices.rate(c, target, day) is None for c in (commodity, *cost)):
                run.note(f"{commodity} has no price in {target} for that time, so it is left out.")
            else:
                gains.append(run.worth(money.difference({commodity: units}, cost), target, day))
        return money.total(gains)

    def measured(self, measure: str, target: str | None, day: date, run: Run) -> Amounts:
        if measure == "units":
            return dict(self.units)
        if measure == "gain":
            return self._gain(target or run.books.currency, day, run)
        if measure == "cost" or run.conversion == AT_COST:
            return run.worth(money.total(self.costs.values()), target, day)
        return run.worth(self.units, target, day)
