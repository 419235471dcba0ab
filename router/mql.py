"""Builds a MongoDB aggregation pipeline along the schema's joins.

An account, payee or commodity is stored under its name, so a posting already holds the key of
each, and of its transaction. Only tags, links and metadata take a `$lookup`. Names appear nowhere
but in the `$in` lists of `$match` stages, where a string is neither a field nor a pattern.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any, NamedTuple

from bson import Decimal128

from router.query import Bounds, Condition, Query, join_from_postings

Document = dict[str, Any]

#: What a Decimal128 holds.
DIGITS = 34

_JOINED = ("tags", "links", "metadata")
#: What all the postings of a transaction have in common.
_SHARED = ("transactions", "payees", "tags", "links")
_OPERATORS = {">": "$gt", ">=": "$gte", "<": "$lt", "<=": "$lte"}


@dataclass(frozen=True)
class Layout:
    """Where the collections are, and which of their documents count."""

    prefix: str = ""
    visible: Mapping[str, Any] = field(default_factory=dict)


class Mql(NamedTuple):
    """An aggregation pipeline, and the collection that it starts from."""

    collection: str
    stages: list[Document]


def midnight(day: date) -> datetime:
    """A day as MongoDB stores it."""
    return datetime.combine(day, time.min)


def _all_of(tests: Sequence[Mapping[str, Any]]) -> Document:
    merged = {name: test for one in tests for name, test in one.items()}
    return merged if len(merged) == sum(map(len, tests)) else {"$and": [t for t in tests if t]}


def _match(*tests: Mapping[str, Any]) -> list[Document]:
    return [{"$match": _all_of(tests)}] if any(tests) else []


def _among(name: str, condition: Condition, *, negated: bool = False) -> Document:
    return {name: {"$nin" if negated else "$in": sorted(condition.keys)}}


def _key(collection: str) -> str:
    return join_from_postings(collection).here


def _lookup(
    collection: str, on: tuple[str, str], test: Document, name: str, layout: Layout
) -> Document:
    lookup: Document = {"from": layout.prefix + collection}
    lookup |= {"localField": on[0], "foreignField": on[1]}
    if stages := _match(test, layout.visible):
        lookup["pipeline"] = stages
    return {"$lookup": lookup | {"as": name}}


def _marked(condition: Condition, name: str, layout: Layout) -> Document:
    """Gives each posting those of its tags, links or metadata that the condition names."""
    join = join_from_postings(condition.source)
    on = join.here, join.there
    return _lookup(condition.source, on, _among("name", condition), name, layout)


def _period(query: Query) -> Document:
    ends = {"$gte": query.first, "$lte": query.last}
    limits = {operator: midnight(day) for operator, day in ends.items() if day}
    return {"date": limits} if limits else {}


def _postings_of(source: str, named: Document, test: Document, layout: Layout) -> list[Document]:
    """From a few tags, links or metadata to their postings, which beats a join for each posting."""
    join = join_from_postings(source)
    return [
        *_match(named, layout.visible),
        {"$group": {"_id": f"${join.there}"}},
        _lookup("postings", ("_id", join.here), test, "posting", layout),
        {"$unwind": "$posting"},
        {"$replaceWith": "$posting"},
    ]


def _with_counterparts(
    conditions: Sequence[Condition], own: Document, layout: Layout
) -> Iterator[Document]:
    """Tells each posting what the others of its transaction have, and filters by that."""
    output: Document = {}
    tests = [own]
    for index, condition in enumerate(conditions):
        name = f"counterparts_{index}"
        if condition.source in _JOINED:
            yield _marked(condition, name, layout)
            output[name] = {"$sum": {"$size": f"${name}"}}
            tests.append({name: {"$eq" if condition.negated else "$gt": 0}})
        else:
            output[name] = {"$addToSet": f"${_key(condition.source)}"}
            tests.append(_among(name, condition, negated=condition.negated))
    yield {"$setWindowFields": {"partitionBy": "$transaction_id", "output": output}}
    yield from _match(*tests)


def _within(bounds: Bounds) -> Iterator[Document]:
    limits = {}
    for operator, limit in bounds.comparisons():
        rounding = ROUND_FLOOR if operator in (">", "<=") else ROUND_CEILING
        limits[_OPERATORS[operator]] = Decimal128(Context(DIGITS, rounding).plus(limit))
    partition = {"transaction": "$transaction_id", "commodity": "$commodity_id"}
    yield {"$setWindowFields": {"partitionBy": partition, "output": {"size": {"$sum": "$number"}}}}
    yield from _match({"size": limits})


def _summed(group: str | None, layout: Layout) -> Iterator[Document]:
    def by(key: str | None, within: str) -> Document:
        cell = {"key": key} if key else {}
        cell |= {"date": f"${within}date", "commodity_id": f"${within}commodity_id"}
        return {"$group": {"_id": cell, "number": {"$sum": "$number"}}}

    yield by(f"${_key(group)}" if group else None, "")
    if group and group in _JOINED:
        yield _lookup(group, ("_id.key", join_from_postings(group).there), {}, "mark", layout)
        yield {"$unwind": "$mark"}
        yield by("$mark.name", "_id.")
    cell = {"key": "$_id.key"} if group else {}
    cell |= {"date": "$_id.date", "currency": "$_id.commodity_id", "number": "$number"}
    yield {"$replaceWith": cell}


def to_mql(query: Query, layout: Layout) -> Mql:
    """A pipeline that yields the query's cells: `date`, `currency`, `number` and any `key`."""
    counterparts = [c for c in query.conditions if c.counterpart and c.source not in _SHARED]
    direct = [c for c in query.conditions if c not in counterparts]
    joined = [c for c in direct if c.source in _JOINED]
    tests = [_among(_key(c.source), c, negated=c.negated) for c in direct if c not in joined]
    if query.direction:
        tests.append({"number": {"$gt" if query.direction > 0 else "$lt": 0}})
    needed = own = _all_of(tests)
    if not own or any(c.source in _JOINED for c in counterparts):
        needed = {}
    elif counterparts:
        needed = {"$or": [own, *(_among(_key(c.source), c) for c in counterparts)]}
    needed = _all_of([_period(query), needed])

    # Metadata is a single posting's, so starting from it would lose the counterparts.
    sources = ("tags", "links") if counterparts else _JOINED
    if first := next((c for c in joined if c.source in sources and not c.negated), None):
        joined.remove(first)
        start = first.source
        stages = _postings_of(start, _among("name", first), needed, layout)
    elif query.group and query.group in sources and not query.first and not query.bounds:
        start = query.group
        stages = _postings_of(start, {}, needed, layout)
    else:
        start, stages = "postings", _match(needed, layout.visible)

    if counterparts:
        stages += _with_counterparts(counterparts, own, layout)
    for condition in joined:
        stages.append(_marked(condition, "marks", layout))
        stages += _match({"marks": {"$eq" if condition.negated else "$ne": []}})
    if query.bounds and query.bounds.comparisons():
        stages += _within(query.bounds)
    return Mql(layout.prefix + start, [*stages, *_summed(query.group, layout)])
