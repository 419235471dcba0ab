"""The two sides of a comparison, where a question may name only one."""

from __future__ import annotations

from dataclasses import replace
from datetime import date

from beancount_rag.planning.intent import Conditions
from beancount_rag.planning.plan import Compare
from beancount_rag.planning.selector import Selector
from beancount_rag.text.periods import Period, period_of


def _other_topic(selector: Selector) -> Conditions:
    """In "taxis in Rome vs Paris" both sides are taxis. A share's whole stands alone."""
    intent = selector.intent
    replaced = {condition.source for condition in intent.versus}
    kept = tuple(c for c in intent.topic if c.source not in replaced)
    return (
        (*kept, *intent.versus)
        if len(kept) < len(intent.topic) and intent.kind != "share"
        else intent.versus
    )


def _share(selector: Selector, period: Period | None) -> Compare:
    intent = selector.intent
    part = selector.aggregate(intent.topic, period)
    if intent.versus:
        whole = selector.aggregate(intent.versus, period, "any")
        if whole.select.noun == "net change":  # a card as the whole means what was spent with it
            whole = selector.aggregate(intent.versus, period, "spend")
        narrowed = replace(part.select, accounts=part.select.accounts & whole.select.accounts)
        paid_with = any(condition.counterpart for condition in whole.select.conditions)
        is_subset = (part.select.conditions or paid_with) and narrowed.accounts
        if is_subset:
            conditions = tuple(dict.fromkeys(narrowed.conditions + whole.select.conditions))
            part = replace(part, select=replace(narrowed, conditions=conditions))
    else:
        sides = {"spending": "spend", "income": "income", "net income": "income"}
        held = "assets" if intent.scope == "any" else intent.scope
        scope = sides.get(part.select.noun, held) if intent.whole == "same" else intent.whole
        whole = replace(selector, intent=replace(intent, paid=(), bounds=None)).aggregate(
            (), period, scope
        )
        if part.measure == "balance":
            whole = replace(whole, measure="balance")
    return Compare(part, whole, "share")


def comparison(selector: Selector) -> Compare:
    intent = selector.intent
    periods = list(intent.periods)
    first = periods[0] if periods else selector.view.period
    if intent.kind == "share":
        return _share(selector, first)
    how = {"exceeds": "more" if intent.order == "most" else "less", "why": "why"}.get(
        intent.kind, "difference"
    )
    if intent.versus or intent.whole != "same":
        other = periods[1] if periods[1:] else first
        scope = None if intent.whole == "same" else intent.whole
        return Compare(
            selector.aggregate(intent.topic, first),
            selector.aggregate(_other_topic(selector), other, scope),
            how,
        )
    if len(periods) < 2 and intent.scope == "net" and intent.kind == "exceeds":
        return Compare(
            selector.aggregate(intent.topic, first, "income"),
            selector.aggregate(intent.topic, first, "spend"),
            how,
        )
    if len(periods) < 2:
        periods = _and_the_one_before(selector, first)
    if intent.kind == "change":
        periods.sort(key=lambda period: period.last or date.max, reverse=True)
    left, right = (selector.aggregate(intent.topic, period) for period in periods)
    return Compare(left, right, how)


def _and_the_one_before(selector: Selector, period: Period | None) -> list[Period]:
    if selector.intent.kind in ("compare", "exceeds") or period is None:
        selector.scopes.doubts.add("one side assumed")
    period = period or period_of(selector.today, "year")
    if period.first is None or period.last is None:
        if not selector.is_held(selector.intent.topic):
            selector.scopes.doubts.add("one side assumed")
        period = Period(period.first or period.last, selector.today)
    return [period, period.earlier()]
