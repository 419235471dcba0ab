"""Invoices and bills, and the payments that settle each."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import chain, takewhile

from beancount_rag.ledger.books import FLOW_ROOTS, Books
from beancount_rag.ledger.legs import Leg

_NUMBER_KEYS = ("invoice", "invoice-number", "invoice_number", "invoice-id", "bill")
_DUE_KEYS = ("due", "due-date", "due_date", "duedate", "dueDate", "due-on", "payment-due")


@dataclass(eq=False)
class Invoice:
    """A posting that makes something owed. Its numbers are positive, in the posting's currency."""

    leg: Leg
    #: Each posting that settles some of it, with how much.
    payments: list[tuple[Leg, Decimal]] = field(default_factory=list)

    @property
    def outstanding(self) -> Decimal:
        """What is still to be paid."""
        return abs(self.leg.number) - sum(number for _, number in self.payments)

    @property
    def number(self) -> str | None:
        """The invoice's number in its metadata, if it has one."""
        return next(iter(_numbers(self.leg)), None)

    @property
    def numbering(self) -> dict[str, object]:
        """The metadata by which a payment names it."""
        found = self.leg.metadata
        return {key: found[key] for key in _NUMBER_KEYS if key in found}

    @property
    def due(self) -> date | None:
        """The due date in its metadata, if it has one."""
        found = self.leg.metadata
        return next((found[key] for key in _DUE_KEYS if isinstance(found.get(key), date)), None)


@dataclass(frozen=True)
class Settlements:
    """The invoices up to a day, in order of date."""

    invoices: list[Invoice]
    #: What was paid beyond any invoice.
    unmatched: list[tuple[Leg, Decimal]]


def _numbers(leg: Leg) -> list[str]:
    found = leg.metadata
    return [str(found[key]) for key in _NUMBER_KEYS if key in found]


def _references(leg: Leg) -> set[str]:
    return {*(leg.transaction.links or ()), *_numbers(leg)}


def _apply(payment: Leg, rest: Decimal, invoices: Iterable[Invoice]) -> Decimal:
    for invoice in invoices:
        if not rest:
            break
        if part := min(rest, invoice.outstanding):
            invoice.payments.append((payment, part))
            rest -= part
    return rest


def _likeliest(
    payment: Leg, rest: Decimal, own: deque[Invoice], unpaid: deque[Invoice]
) -> Iterable[Invoice]:
    """Without a link: the same party's, of those one for just this amount, and else the oldest."""
    for invoices in own, unpaid:
        while invoices and not invoices[0].outstanding:
            invoices.popleft()
    issued = takewhile(lambda invoice: invoice.leg.date <= payment.date, own or unpaid)
    exact = next((invoice for invoice in issued if invoice.outstanding == rest), None)
    return chain(filter(None, [exact]), own, unpaid)


def _of_account(legs: Sequence[Leg], sign: int, found: Settlements) -> None:
    invoices = [Invoice(leg) for leg in legs if leg.number * sign > 0]
    by_reference = defaultdict(list)
    for invoice in invoices:
        for reference in _references(invoice.leg):
            by_reference[reference].append(invoice)
    loose: list[tuple[Leg, Decimal]] = []
    for payment in (leg for leg in legs if leg.number * sign < 0):
        named = {
            invoice for reference in _references(payment) for invoice in by_reference[reference]
        }
        rest = _apply(payment, abs(payment.number), sorted(named, key=lambda one: one.leg.id))
        if rest:
            (found.unmatched if named else loose).append((payment, rest))
    unpaid, by_payee = deque(invoices), defaultdict[str | None, deque[Invoice]](deque)
    for invoice in (invoice for invoice in invoices if invoice.leg.transaction.payee):
        by_payee[invoice.leg.transaction.payee].append(invoice)
    for payment, rest in loose:
        own = by_payee[payment.transaction.payee]
        if rest := _apply(payment, rest, _likeliest(payment, rest, own, unpaid)):
            found.unmatched.append((payment, rest))
    found.invoices.extend(invoices)


def settlements(books: Books, accounts: Collection[str], day: date) -> Settlements:
    """Matches payments to the invoices in receivable and payable accounts, as of a day.

    A payment settles the invoices with which it shares a link or an invoice number.
    """
    found = Settlements([], [])
    for account in sorted(books.legs_in.keys() & set(accounts)):
        legs, sign = books.legs_in[account], 1 if books.root(account) == "assets" else -1
        for _, own in legs.split(legs.currencies.codes):
            _of_account([leg for leg in own if leg.date <= day], sign, found)
    found.invoices.sort(key=lambda invoice: invoice.leg.id)
    return found


def booked_for(invoice: Invoice, books: Books) -> list[Leg]:
    """The postings on the other side of an invoice, if income or an expense is among them."""
    legs = books.legs_of[invoice.leg.transaction_id]
    others = [leg for leg in legs if leg.number * invoice.leg.number < 0]
    return others if any(books.root(leg.account) in FLOW_ROOTS for leg in others) else []
