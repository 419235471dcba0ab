"""Reads a stored sentence about prices, invoices, budgets, recurring payments or directives."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from beancount_rag.query import tree
from beancount_rag.query.parts import selecting
from beancount_rag.query.tree import Aggregate, Check, Column, Comparison, Get, Query, Sort, When
from beancount_rag.store.migration.dating import Stated, without_period
from beancount_rag.store.migration.names import LedgerNames, UncertainError
from beancount_rag.store.migration.topics import Topic, read_topic

ZERO = tree.Number(Decimal(0))
_NEWEST_FIRST = Sort(Column("date"), descending=True)


def _conditions(topic: Topic) -> list[tree.Expression]:
    return [*[tree.named("account", topic.accounts)] * bool(topic.accounts), *topic.conditions]


def _price(subject: str, detail: str | None, topic: Topic, when: When | None) -> Query:
    if not (commodities := topic.names("commodity")):
        raise UncertainError(subject)
    by = (Column("commodity"),) if commodities[1:] else ()
    return selecting(
        "prices", when, [tree.named("commodity", commodities)], Aggregate("last", by=by)
    )


def _unpaid(subject: str, detail: str | None, topic: Topic, when: When | None) -> Query:
    if not topic.accounts:
        raise UncertainError(subject)
    conditions = [*_conditions(topic), Column("unpaid")]
    return selecting("invoices", when, conditions, Get(Column("outstanding")))


def _budget(subject: str, detail: str | None, topic: Topic, when: When | None) -> Query:
    # Without accounts it may have been of income or of expenses.
    if not topic.accounts or topic.conditions or (when and detail not in (None, "within")):
        raise UncertainError(subject)
    if detail not in (None, "within"):
        when = When(f"this {detail}")
    left = Column("left")
    steps: tuple[tree.Step, ...] = (
        Aggregate("sum", left if "left" in subject else Column("budget")),
    )
    if detail == "within":
        steps = Get(left), Check("all", Comparison(">=", left, ZERO))
    elif "against" in subject:
        steps = Get(left), Check("any", Comparison("<", left, ZERO))
    return selecting("budgets", when, _conditions(topic), *steps)


def _recurring(subject: str, detail: str | None, topic: Topic, when: When | None) -> Query:
    if not (conditions := _conditions(topic)):
        raise UncertainError(subject)
    active, repriced, due = Column("active"), Column("repriced"), Column("due")
    if "price changes" in subject:
        changed = Comparison("in", repriced, when) if when else tree.Has(repriced)
        steps = Get(Column("rise")), Sort(repriced, descending=True)
        return selecting("recurring", when, [*conditions, changed], *steps)
    if "next" in subject:
        coming = Comparison("in", due, when) if when else active
        return selecting("recurring", when, [*conditions, coming], Sort(due))
    conditions += [tree.named("rhythm", [detail])] if detail else []
    if topic.names("payee"):
        return selecting("recurring", when, conditions, Check("any", active))
    return selecting("recurring", when, [*conditions, active], Get(Column("monthly")))


def _field(subject: str, detail: str | None, topic: Topic, when: When | None) -> Query:
    value = tree.Call("meta", (tree.Text(detail or ""),))
    conditions = [*_conditions(topic), tree.Has(value)]
    return selecting("transactions", when, conditions, Get(value), _NEWEST_FIRST)


def _directives(subject: str, detail: str | None, topic: Topic, when: When | None) -> Query:
    # Any other condition stood for the question's words, which the sentence did not keep.
    if topic.conditions or (subject == "events" and when):
        raise UncertainError(subject)
    of_type = [tree.named("type", [detail])] if detail else []
    return selecting(subject, when, [*of_type, *_conditions(topic)], _NEWEST_FIRST)


_SUBJECTS = {
    "the latest price": _price,
    "unsettled invoices and bills": _unpaid,
    "the budget": _budget,
    "what is left of the budget": _budget,
    "spending against the budget": _budget,
    "recurring payments": _recurring,
    "price changes of recurring payments": _recurring,
    "the next recurring payments": _recurring,
    "the metadata": _field,
    **dict.fromkeys(("notes", "documents", "events"), _directives),
}


def report(
    text: str, names: LedgerNames, given: Sequence[str], when: Callable[[Stated], When | None]
) -> Query | None:
    """The query of a sentence about one of these subjects, or None for any other."""
    found = re.fullmatch(rf"({'|'.join(_SUBJECTS)})(?: \(([^)]+)\))?((?: .*)?)", text)
    if not found:
        return None
    rest, period = without_period(found[3])
    topic, build = read_topic(rest, names, given), _SUBJECTS[found[1]]
    if topic.is_cut or topic.limits or (topic.names("link") and build is not _field):
        raise UncertainError(text)
    return build(found[1], found[2], topic, when(Stated(period, is_balance=build is _price)))
