"""The signs of a duplicate, which count alike in the books and in an import."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from beancount.core import data

from beancount_rag.text.name_words import is_bank_text, name_alike, search_terms, undated_words


def name_one_party(entry: data.Transaction, other: data.Transaction) -> bool:
    """Whether the entries' names share a word, or a bank has run together or cut short one."""
    names = [one.payee or one.narration or "" for one in (entry, other)]
    ours, theirs = map(undated_words, names)
    if any(map(is_bank_text, names)):
        return name_alike(ours, theirs, ours) or name_alike(theirs, ours, theirs)
    return not search_terms(names[0]).isdisjoint(search_terms(names[1]))


def repeat_rate(days: Sequence[int], gap: int) -> float:
    """How often an amount paid on these days, in order, honestly comes again within `gap` days.

    It is near 1 for a daily fare and a gap of one day, and 0 for the rent.
    """
    gaps = [b - a for a, b in pairwise(days)]
    as_close = sum(other <= gap for other in gaps)
    nearly = sum(gap < other <= gap + 3 for other in gaps)
    # One other such pair may well be a duplicate too.
    return (max(as_close - 0.7, 0) + 0.15 * nearly) / (len(gaps) + 1)
