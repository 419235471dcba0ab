"""Money that runs the other way than its precedents, and is no refund."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from decimal import Decimal

from beancount_rag.audit.case import Case
from beancount_rag.audit.fixes import rescale
from beancount_rag.audit.refunds import refund_words
from beancount_rag.audit.suspicion import FAINT, Suspicion, amount
from beancount_rag.history.bookings import Booking, between, grouped
from beancount_rag.review import kinds
from beancount_rag.review.finding import Fix
from beancount_rag.text.phrasing import counted

PRIOR = 0.045
#: Too faint to queue, though it may explain a failing assertion.
_THROUGH_A_CONDUIT = 0.5
_SAMPLE = 200
#: Among more of a party's entries than this within months, some match any amount by chance.
_BUSY = 21

#: How many entries of each level are positive, and how many are not.
_Signs = Counter[tuple[Hashable, bool]]


def _levels(booking: Booking) -> list[Hashable]:
    """From the same wording to the whole account. For a transfer only the wording tells."""
    account = booking.account, "" if booking.flows else booking.source
    wording = account, booking.party, booking.narration
    return [wording, (account, booking.party), account] if booking.flows else [wording]


def _undoes_another(booking: Booking, party: list[Booking], mirrored: list[Booking]) -> bool:
    """Whether it gives back a recent payment. A fixed price matches last month's by nature.

    `mirrored` are the party's entries of the opposite amount.
    """
    days, links = (booking.day - 120, booking.day + 120), booking.entry.links
    near = between(party, *days)
    if links and any(links & o.entry.links and o.number * booking.number < 0 for o in near):
        return True
    ago = [booking.day - other.day for other in between(mirrored, *days)]
    if len(near) > _BUSY:
        return len(ago) == 1 and 0 <= ago[0] <= 14
    if not booking.flows:
        # A transfer is undone at once. Otherwise its like a month before is just the last one.
        return any(0 <= days <= 5 for days in ago)
    return any(0 <= days <= 5 for days in ago) or (
        any(days >= 0 for days in ago) and len(mirrored) <= 2
    )


def _says_so(booking: Booking, party: list[Booking]) -> bool:
    """A word that the party's entries have whichever way they run explains nothing."""
    said = refund_words(booking)
    others = (other for other in party[-_SAMPLE:] if other.number * booking.number < 0)
    return bool(said) and not any(said <= refund_words(other) for other in others)


def _chance(booking: Booking, signs: _Signs) -> tuple[float, Hashable]:
    """Of this direction, and the narrowest level with entries that run the other way."""
    levels, positive = _levels(booking), booking.number > 0
    chance, witness = 0.1 if booking.flows else 0.25, None
    for at in reversed(range(len(levels))):
        same, other = (
            signs[levels[at], way] - (signs[levels[at - 1], way] if at else way == positive)
            for way in (positive, not positive)
        )
        chance = (same**1.5 * 0.5 + chance) / (same + other + 1)
        witness = levels[at] if other else witness
    return chance, witness


def _unlike_repaying(booking: Booking, paid: list[Booking]) -> float:
    """What is left of the odds, given that people repay and that refunds seldom say so.

    `paid` is what the same party was paid for the same thing.
    """
    if not paid:
        return 0.1
    recent = between(paid, booking.day - 60, booking.day)
    return 0.3 if len(paid) < 4 and any(other.number > -booking.number for other in recent) else 1


def _fix(booking: Booking, precedents: list[tuple[Booking, float]]) -> Fix | None:
    """Of a split, such as a payslip, the other postings may be reversed too, or may be right."""
    are_reversed = {
        number * other.sums[key] < 0
        for key, number in booking.sums.items()
        for other, _ in precedents
        if number and key[0] not in (booking.account, booking.source) and other.sums.get(key)
    }
    if len(are_reversed) > 1:
        return None
    whole = False not in are_reversed
    label = "Reverse the signs" if whole else f"Reverse the sign of {booking.account}"
    return rescale(booking, booking.account, Decimal(-1), label, whole=whole)


def check(case: Case) -> Iterator[Suspicion]:
    """Suspects the entries whose signs may be reversed."""
    bookings = [b for b in case.originals if b.number and b.account not in case.placeholders]
    parties = grouped(bookings, lambda booking: (booking.account, booking.party))
    amounts = grouped(bookings, lambda booking: (booking.account, booking.party, booking.number))
    ways_of_party = grouped(bookings, lambda b: (b.account, b.party, b.number > 0))
    ways_of_account = grouped(bookings, lambda b: (b.account, b.number > 0))
    signs, doubtful = _Signs(), []
    expenses = case.books.under("expenses")
    transfers = Counter((_levels(b)[0], b.number > 0) for b in bookings if not b.flows)
    for booking in bookings:
        positive, levels = booking.number > 0, _levels(booking)
        if booking.flows:
            is_natural = positive == (booking.account in expenses)
        else:
            is_natural = transfers[levels[0], positive] > transfers[levels[0], not positive]
        if not is_natural:
            party = parties[booking.account, booking.party]
            mirrored = amounts.get((booking.account, booking.party, -booking.number), [])
            is_trade = any(leg.posting.cost for leg in booking.legs)
            is_meant = is_trade or case.proved_in(booking) or _says_so(booking, party)
            if is_meant or _undoes_another(booking, party, mirrored):
                # It shows that the account has refunds, and casts no doubt on the party's habit.
                levels = levels[2:]
            else:
                doubtful.append(booking)
        signs.update((level, positive) for level in levels)
    for booking in doubtful:
        positive, levels = booking.number > 0, _levels(booking)
        chance, witness = _chance(booking, signs)
        if witness is None or PRIOR / chance < FAINT:
            continue
        by_account = booking.flows and witness == levels[-1]
        if by_account:
            opposite = ways_of_account[booking.account, not positive]
        else:
            opposite = ways_of_party[booking.account, booking.party, not positive]
        like = f"in {booking.account}" if by_account else f"with {booking.name}"
        others = counted(signs[witness, not positive], "other transaction")
        message = (
            f"{amount(booking.number, booking.currency)} runs the opposite way to {others} {like},"
            " and nothing says it is a refund."
        )
        odds, cited = PRIOR / chance, case.cite_dated(booking, opposite)
        if booking.account in expenses:
            odds *= _unlike_repaying(booking, [] if by_account else opposite)
        is_named = case.conduits.behind(booking) and witness == levels[0]
        if case.conduits.is_service(booking) and not is_named:
            odds = min(odds, _THROUGH_A_CONDUIT)
        fix, key = _fix(booking, cited), (booking.party, booking.account)
        way = "account" if by_account else "party"
        yield Suspicion(kinds.SIGN, booking.entry, odds, message, fix, cited, like=key, way=way)
