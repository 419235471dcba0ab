"""A posting left in an account such as Expenses:Uncategorized."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from beancount_rag.audit import kinds
from beancount_rag.audit.bookings import Booking, grouped
from beancount_rag.audit.case import Case
from beancount_rag.audit.fixes import move
from beancount_rag.audit.suspicion import Suspicion, amount
from beancount_rag.ledger.books import FLOW_ROOTS

ODDS = 20
_TRANSFER_DAYS = 5


def _real_leg(case: Case, booking: Booking) -> tuple[str, str, Decimal]:
    """The largest posting to an account that is no placeholder."""
    real = (leg for leg in booking.legs if leg.account not in case.placeholders)
    leg = max(real, key=lambda leg: abs(leg.number), default=booking.legs[0])
    return leg.account, leg.currency, leg.number


def _halves(case: Case, waiting: list[Booking]) -> dict[Booking, Booking]:
    """Later entries that are the other bank's side of an earlier one, and so one transfer."""
    seen: dict[tuple[str, Decimal], Booking] = {}
    halves = {}
    for booking in waiting:
        account, currency, number = _real_leg(case, booking)
        other = seen.get((currency, -number))
        is_near = other and booking.day - other.day <= _TRANSFER_DAYS
        if other and is_near and _real_leg(case, other)[0] != account:
            halves[booking] = seen.pop((currency, -number))
        else:
            seen[currency, number] = booking
    return halves


def _is_cleared(case: Case, account: str) -> bool:
    """A suspense account that came back to nothing has done its job."""
    totals: Counter[str] = Counter()
    for leg in case.books.legs_in[account]:
        totals[leg.currency] += leg.number  # type: ignore[assignment]
    return not any(totals.values())


def _suggestions(case: Case, waiting: list[Booking]) -> dict[Booking, tuple[str, list[Booking]]]:
    """Where a party's entries, or failing that the similar ones, clearly agree on an account."""
    booked = [b for b in case.originals if b.party and case.placeholders.isdisjoint(b.accounts)]
    parties, found = grouped(booked, lambda booking: booking.party), {}
    for booking in waiting:
        own = _real_leg(case, booking)[0]
        examples = parties.get(booking.party, [])[-50:]
        others = Counter(b.source if b.account == own else b.account for b in examples)
        for account, count in others.most_common(1):
            if account and count >= 0.7 * len(examples):
                found[booking] = account, [b for b in examples if account in b.accounts]
    rest = [booking for booking in waiting if booking.party and booking not in found]
    if rest and any(booking.flows for booking in booked):
        fit = case.account_fit
        for booking, chances in zip(rest, fit.chances(rest), strict=True):
            if chances.max() >= 0.6:
                account = fit.accounts[int(chances.argmax())]
                similar = case.precedents.similar(booking, 1)
                found[booking] = account, [b for b, _ in similar if account in b.flows][:4]
    return found


def check(case: Case) -> Iterator[Suspicion]:
    used = (account for account in case.placeholders if account in case.books.legs_in)
    open_ones = {account for account in used if not _is_cleared(case, account)}
    waiting = [b for b in case.originals if not case.placeholders.isdisjoint(b.accounts)]
    halves = _halves(case, waiting)
    firsts = set(halves.values())
    suggested = _suggestions(case, waiting) if case.has_history and waiting else {}
    for booking in waiting:
        account = next(a for a in booking.accounts if a in case.placeholders)
        if booking in firsts or (
            account not in open_ones and case.books.root(account) not in FLOW_ROOTS
        ):
            continue
        message = f"It is booked to the placeholder {account}."
        suspicion = Suspicion(kinds.PLACEHOLDER, booking.entry, ODDS, message)
        if other := halves.get(booking):
            own, currency, number = _real_leg(case, booking)
            suspicion.kind, suspicion.related = kinds.DUPLICATE, [other.entry]
            suspicion.message = (
                f"This and the entry on {_real_leg(case, other)[0]} look like one transfer of"
                f" {amount(number, currency)} with {own}, imported from both banks."
            )
        elif booking in suggested:
            better, examples = suggested[booking]
            suspicion.message += f" Entries like it go to {better}."
            suspicion.fix = move(case, booking, account, better)
            suspicion.precedents = case.cite(booking, examples)
        suspicion.cause = account
        yield suspicion
