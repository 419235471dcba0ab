"""The conditions that look beyond a row's columns: at its text, and at its other postings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from beancount_rag.errors import QueryError
from beancount_rag.ledger.legs import Mask
from beancount_rag.query import tree
from beancount_rag.query.mirror.recompute import matching_legs
from beancount_rag.query.ordering import row_labels
from beancount_rag.query.postings import Postings
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.table import Table, Values
from beancount_rag.query.values import truths
from beancount_rag.text.words import key_terms, terms
from router.query import Query


def _truths(met: Mask) -> Values:
    return Values("boolean", truths(met))


def _by_words(words: str, table: Table) -> Mask:
    """Of rows that are no transactions, those that share the most words with a phrase."""
    columns = [own.values for name in ("account", "text") if (own := table.column(name))]
    wanted = set(key_terms(words))
    texts = (" ".join(map(str, row)) for row in zip(row_labels(table), *columns, strict=True))
    shared = np.array([len(wanted.intersection(terms(text))) for text in texts], np.intp)
    return np.asarray((shared > 0) & (shared == shared.max(initial=0)))


def mentioning(node: tree.Mentions | tree.About, table: Table) -> Values:
    """Which rows are about some words. A phrase that could not be linked is about none."""
    context = table.context
    if table.legs is None:
        return _truths(_by_words(node.words, table))
    chosen = np.zeros(len(context.books.legs), bool)
    if isinstance(node, tree.Mentions):
        hits = context.search(node)
        context.log.relevance |= hits.relevance
        chosen[matching_legs(Query((hits.condition,)), context.books).ids] = True
    if not chosen.any():
        context.log.absent.append(node.words)
    if isinstance(table, Postings):
        return _truths(np.bincount(table.row_of, chosen[table.ids], len(table)) > 0)
    return _truths(chosen[table.legs.ids])


def beside(
    node: tree.With, table: Table, meets: Callable[[tree.Expression, Table], Mask]
) -> Values:
    """Which rows belong to a transaction that has a posting which meets a condition."""
    legs, books = table.legs, table.context.books
    if legs is None:
        raise QueryError("these rows are no postings, so they have no others", node)
    ids = np.flatnonzero(legs.transaction_mask[books.columns.transaction])
    others = Postings(
        source=SOURCES["postings"],
        context=replace(table.context, period=None),
        query=Query(()),
        is_narrowed=True,
        merges=None,
        ids=ids,
        row_of=np.arange(len(ids)),
    )
    found = others.every_leg.where(meets(node.condition, others))
    return _truths(found.transaction_mask[legs.transaction_of])
