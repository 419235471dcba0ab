"""An answer's rows as the data of one of Fava's own charts. Floats here only place the ink."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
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


def _relative(values: Sequence[Values], largest: float) -> list[Values]:
    """The shape without the figures."""
    return [{unit: round(100 * n / (largest or 1)) for unit, n in v.items()} for v in values]


def _sides(rows: Sequence[Row], roots: Sequence[str]) -> dict[str, list[Values]]:
    """Income upwards and expenses downwards, if the rows have them."""
    if not roots or [*rows[0].sides] != [*roots]:
        return {}
    return {
        root: [{unit: sign * float(n) for unit, n in row.sides[root].items()} for row in rows]
        for root, sign in zip(roots, (1, -1), strict=True)
    }


def _first_days(labels: Sequence[str]) -> list[date] | None:
    """None unless each label is a period, and they are in order."""
    try:
        days = [
            resolved(When(label.removeprefix("FY")), date.max, (12, 31)).first for label in labels
        ]
    except QueryError:
        return None
    return days if days == sorted(set(days)) else None


def _bars(
    days: Sequence[date], values: Sequence[Values], sides: Mapping[str, Sequence[Values]]
) -> list[Json]:
    return [
        {
            "date": day.isoformat(),
            "balance": values[place],
            "budgets": {},
            "account_balances": {root: own[place] for root, own in sides.items()},
        }
        for place, day in enumerate(days)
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


def _treemap(
    labels: Sequence[str], values: Sequence[Values], currencies: Collection[str], *, nested: bool
) -> list[Json]:
    """Fava's treemap draws only `currencies`, and nothing whose sign is not that of the total."""
    signs = {n > 0 for value in values for unit, n in value.items() if n and unit in currencies}
    if len(signs) != 1 or not all(labels):
        return []
    return [{"type": "hierarchy", "data": _tree(labels, values, nested=nested), "interval": None}]


def charts(
    rows: Sequence[Row],
    labels: Sequence[str],
    keys: Sequence[str],
    currencies: Collection[str],
    roots: Sequence[str],
    *,
    is_whole: bool,
    masked: bool,
) -> list[Json]:
    """Bars for a trend, and a treemap where the rows are the parts of a whole.

    Rows of net income are drawn with both sides, whose `roots` are income's and that of expenses.
    """
    values = [_values(row) for row in rows]
    if len(rows) < 2 or len(keys) != 1 or not any(values):
        return []
    sides = _sides(rows, roots)
    if masked:
        largest = max(abs(n) for own in (values, *sides.values()) for v in own for n in v.values())
        values = _relative(values, largest)
        sides = {root: _relative(own, largest) for root, own in sides.items()}
    if interval := INTERVALS.get(keys[0]):
        days = _first_days([row.label for row in rows])
        bars = days and _bars(days, values, sides)
        return [{"type": "bar", "data": bars, "interval": interval}] if bars else []
    if not is_whole:
        return []
    if not roots or keys[0] != "account":
        return _treemap(labels, values, currencies, nested=keys[0] == "account")
    drawn = []
    for root, sign in zip(roots, (1, -1), strict=True):
        own = {
            label: {unit: sign * number for unit, number in value.items()}
            for label, value in zip(labels, values, strict=True)
            if label.partition(":")[0] == root
        }
        found = _treemap([*own], [*own.values()], currencies, nested=True)
        if own and not found:
            return []  # one side alone would pass for the whole
        drawn += [chart | {"title": root} for chart in found]
    return drawn
