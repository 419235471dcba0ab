"""The signs of a duplicate, which count alike in the books and in an import."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise


def repeat_rate(days: Sequence[int], gap: int) -> float:
    """How often an amount paid on these days, in order, honestly comes again within `gap` days.

    It is near 1 for a daily fare and a gap of one day, and 0 for the rent.
    """
    gaps = [b - a for a, b in pairwise(days)]
    as_close = sum(other <= gap for other in gaps)
    nearly = sum(gap < other <= gap + 3 for other in gaps)
    # One other such pair may well be a duplicate too.
    return (max(as_close - 0.7, 0) + 0.15 * nearly) / (len(gaps) + 1)
