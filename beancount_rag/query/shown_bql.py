"""An answer's query for Fava's Query page, and how the figures there differ from the answer's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from beancount_rag.query import tree
from beancount_rag.query.context import AS_BOOKED, Log
from beancount_rag.query.intervals import INTERVALS
from beancount_rag.query.merging import is_on_money
from beancount_rag.query.mirror import bql
from beancount_rag.query.parts import leading_conditions
from beancount_rag.query.postings import FLOW_SUMS, Postings
from beancount_rag.query.result import Result
from beancount_rag.query.sources.postings import passing

#: BQL's columns for each key.
_KEYS = {
    "account": ["account"],
    "payee": ["coalesce(payee, '')"],
    "commodity": ["currency"],
    "transaction": ["date", "payee", "narration", "id"],
    "date": ["date"],
    "day": ["date"],
    "week": ["date_trunc('week', date)"],
    "month": ["year", "month"],
    "quarter": ["quarter(date)"],
    "year": ["year"],
}
_UNITS = tree.Column("units")

LISTS = "It lists the postings that this was worked out from."
ONLY_SUMS = "It gives only the sums that this was worked out from."
UNGROUPED = "It gives the total alone: BQL cannot group like this."
EVERY_ROW = "It gives every row, unranked."
UNCONVERTED = "It shows units as booked, not their value."
SPELLINGS = "It keeps the spellings of a payee apart."
SKIPS_PERIODS = "It has no row for a period without postings."
NEEDS_FILTERS = "It counts on Fava's filters staying as they are."


def _key(node: tree.Expression) -> list[str]:
    match node:
        case tree.Column(name):
            return _KEYS.get(name, [])
        case tree.Call("level", (tree.Column("account"), tree.Number(depth))):
            return [f"root(account, {int(depth)})"]
    return []


def _is_time(key: tree.Expression) -> bool:
    return isinstance(key, tree.Column) and key.name in (*INTERVALS, "date")


def _is_as_booked(table: Postings, step: tree.Aggregate, result: Result) -> bool:
    if step.of == _UNITS or (table.context.conversion == AS_BOOKED and not step.of):
        return True
    booked = {*table.every_leg.currencies.used()}
    every = [result.amounts or {}, *(row.amounts for row in result.rows)]
    shown = {unit for amounts in every for unit, number in amounts.items() if number}
    return not booked or (len(booked) == 1 and shown == booked)


def _merges_spellings(table: Postings) -> bool:
    used = table.every_leg.columns.payee.at(table.ids).used()
    return len({table.context.spellings.get(name, name) for name in used}) < len(used)


def _differences(
    table: Postings, step: tree.Aggregate, later: Sequence[tree.Step], result: Result
) -> Iterator[str]:
    is_sum = step.measure == "sum" and not step.per
    if not is_sum or step.of not in (None, *map(tree.Column, FLOW_SUMS)):
        yield ONLY_SUMS
        return
    if not all(isinstance(own, tree.Top | tree.Sort) for own in later):
        yield ONLY_SUMS
    elif any(isinstance(own, tree.Top) for own in later):
        yield EVERY_ROW
    if not _is_as_booked(table, step, result):
        yield UNCONVERTED
    if tree.Column("payee") in step.by and _merges_spellings(table):
        yield SPELLINGS


def _where(table: Postings) -> tuple[str | None, list[str]]:
    if (query := table.exact_query()) is None:
        return None, []
    if where := bql.where_clause(query, table.context.books):
        return where, []
    # Too many entries pass Fava's filters to list them, and the link keeps those filters.
    filters = passing(table.context)
    others = tuple(own for own in query.conditions if own not in filters)
    return bql.where_clause(replace(query, conditions=others), table.context.books), [NEEDS_FILTERS]


def _summed(table: Postings, where: str, step: tree.Aggregate) -> tuple[str, list[str]]:
    sign, keys = int(table.sign), [*dict.fromkeys(own for key in step.by for own in _key(key))]
    is_trend = table.source.is_state and any(map(_is_time, step.by))
    # BQL has one running balance, of all the postings, so it cannot be split by a second key.
    if not all(map(_key, step.by)) or (is_trend and step.by[1:]):
        return bql.sums(where, [], sign), [UNGROUPED]
    if is_trend:
        first = table.context.period.first if table.context.period else None
        return bql.balances(where, keys, sign, first), [SKIPS_PERIODS]
    return bql.sums(where, keys, sign), []


def shown_bql(query: tree.Expression, result: Result) -> tuple[str | None, str | None]:
    """The query in BQL, if BQL can say it, and how the figures of that differ, if they do."""
    table = result.log.selected.get(query) if isinstance(query, tree.Query) else None
    if not isinstance(table, Postings) or not isinstance(query, tree.Query):
        return None, None
    settings = tree.Convert | tree.FavaFilter
    steps = [own for own in leading_conditions(query)[1] if not isinstance(own, settings)]
    step = steps[0] if steps and isinstance(steps[0], tree.Aggregate) else None
    if step is None and table.source.is_state:
        step = tree.Aggregate("sum", by=(tree.Column("account"),))
        steps = [step, *steps]
    is_summed = step and (step.measure == "sum" or table.source.is_state) and not table.is_whole
    if step and is_summed and is_on_money(step.of, table):
        table = replace(table, context=replace(table.context, log=Log())).in_money()
    where, said = _where(table)
    if where is None:
        return None, None
    if step is None or not is_summed:
        return bql.journal(where), " ".join([LISTS, *said])
    text, unlike = _summed(table, where, step)
    return text, " ".join([*unlike, *_differences(table, step, steps[1:], result), *said]) or None
