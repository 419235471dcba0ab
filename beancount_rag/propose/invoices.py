"""The open invoices or bills that a payment settles."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import combinations

import numpy as np
from beancount.core.account import leaf

from beancount_rag.history.chart import Chart
from beancount_rag.history.matching.movements import Movement
from beancount_rag.history.matching.wording import AGREEING, agreement
from beancount_rag.history.parties import are_numbered_apart
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.history.settlements import Invoice, booked_for, settlements
from beancount_rag.text.phrasing import listed
from beancount_rag.text.words import readable

_CALLED = (
    r"(?:invoice|inv|bill|rechnung|rg|re|facture|factura|fattura|factuur)\W{0,3}(?:n[or]\W{0,2})?"
)
_IN_NARRATION = re.compile(rf"\b{_CALLED}([a-z]*-?\d[\w/-]*)", re.IGNORECASE)
#: Accounts for any customer or supplier, whose entries' payees are therefore the parties.
_OF_TRADE = re.compile(
    "receivable|payable|debtor|creditor|client|customer|supplier|vendor|^a[rp]$|forderung"
    "|verbindlich|debitor|kreditor|fournisseur|proveedor|应收|应付",
    re.IGNORECASE,
)
#: A number of so many digits is no branch's or date's by chance.
_LONG = 6
#: Any two or three of a party's oldest so many invoices may be paid together.
_TOGETHER = 10


@dataclass(frozen=True)
class Settling:
    """The invoices that a payment settles, and how that is known."""

    #: Each invoice, with how much of the payment goes to it.
    parts: list[tuple[Invoice, Decimal]]
    reason: str
    doubt: str | None = None


def _references(invoice: Invoice) -> Iterator[str]:
    """Its number and links, from their first digit on."""
    entry = invoice.leg.transaction
    for name in (invoice.number or "", *entry.links, *_IN_NARRATION.findall(entry.narration or "")):
        if found := re.search(r"\d.*", name.casefold()):
            yield re.sub(r"[\W_]", "", found[0])


def _name(invoice: Invoice) -> str:
    entry = invoice.leg.transaction
    own = invoice.number or min(entry.links, default=None)
    return f"invoice {own}" if own else f"the entry of {entry.date}"


def _quotes(text: str, reference: str) -> tuple[bool, bool]:
    """Whether the text has the reference, however it is spaced, and whether that is telling."""
    spaced = r"[\W_]?".join(map(re.escape, reference))
    whole = rf"(?<!\d)(?<!\d[./-]){spaced}(?![./-]?\d)"
    if not re.search(whole, text):
        return False, False
    return True, len(reference) >= _LONG or bool(re.search(rf"\b{_CALLED}[a-z]*\W?{whole}", text))


def is_quoted(invoice: Invoice, text: str) -> bool:
    """Whether a text has the invoice's number or link."""
    return any(_quotes(text.casefold(), reference)[0] for reference in _references(invoice))


