"""Which accounts hold things that ought to be settled, and what in them is still open."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from decimal import Decimal

from beancount.core.account import parents

from beancount_rag.audit.case import Case
from beancount_rag.ledger.legs import Leg

_NAMES = {
    "clearing": re.compile(
        "clearing|transit|transfer|suspense|undeposited|pending|unsettled|zerosum"
        "|verrechnung|durchlauf|attente|virement|在途|待结算|تسویه"
    ),
    "receivable": re.compile(
        r"receivable|debtor|:(?:ar|clients?|customers?|owed|lent)\b|owedto|reimburs|invoices"
        "|forderung|debitor|cr[ée]ance|porcobrar|clientes|deudor|应收|應收|دریافتنی|بدهکار"
    ),
    "payable": re.compile(
        r"payable|creditor|:(?:ap|suppliers?|vendors?)\b|reimburs|verbindlich|kreditor"
        "|fournisseur|porpagar|proveedor|应付|應付|پرداختنی"
    ),
}


def role_of(case: Case, account: str) -> str | None:
    """What the owner declared, and failing that what the name says."""
    declared = (case.roles[parent] for parent in parents(account) if parent in case.roles)
    owed = "receivable" if case.books.root(account) == "assets" else "payable"
    name = account.casefold().replace("-", "")
    named = (role for role in ("clearing", owed) if _NAMES[role].search(name))
    # "Transferwise" is a bank.
    return next(declared, None) or (None if "transferwise" in name else next(named, None))


def _unsettled(legs: Sequence[Leg]) -> list[tuple[Leg, Decimal]]:
    """A payment settles an item of its own amount, or else the oldest ones."""
    waiting: dict[Decimal, deque[Leg]] = defaultdict(deque)
    for leg in legs:
        if waiting.get(-leg.number):
            waiting[-leg.number].popleft()
        else:
            waiting[leg.number].append(leg)
    unmatched = sorted((leg for some in waiting.values() for leg in some), key=lambda leg: -leg.id)
    rest, items = sum((leg.number for leg in unmatched), Decimal(0)), []
    for leg in unmatched:
        if leg.number * rest > 0:
            items.append((leg, min(leg.number, rest, key=abs)))
            rest -= items[-1][1]
    return items


def oldest_open(legs: Sequence[Leg], *, either_way: bool) -> list[tuple[Leg, Decimal]]:
    """The postings not yet settled, with how much of each is open. Oldest first."""
    linked: dict[tuple[frozenset[str], str], Decimal] = defaultdict(Decimal)
    for leg in legs:
        linked[leg.transaction.links or frozenset(), leg.currency] += leg.number
    by_currency = defaultdict(list)
    for leg in legs:
        if linked[leg.transaction.links or frozenset(), leg.currency]:
            by_currency[leg.currency].append(leg)
    items = (item for some in by_currency.values() for item in _unsettled(some))
    return sorted((item for item in items if either_way or item[1] > 0), key=lambda i: i[0].id)
