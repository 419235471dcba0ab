"""Puts dates, numbers and currencies into an outline's slots. Its phrases are the linker's."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from beancount_rag.ask.parse.actions import Slot, outline_of
from beancount_rag.ask.parse.numbers import amount_in, number_in
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.ask.parse.periods import PERIOD_SLOTS, Dating, datings
from beancount_rag.ask.parse.search import Outline
from beancount_rag.query import tree
from beancount_rag.query.intervals import resolved, when_of
from beancount_rag.text.amounts import read_currency
from beancount_rag.text.periods import Period

IN_THOUSANDS = "A number such as 1.234 may be in thousands. It was read as a decimal."
#: The most ways to read the dates of one outline.
_DATINGS = 3
_DISPENSABLE = {(tree.Query, "period"), (tree.Convert, "to"), (tree.Top, "count")}


@dataclass(frozen=True)
class Draft:
    """An outline whose only slots are those of phrases."""

    query: tree.Expression
    #: The weight of its dates among those that the words allow.
    dates: float
    #: Words of its slots that could not be read.
    unread: tuple[str, ...]
    caveats: tuple[str, ...]


def _days(when: tree.When, parse: Parse) -> Period:
    return resolved(when, parse.question.today, parse.question.books.fiscal_year_end).period


def _datings(outline: Outline, parse: Parse) -> dict[tuple[int, int], list[Dating]]:
    """For the words of each period."""
    slots = (slot for slot in outline.slots if slot.kind in PERIOD_SLOTS and not slot.is_kept)
    spans = dict.fromkeys((slot.first, slot.last) for slot in slots)
    before = (_days(own, parse) for own in parse.earlier.values if isinstance(own, tree.When))
    in_view = next(before, None) if parse.follows > 0.5 else None
    alone = {span: datings(parse.question, *span, in_view) for span in spans}
    found = {}
    for span in spans:
        others = (own[0] for other, own in alone.items() if other != span and own)
        beside = next((one.period for one in others if not one.is_relative), None)
        is_relative = beside and all(one.is_relative for one in alone[span])
        found[span] = datings(parse.question, *span, beside) if is_relative else alone[span]
    return found


def _value(slot: Slot, parse: Parse, dated: dict[tuple[int, int], Dating]) -> Any:
    """None if the words name nothing of the slot's kind."""
    question, kept = parse.question, parse.earlier.values[slot.first] if slot.is_kept else None
    if slot.kind in PERIOD_SLOTS and not (kept and slot.kind == "period"):
        own = None if kept else dated.get((slot.first, slot.last))
        period = _days(kept, parse) if kept else own and own.period
        period = period and PERIOD_SLOTS[slot.kind](period)
        return period and when_of(period, question.books.fiscal_year_end)
    if slot.is_kept:
        return kept
    if slot.kind == "currency":
        return read_currency(parse.said(slot), question.books.commodities)
    if slot.kind in ("number", "count"):
        number = number_in(question, slot.first, slot.last)
        return number if slot.kind == "number" else number and (int(number.value) or None)
    return tree.Cannot(parse.said(slot)) if slot.kind == "cannot" else slot


def _filled(query: tree.Expression, values: dict[Slot, Any]) -> tree.Expression:
    """A period, a currency or a count that could not be read is left out."""

    def fill(part: Any) -> Any:
        if isinstance(part, tree.Query):
            return tree.Query(part.source, part.period, tuple(filter(None, part.steps)))
        if isinstance(part, tree.Convert) and part.to is None:
            return None
        return values.get(part, part) if isinstance(part, Slot) else part

    return tree.rewritten(query, fill)


def _is_whole(query: tree.Expression, values: dict[Slot, Any]) -> bool:
    """False if a value that it cannot do without could not be read."""
    for part in tree.walk(query):
        needed = (name for name in part.__struct_fields__ if (type(part), name) not in _DISPENSABLE)
        fields = [getattr(part, name) for name in needed]
        items = (item for own in fields for item in (own if isinstance(own, tuple) else [own]))
        if any(isinstance(item, Slot) and values[item] is None for item in items):
            return False
    return True


def drafts(outline: Outline, parse: Parse) -> Iterator[Draft]:
    """The outline with its values filled in, once for each way to read its dates."""
    query, spans = outline_of(outline.actions), _datings(outline, parse)
    read = {span: own for span, own in spans.items() if own}
    numbers = (slot for slot in outline.slots if slot.kind == "number" and not slot.is_kept)
    amounts = (amount_in(parse.question, slot.first, slot.last) for slot in numbers)
    caveats = (IN_THOUSANDS,) * any(amount and amount.is_ambiguous for amount in amounts)
    for chosen in islice(product(*read.values()), _DATINGS):
        dated = dict(zip(read, chosen, strict=True))
        values = {slot: _value(slot, parse, dated) for slot in outline.slots}
        lost = [parse.said(s) for s, own in values.items() if own is None and not s.is_kept]
        is_lost = any(own is None and slot.is_kept for slot, own in values.items())
        filled = _filled(query, values)
        if filled is not None and not is_lost and _is_whole(query, values):
            unread = (*lost, *(word for one in chosen for word in one.unread))
            yield Draft(filled, math.prod(one.weight for one in chosen), unread, caveats)