class OpenInvoices:
    """The open invoices during one statement. What one row paid is not open for the next."""

    def __init__(
        self, chart: Chart, accounts: Collection[str] | None = None, day: date = date.max
    ) -> None:
        """Up to `day`, in these accounts or else in all that seem to be for debts."""
        self._books, self._day = chart.books, day
        is_debt = chart.is_debt("receivable") | chart.is_debt("payable")
        guessed = {chart.accounts[row] for row in np.flatnonzero(is_debt)}
        self.accounts = guessed if accounts is None else accounts

    @property
    def unpaid(self) -> list[Invoice]:
        """Those of which something is open, oldest first."""
        return [invoice for invoice, rest in self._open.items() if rest]

    @cached_property
    def _open(self) -> dict[Invoice, Decimal]:
        return {invoice: invoice.outstanding for invoice in self._all if invoice.outstanding}

    @cached_property
    def _all(self) -> list[Invoice]:
        return settlements(self._books, self.accounts, self._day).invoices

    @cached_property
    def _by_reference(self) -> dict[str, list[Invoice]]:
        found = defaultdict(list)
        for invoice in self._all:
            for reference in set(_references(invoice)):
                found[reference].append(invoice)
        return found

    @cached_property
    def _paid_before(self) -> set[tuple[str, str | None]]:
        payments = (leg for invoice in self._all for leg, _ in invoice.payments)
        return {(leg.account, leg.transaction.payee) for leg in payments}

    def payee_of(self, invoice: Invoice) -> str | None:
        """An invoice's party. The restaurant of a friend's share of a dinner is none."""
        leg, entry = invoice.leg, invoice.leg.transaction
        is_trade = _OF_TRADE.search(leaf(leg.account) or "") or entry.links
        is_party = invoice.number or invoice.due or (is_trade and booked_for(invoice, self._books))
        return entry.payee if is_party or (leg.account, entry.payee) in self._paid_before else None

    def _is_from(self, query: PartialEntry, invoice: Invoice) -> bool:
        row = Movement(query.day, Decimal(0), f"{query.payee} {query.narration}")
        own = readable(leaf(invoice.leg.account) or "")
        names = [self.payee_of(invoice), None if _OF_TRADE.search(own) else own]
        return any(
            agreement(row, Movement(query.day, Decimal(0), name)) >= AGREEING
            for name in names
            if name and not are_numbered_apart(query.payee, name)
        )

    def _fits(self, query: PartialEntry, invoice: Invoice) -> bool:
        leg = invoice.leg
        is_right_way = (leg.number > 0) == ((query.number or 0) > 0)
        return is_right_way and leg.currency == query.currency and leg.date <= query.day

    def _quoted(self, query: PartialEntry, paid: Decimal) -> list[Invoice]:
        text = f"{query.payee} {query.narration}".casefold()
        squeezed, found = re.sub(r"[\W_]", "", text), []
        for reference in (own for own in self._by_reference if own in squeezed):
            is_there, is_telling = _quotes(text, reference)
            own = [one for one in self._by_reference[reference] if self._fits(query, one)]
            theirs = [one for one in own if self._is_from(query, one)]
            exact = [one for one in own if self._open.get(one) == paid]
            # Suppliers number their bills alike, and a short number may be a shop's.
            if is_there and (is_telling or (theirs and len(reference) > 2)):
                found += theirs or exact or (own if len(reference) >= _LONG else [])
        return sorted(set(found), key=lambda invoice: invoice.leg.id)

    def _by_number(self, query: PartialEntry, quoted: list[Invoice], paid: Decimal) -> Settling:
        names, owed = listed([*map(_name, quoted)]), sum(self._open.get(i, 0) for i in quoted)
        parts, rest = [], paid
        for invoice in quoted:
            part = rest if invoice is quoted[-1] else min(rest, self._open.get(invoice, Decimal(0)))
            parts += [(invoice, part)] if part else []
            rest -= part
        reason, doubt = f"It quotes {names}.", None
        if paid > owed:
            doubt = (
                f"Only {owed:,f} {query.currency} of that is open."
                if owed
                else "That is paid already."
            )
        elif paid < owed:
            reason += f" That leaves {owed - paid:,f} {query.currency} open."
            if quoted[1:] or not self._is_from(query, quoted[0]):
                doubt = "It is less than is open."
        return Settling(parts, reason, doubt)

    def by_amount(self, theirs: Sequence[Invoice], paid: Decimal) -> Settling | None:
        """Those of a party's open invoices that come to just what was paid."""
        oldest = theirs[:_TOGETHER]
        pairs, triples = combinations(oldest, 2), combinations(oldest, 3)
        for sets in ([one] for one in theirs), [theirs], pairs, triples:
            if equal := [own for own in sets if sum(self._open[one] for one in own) == paid]:
                names = (
                    listed([*map(_name, equal[0])]) if len(equal[0]) < 4 else "all their entries"
                )
                is_unclear = equal[1:] and any(map(any, map(_references, equal[0])))
                doubt = "Several invoices are open for as much: this takes the oldest."
                parts = [(one, self._open[one]) for one in equal[0]]
                return Settling(
                    parts, f"It is just what is open of {names}.", doubt if is_unclear else None
                )
        return None

    def settle(self, query: PartialEntry) -> Settling | None:
        """What a payment settles, which is then taken for paid."""
        if not query.number or query.account in self.accounts or not self.accounts:
            return None
        paid = abs(query.number)
        found: Settling | None
        if quoted := self._quoted(query, paid):
            found = self._by_number(query, quoted, paid)
        else:
            fitting = (one for one in self.unpaid if self._fits(query, one))
            found = self.by_amount([one for one in fitting if self._is_from(query, one)], paid)
        for invoice, part in found.parts if found else ():
            self._open[invoice] = max(self._open.get(invoice, Decimal(0)) - part, Decimal(0))
        return found

    def doubt_of(self, account: str, query: PartialEntry) -> str | None:
        """What speaks against booking a payment to this account, though it settles no invoice."""
        number = query.number or Decimal(0)
        if account not in self.accounts or (number > 0) != (self._books.root(account) == "assets"):
            return None
        own = [one for one in self._open if one.leg.account == account and self._fits(query, one)]
        if abs(number) > sum(self._open[one] for one in own):
            return f"It is more than is open in {account}."
        is_linked = any(one.leg.transaction.links or one.number for one in own)
        return "It matches none of the open invoices, so it has no link." if is_linked else None
