"""The ledger's names that a phrase was linked to, as conditions of a query."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from beancount_rag.ask.link.link import Link
from beancount_rag.history.parties import usual_spellings
from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.query.parts import exactly
from router.query import Condition

_COLUMNS = {"payees": "payee", "tags": "tag", "links": "link", "commodities": "commodity"}


def _accounts(chosen: set[str], books: Books) -> tree.Expression:
    names = books.abridged(chosen)
    alone = [name for name in names if not books.with_children([name]) <= chosen]
    whole = [name for name in names if name not in alone]
    itself = (exactly([name]) for name in alone)
    return tree.any_of([*([tree.named("account", whole)] if whole else []), *itself])


def _metadata(pairs: set[str]) -> tree.Expression:
    by_key = defaultdict(list)
    for key, _, value in sorted(pair.partition(": ") for pair in pairs):
        by_key[key].append(value)

    def test(key: str) -> tree.Comparison:
        on_a_column = tree.named("meta", by_key[key])
        value = tree.Call("meta", (tree.Text(key),))
        return tree.Comparison(on_a_column.operator, value, on_a_column.right)

    return tree.any_of(map(test, by_key))


def filter_of(condition: Condition, books: Books) -> tree.Expression:
    """A condition on names. Without any name it is the phrase, which then matches nothing."""
    names = set(map(str, condition.keys))
    if not names:
        return tree.About(condition.words, unmatched=True)
    if condition.source == "accounts":
        return _accounts(names, books)
    if condition.source == "metadata":
        return _metadata(names)
    if condition.source == "payees":
        names = {usual_spellings(books).get(name, name) for name in names}
    return tree.named(_COLUMNS[condition.source], sorted(names))


def with_filters(link: Link, books: Books) -> Link:
    """A link to names, with its conditions said as a query's."""
    return replace(link, filters=tuple(filter_of(own, books) for own in link.conditions))
