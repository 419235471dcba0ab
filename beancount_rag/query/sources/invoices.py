"""Invoices and bills as they stand on a day."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

import numpy as np

from beancount_rag.history.settlements import Invoice, Settlements, settlements
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.ledger.legs import Leg
from beancount_rag.query.context import Context
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.sources.columns import LEG_FIELDS
from beancount_rag.query.sources.register import Register
from beancount_rag.query.table import Items, Say, Source, Summary, attribute, each
from beancount_rag.query.valuation import valued
from beancount_rag.query.values import Money
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import listed


def settled_by(day: date, context: Context) -> Settlements:
    """The matching of payments to invoices in all receivable and payable accounts."""
    books, accounts = context.books, context.with_role("receivable", "payable")
    return books.derived(("settlements", accounts, day), lambda: settlements(books, accounts, day))


def moves_money(payment: Leg, context: Context) -> bool:
    """A write-off or a credit note settles an invoice too, and moves none.

    A bill is paid, though, when somebody else pays it and is owed the money instead.
    """
    books, owed = context.books, context.with_role("receivable", "payable")
    if books.root(payment.account) == "liabilities":
        owed = (owed & books.under("assets")) | {payment.account}
    others = (leg for leg in books.legs_of[payment.transaction_id] if leg.account not in owed)
    return any(books.root(leg.account) in BALANCE_ROOTS and not leg.posting.cost for leg in others)


@dataclass(frozen=True)
class InvoiceRow:
    """An invoice on the context's day."""

    invoice: Invoice
    context: Context

    @property
    def leg(self) -> Leg:
        """The posting that made it owed."""
        return self.invoice.leg

    @property
    def evidence(self) -> Evidence:
        """That posting and its payments."""
        legs = [self.leg, *(payment for payment, _ in self.invoice.payments)]
        return Evidence((np.array([leg.id for leg in legs], np.intp),))

    @property
    def name(self) -> str:
        """Its links, or else its number, its narration or its account."""
        entry = self.leg.transaction
        links = listed(sorted(entry.links or ()))
        return links or self.invoice.number or entry.narration or self.leg.account

    def _valued(self, number: Decimal, day: date) -> Money:
        context, amounts = self.context, {self.leg.currency: number}
        return valued(amounts, day, context.currency, context.books, held=day == context.as_of)

    @property
    def amount(self) -> Money:
        """What it was written for."""
        return self._valued(abs(self.leg.number), self.leg.date)

    @property
    def outstanding(self) -> Money:
        """What is still open, at the day's prices."""
        return self._valued(self.invoice.outstanding, self.context.as_of)

    @property
    def written_off(self) -> Money:
        """What was settled without money."""
        payments = self.invoice.payments
        numbers = (number for leg, number in payments if not moves_money(leg, self.context))
        return self._valued(sum(numbers, Decimal(0)), self.leg.date)

    @property
    def is_unpaid(self) -> bool:
        """Whether anything is open."""
        return bool(self.invoice.outstanding)

    @property
    def settled(self) -> date | None:
        """The day of the payment that cleared it."""
        days = (payment.date for payment, _ in self.invoice.payments)
        return None if self.is_unpaid else max(days)

    def days_since(self, day: date | None) -> Decimal | None:
        """The days from a day until it was settled, or else until the context's day."""
        return Decimal(((self.settled or self.context.as_of) - day).days) if day else None

    @property
    def is_overdue(self) -> bool:
        """Whether it is unpaid and past due. Without a due date that is in doubt."""
        if self.is_unpaid and self.invoice.due is None:
            self.context.doubt(
                f"“{self.name}” is unpaid and has no due date, so it may be overdue."
            )
        return self.is_unpaid and (self.days_since(self.invoice.due) or 0) > 0


def _open(source: Source, context: Context) -> Items:
    period = context.period or Period()
    # A single day is the day on which they stand, and not the one on which they were written.
    written = Period(None if period.first == period.last else period.first, period.last)
    day = context.as_of if written.first is None else max(context.as_of, context.today)
    standing = replace(context, period=Period(None, day))
    invoices = settled_by(day, context).invoices
    chosen = (
        one for one in invoices if one.leg.date in written and context.passes(one.leg.transaction)
    )
    return Items(
        source=source, context=context, items=[InvoiceRow(one, standing) for one in chosen]
    )


def _detail(row: InvoiceRow, say: Say) -> str:
    party, due = row.leg.transaction.payee, row.invoice.due
    if not row.is_unpaid:
        state = f"{say(row.amount)}, settled on {row.settled}"
    else:
        of_all = f" of {say(row.amount)}" if row.invoice.payments else ""
        state = f"{say(row.outstanding)}{of_all} outstanding"
        state += f", due {due}" if due else ""
    if row.written_off:
        state += f", with {say(row.written_off)} written off or credited"
    return f"{party}, {state}" if party else state


def _summary(rows: Sequence[InvoiceRow], say: Say, context: Context) -> Summary | None:
    accounts = {row.leg.account for row in rows}
    if not all(row.leg.transaction.links or row.invoice.number for row in rows):
        context.note("Payments without a link are taken to settle the oldest invoices first.")
    for payment, number in settled_by(context.as_of, context).unmatched:
        if payment.account in accounts:
            excess = say(Money.unvalued({payment.currency: number}))
            context.note(
                f"{excess} paid on {payment.date} to {payment.account} matches no invoice."
            )
    return None


SOURCES = {
    "invoices": Register(
        meaning="invoices and bills as they stand on a day, or those written in a period",
        noun="amount of invoices",
        row="invoice",
        fields=LEG_FIELDS
        | {
            "invoice": attribute("text", "its link, its number or its narration", "name"),
            "amount": attribute("money", "what it was written for", "amount"),
            "outstanding": attribute("money", "what is still open", "outstanding"),
            "written_off": attribute("money", "what was settled without money", "written_off"),
            "unpaid": attribute("boolean", "whether anything is open", "is_unpaid"),
            "due": each("date", "its `due` metadata", lambda row: row.invoice.due),
            "overdue": attribute("boolean", "whether it is unpaid and past due", "is_overdue"),
            "settled": attribute("date", "the day of the payment that cleared it", "settled"),
            "age": each(
                "number",
                "days from its date until settled, or until the day",
                lambda row: row.days_since(row.leg.date),
            ),
            "days_late": each(
                "number", "the same from its due date", lambda row: row.days_since(row.invoice.due)
            ),
        },
        main="amount",
        label="invoice",
        open=_open,
        detail=_detail,
        detailed=("amount", "outstanding", "due", "settled"),
        kind_of=lambda row, _: row.context.books.root(row.leg.account),
        unlike="This adds up what you are owed and what you owe.",
        summary=_summary,
    )
}
