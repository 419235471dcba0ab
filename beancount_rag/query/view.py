"""Fava's filters and currency switch, applied to a query."""

from __future__ import annotations

from dataclasses import dataclass

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.intervals import when_of
from beancount_rag.query.parts import selections, with_selections
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.tree import Expression, Query
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import joined

_SAID = {"cost": "at cost", "units": "units"}


@dataclass(frozen=True)
class View:
    """What the user is looking at in Fava."""

    period: Period | None = None
    account: str = ""
    filter: str = ""
    #: A currency, "units" or "cost".
    conversion: str | None = None


def _with_period(node: Expression, period: Period) -> tuple[Expression, str]:
    def dated(query: Query) -> Query:
        return query if query.period else structs.replace(query, period=when_of(period))

    applies = [query.period is None for query in selections(node)]
    verdict = "applies" if any(applies) else "is overridden by the question"
    if any(applies) and not all(applies):
        verdict += " where the question names no period"
    return with_selections(node, dated), f"Fava's time filter ({period}) {verdict}."


def _filtered(node: tree.Node, view: View) -> tree.Node:
    # Fava's filters leave prices alone too: without them nothing could be valued.
    is_filtered = (
        isinstance(node, Query) and isinstance(node.source, str) and node.source != "prices"
    )
    if not isinstance(node, Query) or not is_filtered:
        return node
    return structs.replace(node, steps=(tree.FavaFilter(view.account, view.filter), *node.steps))


def _has_money(node: Expression) -> bool:
    fields = (
        f
        for query in selections(node)
        if query.source in SOURCES
        for f in SOURCES[str(query.source)].fields.values()
    )
    return any(field.type == "money" for field in fields)


def applied(node: Expression, view: View) -> tuple[Expression, list[str]]:
    """The tree as Fava's filters change it, and a note for each change. Its own words win."""
    notes = []
    if view.period:
        node, note = _with_period(node, view.period)
        notes.append(note)
    if view.account or view.filter:
        before, node = node, tree.rewritten(node, lambda part: _filtered(part, view))
        said = joined(view.account and f"account {view.account}", view.filter)
        notes += [f"Fava's filters apply: {said}."] * (node != before)
    names_one = any(isinstance(part, tree.Convert) for part in tree.walk(node))
    if view.conversion and _has_money(node) and not names_one:
        node = tree.piped(node, tree.Convert(view.conversion))
        said = _SAID.get(view.conversion, f"in {view.conversion}")
        notes.append(f"Fava's currency switch applies: {said}.")
    return node, notes
