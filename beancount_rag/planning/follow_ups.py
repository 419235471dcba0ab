"""A follow-up edits the intent before it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from beancount.core import data

from beancount_rag.execution.groups import is_time, stretch_of
from beancount_rag.execution.result import Result
from beancount_rag.ledger.books import Books
from beancount_rag.models.labels import COMPARE_KINDS
from beancount_rag.planning.intent import Conditions, Intent
from router.query import Condition, Key


@dataclass(frozen=True)
class Turn:
    """An earlier question of the conversation, as it was answered."""

    intent: Intent
    result: Result


def _these(entries: Sequence[object], words: str, books: Books) -> Condition:
    ids = (books.position(entry) for entry in entries if isinstance(entry, data.Transaction))
    return Condition("transactions", frozenset[Key](ids), words=words)


def _with_winner(turn: Turn, said: Intent, books: Books) -> Intent:
    """After "which month was dearest?", "those" are that month's entries."""
    intent, result = turn.intent, turn.result
    if said.focus and result.evidence and (intent.limit or intent.kind in ("unpaid", "field")):
        return Intent("find", topic=(_these(result.evidence, "those entries", books),))
    if not result.evidence or intent.limit or intent.kind not in ("rank", "first", "last"):
        return intent
    entry = result.evidence[0]
    if intent.kind == "rank" and is_time(intent.group):
        return replace(intent, periods=(stretch_of(entry.date, intent.group, books)[1],))
    name = result.name or ""
    if intent.kind == "rank" and intent.group in ("account", "tag"):
        winner = Condition(f"{intent.group}s", frozenset[Key]([name]), words=name)
    else:
        about_that_entry = said.kind in ("find", "field", "total") and "there" not in said.cues
        if intent.group != "payee" and not about_that_entry:
            return intent
        cited = result.evidence if intent.group == "payee" else [entry]
        winner = _these(cited, name, books)
    return replace(intent, topic=(*intent.topic, winner))


def _topic(before: Conditions, said: Conditions, cues: frozenset[str]) -> Conditions:
    """A new topic replaces its like. "Only" narrows instead."""
    sources = {condition.source for condition in said}
    unlike = tuple(condition for condition in before if condition.source not in sources)
    replaces_a_like = len(unlike) < len(before)
    return (*unlike, *said) if not said or replaces_a_like or "narrowing" in cues else said


def followed(turn: Turn, said: Intent, books: Books) -> Intent:
    same = said.kind == "same"
    about_the_result = not same and said.kind != turn.intent.kind and not said.periods
    before = _with_winner(turn, said, books) if about_the_result else turn.intent
    periods = said.periods or (() if "all time" in said.cues else before.periods)
    named = frozenset[Key]().union(*(c.keys for c in (*said.topic, *said.excluded)))
    excluded = tuple(c for c in before.excluded if c.keys.isdisjoint(named))
    if "including" in said.cues and len(excluded) < len(before.excluded):
        return replace(before, excluded=excluded, periods=periods)
    # A ranking must have some group, so "and the least?" is read with the default one.
    names_a_group = said.group not in ("none", "entry" if said.kind == before.kind else "none")
    kind = before.kind if same else said.kind
    if (
        not same
        and kind in COMPARE_KINDS
        and kind != "share"
        and len(said.periods) == 1
        and before.periods
    ):
        periods = before.periods[0], said.periods[0]
    elif kind not in COMPARE_KINDS:
        periods = periods[:1]
    as_share = kind == "share" and not same and said.topic and not said.versus
    base = before if same else replace(said, bind=before.bind, pick=before.pick)
    return replace(
        base,
        group=said.group
        if names_a_group or said.kind not in ("same", before.kind)
        else before.group,
        scope=said.scope
        if said.scope != "any"
        else "any"
        if said.topic and not before.topic
        else before.scope,
        topic=said.topic if as_share else _topic(before.topic, said.topic, said.cues),
        versus=before.topic if as_share else said.versus or (before.versus if same else ()),
        paid=said.paid or before.paid,
        excluded=(*excluded, *said.excluded),
        anchor=said.anchor or before.anchor,
        periods=periods,
        skipped=said.skipped if said.periods else (*before.skipped, *said.skipped),
        bounds=said.bounds or before.bounds,
        threshold_currency=(said if said.bounds else before).threshold_currency,
        limit=said.limit or base.limit,
        currency=said.currency or before.currency,
        field=said.field or before.field,
        cues=said.cues | before.cues if same else said.cues,
    )
