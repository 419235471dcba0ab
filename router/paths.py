"""Routes: from what a question gives to what it asks for."""

from __future__ import annotations

from typing import NamedTuple

from router.schema import COLLECTIONS, JOINS


class Route(NamedTuple):
    """A path between two collections, perhaps through a third."""

    source: str
    target: str
    via: str | None = None


class IllegalRouteError(ValueError):
    """The schema has no such path."""


def _shortest(source: str, target: str) -> list[Route]:
    if source == target or (source, target) in JOINS:
        return [Route(source, target)]
    # Postings first: they hold the money, so most questions pass through them.
    between = sorted(COLLECTIONS, key=lambda name: name != "postings")
    return [
        Route(source, target, v) for v in between if (source, v) in JOINS and (v, target) in JOINS
    ]


LEGAL_ROUTES = tuple(route for s in COLLECTIONS for t in COLLECTIONS for route in _shortest(s, t))
_PREFERRED = {(route.source, route.target): route for route in reversed(LEGAL_ROUTES)}


def route_between(source: str, target: str) -> Route | None:
    """The usual legal route between two collections, if there is one."""
    return _PREFERRED.get((source, target))
