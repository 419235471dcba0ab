"""Finds the debt that a payment settles, or the account of a loan between people."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from beancount_rag.history.precedents.table import Precedent
from beancount_rag.history.settlements import Invoice
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.debts import Debts, Open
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
) -> tuple[Open, Sequence[Invoice]] | None:
    """The party's open debt that the money runs against, and the invoices that it is for."""
    if said.kind in ("invoiced", "billed", "lent", "borrowed") or said.items[1:] or said.share:
        return None
    every, price = debts.still_open(name, said.references, said.day), _price(said)
    owing = [debt for debt in every if OUTGOING.get(said.kind) in (None, debt.is_ours)]
    if not owing:
        return None
    pairs = ((one, one.settled_by(said.references, price)) for one in owing)
    debt, fitting = max(pairs, key=lambda pair: bool(pair[1]))
    is_part = said.kind != "noted" and (price or 0) <= debt.outstanding and _is_about(said, debt)
    state = f"{debt.outstanding} {debt.currency} is open in {debt.account}"
    if not (fitting or is_part):
        if not all(debt.account in (one.debit, one.credit) for one in earlier[-_LATEST:]):
            case.doubts.append(f"{state}, and this may settle it.")
            return None
        case.doubts.append("It is not the amount of an open invoice.")
    case.reason, is_whole = f"{state}.", price is None and cues(said.text, "in full")
    return debt, fitting or (debt.invoices if is_whole or not debt.invoices[1:] else [])


def loan_account(
    said: Statement, name: str, earlier: Sequence[Precedent], linkers: Linkers, case: Case
) -> str | None:
    """The account of a loan, if the sentence is of that and no more. Raises MissingError."""
    books, debts = linkers.books, linkers.debts
    if said.kind not in LOANS or (said.kind == "borrowed" and (said.what or said.other_party)):
        return None
    own = debts.own(name, said.day)
    is_shop = any(books.root(one.debit) == "expenses" for one in earlier)
    if said.kind in ("collected", "repaid") and is_shop and not own:
        return None  # a refund, or a payment like the others
    if said.kind == "repaid" and said.what and not any(map(debts.is_claim, own)):
        return None  # what was never booked as owed is bought now
    is_owed_to_us = said.kind in ("lent", "collected")
    if said.owed_on:
        return linkers.purposes.stated(said.owed_on)
    account = debts.account(name, said.day, said.currency, is_owed_to_us=is_owed_to_us)
    legs = books.legs_in.get(account, ())
    balance = sum(leg.number for leg in legs)
    told = " ".join(f"{leg.transaction.payee} {leg.transaction.narration}" for leg in legs)
    if said.kind == "repaid" and not own and not search_terms(name) <= search_terms(told):
        case.doubts.append(f"Nothing of this party's is open in {account}.")
    if said.kind in ("collected", "repaid") and (balance if is_owed_to_us else -balance) <= 0:
        case.doubts.append(f"Nothing is open in {account}.")
    if said.kind == "lent" and books.root(account) != "assets" and balance <= 0:
        case.doubts.append(f"{account} is for what you owe.")
    case.reason = f"What is owed is kept in {account}."
    return account
