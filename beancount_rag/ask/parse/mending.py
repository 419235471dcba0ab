"""Small repairs to outlines, where code knows better than the parser."""

from __future__ import annotations

import re
from dataclasses import replace

from beancount_rag.ask.parse.actions import WHOLE, Action, Slot, outline_of
from beancount_rag.ask.parse.question import Question
from beancount_rag.ask.parse.search import Outline
from beancount_rag.query.parts import has_twin_sides

_GROUPED = re.compile(r"\d,\d{3}\b")
_DIGITS = re.compile(r"\d+(?:[.,']\d+)*")


def _with_tax_years(outline: Outline, question: Question) -> Outline:
    """A slot with the "2024" of "tax year 2024" gets the rest, which changes what it means."""
    actions = [*outline.actions]
    for words in question.tax_years:
        own = {s for s in outline.slots if not s.is_kept and {s.first, s.last} & {*words}}
        if len(own) == 1 and (slot := own.pop()).kind == "period":
            whole = Slot(slot.kind, min(slot.first, words[0]), max(slot.last, words[-1]))
            actions = [one._replace(slot=whole) if one.slot == slot else one for one in actions]
    return replace(outline, actions=tuple(actions))


def _with_whole_numbers(outline: Outline, question: Question) -> Outline:
    """The signs within 1,234.56 part it into words, of which a slot may have only some."""
    actions = []
    for name, slot in outline.actions:
        if slot and slot.kind == "number" and not slot.is_kept:
            start, end = question.extent(slot.first, slot.last)
            runs = (m.span() for m in _DIGITS.finditer(question.text))
            for left, right in (run for run in runs if run[0] < end and start < run[1]):
                own = question.words_within(left, right)
                slot = Slot("number", min([slot.first, *own]), max([slot.last, *own]))
        actions.append(Action(name, slot))
    return replace(outline, actions=tuple(actions))


def has_an_amount_for_a_name(outline: Outline, question: Question) -> bool:
    """Whether a phrase has a number with grouped digits, such as 1,234.56, which no name has."""
    topics = (s for s in outline.slots if s.kind == "topic" and not s.is_kept and s.first != WHOLE)
    return any(_GROUPED.search(question.said(slot.first, slot.last)) for slot in topics)


def has_twins(outline: Outline) -> bool:
    """Whether it holds a figure against itself."""
    return has_twin_sides(outline_of(outline.actions))


def _with_years(outline: Outline, question: Question) -> Outline:
    """A change that names no time is that from last year to this one."""
    names = [action.name for action in outline.actions]
    sides = [at + 1 for at, name in enumerate(names) if name.startswith("from:")]
    is_undated = len(sides) == 2 and not question.dates and "clause:during/1" not in names
    if not (is_undated and names[0] == "arithmetic:-/2" and "column:account" in names):
        return outline
    actions = [*outline.actions]
    for at, year in (sides[1], "last"), (sides[0], "this"):
        actions[at:at] = Action("clause:during/1"), Action(f"period:{year} year")
    return replace(outline, actions=tuple(actions)) if has_twins(outline) else outline


def mended(outline: Outline, question: Question) -> Outline:
    """The outline with whole numbers and tax years in its slots, and two periods to compare."""
    for mend in _with_tax_years, _with_whole_numbers, _with_years:
        outline = mend(outline, question)
    return outline
