"""An answer's rows as the data of one of Fava's own charts. Floats here only place the ink."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import date
from typing import TYPE_CHECKING

from beancount_rag.errors import QueryError
from beancount_rag.query.intervals import resolved
from beancount_rag.query.tree import When
from fava_ext.responses import Json

if TYPE_CHECKING:
    from beancount_rag.query.result import Row

Values = dict[str, float]

#: Fava's interval for each grouping by time. It labels no bar as a fiscal quarter.
INTERVALS = {name: name for name in ("day", "week", "month", "quarter", "year")}
INTERVALS["fiscal_year"] = "year"


def _values(row: Row) -> Values:
    """A row's figure by its unit. A text has none."""
    if row.percent is not None:
        return {"%": float(row.percent)}
    if row.amounts or row.text is not None:
        return {currency: float(number) for currency, number in row.amounts.items()}
    return {"count": float(row.count)} if row.count else {}


def shares(rows: Sequence[Row]) -> list[float] | None:
    """Each row's size beside the largest, where they are all in one unit."""
    values = [_values(row) for row in rows]
    if len(rows) < 2 or len({unit for value in values for unit in value}) != 1:
        return None
    sizes = [sum(value.values()) for value in values]
    largest = max(map(abs, sizes))
    return [round(size / largest, 2) for size in sizes] if largest else None


def _relative(values: Sequence[Values]) -> list[Values]:
    """The shape without the figures."""
    largest = max(abs(number) for value in values for number in value.values()) or 1
    return [{unit: round(100 * n / largest) for unit, n in value.items()} for value in values]


def _first_days(labels: Sequence[str]) -> list[date] | None:
    """None unless each label is a period, and they are in order."""
    try:
        days = [
            resolved(When(label.removeprefix("FY")), date.max, (12, 31)).first for label in labels
        ]
    except QueryError:
        return None
    return days if days == sorted(set(days)) else None


def _bars(days: Sequence[date], values: Sequence[Values]) -> list[Json]:
    return [
        {"date": day.isoformat(), "balance": value, "budgets": {}, "account_balances": {}}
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
    rows: Sequence[Row],
    labels: Sequence[str],
    keys: Sequence[str],
    currencies: Collection[str],
    *,
    is_whole: bool,
    masked: bool,
) -> Json | None:
    """Bars for a trend, and a treemap where the rows are the parts of a whole.

    Fava's treemap draws only `currencies`, and nothing whose sign is not that of the total.
    """
    values = [_values(row) for row in rows]
    if len(rows) < 2 or len(keys) != 1 or not any(values):
        return None
    values = _relative(values) if masked else values
    if interval := INTERVALS.get(keys[0]):
        days = _first_days([row.label for row in rows])
        return {"type": "bar", "data": _bars(days, values), "interval": interval} if days else None
    signs = {
        number > 0
        for value in values
        for unit, number in value.items()
        if number and unit in currencies
    }
    if is_whole and len(signs) == 1 and all(labels):
        tree = _tree(labels, values, nested=keys[0] == "account")
        return {"type": "hierarchy", "data": tree, "interval": None}
    return None
