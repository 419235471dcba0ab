"""Turns conditions on postings into the mirror's own, where it has such."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

import numpy as np

from beancount_rag.ledger.books import Books, metadata_name
from beancount_rag.query import tree
from beancount_rag.query.postings import Postings
from beancount_rag.query.sizes import sole_currency
from beancount_rag.query.table import Evaluate
from beancount_rag.query.tree import Expression
from beancount_rag.query.values import mask_of
from router.query import Bounds, Condition, Key, Query

#: The collection whose name alone decides each of these columns.
_COLLECTIONS = {
    **dict.fromkeys(("account", "root", "role"), "accounts"),
    "payee": "payees",
    "commodity": "commodities",
    "tag": "tags",
    "link": "links",
}
#: In these collections the postings of one transaction differ.
_OF_A_POSTING = ("accounts", "commodities", "metadata", "postings")
_AS_COLUMN = tree.Column("meta")
_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}


def _collections(node: tree.Node) -> set[str | None]:
    """Those that a condition depends on. None stands for anything else."""
    match node:
        case tree.Column(name):
            return {_COLLECTIONS.get(name)}
        case tree.Query():
            return set()
        case tree.Call("meta") | tree.With() | tree.Mentions() | tree.About():
            return {None}
        case tree.Call("account_meta"):
            return {"accounts"}
    return set[str | None]().union(*(_collections(child) for _, child in tree.children(node)))


def _examples(collection: str, books: Books) -> tuple[list[Key], np.ndarray]:
    """Each name of a collection, and a posting that has it."""
    codes, firsts = np.unique(books.coded[collection].codes, return_index=True)
    return [books.coded[collection].names[code] for code in codes.tolist()], firsts


def _by_name(node: Expression, collection: str, table: Postings, evaluate: Evaluate) -> Condition:
    books = table.context.books
    names, ids = books.derived(("examples", collection), lambda: _examples(collection, books))
    rows = np.arange(len(ids))
    examples = replace(table, ids=ids, row_of=rows, sign=1, is_merged=False, figures=None)
    met = mask_of(evaluate(node, examples).values)
    negated = collection == "payees" and 2 * met.sum() > len(met)
    return Condition(collection, frozenset(names[i] for i in rows[met != negated]), negated)


def _by_mark(node: Expression, books: Books) -> Condition | None:
    for column in ("tag", "link"):
        wanted = tree.names_in(node, column)
        if wanted is not None or node == tree.Has(tree.Column(column)):
            folded = None if wanted is None else {name.casefold() for name in wanted}
            known = books.index(f"{column}s").having
            keys = (key for key in known if folded is None or str(key).casefold() in folded)
            return Condition(f"{column}s", frozenset(keys))
    match node:
        case tree.Has(tree.Call("meta", (tree.Text(key),))):
            known = books.index("metadata").having
            empty = metadata_name(key, "")
            keys = (name for name in known if str(name).startswith(empty) and name != empty)
            return Condition("metadata", frozenset(keys))
        case tree.Comparison(_, tree.Call("meta", (tree.Text(key),)) as value, _):
            if values := tree.names_in(
                tree.with_children(node, lambda c: _AS_COLUMN if c is value else c), "meta"
            ):
                wanted_pairs = {metadata_name(key, text).casefold() for text in values}
                known = books.index("metadata").having
                return Condition(
                    "metadata", frozenset(n for n in known if str(n).casefold() in wanted_pairs)
                )
    return None


def _is_any_of(node: Expression) -> bool:
    """Whether a transaction meets a condition just if one of its postings does."""
    if isinstance(node, tree.Or):
        return all(map(_is_any_of, node.conditions))
    return isinstance(node, tree.Comparison | tree.Has)


def _condition(node: Expression, table: Postings, evaluate: Evaluate) -> Condition | None:
    context = table.context
    match node:
        case tree.Not(inner):
            found = _condition(inner, table, evaluate)
            return found and replace(found, negated=not found.negated)
        case tree.With(inner):
            found = _condition(inner, replace(table, sign=1), evaluate)
            return replace(found, counterpart=True) if found and not found.negated else None
        case tree.Mentions():
            hits = context.search(node)
            context.log.relevance |= hits.relevance
            if not hits.condition.keys:
                context.log.absent.append(node.words)
            found = hits.condition
        case tree.And() | tree.Or() if table.is_whole and not _is_any_of(node):
            return None
        case _ if len(used := _collections(node)) == 1 and used <= context.books.coded.keys():
            found = _by_name(node, str(used.pop()), table, evaluate)
        case _:
            found = _by_mark(node, context.books)
    if found and table.is_whole and found.source in _OF_A_POSTING:
        return replace(found, counterpart=True)
    return found


def _bounds(node: Expression, table: Postings) -> Bounds | None:
    """The mirror can apply a threshold only to amounts that need no converting."""
    match node:
        case tree.Comparison(operator, tree.Column("amount"), tree.Number(limit, unit)):
            tree.check_number(tree.Number(limit))
            sole = sole_currency([table.sums("amount")], table.context)
            is_plain = table.merges == "transaction" and not table.is_whole and not table.figures
            if operator not in _FLIPPED or not is_plain or not sole or unit not in (None, sole):
                return None
            sign = Decimal(int(table.sign))
            return _narrowed(
                table.query.bounds, operator if sign > 0 else _FLIPPED[operator], sign * limit
            )
    return None


def _narrowed(known: Bounds | None, operator: str, limit: Decimal) -> Bounds | None:
    bounds = known or Bounds()
    if operator[0] != "<":
        if bounds.low is not None:
            return None
        bounds = replace(bounds, low=limit, low_open=operator == ">")
    if operator[0] != ">":
        if bounds.high is not None:
            return None
        bounds = replace(bounds, high=limit, high_open=operator == "<")
    return bounds


def narrower_query(node: Expression, table: Postings, evaluate: Evaluate) -> Query | None:
    """The table's query with this condition too, if the mirror can say that."""
    if not table.is_narrowed and (bounds := _bounds(node, table)):
        return replace(table.query, bounds=bounds)
    # The mirror applies a threshold last, so no other condition can follow one.
    if table.query.bounds or not (condition := _condition(node, table, evaluate)):
        return None
    return replace(table.query, conditions=(*table.query.conditions, condition))
