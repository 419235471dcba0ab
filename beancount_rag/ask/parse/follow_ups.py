"""A follow-up edits the query before it, or asks something new of its rows."""

from __future__ import annotations

from dataclasses import replace

from beancount_rag.ask.parse import editing
from beancount_rag.ask.parse.composer import Composer
from beancount_rag.ask.parse.kinds import group_of, kind_of
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.ask.parse.scopes import Scopes
from beancount_rag.ask.parse.subjects import subject_of
from beancount_rag.models.labels import COMPARE_KINDS, HEADS
from beancount_rag.query import tree
from beancount_rag.query.intervals import INTERVALS, resolved
from beancount_rag.query.parts import last_step, selections
from beancount_rag.query.tree import Column, Comparison, Expression, Query
from beancount_rag.text.periods import Period

NOT_APPLIED = "Part of this follow-up could not be applied to the query before it."
NOT_CARRIED = "This leaves out part of what the query before it was about."
_OF_ENTRIES = ("find", "field", "total")


def period_of_query(node: Expression, scopes: Scopes) -> Period | None:
    """The period that the main selection names outright."""
    main, context = next(selections(node), None), scopes.lookup.context
    if main is None or not isinstance(main.period, tree.When):
        return None
    return resolved(main.period, context.today, context.books.fiscal_year_end).period


def _merged(before: Parse, said: Parse, scopes: Scopes) -> Parse:
    """The earlier selection, with what the follow-up says in place of its like."""

    def is_named_again(condition: Expression) -> bool:
        again = (*said.topic, *said.excluded)
        return any(c == condition or scopes.accounts(c) & scopes.accounts(condition) for c in again)

    excluded = tuple(c for c in before.excluded if not is_named_again(c))
    if "including" in said.cues and len(excluded) < len(before.excluded):
        return replace(before, excluded=excluded)
    is_unbounded = said.topic and not before.topic
    replaced = {"amount"} if said.thresholds else set()
    replaced |= {"date"} if said.periods else set()
    return replace(
        before,
        scope=said.scope if said.scope != "any" else "any" if is_unbounded else before.scope,
        topic=editing.with_topic(before.topic, said.topic, narrowing="narrowing" in said.cues),
        paid=said.paid or before.paid,
        excluded=(*excluded, *said.excluded),
        skipped=said.skipped,
        thresholds=(
            *(c for c in before.thresholds if subject_of(c) not in replaced),
            *said.thresholds,
        ),
        cues=before.cues | (said.cues & {"paid", "received", "deducted"}),
    )


def _edited(previous: Expression, said: Parse, scopes: Scopes) -> Expression:
    node = editing.reselected(previous, lambda before: _merged(before, said, scopes), scopes)
    if said.periods:
        node = editing.with_periods(node, said.periods, shift=True)
    elif "all time" in said.cues:
        node = editing.with_periods(node, [Period(), Period()], shift=False)
    if said.group not in ("none", "entry"):
        node = editing.with_key(node, Composer(said, scopes).key(said.group))
    node = editing.with_limit(node, said.limit) if said.limit else node
    return editing.with_currency(node, said.currency) if said.currency else node


def _with_winner(before: Parse, previous: Expression, said: Parse) -> Parse:
    """After "which month was dearest?", "those" are that month's entries."""
    kind, group, top = kind_of(previous), group_of(previous) or "", last_step(previous, tree.Top)
    these = Comparison("in", Column("transaction"), previous)
    is_list = bool(top and top.count) or kind in ("unpaid", "field")
    if not isinstance(previous, Query):
        return before
    if said.focus and is_list:
        return Parse("find", topic=(these,))
    if is_list or kind not in ("rank", "first", "last"):
        return before
    if group.replace(" ", "_") in INTERVALS:
        return replace(before, found_period=previous)
    if group in ("account", "tag", "payee"):
        winner = Comparison("in", Column("party" if group == "payee" else group), previous)
        return replace(before, topic=(*before.topic, winner))
    is_that_entry = said.kind in _OF_ENTRIES and "there" not in said.cues
    return replace(before, topic=(*before.topic, these)) if is_that_entry else before


