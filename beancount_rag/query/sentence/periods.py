"""Days and periods in words."""

from __future__ import annotations

import calendar
import re

from beancount_rag.query import tree
from beancount_rag.query.measures import MEASURES
from beancount_rag.query.parts import last_step
from beancount_rag.query.sentence.vocabulary import Words
from beancount_rag.text.phrasing import joined

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MONTH = re.compile(r"(\d{4})-(0[1-9]|1[0-2])")
_SEVERAL = re.compile(r"(last|next) \d.*")


def period_name(value: str) -> str:
    """A period's text as a noun: "March 2025", "the last 90 days"."""
    first, is_range, last = value.partition("..")
    if is_range:
        start, end = period_name(first), period_name(last)
        return f"{start} to {end}" if first and last else joined("the time", _range(first, last))
    if month := _MONTH.fullmatch(value):
        return f"{calendar.month_name[int(month[2])]} {month[1]}"
    return joined("the" if _SEVERAL.fullmatch(value) else "", value.replace("_", " "))


def _range(first: str, last: str) -> str:
    start = first and f"{'from' if last else 'since'} {period_name(first)}"
    end = last and f"{'to' if first else 'up to'} {period_name(last)}"
    return joined(start, end) or "over all time"


def _literal(value: str, *, is_state: bool) -> str:
    first, is_range, last = value.partition("..")
    if is_range:
        return _literal(last or "today", is_state=True) if is_state else _range(first, last)
    if value == "all time":
        return "today" if is_state else "over all time"
    if value in ("today", "yesterday"):
        return value
    if _DAY.fullmatch(value):
        return f"on {value}"
    if is_state:
        return f"at the end of {period_name(value)}"
    is_bare = value[:1].islower() and not _SEVERAL.fullmatch(value)
    return joined("" if is_bare else "in", period_name(value))


def during(node: tree.Expression, words: Words, *, is_state: bool = False) -> str:
    """A period as it follows a noun. A state is taken at its end."""
    if isinstance(node, tree.When):
        return _literal(node.value, is_state=is_state)
    step = last_step(node, tree.Aggregate)
    if not isinstance(node, tree.Query) or (step and step.by):
        return f"{'at the end of' if is_state else 'in'} {words.phrase(node)}"
    if step and step.of:
        return f"on {words.phrase(node)}"
    top = last_step(node, tree.Top)
    is_one = (top and not top.count) or (step and MEASURES[step.measure].picks is not None)
    days = "date" if is_one else "last day" if is_state else "days"
    return f"on the {days} of {words.phrase(node)}"
