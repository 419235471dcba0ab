"""A posting left in an account such as Expenses:Uncategorized."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from beancount_rag.audit.case import Case
from beancount_rag.audit.causes import BACKLOG
from beancount_rag.audit.fixes import move
from beancount_rag.audit.suspicion import Suspicion, amount
from beancount_rag.history.accounts.prediction import load_scorer
from beancount_rag.history.bookings import Booking, grouped
from beancount_rag.history.precedents.similarity import partial_entry
from beancount_rag.ledger.books import FLOW_ROOTS
from beancount_rag.review import kinds

ODDS = 20
_TRANSFER_DAYS = 5
#: The chance from which an account is offered as the fix.
_LIKELY = 0.6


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
    """The account that a draft would get, where that is likely enough, and its precedents."""
    by_account = grouped(waiting, lambda b: next(a for a in b.accounts if a in case.placeholders))
    # The older ones of a backlog are one finding, which has no fix.
    shown = [b for group in by_account.values() for b in group[-BACKLOG:] if b.party]
    if not shown:
        return {}
    predictor, scorer = case.predictor, load_scorer(case.language.models)
    of_entry, found = {id(booking.entry): booking for booking in case.originals}, {}
    partials = [partial_entry(booking, *_real_leg(case, booking)) for booking in shown]
    for booking, partial, meanings in zip(
        shown, partials, predictor.meanings(partials), strict=True
    ):
        for guess in predictor.rank(partial, meanings, scorer, booking.accounts).guesses[:1]:
            if guess.chance >= _LIKELY:
                cited = (of_entry.get(id(precedent.entry)) for precedent, _ in guess.cited)
                like, party = [*filter(None, cited)], case.conduits.party
                # What else came through a conduit says nothing of this entry.
                is_own = party(booking) and party(booking) in map(party, like)
                if is_own or not case.conduits.carries(booking):
                    found[booking] = guess.account, like
    return found


def check(case: Case) -> Iterator[Suspicion]:
    """Reports the entries in placeholders, each with a better account if one is likely."""
    used = (account for account in case.placeholders if account in case.books.legs_in)
    open_ones = {account for account in used if not _is_cleared(case, account)}
    waiting = [b for b in case.originals if not case.placeholders.isdisjoint(b.accounts)]
    halves = _halves(case, waiting)
    firsts = set(halves.values())
    alone = [b for b in waiting if b not in firsts and b not in halves]
    suggested = _suggestions(case, alone) if case.has_history else {}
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
