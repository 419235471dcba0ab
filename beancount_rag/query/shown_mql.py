"""A query's main selection as a MongoDB pipeline that people can run themselves."""

from __future__ import annotations

import json

from bson import json_util

from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.query.mirror.ids import POSITIONAL, StableIds
from beancount_rag.query.mirror.names import mirror_name
from beancount_rag.query.parts import selections
from beancount_rag.query.postings import Postings
from beancount_rag.query.result import Result
from router.mql import Layout, Mql, to_mql
from router.query import Query

#: A pipeline that lists more entries than this is of no use to a reader.
MAX_IDS = 5000


def _main(query: tree.Expression, result: Result) -> Postings | None:
    found = result.log.selected.get(next(selections(query), tree.Query("")))
    return found if isinstance(found, Postings) else None


def pipeline_of(query: Query, books: Books, ids: StableIds) -> Mql:
    """The pipeline in Extended JSON, over the mirror's views, so that it runs as it stands."""
    collection, stages = to_mql(ids.translated(query), Layout(f"{mirror_name(books)}."))
    return Mql(collection, json.loads(json_util.dumps(stages)))


def shown_mql(query: tree.Expression, result: Result, ids: StableIds) -> Mql | None:
    """The sum that the mirror was asked for, unless it lists too many entries."""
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
    return pipeline_of(ran, table.context.books, ids)
