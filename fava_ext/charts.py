"""An answer's rows as the data of one of Fava's own charts. Floats here only place the ink."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from datetime import date
from typing import TYPE_CHECKING

from fava_ext.responses import Json

if TYPE_CHECKING:
    from beancount_rag.ask.answer import Answer
    from beancount_rag.query.result import Row

Values = dict[str, float]

#: Fava's interval for each grouping by time.
INTERVALS = {name: name for name in ("day", "week", "month", "quarter", "year")}
INTERVALS["fiscal year"] = "year"
_PARTS = ("account", "payee", "tag", "commodity")


def _values(row: Row) -> Values:
    amounts = {currency: float(number) for currency, number in row.amounts.items()}
    return amounts or {"transactions": float(row.count or 0)}


def shares(rows: Sequence[Row]) -> list[float] | None:
    """Each row's size beside the largest, where they are all in one unit."""
    values = [_values(row) for row in rows]
    if len(rows) < 2 or len({unit for value in values for unit in value}) != 1:
        return None
    sizes = [number for value in values for number in value.values()]
    largest = max(map(abs, sizes))
    return [round(size / largest, 2) for size in sizes] if largest else None


def _relative(values: Sequence[Values]) -> list[Values]:
    """The shape without the figures."""
    largest = max(abs(number) for value in values for number in value.values()) or 1
    return [{unit: round(100 * n / largest) for unit, n in value.items()} for value in values]


def _first_day(label: str) -> date:
    """Of 2025, FY2025, 2025-Q3, 2025-03, 2025-W07 or a date."""
    year, *rest = map(int, re.findall(r"\d+", label))
    if "W" in label:
        return date.fromisocalendar(year, rest[0], 1)
    if "Q" in label:
        return date(year, 3 * rest[0] - 2, 1)
    month, day, *_ = *rest, 1, 1
    return date(year, month, day)


def _bars(labels: Sequence[str], values: Sequence[Values]) -> list[Json]:
    days = [_first_day(label).isoformat() for label in labels]
    return [
        {"date": day, "balance": value, "budgets": {}, "account_balances": {}}
        for day, value in zip(days, values, strict=True)
    ]


def _node(name: str) -> Json:
    return {"account": name, "balance": {}, "balance_children": {}, "children": []}


def _tree(labels: Sequence[str], values: Sequence[Values], *, nested: bool) -> Json:
    nodes = {"": _node("")}

    def node(name: str) -> Json:
        if name not in nodes:
            nodes[name] = _node(name)
            node(name.rpartition(":")[0] if nested else "")["children"].append(nodes[name])
        return nodes[name]

    for label, value in zip(labels, values, strict=True):
        balance = node(label)["balance"]
        balance |= {unit: balance.get(unit, 0) + number for unit, number in value.items()}
    root = nodes[""]
    while len(root["children"]) == 1 and not root["balance"]:
        root = root["children"][0]
    return root


def chart(
    answer: Answer, labels: Sequence[str], currencies: Collection[str], *, masked: bool
) -> Json | None:
    """Bars for a trend, a treemap for a breakdown. Fava's treemap draws only `currencies`."""
    reading = answer.reading
    if not reading or reading.measure == "rank" or len(answer.rows) < 2:
        return None
    values = [_values(row) for row in answer.rows]
    values = _relative(values) if masked else values
    if interval := INTERVALS.get(reading.group or ""):
        return {"type": "bar", "data": _bars(labels, values), "interval": interval}
    if reading.group in _PARTS and any(unit in currencies for value in values for unit in value):
        tree = _tree(labels, values, nested=reading.group == "account")
        return {"type": "hierarchy", "data": tree, "interval": None}
    return None
