"""The words for sources and columns. One that is not listed here goes by its name."""

from __future__ import annotations

from typing import Protocol

from beancount_rag.query.tree import Expression


class Words(Protocol):
    """Words the parts of a query."""

    @property
    def most(self) -> int | None:
        """How many names of a list are spelled out. None for all."""

    def phrase(self, node: Expression) -> str: ...

    def total(self, node: Expression) -> str: ...


#: A column as a noun.
NOUNS = {
    "acquired": "acquisition date",
    "age": "age in days",
    "began": "first payment date",
    "closed": "closing date",
    "count": "number of entries",
    "covers": "stated period",
    "days_from_purchase": "number of days from the nearest other purchase",
    "days_held": "number of days held",
    "days_late": "number of days late",
    "due": "due date",
    "left": "amount left",
    "monthly": "monthly amount",
    "outstanding": "amount outstanding",
    "repriced": "price change date",
    "right": "second figure",
    "rise": "price change",
    "root": "account type",
    "role": "account role",
    "settled": "settlement date",
    "size": "posting",
    "spent": "amount spent",
    "text": "description",
    "units": "number of units",
    "used": "share used",
    "written_off": "amount written off",
    "yearly": "yearly amount",
}
#: A yes-or-no column as an adjective, and its opposite if there is a word for that.
ADJECTIVES = {
    "active": ("active", "lapsed"),
    "failed": ("failing", "passing"),
    "flagged": ("flagged", "unflagged"),
    "documented": ("documented", "undocumented"),
    "long_term": ("long-term", "short-term"),
    "overdue": ("overdue", ""),
    "unpaid": ("unpaid", "settled"),
}
#: A comparison with zero.
SIGNED = {
    ("left", "<"): "over budget",
    ("left", ">="): "within budget",
    ("gain", "<"): "at a loss",
    ("gain", ">"): "at a gain",
    ("rise", ">"): "dearer than before",
    ("rise", "<"): "cheaper than before",
}
#: A date column as in "settled in 2025".
DATED = {
    "acquired": "acquired",
    "began": "begun",
    "closed": "closed",
    "date": "dated",
    "due": "due",
    "repriced": "repriced",
    "settled": "settled",
}
#: The condition that a column has one of some names.
NAMED = {
    "payee": "with payee {}",
    "party": "with {}",
    "commodity": "in {}",
    "tag": "tagged {}",
    "link": "linked to {}",
    "role": "in {} accounts",
    "root": "under {}",
    "weekday": "on a {}",
    "rhythm": "due every {}",
}
_TRADED = {"commodity": "of {}"}
#: The same, where a source has words of its own.
NAMED_IN = {
    "income": {"payee": "from {}"},
    "received": {"payee": "from {}"},
    "paid": {"payee": "to {}"},
    "invoices": {"payee": "with {}"},
    **dict.fromkeys(("buys", "sales", "lots", "prices"), _TRADED),
}
#: What a row is called when no account says which side of the books it is on.
ROWS = {
    "spending": "expense transaction",
    "income": "income transaction",
    "profit": "income or expense transaction",
}
#: What a row is called in any case.
OWN_ROWS = {
    "inflows": "incoming transaction",
    "outflows": "outgoing transaction",
    "postings": "journal entry",
    "paid": "outgoing payment",
    "received": "incoming payment",
    "balances": "balance",
    "debts": "debt",
}
#: A column's figures, where "the cost of sales" would be poor English or mean something else.
FIGURES = {
    ("balances", "units"): "units held",
    ("balances", "cost"): "cost basis",
    ("balances", "gain"): "unrealised gain",
    ("inflows", "units"): "units coming in",
    ("outflows", "units"): "units going out",
    ("buys", "units"): "units bought",
    ("sales", "units"): "units sold",
    ("sales", "cost"): "cost basis of sales",
    ("sales", "gain"): "realised gain on sales",
    ("lots", "units"): "units in lots",
    ("lots", "gain"): "unrealised gain on lots",
    ("invoices", "outstanding"): "amount outstanding on invoices",
    ("budgets", "left"): "budget left",
    ("budgets", "spent"): "spending against the budget",
    ("budgets", "used"): "share used of the budget",
}
#: What no period means, for the sources that are not simply taken over all time.
UNDATED = {
    "budgets": "in the current period",
    **dict.fromkeys(("invoices", "recurring", "accounts", "prices", "events"), ""),
    **dict.fromkeys(("notes", "documents", "assertions"), ""),
}


def noun(column: str) -> str:
    """What a column is called."""
    return NOUNS.get(column, column.replace("_", " "))


def indefinite(name: str) -> str:
    """A noun with "a" or "an"."""
    return f"{'an' if name[:1] in 'aeiou' else 'a'} {name}"
