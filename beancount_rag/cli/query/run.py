"""The work of `beancount-rag query`. The models load only once the query has been checked."""

from __future__ import annotations

from datetime import date
from pathlib import Path

from beancount_rag.ask.answer import Answer
from beancount_rag.errors import QueryError
from beancount_rag.ledger import files
from beancount_rag.ledger.answerable import check_answerable
from beancount_rag.progress import Progress
from beancount_rag.query import tree
from beancount_rag.query.context import Context, Hits
from beancount_rag.query.mirror.duck import Mirror
from beancount_rag.query.run import run
from beancount_rag.query.tree import Expression
from beancount_rag.settings import Settings, mongo_uri
from beancount_rag.store import Store
from router.query import Condition

_NO_HITS = Hits(Condition("transactions", frozenset()), {})


def _check(query: Expression, context: Context) -> None:
    """Runs the query as if no phrase matched and no account had a role, for its faults alone."""

    def searched(part: tree.Node) -> tree.Node:
        return tree.Mentions(part.words) if isinstance(part, tree.About | tree.Cannot) else part

    try:
        run(tree.rewritten(query, searched), context)
    except QueryError as error:
        # What a metadata value allows hangs on the rows, and here some may be missing.
        has_meta = any(isinstance(p, tree.Call) and p.function == "meta" for p in tree.walk(query))
        is_unsayable = any(isinstance(part, tree.Cannot) for part in tree.walk(query))
        if isinstance(error.node, tree.Column | tree.When) or not (has_meta or is_unsayable):
            raise


def answer_to(
    query: Expression, ledger: Path, today: date, settings: Settings, progress: Progress
) -> Answer:
    """The answer to a query, as `Assistant.query` gives it. Raises QueryError."""
    files.check_readable(ledger)
    if uri := mongo_uri(settings):
        from beancount_rag.query.mirror.server import server_at

        progress("Connecting to MongoDB", 0, None)
        server_at(uri).check()
    progress("Reading the ledger", 0, None)
    books = files.load(ledger).books
    check_answerable(books)
    embedded = Mirror(books)
    _check(query, Context(books, embedded, today, {}, lambda _: _NO_HITS))

    progress("Starting", 0, None)
    from beancount_rag.ask.request import Request
    from beancount_rag.assistant import answer_with, build_snapshot

    # Only a phrase needs the entries' texts to be indexed.
    has_phrase = any(isinstance(part, tree.About | tree.Mentions) for part in tree.walk(query))
    mirror, most = None if uri else embedded, None if has_phrase else 0
    snapshot = build_snapshot(books, settings, progress, mirror, most=most)
    request = Request.of_query(query, today)
    return answer_with(Store(ledger), snapshot, settings, request)
