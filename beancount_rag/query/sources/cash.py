"""Income and expenses on a cash basis: on the day when the money moved."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial

import numpy as np
from beancount.core.convert import get_weight

from beancount_rag.history.settlements import Invoice, booked_for
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, Root
from beancount_rag.ledger.legs import Leg
from beancount_rag.query.context import Context
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.sources.columns import LEG_FIELDS
from beancount_rag.query.sources.invoices import moves_money, settled_by
from beancount_rag.query.sources.postings import flows
from beancount_rag.query.table import Items, Say, Source, Summary, attribute, each
from beancount_rag.query.valuation import flow_value
from beancount_rag.query.values import Money
from beancount_rag.text.phrasing import listed


@dataclass(frozen=True)
class Payment:
    """Money that moved for one posting of income or expense."""

    #: What it was for, and the posting of the payment. They are one where nothing was invoiced.
    leg: Leg
    paying: Leg
    #: The share of the paying posting, with the sign that makes it positive.
    share: Decimal
    context: Context

    @property
    def evidence(self) -> Evidence:
        """The posting of the payment."""
        return Evidence((np.array([self.paying.id], np.intp),))

    @property
    def amount(self) -> Money:
        """The money that moved for it."""
        return flow_value(self.paying, self.context.currency, self.context.books).scaled(self.share)


def _weight(leg: Leg) -> Decimal:
    return abs(get_weight(leg.posting).number or Decimal(0))


def billed(root: Root, context: Context) -> list[Invoice]:
    """The invoices, or the bills, whose money moves later than they are booked.

    What a member paid out of pocket has been paid, though the member is still to be repaid.
    """
    by_account, books = defaultdict(list), context.books
    for invoice in settled_by(date.max, context).invoices:
        if (books.root(invoice.leg.account) == "assets") == (root == "income"):
            by_account[invoice.leg.account].append(invoice)
    found = []
    for invoices in by_account.values():
        repaid = {leg.transaction.payee for one in invoices for leg, _ in one.payments}
        entries = [one.leg.transaction for one in invoices]
        own = sum(bool(entry.links) or entry.payee in repaid for entry in entries)
        has_one_party = len({entry.payee for entry in entries}) == 1 and not repaid
        if root == "income" or has_one_party or 2 * own > len(entries):
            found += [one for one in invoices if booked_for(one, books)]
    return found


def _of_invoice(invoice: Invoice, context: Context) -> Iterator[Payment]:
    parts = booked_for(invoice, context.books)
    whole = sum(map(_weight, parts), Decimal(0)) or Decimal(1)
    for paying, number in invoice.payments:
        if paying.date in context.days and moves_money(paying, context):
            for part in parts:
                yield Payment(part, paying, number / paying.number * _weight(part) / whole, context)


def _with_sales_tax(legs: Sequence[Leg], context: Context) -> list[Leg]:
    """The tax on a sale or a purchase moves with it, as it does when an invoice is paid."""
    books = context.books
    accounts = {name for name in context.with_role("tax") if books.root(name) in BALANCE_ROOTS}
    taxes = [leg for name in sorted(accounts & books.legs_in.keys()) for leg in books.legs_in[name]]
    booked: dict[tuple[int, str], Decimal] = defaultdict(Decimal)
    for leg in legs if taxes else ():
        booked[leg.transaction_id, leg.currency] += leg.number
    sums = (booked[tax.transaction_id, tax.currency] for tax in taxes)
    pairs = zip(taxes, sums, strict=True)
    return [*legs, *(tax for tax, net in pairs if net and 0 < tax.number / net < 1)]


def _open(root: Root, sign: int, source: Source, context: Context) -> Items:
    invoices, books = billed(root, context), context.books
    # How much of each entry was left owing, or was settled without money.
    deferred: dict[int, Decimal] = defaultdict(Decimal)
    for invoice in invoices:
        whole = sum(map(_weight, booked_for(invoice, books)))
        deferred[invoice.leg.transaction_id] += _weight(invoice.leg) / whole if whole else 1
    # A bad debt is an expense, and a bill that is waived is income, but neither moves money.
    bills = {*(invoices if root == "expenses" else billed("expenses", context))}
    for invoice in settled_by(date.max, context).invoices:
        is_owed = books.root(invoice.leg.account) == "liabilities"
        if is_owed and invoice not in bills and booked_for(invoice, books):
            continue  # paid out of pocket, so a refund to that pocket counts as the purchase did
        unpaid = (leg for leg, _ in invoice.payments if not moves_money(leg, context))
        deferred |= dict.fromkeys((leg.transaction_id for leg in unpaid), Decimal(1))
    payments = [
        Payment(leg, leg, sign * share, context)
        for leg in _with_sales_tax([*flows((root,), sign, source, context).every_leg], context)
        if (share := 1 - min(deferred.get(leg.transaction_id, Decimal(0)), Decimal(1)))
    ]
    later = (payment for invoice in invoices for payment in _of_invoice(invoice, context))
    payments += [payment for payment in later if context.passes(payment.paying.transaction)]
    return Items(source=source, context=context, items=sorted(payments, key=lambda p: p.paying.id))


def _summary(rows: Sequence[Payment], say: Say, context: Context) -> Summary | None:
    others = [row for row in rows if context.books.root(row.leg.account) not in FLOW_ROOTS]
    if others:
        amount = say(Money.total(row.amount for row in others))
        accounts = listed(sorted({row.leg.account for row in others}))
        context.note(f"This includes {amount} booked to {accounts}.")
    return None


def _source(meaning: str, noun: str, preposition: str, root: Root, sign: int) -> Source:
    fields = LEG_FIELDS | {
        "date": each("date", "the day on which the money moved", lambda row: row.paying.date),
        "transaction": each("transaction", "the payment", lambda row: row.paying.transaction_id),
        "amount": attribute("money", "the money that moved", "amount"),
    }
    return Source(
        meaning=meaning,
        noun=noun,
        row="payment",
        preposition=preposition,
        fields=fields,
        main="amount",
        label="transaction",
        open=partial(_open, root, sign),
        summary=_summary,
    )


SOURCES = {
    "paid": _source(
        "spending on a cash basis: a bill counts when it is paid",
        "money paid",
        "for",
        "expenses",
        1,
    ),
    "received": _source(
        "income on a cash basis: an invoice counts when it is paid",
        "money received",
        "from",
        "income",
        -1,
    ),
}
