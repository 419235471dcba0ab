"""A query's pipeline as people are shown it, whichever store answered."""

from __future__ import annotations

import json

from bson import json_util

from beancount_rag.ledger.books import Books
from beancount_rag.query.mirror.ids import POSITIONAL, StableIds
from beancount_rag.query.mirror.names import mirror_name
from router.mql import Layout, Mql, to_mql
from router.query import Query

#: A pipeline that lists more entries than this is of no use to a reader.
MAX_IDS = 5000


def shown_mql(query: Query, books: Books, ids: StableIds) -> Mql | None:
    """In Extended JSON, and over the mirror's views, so that it can be run as it stands."""
    if sum(len(c.keys) for c in query.conditions if c.source in POSITIONAL) > MAX_IDS:
        return None
    collection, stages = to_mql(ids.translated(query), Layout(f"{mirror_name(books)}."))
    return Mql(collection, json.loads(json_util.dumps(stages)))
