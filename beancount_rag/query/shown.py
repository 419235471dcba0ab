"""A query's main selection as people can run it themselves: in BQL, and as a MongoDB pipeline."""

from __future__ import annotations

import json

from bson import json_util

from beancount_rag.query import tree
from beancount_rag.query.mirror.bql import to_bql
from beancount_rag.query.mirror.ids import POSITIONAL, StableIds
from beancount_rag.query.mirror.names import mirror_name
from beancount_rag.query.parts import last_step, selections
from beancount_rag.query.postings import Postings
from beancount_rag.query.result import Result
from router.mql import Layout, Mql, to_mql

#: A pipeline that lists more entries than this is of no use to a reader.
MAX_IDS = 5000


def _main(query: tree.Expression, result: Result) -> Postings | None:
    found = result.log.selected.get(next(selections(query), tree.Query("")))
    return found if isinstance(found, Postings) else None


def shown_mql(query: tree.Expression, result: Result, ids: StableIds) -> Mql | None:
    """In Extended JSON, and over the mirror's views, so that it can be run as it stands."""
    table = _main(query, result)
    own = None if table is None else table.exact_query()
    if table is None or own is None:
        return None
    start = own.conditions, own.first, own.last
    ran = next(
        (q for q in result.log.asked if (q.conditions[: len(start[0])], q.first, q.last) == start),
        own,
    )
    if sum(len(c.keys) for c in ran.conditions if c.source in POSITIONAL) > MAX_IDS:
        return None
    collection, stages = to_mql(ids.translated(ran), Layout(f"{mirror_name(table.context.books)}."))
    return Mql(collection, json.loads(json_util.dumps(stages)))


def shown_bql(query: tree.Expression, result: Result) -> tuple[str | None, str | None]:
    """The query in BQL, if BQL can say it, and how the figures of that differ from the answer's."""
    table = _main(query, result)
    own = None if table is None else table.exact_query()
    if table is None or own is None or not isinstance(query, tree.Query):
        return None, None
    step = last_step(query, tree.Aggregate)
    group = step.by[0].name if step and step.by and isinstance(step.by[0], tree.Column) else None
    return to_bql(own, group, table.context.books), "It sums the same postings as they were booked."
