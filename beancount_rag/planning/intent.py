"""What a question asks, once its words are linked. Follow-ups and corrections edit this."""

from __future__ import annotations

from dataclasses import dataclass

from beancount_rag.text.periods import Period
from router.query import Bounds, Condition

Conditions = tuple[Condition, ...]

#: The field of an intent that each role's words fill.
ROLE_FIELDS = {
    "topic": "topic",
    "from": "paid",
    "not": "excluded",
    "vs": "versus",
    "anchor": "anchor",
}

_GROUPED = ("rank", "breakdown", "count", "average", "budget", "recurring", "same")


@dataclass(frozen=True)
class Intent:
    kind: str
    scope: str = "any"
    group: str = "none"
    order: str = "most"
    by: str = "amount"
    whole: str = "same"
    bind: str = "none"
    pick: str = "last"
    follow: str = "no"
    #: What an open question is after. Its kind is "find".
    focus: str | None = None
    #: Whether it is about only the "first", "last" or "largest" entry.
    only: str | None = None

    topic: Conditions = ()
    paid: Conditions = ()
    excluded: Conditions = ()
    versus: Conditions = ()
    anchor: Conditions = ()

    #: None, one, or the two sides of a comparison in the order named.
    periods: tuple[Period, ...] = ()
    #: Stretches inside those periods that are left out.
    skipped: tuple[Period, ...] = ()
    bounds: Bounds | None = None
    threshold_currency: str | None = None
    limit: int | None = None
    currency: str | None = None
    field: str | None = None
    cues: frozenset[str] = frozenset()


def heads_for(kind: str) -> list[str]:
    """The labels that make a difference to a question of this kind."""
    matter = {
        "scope": True,
        "bind": True,
        "pick": True,
        "group": kind in _GROUPED,
        "order": kind in ("rank", "exceeds", "budget-check"),
        "by": kind in ("rank", "breakdown", "compare", "exceeds", "change"),
        "whole": kind in ("share", "compare", "exceeds"),
    }
    return [head for head, matters in matter.items() if matters]
