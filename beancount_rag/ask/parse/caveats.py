"""The doubts that an outline raises against its words, before any of it meets the ledger."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from beancount_rag.ask.parse.parse import Parse
from beancount_rag.ask.parse.search import Outline
from beancount_rag.text.words import LIST_SIGN

NOT_CARRIED = "Part of the query before this follow-up could not be carried over."
BOTH_LEFT_OUT = "This leaves out two things, where the question may name only one."
NO_DIFFERENCE = "This is a difference, and no word asks for one."
_COMPARING = ("arithmetic:", "node:compare", "call:growth", "comparison:")
_UNASKED = 0.1
_PICKS = {"step:first", "step:last", "step:top", "step:bottom"}


def sums_a_pick(outline: Outline, parse: Parse) -> bool:
    """Whether "how much was it", after one entry was picked, became the total of all."""
    before, now = {*parse.earlier.actions}, {action.name for action in outline.actions}
    is_dropped = bool(before & _PICKS) and not now & _PICKS and "step:sum" in now - before
    return is_dropped and parse.question.is_bare


def _negates_twice(outline: Outline, parse: Parse) -> bool:
    """Whether "excluding meals in Oslo" left out all meals and all of Oslo."""
    pairs = pairwise(outline.actions)
    negated = (slot for (before, _), (_, slot) in pairs if before == "node:not/1" and slot)
    slots = sorted((slot.first, slot.last) for slot in negated if not slot.is_kept)
    for (_, end), (start, _) in pairwise(slots):
        between = parse.question.said(end + 1, start - 1) if start > end + 1 else ""
        is_said_again = (parse.tagged("node:not/1")[end + 1 : start] > 0.5).any()
        if not is_said_again and not LIST_SIGN.search(between):
            return True
    return False


def _subtracts_unasked(outline: Outline, parse: Parse) -> bool:
    """Whether two periods that were only listed became a difference."""
    names = [action.name for action in outline.actions]
    is_by_group = "clause:by/1" in names  # as for "why was it so high?"
    if names[0] != "arithmetic:-/2" or is_by_group or names[0] in parse.earlier.actions:
        return False
    asking = sum(parse.tagged(name) for name in parse.model.actions if name.startswith(_COMPARING))
    return bool(np.max(asking) < _UNASKED) and bool(LIST_SIGN.search(parse.question.text))


def caveats_of(outline: Outline, parse: Parse, *, follows: bool) -> Iterator[str]:
    """The outline's caveats, as sentences. `follows`: it leans on the question before."""
    if follows and not {*parse.earlier.actions} <= parse.model.numbers.keys():
        yield NOT_CARRIED
    if _negates_twice(outline, parse):
        yield BOTH_LEFT_OUT
    if _subtracts_unasked(outline, parse):
        yield NO_DIFFERENCE
