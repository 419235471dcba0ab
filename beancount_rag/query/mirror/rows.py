"""The ledger as rows of the schema's collections."""

from __future__ import annotations

from collections.abc import Iterable

from beancount.core import data

from beancount_rag.ledger.books import Books, metadata_name
from beancount_rag.ledger.budgets import interval_name

Row = tuple[object, ...]


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(sorted(set(names)))}


def rows_of(books: Books) -> dict[str, list[Row]]:
    """Each collection's rows, with fields in the schema's order. No payee is the payee ""."""
    transactions = list(enumerate(books.transactions))
    accounts, commodities = _numbered(books.accounts), _numbered(books.commodities)
    payees = _numbered(entry.payee or "" for entry in books.transactions)
    account = accounts.get
    return {
        "accounts": [(index, name) for name, index in accounts.items()],
        "payees": [(index, name) for name, index in payees.items()],
        "commodities": [(index, name) for name, index in commodities.items()],
        "transactions": [
            (i, t.date, t.flag, payees[t.payee or ""], t.narration, *_location(t))
            for i, t in transactions
        ],
        "postings": [
            (
                leg.id,
                leg.transaction_id,
                accounts[leg.account],
                payees[leg.transaction.payee or ""],
                commodities[leg.currency],
                leg.date,
                leg.number,
            )
            for leg in books.legs
        ],
        "tags": [(i, tag) for i, entry in transactions for tag in sorted(entry.tags or ())],
        "links": [(i, link) for i, entry in transactions for link in sorted(entry.links or ())],
        "metadata": [
            (leg.id, metadata_name(*pair)) for leg in books.legs for pair in leg.metadata.items()
        ],
        "prices": [(commodities[e.currency], e.date, *e.amount) for e in books.of_type(data.Price)],
        "balances": [(account(e.account), e.date, *e.amount) for e in books.of_type(data.Balance)],
        "budgets": [
            (
                account(b.account),
                b.date_start,
                interval_name(b, books).capitalize(),
                b.number,
                b.currency,
            )
            for budgets in books.budgets.values()
            for b in budgets
        ],
        "documents": [
            (account(e.account), e.date, e.filename) for e in books.of_type(data.Document)
        ],
        "notes": [(account(e.account), e.date, e.comment) for e in books.of_type(data.Note)],
        "events": [(e.date, e.type, e.description) for e in books.of_type(data.Event)],
    }


def _location(entry: data.Transaction) -> tuple[str | None, int | None]:
    return entry.meta.get("filename"), entry.meta.get("lineno")
