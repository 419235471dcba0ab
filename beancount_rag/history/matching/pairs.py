"""Matches rows with postings one to one: the same amount, a few days apart, the closest words."""

from __future__ import annotations

import datetime
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import median_low

from beancount_rag.history.matching.assignment import heaviest
from beancount_rag.history.matching.movements import Movement
from beancount_rag.history.matching.wording import agreement, wording_of

#: A card payment can take a long weekend to reach the statement.
WINDOW_DAYS = 5
#: A row is compared with about so many postings at a time, which keeps the time linear.
_NEAREST = 16
#: An id that is used again after so long is another cheque.
_ID_DAYS = 190


@dataclass(frozen=True, slots=True)
class Pair:
    """A row and a posting, by their places in the lists that were given."""

    row: int
    booked: int
    #: How many days the row is later.
    delay: int
    #: Of the words, from 0 to 1. It is 1 where the ids are the same.
    agreement: float


Accept = Callable[[Pair], bool]


def same_ids(rows: Sequence[Movement], booked: Sequence[Movement]) -> Iterator[Pair]:
    """The rows and postings that share an id which hardly any other has, whatever their amounts."""
    having: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, posting in enumerate(booked):
        for mark in {*posting.ids.items(), *posting.other_ids.items()}:
            having[mark].append(place)
    for place, row in enumerate(rows):
        for mark in (*row.ids.items(), *row.other_ids.items()):
            for other in having[mark] if len(having[mark]) <= 3 else ():
                delay = row.days_after(booked[other])
                if abs(delay) <= _ID_DAYS and not row.has_other_id(booked[other]):
                    yield Pair(place, other, delay, 1.0)


class _Timeline:
    """Postings by date, from which each row takes those near it."""

    def __init__(self, booked: Sequence[Movement], places: Iterable[int]) -> None:
        dated = sorted(
            {(day.toordinal(), p) for p in places for day in _dates(booked[p])},
        )
        self._days, self._places = [day for day, _ in dated], [place for _, place in dated]
        self._asked: Counter[int] = Counter()

    def within(self, day: int, days: int) -> range:
        return range(bisect_left(self._days, day - days), bisect_right(self._days, day + days))

    def near(self, day: int, days: int, lag: int) -> list[int]:
        span = self.within(day, days)
        # The rows of one day take turns along a crowd, or they would all want its first few.
        start = bisect_left(self._days, day - lag) + self._asked[day] - _NEAREST // 2
        self._asked[day] += 1
        start = max(min(start, span.stop - _NEAREST), span.start)
        return self._places[start : min(start + _NEAREST, span.stop)]


def _dates(movement: Movement) -> Iterator[datetime.date]:
    return filter(None, (movement.date, movement.other_date))


def _keys(movement: Movement) -> set[str]:
    wording = wording_of(movement)
    return {*wording.references, *(word[:4] for word in wording.words)}


def _candidates(
    rows: Sequence[Movement],
    booked: Sequence[Movement],
    left: tuple[list[int], list[int]],
    days: int,
    lag: int,
) -> Iterator[tuple[int, set[int]]]:
    """Each row with the postings near it. In a crowd, also those that have its rarest words."""
    timeline, by_word = _Timeline(booked, left[1]), None
    for place in left[0]:
        row = rows[place]
        found = {p for day in _dates(row) for p in timeline.near(day.toordinal(), days, lag)}
        if len(timeline.within(row.day, days)) > _NEAREST:
            if by_word is None:
                having = defaultdict(list)
                for other in left[1]:
                    for key in _keys(booked[other]):
                        having[key].append(other)
                by_word = {key: _Timeline(booked, own) for key, own in having.items()}
            sizes = [
                (len(by_word[k].within(row.day, days)), k) for k in _keys(row) & by_word.keys()
            ]
            for _, key in sorted(size for size in sizes if size[0])[:2]:
                found.update(by_word[key].near(row.day, days, lag))
        yield place, found


def _weight(pair: Pair, lag: int) -> int:
    """One pair whose words agree outweighs two whose words do not. Squares keep the order."""
    off = pair.delay - lag
    return round(1000 + 4000 * pair.agreement) - min(4 * off * off, 600) - 5 * (pair.delay < 0)


def _usual_delay(pairs: Iterable[tuple[Movement, Movement]], days: int) -> int:
    delays = [delay for row, posting in pairs if abs(delay := row.days_after(posting)) <= days]
    return median_low(delays) if len(delays) > 2 else 0


def match(
    rows: Sequence[Movement],
    booked: Sequence[Movement],
    *,
    days: int = WINDOW_DAYS,
    least_agreement: float = 0.0,
    accept: Accept | None = None,
) -> list[Pair]:
    """The best pairs of one account's rows and postings, in the order of the rows.

    A pair has the same amount and currency, and either the same id or dates at most `days` apart.
    Pass `wording.AGREEING` as `least_agreement` for pairs that name one party. `accept` can refuse
    a pair that has no id in common, and both are then free for others.
    """
    pairs: dict[int, Pair] = {}
    taken: set[int] = set()
    for pair in sorted(same_ids(rows, booked), key=lambda pair: abs(pair.delay)):
        row, posting = rows[pair.row], booked[pair.booked]
        is_free = pair.row not in pairs and pair.booked not in taken
        if is_free and (row.number, row.currency) == (posting.number, posting.currency):
            pairs[pair.row] = pair
            taken.add(pair.booked)
    amounts: dict[tuple[Decimal, str], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for place in sorted(set(range(len(rows))) - pairs.keys(), key=lambda p: (rows[p].date, p)):
        amounts[rows[place].number, rows[place].currency][0].append(place)
    for place, posting in enumerate(booked):
        if place not in taken and (key := (posting.number, posting.currency)) in amounts:
            amounts[key][1].append(place)
    alone = (sides for sides in amounts.values() if len(sides[0]) == len(sides[1]) == 1)
    lag = _usual_delay(((rows[own[0]], booked[other[0]]) for own, other in alone), days)

    def possible(place: int, others: set[int]) -> Iterator[Pair]:
        for other in sorted(others):
            row, posting = rows[place], booked[other]
            if not row.has_other_id(posting):
                pair = Pair(place, other, row.days_after(posting), agreement(row, posting))
                if pair.agreement >= least_agreement and (accept is None or accept(pair)):
                    yield pair

    for left in amounts.values():
        while left[0] and left[1]:
            options = {
                place: {pair.booked: pair for pair in possible(place, others)}
                for place, others in _candidates(rows, booked, left, days, lag)
            }
            chosen = heaviest(
                {row: {p: _weight(own[p], lag) for p in own} for row, own in options.items()}
            )
            if not chosen:
                break
            pairs |= {row: options[row][other] for row, other in chosen.items()}
            taken.update(chosen.values())
            left = [p for p in left[0] if p not in pairs], [p for p in left[1] if p not in taken]
    return [pairs[row] for row in sorted(pairs)]
