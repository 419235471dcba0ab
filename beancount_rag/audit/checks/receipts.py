"""An entry without a receipt, where this ledger's like entries have one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from beancount_rag.audit.case import Case
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.history.bookings import Booking, grouped
from beancount_rag.review import kinds

#: So many entries of the account before and after it are like it, and it takes so many.
_BEFORE, _AFTER, _LEAST = 20, 10, 6
#: So many, each within these days of the last, are one lapse.
_LAPSE, _LAPSE_DAYS = 3, 21


def _around(entries: Sequence[Booking], at: int) -> list[Booking]:
    return [*entries[max(at - _BEFORE, 0) : at], *entries[at + 1 : at + 1 + _AFTER]]


def _lacking(case: Case) -> Iterator[tuple[Booking, Suspicion]]:
    kept = case.receipted
    flowing = [booking for booking in case.originals if booking.flows]
    parties = grouped(flowing, lambda booking: (booking.account, booking.party))
    for account, entries in grouped(flowing, lambda booking: booking.account).items():
        for at, booking in enumerate(entries) if not kept.isdisjoint(entries) else ():
            like = [] if booking in kept else _around(entries, at)
            # What follows at the end of the books may just be waiting for its receipt too.
            while like and like[-1].day >= max(booking.day, case.recent) and like[-1] not in kept:
                like.pop()
            having = [other for other in like if other in kept]
            if len(having) < max(_LEAST, 0.9 * len(like)):
                continue
            # A bank's fee never has one, and nor may a small sum.
            same = [o for o in parties[account, booking.party][-50:] if o is not booking]
            is_small = 2 * abs(booking.number) < min(abs(other.number) for other in having)
            if is_small or (same and 2 * sum(other in kept for other in same) < len(same)):
                continue
            which = "all" if len(having) == len(like) else f"{len(having)} of"
            message = (
                f"It has no receipt, unlike {which} the {len(like)} entries around it in {account}."
            )
            odds = len(having) / 6 / (1 + 4 * (len(like) - len(having)))
            odds *= 2 if booking.day >= case.recent else 1
            cited, key = case.cite(booking, having), (booking.party, account)
            yield (
                booking,
                Suspicion(kinds.RECEIPT, booking.entry, odds, message, None, cited, like=key),
            )


def check(case: Case) -> Iterator[Suspicion]:
    """Suspects the entries without a receipt. Several close together are one suspicion."""
    lapses: list[list[tuple[Booking, Suspicion]]] = []
    for pair in sorted(_lacking(case) if case.receipted else (), key=lambda pair: pair[0].day):
        if not lapses or pair[0].day - lapses[-1][-1][0].day > _LAPSE_DAYS:
            lapses.append([])
        lapses[-1].append(pair)
    for lapse in lapses:
        (first, one), (last, _) = lapse[0], lapse[-1]
        if len(lapse) < _LAPSE:
            yield from (suspicion for _, suspicion in lapse)
            continue
        yield replace(
            one,
            odds=max(suspicion.odds for _, suspicion in lapse),
            message=f"{len(lapse):,} transactions from {first.entry.date} to {last.entry.date}"
            " have no receipt, unlike the others in their accounts.",
            related=[booking.entry for booking, _ in lapse[1:]],
            about=f"lapse to {last.entry.date}",
            like=(),
        )