def _asked_anew(previous: Expression, main: Query, said: Parse, scopes: Scopes) -> Parse:
    """The parse of a question of its own kind about the earlier selection."""
    kind, before = kind_of(previous), editing.parse_of(main, kind_of(previous))
    if main.source not in ("invoices", "budgets", "recurring") or said.kind == kind:
        carried = before
    else:
        carried = replace(
            before,
            topic=tuple(c for c in before.topic if subject_of(c) in ("account", "payee", "link")),
        )
    if said.kind != kind and not said.periods:
        carried = _with_winner(carried, previous, said)
    merged, periods = _merged(carried, said, scopes), said.periods
    earlier = period_of_query(previous, scopes)
    if (
        said.kind in COMPARE_KINDS
        and earlier
        and (not periods or (said.kind != "share" and not periods[1:]))
    ):
        others = [period_of_query(query, scopes) for query in selections(previous)]
        periods = (earlier, *(periods or dict.fromkeys(p for p in others if p and p != earlier)))
    group = group_of(previous)
    keeps_group = said.kind == kind and said.group in ("none", "entry") and group in HEADS["group"]
    is_share = said.kind == "share" and bool(said.topic) and not said.versus
    converting = last_step(previous, tree.Convert)
    return replace(
        said,
        scope=merged.scope,
        group=str(group) if keeps_group else said.group,
        topic=said.topic if is_share else merged.topic,
        versus=carried.topic if is_share else said.versus,
        paid=merged.paid,
        excluded=merged.excluded,
        thresholds=merged.thresholds,
        periods=periods if said.kind in COMPARE_KINDS else periods[:1],
        found_period=carried.found_period,
        currency=said.currency or (converting and converting.to),
        cues=said.cues | before.cues,
    )


def _is_applied(said: Parse, previous: Expression, node: Expression, scopes: Scopes) -> bool:
    """Whether an edit has found a place for all that the follow-up says."""
    sides, parts = [*selections(node)], {*tree.walk(node)}
    if not sides or editing.has_twin_sides(node) > editing.has_twin_sides(previous):
        return False
    keys = {key for part in parts if isinstance(part, tree.Aggregate) for key in part.by}
    keys |= {Column(part.per) for part in parts if isinstance(part, tree.Aggregate) and part.per}
    if said.group not in ("none", "entry") and Composer(said, scopes).key(said.group) not in keys:
        return False
    if "including" in said.cues and node != previous:
        return True
    # Which of three sides a new topic is to replace, nothing says.
    holding = sum({*said.topic} <= {*tree.walk(side)} for side in sides)
    return parts >= {*said.topic, *said.paid} and (len(sides) < 3 or holding == len(sides))


def _only_regroups(said: Parse, previous: Expression, main: Query) -> bool:
    """Whether "by month" keeps the measure and the sides before it, and asks for no new sum."""
    is_bare = said.kind == "breakdown" and said.scope == "any" and not said.topic
    sides = [*selections(previous)]
    if sides[1:]:
        is_interval = said.group in INTERVALS
        return is_bare and not (is_interval and any(side.period != main.period for side in sides))
    return is_bare and (kind_of(previous) in ("count", "average") or not editing.has_scope(main))


def _is_carried(said: Parse, previous: Expression, node: Expression) -> bool:
    """Whether a new question is still about the rows before it, where it names no others."""
    if said.scope != "any" or said.focus:
        return True
    before, after = [*selections(previous)], [*selections(node)]
    if previous in tree.walk(node) or not before:
        return bool(before)
    if not editing.has_scope(before[0]):
        return before[0].source in {side.source for side in after}
    return len(after) >= len(before) or said.kind not in ("total", "breakdown") or bool(said.topic)


def followed(previous: Expression, said: Parse, scopes: Scopes) -> Expression:
    """The query that a follow-up asks, given the one before it. A misfit leaves a caveat."""
    main = next(selections(previous), None)
    if said.kind == "same" or (main and _only_regroups(said, previous, main)):
        node = _edited(previous, said, scopes)
        if not _is_applied(said, previous, node, scopes):
            scopes.caveats.append(NOT_APPLIED)
        return node
    node = Composer(_asked_anew(previous, main, said, scopes) if main else said, scopes).composed()
    if not _is_carried(said, previous, node):
        scopes.caveats.append(NOT_CARRIED)
    return node
