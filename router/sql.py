"""Builds SQL along the schema's joins. Values travel as parameters, never as text."""

from __future__ import annotations

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from router.query import Bounds, Condition, Query, join_from_postings
from router.schema import key_field

_SMALLEST, _LARGEST = Decimal("1e-18"), Decimal("9" * 20)


def _storable(operator: str, limit: Decimal) -> str:
    """The nearest limit that a money column can hold and that lets the same numbers through."""
    rounding = ROUND_FLOOR if operator in (">", "<=") else ROUND_CEILING
    clamped = max(-_LARGEST, min(limit, _LARGEST))
    return f"{clamped.quantize(_SMALLEST, rounding, Context(prec=38)):f}"


class _Statement:
    def __init__(self) -> None:
        self.parameters: list[object] = []

    def bind(self, value: object) -> str:
        self.parameters.append(value)
        return f"${len(self.parameters)}"

    def condition(self, condition: Condition) -> str:
        join, source = join_from_postings(condition.source), condition.source
        test = "FALSE"
        if condition.keys:
            keys = f"SELECT unnest({self.bind(sorted(condition.keys))})"
            rows = f"SELECT {join.there} FROM {source} WHERE {key_field(source)} IN ({keys})"
            test = f"{join.here} IN ({rows})"
        if condition.counterpart:
            test = f"transaction_id IN (SELECT transaction_id FROM postings WHERE {test})"
        return f"NOT ({test})" if condition.negated else test

    def within(self, bounds: Bounds, value: str) -> str:
        tests = (
            f"{value} {operator} {self.bind(_storable(operator, limit))}::DECIMAL(38, 18)"
            for operator, limit in bounds.comparisons()
        )
        return " AND ".join(tests)


def to_sql(query: Query) -> tuple[str, list[object]]:
    """A statement that yields the query's cells, and its parameters."""
    statement = _Statement()
    tests = [statement.condition(condition) for condition in query.conditions]
    if query.first:
        tests.append(f"date >= {statement.bind(query.first)}")
    if query.last:
        tests.append(f"date <= {statement.bind(query.last)}")
    if query.direction:
        tests.append("number > 0" if query.direction > 0 else "number < 0")
    selected = f"SELECT * FROM postings WHERE {' AND '.join(tests) or 'TRUE'}"
    if query.bounds and query.bounds.comparisons():
        size = "sum(number) OVER (PARTITION BY transaction_id, commodity_id)"
        selected += f" QUALIFY ({statement.within(query.bounds, size)})"

    key, grouping = "NULL", ""
    if query.group:
        join = join_from_postings(query.group)
        key = f"g.{key_field(query.group)}"
        grouping = f" JOIN {query.group} g ON g.{join.there} = p.{join.here}"
    stretch = "p.date"
    if query.pooling:
        pool = "date_trunc('month', p.date)" if query.pooling.monthly else "NULL"
        is_pooled = f"c.name = {statement.bind(query.pooling.currency)}"
        stretch = f"CASE WHEN {is_pooled} THEN {pool} ELSE p.date END"
    sql = (
        f"SELECT {key}, min(p.date), c.name, sum(p.number) FROM ({selected}) p"
        f" JOIN commodities c ON c.id = p.commodity_id{grouping} GROUP BY 1, 3, {stretch}"
    )
    return sql, statement.parameters
