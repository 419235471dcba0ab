"""Phrases that name several things: "gas and electricity", "Amazon books"."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from beancount_rag.ask.link.link import Link, legs_of
from beancount_rag.index.names import Names
from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.thesaurus import slots_of
from beancount_rag.text.words import LIST_SIGN, content_terms
from router.query import Condition, Key

_MOST_PARTS = 5


def listed_in(text: str) -> list[str]:
    """The items of a phrase that is a list, or else none."""
    parts = [part.strip() for part in LIST_SIGN.split(text) if content_terms(part)]
    return parts if 1 < len(parts) <= _MOST_PARTS else []


def split_at_name(text: str, names: Names) -> list[str]:
    """A name that a phrase begins or ends with, and the rest: "Shell" and "fuel"."""
    words = text.split()
    indexes = [names.catalogues[source].index for source in ("payees", "tags", "commodities")]
    for size in range(len(words) - 1, 0, -1):
        for name, rest in ((words[:size], words[size:]), (words[-size:], words[:-size])):
            wanted = content_terms(" ".join(name))
            is_common = all(slot.is_common for slot in slots_of(" ".join(name)))
            covers = (index.cover(wanted) for index in indexes)
            # The "bank" of "bank fees" is too little of "Bank of Ireland".
            is_name = (((c.phrase >= TYPO) & (c.text >= 0.5 * is_common)).any() for c in covers)
            if content_terms(" ".join(rest)) and any(is_name):
                return [" ".join(name), " ".join(rest)]
    return []


def _as_list(conditions: Sequence[tree.Expression]) -> tree.Expression:
    """Names of one kind make one list."""
    for column in ("account", "payee", "tag", "link", "commodity"):
        names = [tree.names_in(one, column) for one in conditions]
        if all(names) and not any(getattr(one, "operator", "") == "is" for one in conditions):
            return tree.named(column, sorted({name for own in names for name in own or ()}))
    return tree.any_of(conditions)


def _of_parts(parts: Sequence[Link], way: str) -> Link:
    weakest = min(parts, key=lambda link: link.cover)
    things = tuple(thing for link in parts for thing in link.match.things)
    match, likeness = replace(weakest.match, things=things), math.prod(k.score for k in parts)
    return replace(weakest, way=way, likeness=likeness, match=match)


def any_of(text: str, parts: Sequence[Link], books: Books) -> Link:
    """The link that selects whatever any of these does."""
    conditions = [condition for link in parts for condition in link.conditions]
    source, keys = conditions[0].source, frozenset[Key]().union(*(c.keys for c in conditions))
    if len(conditions) > len(parts) or any(own.source != source for own in conditions):
        legs = (i for link in parts for i in legs_of(link, books).ids.tolist())
        source, keys = "postings", frozenset[Key](legs)
    filters = (_as_list([tree.all_of(link.filters) for link in parts]),)
    joined = (Condition(source, keys, words=text),)
    return replace(_of_parts(parts, "listed"), conditions=joined, filters=filters)


def all_of(parts: Sequence[Link]) -> Link:
    """The link that selects what all of these do."""
    conditions = tuple(condition for link in parts for condition in link.conditions)
    filters = tuple(own for link in parts for own in link.filters)
    return replace(_of_parts(parts, "cut"), conditions=conditions, filters=filters)
