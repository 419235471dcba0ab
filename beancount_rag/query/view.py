"""Fava's filters and currency switch, applied to a query."""

from __future__ import annotations

from dataclasses import dataclass

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.context import AT_COST
from beancount_rag.query.functions import OF_THE_DATE
from beancount_rag.query.intervals import when_of
from beancount_rag.query.measures import MEASURES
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
    if not isinstance(node, Query) or not isinstance(node.source, str) or node.source == "prices":
        return node
    return structs.replace(node, steps=(tree.FavaFilter(view.account, view.filter), *node.steps))


def _converts(query: Query, conversion: str) -> bool:
    """Whether a selection's figure is money that this conversion bears on."""
    source = SOURCES.get(str(query.source))
    if source is None or (
        conversion == AT_COST and not (source.is_state and "cost" in source.fields)
    ):
        return False
    money = {name for name, field in source.fields.items() if field.type == "money"}
    is_money = source.main in money
    for step in query.steps:
        match step:
            case tree.Aggregate(measure) if MEASURES[measure].counts:
                is_money = False
            case tree.Aggregate(_, of) | tree.Get(of) if of is not None:
                is_money = not tree.columns_in(of).isdisjoint(
                    money | {"value"} if is_money else money
                )
    return is_money


def _has_money(node: Expression, conversion: str) -> bool:
    if isinstance(node, Query) and not isinstance(node.source, str):
        measures = (step.measure for step in node.steps if isinstance(step, tree.Aggregate))
        if any(MEASURES[measure].counts for measure in measures):
            return False
    is_of_days = isinstance(node, tree.Call) and node.function in (*OF_THE_DATE, "days", "span")
    return not is_of_days and any(_converts(query, conversion) for query in selections(node))


def applied(node: Expression, view: View) -> tuple[Expression, list[str]]:
    """The tree as Fava's filters change it, and a note for each change. Its own words win."""
    notes = []
    if view.period and any(selections(node)):
        node, note = _with_period(node, view.period)
        notes.append(note)
    if view.account or view.filter:
        before, node = node, tree.rewritten(node, lambda part: _filtered(part, view))
        said = joined(view.account and f"account {view.account}", view.filter)
        notes += [f"Fava's filters apply: {said}."] * (node != before)
    names_one = any(isinstance(part, tree.Convert) for part in tree.walk(node))
    if view.conversion and _has_money(node, view.conversion) and not names_one:
        node = tree.piped(node, tree.Convert(view.conversion))
        said = _SAID.get(view.conversion, f"in {view.conversion}")
        notes.append(f"Fava's currency switch applies: {said}.")
    return node, notes
