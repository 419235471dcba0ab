"""Edits of a query that keep its kind: another topic, period, exclusion, grouping or currency."""

from __future__ import annotations

from collections.abc import Callable, Sequence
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
from beancount_rag.query.sources.columns import STATED_WITHIN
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
#: What a topic can be about. A condition on anything else outlives a change of topic.
_TOPICS = ("account", "root", "role", "payee", "party", "tag", "link", "commodity", "meta", "text")
#: The columns on which the parser repeats a question's period.
_DATED = ("covers", "due", "repriced")
_ROLES = ("receivable", "cash", "investments")


def _is_topical(condition: Expression) -> bool:
    is_named = subject_of(condition) in (*_TOPICS, "transaction")
    return is_named and not isinstance(condition, tree.Has)


def has_scope(query: Query) -> bool:
    """Whether its source is one of those that a question's scope chooses among."""
    return query.source in _SCOPES


def parse_of(query: Query, kind: str) -> Parse:
    """A selection taken apart again into its scope, topic, wallet, exclusions and thresholds."""
    source, conditions = str(query.source), leading_conditions(query)[0]
    scope, topic, paid, excluded, kept = _SCOPES.get(source, "any"), [], [], [], []
    for condition in conditions:
        inner = condition.condition if isinstance(condition, tree.Not | tree.With) else None
        sides = tree.names_in(condition, "role") or tree.names_in(condition, "root") or [""]
        if source in ("balances", "debts") and sides[0] in (*_ROLES, "assets", "payable"):
            scope = scope if sides[0] == "payable" else sides[0]
        elif not _is_topical(condition):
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
    """The topic after a follow-up: new conditions replace their like, or narrow it."""
    subjects = {*map(subject_of, said)}
    unlike = tuple(condition for condition in before if subject_of(condition) not in subjects)
    replaces_a_like = len(unlike) < len(before)
    # What a first step found is no part of the topic's words.
    found = tuple(c for c in unlike if any(isinstance(part, Query) for part in tree.walk(c)))
    return (*unlike, *said) if not said or replaces_a_like or narrowing else (*found, *said)


def _parse_in(node: Expression, query: Query) -> Parse:
    if query.source not in _SCOPES:
        return parse_of(query, kind_of(node))
    return parse_of(query, "balance" if SOURCES[str(query.source)].is_state else kind_of(query))


def _reselected(query: Query, before: Parse, after: Parse, scopes: Scopes) -> Query:
    if after == before:
        return query
    composer, source = Composer(after, scopes), str(query.source)
    is_same_flow = (
        replace(after, excluded=before.excluded, thresholds=before.thresholds, skipped=()) == before
        and before.kind != "balance"
    )
    if source in _SCOPES and not is_same_flow:
        selection = composer.selection(after.topic)
    else:
        own = Selection(source, (*after.topic, *map(tree.With, after.paid)))
        selection = composer.limited(composer.excluding(own))
    steps = leading_conditions(query)[1]
    return selecting(selection.source, query.period, [*selection.conditions], *steps)


def has_twin_sides(node: Expression) -> bool:
    """Whether two of its selections are the same, as when a figure is compared with itself."""
    sides = [*selections(node)]
    return len({*sides}) < len(sides)


def reselected(node: Expression, change: Callable[[Parse], Parse], scopes: Scopes) -> Expression:
    """With a change to every selection.

    A side with a topic of its own keeps it, and so does the whole of a share.
    """
    main = next(selections(node), None)
    if main is None:
        return node
    topic, sources = _parse_in(node, main).topic, {query.source for query in selections(node)}
    is_share = kind_of(node) == "share"

    def edit(query: Query) -> Query:
        before = _parse_in(node, query)
        after = change(before)
        rows = query.source, leading_conditions(query)[0]
        if rows != (main.source, leading_conditions(main)[0]):
            takes_topic = not is_share and (
                before.topic == topic or {*before.topic} < {*after.topic}
            )
            own = after.topic if takes_topic else before.topic
            after = replace(after, topic=own, scope=before.scope)
        edited = _reselected(query, before, after, scopes)
        # In income less spending, an expense account is for the spending alone.
        is_for_another_side = edited.source in sources - {query.source} and not is_share
        return query if is_for_another_side else edited

    return with_selections(node, edit)


def _dated(query: Query, period: Period) -> Query:
    """In another period, without the conditions that picked days out of the old one."""
    when, (conditions, steps) = when_of(period), leading_conditions(query)
    whole, kept = period, list[Expression]()
    for condition in conditions:
        subject = subject_of(condition)
        is_within = isinstance(condition, tree.Comparison) and condition.operator == "in"
        if is_within and subject in _DATED:
            kept.append(tree.Comparison("in", tree.Column(subject), when))
            if subject == "covers" and period.first and period.last:
                whole = Period(period.first - STATED_WITHIN, period.last + STATED_WITHIN)
        elif isinstance(condition, tree.Not) or subject not in ("date", *INTERVALS):
            kept.append(condition)
    return selecting(str(query.source), when_of(whole), kept, *steps)


def with_periods(node: Expression, periods: Sequence[Period], *, shift: bool) -> Expression:
    """With the main selection in the first period.

    A side in another period takes the second. Without one it takes the period before the first,
    given `shift` or if it would else be compared with itself.
    """
    main = next(selections(node), None)

    def edit(query: Query) -> Query:
        if main is None or query.period == main.period:
            return _dated(query, periods[0])
        if periods[1:] or shift or query.period == when_of(periods[0]):
            return _dated(query, periods[1] if periods[1:] else periods[0].earlier())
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
    """In this currency, in place of any that it names."""

    def unconverted(part: tree.Node) -> tree.Node:
        if not isinstance(part, Query):
            return part
        steps = tuple(step for step in part.steps if not isinstance(step, tree.Convert))
        if steps or isinstance(part.source, str):
            return structs.replace(part, steps=steps)
        return part.source

    return tree.piped(tree.rewritten(node, unconverted), tree.Convert(currency))
