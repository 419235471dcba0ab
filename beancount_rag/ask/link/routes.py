"""The route that a query takes through the mirror."""

from __future__ import annotations

from beancount_rag.ask.parse.actions import Slot
from beancount_rag.ask.parse.kinds import group_of, kind_of
from beancount_rag.ask.parse.leaves import subject_of
from beancount_rag.query.parts import leading_conditions, selections
from beancount_rag.query.tree import Expression, Text, rewritten
from router.paths import Route, route_between

_GROUP_TARGETS = {
    "account": "accounts",
    "payee": "payees",
    "tag": "tags",
    "commodity": "commodities",
    "entry": "transactions",
}
_KIND_TARGETS = {
    **dict.fromkeys(("first", "last", "exists", "find", "count"), "transactions"),
    **{kind: kind for kind in ("notes", "documents", "events")},
    "recurring": "payees",
    "budget": "budgets",
    "field": "metadata",
    "price": "prices",
    "unpaid": "links",
    "why": "accounts",
}
_SOURCES = {"payee": "payees", "party": "payees", "tag": "tags", "link": "links"}
_SOURCES |= {"commodity": "commodities", "meta": "metadata"}
_SOURCES |= dict.fromkeys(("text", "narration"), "transactions")


def target_of(query: Expression) -> str:
    """The collection that holds what a query, or an outline, asks for."""
    query = rewritten(query, lambda part: Text("") if isinstance(part, Slot) else part)
    kind, group = kind_of(query), group_of(query) or ""
    is_grouped = kind in ("rank", "breakdown", "count") and group in _GROUP_TARGETS
    return _GROUP_TARGETS[group] if is_grouped else _KIND_TARGETS.get(kind, "postings")


def collection_of(condition: Expression) -> str:
    """The collection that holds the names of a condition."""
    return _SOURCES.get(subject_of(condition) or "", "accounts")


def route_from(source: str, target: str) -> Route:
    """The route from a source to a target. Without one, that from the accounts, or none."""
    routes = (route_between(own, target) for own in (source, "accounts"))
    return next(filter(None, routes), Route(target, target))


def route_of(query: Expression) -> Route:
    """The route from the collection of a query's most particular name to that of its result."""
    main = next(selections(query), None)
    given = map(collection_of, leading_conditions(main)[0] if main else ())
    return route_from(
        next((own for own in given if own != "accounts"), "accounts"), target_of(query)
    )
