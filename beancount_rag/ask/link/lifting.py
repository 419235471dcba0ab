"""Follow-ups that take a limit away, such as "and all time?" or "including rent"."""

from __future__ import annotations

from collections.abc import Iterator

from beancount_rag.query import tree
from beancount_rag.query.parts import leading_conditions, selecting, selections, with_selections

UNCHANGED = "This follow-up adds nothing to the question before it. Check what was meant."


def _without(node: tree.Expression, limit: tree.Expression) -> tree.Expression:
    def change(query: tree.Query) -> tree.Query:
        conditions, steps = leading_conditions(query)
        period = None if query.period == limit else query.period
        return selecting(str(query.source), period, [c for c in conditions if c != limit], *steps)

    return with_selections(node, change)


def lifted(query: tree.Expression, *, names_a_topic: bool) -> Iterator[tree.Expression]:
    """The query without one of its exclusions if the follow-up names a topic, or else undated."""
    sides = [*selections(query)]
    exclusions = (
        c for side in sides for c in leading_conditions(side)[0] if isinstance(c, tree.Not)
    )
    periods = {side.period for side in sides}
    limits = [*dict.fromkeys(exclusions)] if names_a_topic else [*periods] * (len(periods) == 1)
    yield from (_without(query, limit) for limit in limits if limit)
