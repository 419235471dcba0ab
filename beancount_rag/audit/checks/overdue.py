"""An invoice or a bill that is unpaid past its due date, or far longer than this ledger's are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import MAXYEAR, date, timedelta

from beancount_rag.audit.case import Case
from beancount_rag.audit.open_items import role_of
from beancount_rag.audit.suspicion import Suspicion, amount
from beancount_rag.history.settlements import Invoice, booked_for, settlements
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.review import kinds
from beancount_rag.review.finding import Booked
from beancount_rag.text.phrasing import counted

#: A payment made on its due date may take so many days to be booked.
_GRACE = 3
#: Without due dates, it takes so many paid invoices to know how long paying takes.
_PAID = 5
#: So many of an account's that are past their due date stand alone. The others are one finding.
_NEWEST = 4
#: The odds with a due date, and without.
_DUE, _SLOW = 10, 2


def _accounts(case: Case) -> Iterator[str]:
    """Those that are named or declared so, and those whose entries say when they are due."""
    books = case.books
    dated = (leg for leg in books.described if Invoice(leg).due)
    invoiced = {
        leg.account for leg in dated if (leg.number > 0) == (books.root(leg.account) == "assets")
    }
    for account in sorted(books.under(*BALANCE_ROOTS) & books.legs_in.keys()):
        if role_of(case, account) == "receivable" or (
            account in invoiced and (role_of(case, account) or _is_all_dated(case, account))
        ):
            yield account


def _is_all_dated(case: Case, account: str) -> bool:
    """Not so a bank account, into which an invoice with a due date is paid now and then."""
    sign = 1 if case.books.root(account) == "assets" else -1
    owed = [Invoice(leg) for leg in case.books.legs_in[account] if leg.number * sign > 0]
    settling = (leg for leg in case.books.legs_in[account] if leg.number * sign < 0)
    are_transfers = not any(booked_for(Invoice(leg), case.books) for leg in settling)
    return are_transfers and sum(bool(invoice.due) for invoice in owed) >= 0.8 * len(owed)


def _patience(invoices: Sequence[Invoice]) -> int | None:
    """The days after which nearly every paid invoice had been paid, and half as many again."""
    paid = (one for one in invoices if one.payments and not one.outstanding)
    waits = sorted((one.payments[-1][0].date - one.leg.date).days for one in paid)
    return max(int(1.5 * waits[-1 - len(waits) // 10]), 45) if len(waits) >= _PAID else None


def _suspicion(case: Case, invoice: Invoice, day: date, patience: int | None) -> Suspicion | None:
    leg, entry = invoice.leg, invoice.leg.transaction
    size, age = amount(invoice.outstanding, leg.currency), (day - leg.date).days
    if invoice.due and (day - invoice.due).days > _GRACE:
        message, odds = f"{size} of it was due on {invoice.due}, and is still unpaid.", _DUE
    elif not invoice.due and patience and age > patience and booked_for(invoice, case.books):
        message = f"{size} of it is still unpaid, and others in {leg.account} are paid sooner."
        message += f" Nine in ten take under {counted(patience * 2 // 3 + 1, 'day')}."
        odds = _SLOW
    else:
        return None
    paid = None
    # An entry that is there already would pass for the payment.
    if entry.payee and case.books.legs_in[leg.account][-1].date <= day and day.year < MAXYEAR:
        paid = Booked(leg.account, day + timedelta(1), day + timedelta(90), entry.payee)
    return Suspicion(kinds.OVERDUE, entry, odds, message, until=paid)


def _together(late: Sequence[Suspicion]) -> Sequence[Suspicion]:
    if late[1:]:
        late[0].message += f" The same goes for {counted(len(late) - 1, 'later one')}."
        late[0].related, late[0].until = [one.entry for one in late[1:] if one.entry], None
    return late[:1]


def check(case: Case) -> Iterator[Suspicion]:
    """Reports the overdue invoices and bills. An account's older ones are one suspicion."""
    # A payment may be waiting in a statement that is not yet booked.
    day, written = case.books.last_day(case.today), case.booking_of
    for account in _accounts(case):
        invoices = settlements(case.books, [account], case.today).invoices
        unpaid = (one for one in invoices if one.outstanding and id(one.leg.transaction) in written)
        patience = _patience(invoices) if case.books.root(account) == "assets" else None
        late = [found for one in unpaid if (found := _suspicion(case, one, day, patience))]
        dated = [one for one in late if one.odds == _DUE]
        yield from _together(dated[:-_NEWEST])
        yield from dated[-_NEWEST:]
        yield from _together([one for one in late if one.odds != _DUE])
