"""What one transaction did, going by the sides of the books that it moved money between."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from beancount_rag.ask.brief import Fact
from beancount_rag.ask.tell.prose.fact import accounts, amount, fact, quoted, shortened, total
from beancount_rag.ledger.books import FLOW_ROOTS, Books
from beancount_rag.ledger.legs import Leg
from beancount_rag.text.phrasing import listed

_PAYING = {"assets", "liabilities"}
#: A kind; the sides that its amount is on, and its sign there; what else may go the same way;
#: and all that may go the other way.
_SHAPES: list[tuple[str, set[str], int, set[str], set[str]]] = [
    ("purchase", {"expenses"}, 1, set(), _PAYING),
    ("bill", {"expenses"}, 1, set(), {"payable"}),
    ("refund", {"expenses"}, -1, set(), _PAYING),
    ("income", {"income"}, -1, set(), {"assets", "expenses"}),
    ("invoice", {"receivable"}, 1, set(), {"income", "liabilities", "payable"}),
    ("collection", {"receivable"}, -1, set(), {"assets", "expenses"}),
    ("advance", {"receivable"}, 1, {"expenses"}, _PAYING),
    ("repayment", {"liabilities", "payable"}, 1, {"expenses"}, {"assets"}),
    ("buy", {"lots"}, 1, {"expenses"}, {"assets"}),
    ("sale", {"lots"}, -1, {"income"}, {"assets", "expenses", "income"}),
]
#: Without this side, they are only bookings: a write-off is no collection.
_NEEDS = {"income": "assets", "invoice": "income", "collection": "assets", "sale": "assets"}


@dataclass(frozen=True)
class Sides:
    """Tells which side of the books a posting is on."""

    books: Books
    receivable: frozenset[str]
    payable: frozenset[str]
    #: Accounts that pay nobody, such as equipment and loans.
    idle: frozenset[str] = frozenset()

    def of(self, leg: Leg) -> str:
        """The posting's root, or else "lots", "receivable" or "payable"."""
        root = self.books.root(leg.account)
        if root in FLOW_ROOTS:
            return root
        if leg.posting.cost:
            return "lots"
        if leg.account in self.receivable:
            return "receivable"
        return "payable" if leg.account in self.payable else root


def _said(leg: Leg) -> dict[str, str]:
    entry, due = leg.transaction, leg.metadata.get("due")
    narration = (entry.narration or "").strip()
    tags = [f"#{tag}" for tag in sorted(entry.tags or ())]
    return {
        "date": str(entry.date),
        "party": shortened(entry.payee or ""),
        "text": quoted(narration) if narration and narration != entry.payee else "",
        "tag": listed(tags, 3) if tags else "",
        "due": str(due) if isinstance(due, datetime.date) else "",
    }


def in_money(legs: Sequence[Leg], books: Books) -> list[Leg]:
    """The postings without the hours and allowances that a payslip books beside its money."""
    legs = [leg for leg in legs if leg.number]
    money = [leg for leg in legs if books.is_money(leg.currency)]
    return money if money and not total(money) else legs


def _is_payment(rest: Sequence[Leg], sides: Sides) -> bool:
    """Wages less tax withheld, and depreciation, are expenses that were not paid as they stand."""
    return len({*map(sides.of, rest)}) == 1 and sides.idle.isdisjoint(leg.account for leg in rest)


def _shaped(legs: Sequence[Leg], sides: Sides) -> Fact | None:
    for kind, main, sign, beside, opposite in _SHAPES:
        own = [leg for leg in legs if sides.of(leg) in main]
        rest = [leg for leg in legs if sides.of(leg) not in main]
        along = [leg for leg in rest if leg.number * sign > 0]
        against = [leg for leg in rest if leg.number * sign < 0]
        others = set(map(sides.of, against))
        sums = total(own, sign).values()
        fits = sums and min(sums) > 0 and others and others <= opposite
        if not fits or not beside.issuperset(map(sides.of, along)):
            continue
        if kind in _NEEDS and _NEEDS[kind] not in others:
            continue
        costs = [leg for leg in rest if sides.of(leg) == "expenses"]
        if kind in ("purchase", "refund") and not _is_payment(against, sides):
            continue
        # A purchase with its VAT set against a liability is no repayment.
        if kind == "repayment" and sum(leg.number for leg in costs) > min(sums):
            continue
        wanted = {"income"} if kind == "invoice" else _PAYING | {"payable"}
        counter = [leg for leg in against if sides.of(leg) in wanted]
        return fact(
            kind,
            [legs[0].transaction],
            amount=amount(own, sign),
            category=accounts(own),
            account=accounts(counter),
            cash=amount(counter, -sign) if costs or "lots" in main else "",
            extra=amount(costs),
            costs=accounts(costs),
            **_said(own[0]),
        )
    return None


def is_part(selected: Sequence[Leg], books: Books) -> bool:
    """Whether the question is about only some of what an entry spent or earned."""
    whole, roots = (
        books.legs_of[selected[0].transaction_id],
        {books.root(s.account) for s in selected},
    )
    flows = sum(books.root(leg.account) in FLOW_ROOTS for leg in whole)
    return len(roots) == 1 and roots <= {*FLOW_ROOTS} and len(selected) < flows


def entry_fact(selected: Sequence[Leg], sides: Sides) -> Fact:
    """The fact of one transaction, given the postings that the question is about."""
    books, entry = sides.books, selected[0].transaction
    said = _said(selected[0])
    if is_part(selected, books):
        sign = -1 if books.root(selected[0].account) == "income" else 1
        part = amount(selected, sign)
        return fact("part", [entry], amount=part, category=accounts(selected), **said)
    legs = in_money(books.legs_of[selected[0].transaction_id], books)
    up, down = ([leg for leg in legs if leg.number * sign > 0] for sign in (1, -1))
    return _shaped(legs, sides) or fact(
        "booking", [entry], amount=amount(up), category=accounts(up), account=accounts(down), **said
    )
