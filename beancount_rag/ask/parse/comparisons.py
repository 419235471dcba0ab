"""The two sides of a comparison, where a question may name only one."""

from __future__ import annotations

from dataclasses import replace
from datetime import date

from beancount_rag.ask.parse.parse import Filters
from beancount_rag.ask.parse.scopes import Selection
from beancount_rag.ask.parse.selector import Selector
from beancount_rag.ask.parse.subjects import subject_of
from beancount_rag.query import tree
from beancount_rag.query.tree import Expression
from beancount_rag.text.periods import Period, period_of

Side = tuple[Selection, Period | None]
_WHOLES = {
    "spending": "spend",
    "paid": "spend",
    "income": "income",
    "received": "income",
    "profit": "income",
}


def _other_topic(selector: Selector) -> Filters:
    """In "taxis in Rome vs Paris" both sides are taxis."""
    parse = selector.parse
    replaced = {*map(subject_of, parse.versus)}
    kept = tuple(condition for condition in parse.topic if subject_of(condition) not in replaced)
    return (*kept, *parse.versus) if len(kept) < len(parse.topic) else parse.versus


def _share(selector: Selector, period: Period | None) -> Expression:
    parse, scopes = selector.parse, selector.scopes
    part = selector.selection(parse.topic)
    if parse.versus:
        whole = selector.selection(parse.versus, "any")
        if whole.source == "postings":  # a card as the whole means what was spent with it
            whole = selector.selection(parse.versus, "spend")
        is_paid_with = any(isinstance(condition, tree.With) for condition in whole.conditions)
        narrowed = part.plus(*whole.conditions)
        is_subset = (
            scopes.partitioned(part.conditions)[2] or is_paid_with
        ) and part.source == whole.source
        named = [condition for condition in narrowed.conditions if scopes.accounts(condition)]
        part = narrowed if is_subset and (not named or scopes.accounts(*named)) else part
    else:
        held = "assets" if parse.scope == "any" else parse.scope
        scope = _WHOLES.get(part.source, held) if parse.whole == "same" else parse.whole
        whole = replace(selector, parse=replace(parse, paid=(), thresholds=())).selection((), scope)
    return tree.Call("share", (selector.total(part, period), selector.total(whole, period)))


def _and_the_one_before(selector: Selector, period: Period | None) -> list[Period]:
    today = selector.scopes.lookup.context.today
    if selector.parse.kind in ("compare", "exceeds") or period is None:
        selector.scopes.doubts.add("one side assumed")
    period = period or period_of(today, "year")
    if period.first is None or period.last is None:
        if not selector.is_held(selector.parse.topic):
            selector.scopes.doubts.add("one side assumed")
        period = Period(period.first or period.last, today)
    return [period, period.earlier()]


def _sides(selector: Selector) -> tuple[Side, Side]:
    parse = selector.parse
    periods, first = list(parse.periods), next(iter(parse.periods), None)
    if parse.versus or parse.whole != "same":
        other = selector.selection(
            _other_topic(selector), None if parse.whole == "same" else parse.whole
        )
        return (selector.selection(parse.topic), first), (other, periods[-1] if periods else None)
    if len(periods) < 2 and parse.scope == "net" and parse.kind == "exceeds":
        earned, spent = (selector.selection(parse.topic, scope) for scope in ("income", "spend"))
        return (earned, first), (spent, first)
    if len(periods) < 2:
        periods = _and_the_one_before(selector, first or selector.in_view)
    if parse.kind == "change":
        periods.sort(key=lambda period: period.last or date.max, reverse=True)
    selection = selector.selection(parse.topic)
    return (selection, periods[0]), (selection, periods[1])


def comparison(selector: Selector) -> Expression:
    """A share, a difference, a yes or no, or the difference account by account."""
    parse = selector.parse
    if parse.kind == "share":
        return _share(selector, next(iter(parse.periods), None))
    sides, by = _sides(selector), []
    if parse.kind == "why":
        rows = (selector.scopes.lookup.rows(selector.query(*side)).legs for side in sides)
        used = {account for legs in rows if legs for account in legs.accounts.used()}
        by = [tree.Column("party" if len(used) == 1 else "account")]
    left, right = (selector.total(*side, *by) for side in sides)
    if parse.kind == "exceeds":
        return tree.Comparison(">" if parse.order == "most" else "<", left, right)
    return tree.Arithmetic("-", left, right)
