"""The one definition of the mirror, from which its tables and legal paths follow."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

FieldType = Literal["id", "text", "date", "money"]


@dataclass(frozen=True)
class Join:
    """Rows of two collections belong together where these fields are equal."""

    here: str
    there: str


_NAMED: dict[str, FieldType] = {"id": "id", "name": "text"}
_ON_ACCOUNT: dict[str, FieldType] = {"account_id": "id", "date": "date"}

COLLECTIONS: dict[str, dict[str, FieldType]] = {
    "accounts": _NAMED,
    "payees": _NAMED,
    "commodities": _NAMED,
    "transactions": {
        "id": "id",
        "date": "date",
        "flag": "text",
        "payee_id": "id",
        "narration": "text",
        "filename": "text",
        "lineno": "id",
    },
    # The date and payee are copied from the transaction, which saves most queries a join.
    "postings": {
        "id": "id",
        "transaction_id": "id",
        "account_id": "id",
        "payee_id": "id",
        "commodity_id": "id",
        "date": "date",
        "number": "money",
    },
    "tags": {"transaction_id": "id", "name": "text"},
    "links": {"transaction_id": "id", "name": "text"},
    "metadata": {"posting_id": "id", "name": "text"},
    "prices": {"commodity_id": "id", "date": "date", "number": "money", "quote": "text"},
    "balances": _ON_ACCOUNT | {"number": "money", "currency": "text"},
    "budgets": _ON_ACCOUNT | {"interval": "text", "number": "money", "currency": "text"},
    "documents": _ON_ACCOUNT | {"path": "text"},
    "notes": _ON_ACCOUNT | {"comment": "text"},
    "events": {"date": "date", "name": "text", "description": "text"},
}

_REFERENCES = [
    ("postings.account_id", "accounts.id"),
    ("postings.payee_id", "payees.id"),
    ("postings.commodity_id", "commodities.id"),
    ("postings.transaction_id", "transactions.id"),
    ("postings.transaction_id", "tags.transaction_id"),
    ("postings.transaction_id", "links.transaction_id"),
    ("postings.id", "metadata.posting_id"),
    ("transactions.payee_id", "payees.id"),
    ("transactions.id", "tags.transaction_id"),
    ("transactions.id", "links.transaction_id"),
    ("prices.commodity_id", "commodities.id"),
    ("balances.account_id", "accounts.id"),
    ("budgets.account_id", "accounts.id"),
    ("documents.account_id", "accounts.id"),
    ("notes.account_id", "accounts.id"),
]


def _joins() -> dict[tuple[str, str], Join]:
    joins = {}
    for left, right in _REFERENCES:
        (one, here), (other, there) = left.split("."), right.split(".")
        joins[one, other], joins[other, one] = Join(here, there), Join(there, here)
    return joins


JOINS = _joins()


def key_field(collection: str) -> str:
    """The field by which a condition picks rows and a grouping names them."""
    return "name" if "name" in COLLECTIONS[collection] else "id"
