"""The route that a reading takes through the mirror."""

from __future__ import annotations

from beancount_rag.ask.link.link import source_of
from beancount_rag.models.labels import PICK_KINDS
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
