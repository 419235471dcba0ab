"""Finds the debt that a payment settles, or the account of a loan between people."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from beancount_rag.history.precedents.table import Precedent
from beancount_rag.history.settlements import Invoice
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.debts import Debts, Open, is_quoted
from beancount_rag.propose.sentences.linking import Linkers
from beancount_rag.propose.sentences.statement import LOANS, OUTGOING, Statement
from beancount_rag.propose.sentences.sums import times
from beancount_rag.text.name_words import search_terms

#: So many of a party's latest entries tell whether it is always billed first.
_LATEST = 6


def _price(said: Statement) -> Decimal | None:
    item = said.items[0]
    if item.each and item.count:
        return times(item.each.number, item.count)
    return item.price.number if item.price else None


def _is_about(said: Statement, debt: Open) -> bool:
    narrations = " ".join(one.leg.transaction.narration or "" for one in debt.invoices)
    return said.kind in LOANS or search_terms(said.what) <= search_terms(narrations)


def settled(
    said: Statement, name: str, earlier: Sequence[Precedent], debts: Debts, case: Case
) -> tuple[Open, Invoice | None] | None:
    """The party's open debt that the money runs against, and the one invoice that it is for."""
    if said.kind in ("invoiced", "billed", "lent", "borrowed") or said.items[1:] or said.share:
        return None
    every, price = debts.still_open(name, said.references, said.day), _price(said)
    owing = [debt for debt in every if OUTGOING.get(said.kind) in (None, debt.is_ours)]
    if not owing:
        return None
    debt = max(owing, key=lambda one: any(own.outstanding == price for own in one.invoices))
    fitting = [one for one in debt.invoices if is_quoted(one, said.references)]
    fitting += [one for one in debt.invoices if one.outstanding == price]
    is_part = said.kind != "noted" and (price or 0) <= debt.outstanding and _is_about(said, debt)
    state = f"{debt.outstanding} {debt.currency} is open in {debt.account}"
    if not (fitting or is_part or price == debt.outstanding):
        if not all(debt.account in (one.debit, one.credit) for one in earlier[-_LATEST:]):
            case.doubts.append(f"{state}, and this may settle it.")
            return None
        case.doubts.append("It is not the amount of an open invoice.")
    case.reason = f"{state}."
    return debt, next(iter(fitting), None if debt.invoices[1:] else debt.invoices[0])


def loan_account(
    said: Statement, name: str, earlier: Sequence[Precedent], linkers: Linkers, case: Case
) -> str | None:
    """The account of a loan, if the sentence is of that and no more. Raises MissingError."""
    books, debts = linkers.books, linkers.debts
    if said.kind not in LOANS or (said.kind == "borrowed" and (said.what or said.other_party)):
        return None
    is_shop = any(books.root(one.debit) == "expenses" for one in earlier)
    if said.kind == "collected" and is_shop and not debts.own(name, said.day):
        return None  # a refund
    is_owed_to_us = said.kind in ("lent", "collected")
    if said.owed_on:
        return linkers.purposes.stated(said.owed_on)
    account = debts.account(name, said.day, said.currency, is_owed_to_us=is_owed_to_us)
    balance = sum(leg.number for leg in books.legs_in.get(account, ()))
    if said.kind in ("collected", "repaid") and (balance if is_owed_to_us else -balance) <= 0:
        case.doubts.append(f"Nothing is open in {account}.")
    case.reason = f"What is owed is kept in {account}."
    return account
