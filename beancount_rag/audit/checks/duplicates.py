"""One payment booked twice: copied, imported again in the bank's words, or from both banks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from beancount_rag.audit.case import Case
from beancount_rag.audit.fixes import deletion
from beancount_rag.audit.suspicion import FAINT, Suspicion, amount
from beancount_rag.history.bookings import Booking, day_of
from beancount_rag.history.duplicates.odds import DuplicateJudge
from beancount_rag.review import kinds
from beancount_rag.text.phrasing import counted

#: Of entries with one amount, each is compared with this many before it, and judged by this many.
_COMPARED, _AROUND = 4, 30


def _pairs(case: Case) -> Iterator[tuple[Booking, Booking, list[Booking]]]:
    """Entries that post one amount to one account within days, with others of that amount."""
    posting: dict[tuple[tuple[str, str], Decimal], list[Booking]] = defaultdict(list)
    for booking in sorted(case.bookings, key=day_of):
        for key, number in booking.sums.items():
            if number and key[0] in (booking.account, booking.source):
                posting[key, number].append(booking)
    seen = set()
    for alike in posting.values():
        for at in range(1, len(alike)):
            second = alike[at]
            for first in reversed(alike[max(at - _COMPARED, 0) : at]):
                limits = case.tuning.of((second.account, second.source))
                if second.day - first.day > limits.duplicate_days:
                    break
                if (first, second) not in seen:
                    seen.add((first, second))
                    yield first, second, alike[max(at - _AROUND, 0) : at + _AROUND]


def _message(first: Booking, copy: Booking, how: str) -> str:
    gap = copy.day - first.day
    when = f"{counted(abs(gap), 'day')} {'earlier' if gap > 0 else 'later'}"
    when = when if gap else "on the same day"
    size = amount(first.number, first.currency)
    if how == "transfer":
        return f"This transfer of {size} is also booked {when}, as if imported from both banks."
    if how == "reworded":
        return f"This looks like {first.name}, {size} {when}, imported again in other words."
    return f"{first.name} is also booked for {size} {when}{f', with {how}' if how else ''}."


def check(case: Case) -> Iterator[Suspicion]:
    """Suspects the copy of each pair, and adds the likely ones to `case.copies`."""
    judge, judged = DuplicateJudge(case.bookings, case.placeholders, case.conduits), []
    for first, copy, alike in _pairs(case):
        if judge.is_copy(first, copy):
            first, copy = copy, first
        odds, how = judge.odds(first, copy, alike)
        if odds < FAINT:
            continue
        # The bank may have had both. If it is known to have had one, the other is the copy.
        proved = case.proved_in(first), case.proved_in(copy)
        if proved[0].isdisjoint(proved[1]):
            judged.append((odds, how, *((copy, first) if proved[1] > proved[0] else (first, copy))))
    copies, originals = set[Booking](), set[Booking]()
    for odds, how, first, copy in sorted(judged, key=lambda pair: -pair[0]):
        if copy in copies or (odds < 1 and copy in originals) or first in copies:
            continue
        copies.add(copy)
        originals.add(first)
        fix = deletion(judge.reason(copy, first))
        suspicion = Suspicion(kinds.DUPLICATE, copy.entry, odds, _message(first, copy, how), fix)
        suspicion.related, suspicion.needs_related = [first.entry], True
        # No dismissal of another pair excuses one with the same receipt or id.
        own = copy.day if judge.ids.shared(first, copy) else None
        suspicion.like, suspicion.way = (copy.party, copy.number, own), how
        if odds >= 1:
            case.copies.add(copy)
        if case.queues(suspicion):
            suspicion.precedents = case.cite(copy, [first])
        yield suspicion
