"""The fixes that several checks offer, and what a fix would do to an account's balance."""

from __future__ import annotations

from decimal import Decimal
from typing import TYPE_CHECKING

from beancount.core import data

from beancount_rag.history.bookings import Booking
from beancount_rag.ledger.accounts import is_under
from beancount_rag.review.finding import DeleteEntry, Fix, SetAccount, SetDate, SetNumber
from beancount_rag.text.money import EXACT

if TYPE_CHECKING:
    from datetime import date

    from beancount_rag.audit.case import Case


def move(case: Case, booking: Booking, account: str, better: str) -> Fix | None:
    """The fix that moves the postings in `account` to `better`, if that is open."""
    postings = enumerate(booking.entry.postings)
    edits = tuple(SetAccount(at, better) for at, posting in postings if posting.account == account)
    return Fix(f"Move to {better}", edits) if case.is_open(better, booking.entry.date) else None


def times(number: Decimal, factor: Decimal) -> Decimal:
    """The product, with the number's own decimals, or two, wherever no digit is lost."""
    product = EXACT.multiply(number, factor)
    exponent = int(number.as_tuple().exponent)
    for places in (max(exponent, -2), exponent, -2):
        if (tidy := product.quantize(Decimal(1).scaleb(places), context=EXACT)) == product:
            return tidy
    return product


def rescale(
    booking: Booking, account: str, factor: Decimal, label: str, *, whole: bool = False
) -> Fix | None:
    """Multiplies what `account` got, if it is clear which posting follows suit, or the `whole`."""
    postings = booking.entry.postings
    if len(booking.legs) != len(postings) or any(posting.cost for posting in postings):
        return None
    numbers = [leg.number for leg in booking.legs]
    own = [at for at, leg in enumerate(booking.legs) if leg.account == account]
    if whole or len(booking.sums) == 2:
        return Fix(label, tuple(SetNumber(at, times(n, factor)) for at, n in enumerate(numbers)))
    paying = [at for at, leg in enumerate(booking.legs) if leg.account == booking.source]
    if len(own) != 1 or len(paying) != 1 or len({leg.currency for leg in booking.legs}) > 1:
        return None
    new = times(numbers[own[0]], factor)
    rest = numbers[paying[0]] + numbers[own[0]] - new
    return Fix(label, (SetNumber(own[0], new), SetNumber(paying[0], rest)))


def effect(entry: data.Transaction, fix: Fix, under: str, currency: str, day: date) -> Decimal:
    """By how much `fix` would change the balance of an account and its children before `day`."""

    def held(when: date, postings: list[tuple[str, Decimal]]) -> Decimal:
        inside = (number for name, number in postings if is_under(name, under))
        return sum(inside, Decimal(0)) if when < day else Decimal(0)

    before = [
        (p.account, (p.units.number if p.units and p.units.currency == currency else None))
        for p in entry.postings
    ]
    after, when = list(before), entry.date
    for edit in fix.edits:
        match edit:
            case DeleteEntry():
                after = []
            case SetDate():
                when = edit.date
            case SetAccount():
                after[edit.posting] = edit.account, after[edit.posting][1]
            case SetNumber() if after[edit.posting][1] is not None:
                after[edit.posting] = after[edit.posting][0], edit.number
    now = [(name, number) for name, number in before if number is not None]
    then = [(name, number) for name, number in after if number is not None]
    return held(when, then) - held(entry.date, now)


def deletion(reason: str = "") -> Fix:
    """The fix that deletes an entry. `reason` says why this copy goes and not the other."""
    return Fix("Delete this entry", (DeleteEntry(),), reason)


def redate(day: date) -> Fix:
    """The fix that gives an entry another date."""
    return Fix(f"Change the date to {day}", (SetDate(day),))
