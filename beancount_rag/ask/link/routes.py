"""The route that a reading takes through the mirror."""

from __future__ import annotations

from beancount_rag.ask.link.link import source_of
from beancount_rag.ask.parse.kinds import group_of, kind_of
from beancount_rag.ask.parse.subjects import subject_of
from beancount_rag.models.labels import PICK_KINDS
from beancount_rag.query.parts import leading_conditions, selections
from beancount_rag.query.tree import Expression
from router.paths import Route, route_between
from router.query import Condition

GROUP_TARGETS = {
    "account": "accounts",
    "payee": "payees",
    "tag": "tags",
    "commodity": "commodities",
    "entry": "transactions",
}
_KIND_TARGETS = {
    **dict.fromkeys((*PICK_KINDS, "count"), "transactions"),
    **dict.fromkeys(("recurring", "repriced", "due"), "payees"),
    **dict.fromkeys(("budget", "budget-left", "budget-check"), "budgets"),
    **{kind: kind for kind in ("notes", "documents", "events")},
    "field": "metadata",
    "price": "prices",
    "unpaid": "links",
    "why": "accounts",
}


def route_of(kind: str, group: str, conditions: tuple[Condition, ...]) -> Route:
    """From the collection that the question's topic is in, to the one that it asks for."""
    grouped = kind in ("rank", "breakdown", "count") and group in GROUP_TARGETS
    target = GROUP_TARGETS[group] if grouped else _KIND_TARGETS.get(kind, "postings")
    sources = source_of(conditions), "accounts"
    routes = (route_between(source, target) for source in sources)
    return next(filter(None, routes), Route(target, target))


_SOURCES = {"payee": "payees", "tag": "tags", "link": "links", "commodity": "commodities"}
_SOURCES |= {"meta": "metadata", "text": "transactions"}


def route_of_query(query: Expression) -> Route:
    """The route of a query that was written, and not read from a question."""
    main = next(selections(query), None)
    subjects = map(subject_of, leading_conditions(main)[0] if main else ())
    given = tuple(Condition(_SOURCES[name], frozenset()) for name in subjects if name in _SOURCES)
    return route_of(kind_of(query), group_of(query) or "none", given)
