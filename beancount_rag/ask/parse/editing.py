"""Edits of a query that keep its kind: another topic, period, exclusion, grouping or currency."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from beancount_rag.ask.parse.composer import Composer
from beancount_rag.ask.parse.kinds import kind_of
from beancount_rag.ask.parse.parse import Filters, Parse
from beancount_rag.ask.parse.scopes import Scopes, Selection
from beancount_rag.ask.parse.subjects import subject_of
from beancount_rag.query import tree
from beancount_rag.query.intervals import INTERVALS, when_of
from beancount_rag.query.parts import leading_conditions, selecting, selections, with_selections
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.tree import Expression, Query
from beancount_rag.text.periods import Period

#: The reader's scope for each source that `Scopes` chooses.
_SCOPES = {
    **dict.fromkeys(("spending", "paid"), "spend"),
    **dict.fromkeys(("income", "received"), "income"),
    **dict.fromkeys(("inflows", "buys"), "into"),
    **dict.fromkeys(("outflows", "sales"), "out"),
    **dict.fromkeys(("postings", "transactions", "balances"), "any"),
    "profit": "net",
    "debts": "debts",
}
_CUES = {"paid": "paid", "received": "received", "buys": "bought", "sales": "sold"}
_ROLES = ("receivable", "cash", "investments")


def parse_of(query: Query, kind: str) -> Parse:
    """A selection taken apart again into its scope, topic, wallet, exclusions and thresholds."""
    source, conditions = str(query.source), leading_conditions(query)[0]
    scope, topic, paid, excluded, kept = _SCOPES.get(source, "any"), [], [], [], []
    for condition in conditions:
        inner = condition.condition if isinstance(condition, tree.Not | tree.With) else None
        sides = tree.names_in(condition, "role") or tree.names_in(condition, "root") or [""]
        if source in ("balances", "debts") and sides[0] in (*_ROLES, "assets", "payable"):
            scope = scope if sides[0] == "payable" else sides[0]
        elif subject_of(condition) in ("amount", "date") or isinstance(condition, tree.Has):
            kept.append(condition)
        elif inner is not None and isinstance(condition, tree.Not):
            excluded.append(
                inner.condition
                if isinstance(inner, tree.With) and subject_of(inner) == "account"
                else inner
            )
        elif inner is not None and subject_of(inner) in ("account", "commodity"):
            paid.append(inner)
        else:
            topic.append(condition)
    return Parse(
        kind,
        "worth" if source == "balances" and scope == "any" and kind != "balance" else scope,
        topic=(*topic,),
        paid=(*paid,),
        excluded=(*excluded,),
        thresholds=(*kept,),
        found_period=query.period,
        cues=frozenset(filter(None, [_CUES.get(source)])),
    )


def with_topic(before: Filters, said: Filters, *, narrowing: bool) -> Filters:
    """A new topic replaces its like. "Only" narrows instead."""
    subjects = {*map(subject_of, said)}
    unlike = tuple(condition for condition in before if subject_of(condition) not in subjects)
    replaces_a_like = len(unlike) < len(before)
    # What a first step found is no part of the topic's words.
    found = tuple(c for c in unlike if any(isinstance(part, Query) for part in tree.walk(c)))
    return (*unlike, *said) if not said or replaces_a_like or narrowing else (*found, *said)


def _reselected(query: Query, parse: Parse, scopes: Scopes) -> Query:
    composer = Composer(parse, scopes)
    if query.source in _SCOPES:
        selection = composer.selection(parse.topic)
    else:
        own = Selection(str(query.source), (*parse.topic, *map(tree.With, parse.paid)))
        selection = composer.limited(composer.excluding(own))
    steps = leading_conditions(query)[1]
    return selecting(selection.source, query.period, [*selection.conditions], *steps)


def reselected(node: Expression, change: Callable[[Parse], Parse], scopes: Scopes) -> Expression:
    """With a change to the main selection, and to every other that selects the same rows.

    A selection that differs, such as the whole of a share, takes all of it but a new topic.
    """
    main = next(selections(node), None)
    if main is None:
        return node

    def edit(query: Query) -> Query:
        kind = kind_of(query if query.source in _SCOPES else node)
        is_state = query.source in SOURCES and SOURCES[str(query.source)].is_state
        before = parse_of(query, "balance" if is_state and query.source in _SCOPES else kind)
        after = change(before)
        if (query.source, leading_conditions(query)[0]) != (
            main.source,
            leading_conditions(main)[0],
        ):
            is_alike = before.topic == parse_of(main, kind).topic and kind_of(node) != "share"
            after = replace(
                after, topic=after.topic if is_alike else before.topic, scope=before.scope
            )
        return query if after == before else _reselected(query, after, scopes)

    return with_selections(node, edit)


def with_periods(node: Expression, periods: list[Period], *, shift: bool) -> Expression:
    """With the main selection in the first period.

    A side in another period takes the second, or with `shift` the one before the first.
    """
    main = next(selections(node), None)

    def edit(query: Query) -> Query:
        if main is None or query.period == main.period:
            return structs.replace(query, period=when_of(periods[0]))
        if periods[1:] or shift:
            return structs.replace(
                query, period=when_of(periods[1] if periods[1:] else periods[0].earlier())
            )
        return query

    return with_selections(node, edit)


def with_key(node: Expression, key: tree.Column) -> Expression:
    """Grouped by another key, or averaged over another interval."""

    def regrouped(query: Query) -> Query:
        conditions, steps = leading_conditions(query)
        first = steps[0] if steps else None
        if isinstance(first, tree.Aggregate) and first.per and key.name in INTERVALS:
            steps = (structs.replace(first, per=key.name), *steps[1:])
        elif isinstance(first, tree.Aggregate) and first.measure not in ("first", "last"):
            steps = (structs.replace(first, by=(key,)), *steps[1:])
        elif not isinstance(first, tree.Aggregate | tree.Check):
            steps = (tree.Aggregate("sum", by=(key,)), *steps)
        return selecting(str(query.source), query.period, conditions, *steps)

    return with_selections(node, regrouped)


def with_limit(node: Expression, limit: int) -> Expression:
    """A ranking with another number of rows."""
    if not isinstance(node, Query):
        return node
    steps = (structs.replace(s, count=limit) if isinstance(s, tree.Top) else s for s in node.steps)
    return structs.replace(node, steps=tuple(steps))


def with_currency(node: Expression, currency: str) -> Expression:
    def unconverted(part: tree.Node) -> tree.Node:
        if not isinstance(part, Query):
            return part
        steps = tuple(step for step in part.steps if not isinstance(step, tree.Convert))
        return (
            structs.replace(part, steps=steps)
            if steps or isinstance(part.source, str)
            else part.source
        )

    return tree.piped(tree.rewritten(node, unconverted), tree.Convert(currency))
