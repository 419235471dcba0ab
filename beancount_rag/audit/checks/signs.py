"""Money that runs the other way than its precedents, and is no refund."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator
from decimal import Decimal

from beancount_rag.audit import kinds
from beancount_rag.audit.bookings import Booking, grouped
from beancount_rag.audit.case import Case
from beancount_rag.audit.fixes import rescale
from beancount_rag.audit.suspicion import FAINT, Suspicion, amount
from beancount_rag.planning.wording import counted

PRIOR = 0.045
_GIVEN_BACK = re.compile(
    r"\b(?:refund|return|reimburs|revers|rebate|charge ?back|cash ?back|credit(?! card)|cancel"
    r"|void|correct|adjust|repa(?:id|y)|back\b|compensat|claim|waive|bounced|overpa|sold\b|sale of"
    r"|discount|share of|split|loss\b|retour|rembours|avoir|annul|reembols|devoluc|abono|storn)"
    r"|erstatt|gutschrift|r(?:ü|ue)ck(?:zahl|gabe|last|buch)|guthaben|korrektur"
    r"|退|返|报销|報銷|冲正|استرداد|بازگشت|برگشت|عودت",
    re.IGNORECASE,
)


def _levels(booking: Booking) -> list[Hashable]:
    """From the same wording to the whole account. For a transfer only the wording tells."""
    account = booking.account, "" if booking.flows else booking.source
    wording = account, booking.party, booking.narration
    return [wording, (account, booking.party), account] if booking.flows else [wording]


def _undoes_another(booking: Booking, party: list[Booking]) -> bool:
    """Whether it gives back a recent payment. A fixed price matches last month's by nature."""
    start = bisect_left(party, booking.day - 120, key=lambda other: other.day)
    end = bisect_right(party, booking.day + 120, key=lambda other: other.day)
    near = [other for other in party[start:end] if other is not booking]
    links = booking.entry.links
    if links and any(links & o.entry.links and o.number * booking.number < 0 for o in near):
        return True
    ago = [booking.day - other.day for other in near if other.number == -booking.number]
    if len(near) > 20:
        return len(ago) == 1 and 0 <= ago[0] <= 14
    return any(0 <= days <= 5 for days in ago) or (
        any(days >= 0 for days in ago) and sum(o.number == -booking.number for o in party) <= 2
    )


def _words(booking: Booking) -> str:
    entry = booking.entry
    return " ".join([entry.payee or "", entry.narration or "", *(entry.tags or ())])


def check(case: Case) -> Iterator[Suspicion]:
    bookings = [b for b in case.originals if b.number and b.account not in case.placeholders]
    signs: Counter[tuple[Hashable, bool]] = Counter()
    for booking in bookings:
        signs.update((level, booking.number > 0) for level in _levels(booking))
    parties = grouped(bookings, lambda booking: (booking.account, booking.party))
    accounts = grouped(bookings, lambda booking: booking.account)
    for booking in bookings:
        positive, levels = booking.number > 0, _levels(booking)
        root = case.books.root(booking.account)
        natural = bool(booking.flows) and positive == (root == "expenses")
        if natural or signs[levels[0], positive] > max(signs[levels[0], not positive], 1):
            continue
        # The chance of this direction, from the broadest level down to the narrowest.
        chance, evidence = 0.1 if booking.flows else 0.25, None
        for at in reversed(range(len(levels))):
            same, other = (
                signs[levels[at], way] - (signs[levels[at - 1], way] if at else way == positive)
                for way in (positive, not positive)
            )
            chance = (same**1.5 * 0.5 + chance) / (same + other + 1)
            evidence = (levels[at], signs[levels[at], not positive]) if other else evidence
        if evidence is None or (odds := PRIOR / chance) < FAINT:
            continue
        # A word that the entries running the other way have as well explains nothing.
        if _GIVEN_BACK.search(_words(booking)) and signs[levels[0], not positive] < 2:
            party = parties[booking.account, booking.party]
            said = {word.casefold() for word in _GIVEN_BACK.findall(_words(booking))}
            others = (_words(o).casefold() for o in party if (o.number > 0) != positive)
            if not any(all(word in text for word in said) for text in others):
                continue
        party = parties[booking.account, booking.party]
        if _undoes_another(booking, party):
            odds = min(odds, 0.2)
        if any(leg.posting.cost for leg in booking.legs):
            odds = min(odds, 0.2)
        by_account = booking.flows and evidence[0] == levels[-1]
        peers = accounts[booking.account] if by_account else party
        like = f"in {booking.account}" if by_account else f"with {booking.name}"
        message = (
            f"{amount(booking.number, booking.currency)} runs the opposite way to"
            f" {counted(evidence[1], 'other transaction')} {like}, and nothing says it is a refund."
        )
        fix = rescale(booking, booking.account, Decimal(-1), "Reverse the signs")
        cited = case.cite(booking, (o for o in peers if (o.number > 0) != positive))
        yield Suspicion(kinds.SIGN, booking.entry, odds, message, fix, cited)
