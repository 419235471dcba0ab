"""Matches one movement with several that add up to it, as a deposit with its cheques.

Many sets of amounts add up to a given one by chance, so pass only what `match` has left over.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations

from beancount_rag.history.matching.movements import Movement
from beancount_rag.history.matching.pairs import WINDOW_DAYS
from beancount_rag.history.matching.wording import AGREEING, agreement

#: Among more movements than this, nothing is searched: the books are far from the statement.
_MOST_NEAR = 100
#: Any few of so many may be the parts. Among more, only those that belong together.
_MOST_LOOSE, _MOST_PARTS = 10, 4


def _subsets(places: list[int]) -> Iterator[Sequence[int]]:
    yield places
    if len(places) <= _MOST_LOOSE:
        for size in range(2, _MOST_PARTS + 1):
            yield from combinations(places, size)


def _sets(
    whole: Movement, parts: Sequence[Movement], near: list[int], loose: bool
) -> Iterator[Sequence[int]]:
    """The likeliest first."""
    by_day, by_text = defaultdict(list), defaultdict(list)
    for place in near:
        part = parts[place]
        by_day[part.date].append(place)
        by_text[part.date, part.payee or part.text].append(place)
    yield from by_text.values()
    yield from _subsets([p for p in near if agreement(whole, parts[p]) >= AGREEING])
    if loose:
        inward = {p for p in near if 0 < parts[p].number / whole.number < 1}
        for own in by_day.values():
            yield own
            yield [place for place in own if place in inward]
        yield from _subsets(sorted(inward))


def match_sums(
    wholes: Sequence[Movement],
    parts: Sequence[Movement],
    *,
    days: int = WINDOW_DAYS,
    loose: bool = True,
) -> dict[int, tuple[int, ...]]:
    """For each of `wholes` that is a sum of `parts`, their places. No part is used twice.

    Without `loose`, the parts must name the whole's party, or have one day and one wording.
    """
    order = sorted(range(len(parts)), key=lambda place: parts[place].date)
    dates = [parts[place].day for place in order]
    found: dict[int, tuple[int, ...]] = {}
    taken: set[int] = set()
    for is_loose in (False, True) if loose else (False,):
        for place, whole in enumerate(wholes):
            first, last = (
                bisect_left(dates, whole.day - days),
                bisect_right(dates, whole.day + days),
            )
            if place in found or not whole.number or not 2 <= last - first <= _MOST_NEAR:
                continue
            near = [
                p
                for p in order[first:last]
                if p not in taken and parts[p].number and parts[p].currency == whole.currency
                if not whole.has_other_id(parts[p])
            ]
            for own in _sets(whole, parts, near, is_loose):
                if len(own) > 1 and sum((parts[p].number for p in own), Decimal()) == whole.number:
                    found[place] = tuple(own)
                    taken.update(own)
                    break
    return found
