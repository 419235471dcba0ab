"""Each account's last balance assertion, and the postings that came after it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from beancount.core import data
from beancount.core.account import parents

from beancount_rag.history.proof.asserted import difference
from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.ledger.legs import Leg
from beancount_rag.reflection import Json


@dataclass(frozen=True)
class Unreconciled:
    """One account in one currency."""

    account: str
    currency: str
    #: The last assertion that passes, of the account or a parent.
    assertion: data.Balance | None
    #: The last assertion of all, if it fails.
    failing: data.Balance | None
    #: The postings that `assertion` does not cover, oldest first.
    legs: list[Leg]
    balance: Decimal

    @property
    def change(self) -> Decimal:
        """What the postings since the assertion add up to."""
        return sum((leg.number for leg in self.legs), Decimal(0))

    def to_json(self) -> Json:
        """Plain values for `json.dumps`."""

        def asserted(entry: data.Balance | None) -> Json | None:
            return entry and {
                "date": entry.date.isoformat(),
                "number": f"{entry.amount.number:f}",
                "filename": entry.meta.get("filename"),
                "lineno": entry.meta.get("lineno"),
            }

        return {
            "account": self.account,
            "currency": self.currency,
            "assertion": asserted(self.assertion),
            "failing": asserted(self.failing),
            "count": len(self.legs),
            "first": self.legs[0].date.isoformat() if self.legs else None,
            "last": self.legs[-1].date.isoformat() if self.legs else None,
            "change": f"{self.change:f}",
            "balance": f"{self.balance:f}",
        }


def unreconciled(books: Books, today: date) -> list[Unreconciled]:
    """A row for each open asset and liability with postings, the most postings first."""
    closed = {entry.account for entry in books.of_type(data.Close) if entry.date <= today}
    asserted: dict[tuple[str, str], list[data.Balance]] = defaultdict(list)
    for entry in books.of_type(data.Balance):
        # Tomorrow morning's balance is tonight's.
        if (entry.date - today).days <= 1:
            asserted[entry.account, entry.amount.currency].append(entry)
    found = []
    for account in (books.under(*BALANCE_ROOTS) & books.legs_in.keys()) - closed:
        by_currency = defaultdict(list)
        for leg in books.legs_in[account]:
            if leg.date <= today:
                by_currency[leg.currency].append(leg)
        for currency, legs in by_currency.items():
            own = [entry for name in parents(account) for entry in asserted[name, currency]]
            own.sort(key=lambda entry: entry.date)
            held = next((entry for entry in reversed(own) if not difference(entry)), None)
            failing = own[-1] if own and difference(own[-1]) else None
            since = [leg for leg in legs if not held or leg.date >= held.date]
            balance = sum((leg.number for leg in legs), Decimal(0))
            found.append(Unreconciled(account, currency, held, failing, since, balance))
    return sorted(found, key=lambda one: (-len(one.legs), one.account, one.currency))
