"""What the reader makes of a question's words, before they are put together as a query."""

from __future__ import annotations

from dataclasses import dataclass

from beancount_rag.query.tree import Expression
from beancount_rag.text.periods import Period

Filters = tuple[Expression, ...]
#: The field of a parse that each role's words fill.
ROLE_FIELDS = {
    "topic": "topic",
    "from": "paid",
    "not": "excluded",
    "vs": "versus",
    "anchor": "anchor",
}
_GROUPED = ("rank", "breakdown", "count", "average", "budget", "recurring", "same")


@dataclass(frozen=True)
class Parse:
    """One value for each of the reader's heads, and what each role's words stand for."""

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
    topic: Filters = ()
    paid: Filters = ()
    excluded: Filters = ()
    versus: Filters = ()
    anchor: Filters = ()
    #: The question's own words for each condition of the topic.
    phrases: tuple[tuple[Expression, str], ...] = ()
    #: None, one, or the two sides of a comparison in the order named.
    periods: tuple[Period, ...] = ()
    #: Stretches inside those periods that are left out.
    skipped: tuple[Period, ...] = ()
    #: In place of periods: one that an earlier question worked out.
    found_period: Expression | None = None
    thresholds: Filters = ()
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
