"""The columns of every source whose rows stand on postings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
from beancount.core import data

from beancount_rag.history.receipts import is_documented
from beancount_rag.ledger.legs import Legs
from beancount_rag.query.context import Context
from beancount_rag.query.intervals import Span, when_of
from beancount_rag.query.table import Field, Table
from beancount_rag.query.values import Repeated, Type
from beancount_rag.text.dates import find_dates
from beancount_rag.text.normalise import normalise
from beancount_rag.text.periods import Period

#: How far from its date an entry may be "for" a period: a bill is paid early or late.
STATED_WITHIN = timedelta(days=120)


def _legs(table: Table) -> Legs:
    assert table.legs is not None
    return table.legs


def _of_transaction(kind: Type, meaning: str, read: Callable[[Any, Table], Any]) -> Field:
    def column(table: Table) -> Sequence[Any]:
        positions, codes = np.unique(_legs(table).transaction_of, return_inverse=True)
        entries = table.context.books.transactions
        return Repeated([read(entries[position], table) for position in positions.tolist()], codes)

    return Field(kind, meaning, column)


def _of_account(kind: Type, meaning: str, read: Callable[[str, Table], Any]) -> Field:
    def column(table: Table) -> Sequence[Any]:
        accounts = _legs(table).accounts
        return Repeated([read(name, table) for name in accounts.names], accounts.codes)

    return Field(kind, meaning, column)


def _dates(table: Table) -> Sequence[date]:
    legs = _legs(table)
    days, codes = np.unique(legs.columns.day[legs.ids], return_inverse=True)
    return Repeated([*map(date.fromordinal, days.tolist())], codes)


def _payees(table: Table) -> Sequence[str]:
    legs, spellings = _legs(table), table.context.spellings
    payees = legs.columns.payee.at(legs.ids)
    return Repeated([spellings.get(name, name) for name in payees.names], payees.codes)


def _parties(table: Table) -> Sequence[str]:
    payees = _payees(table)
    if "" not in _legs(table).columns.payee.at(_legs(table).ids).used():
        return payees
    entries = table.context.books.transactions
    pairs = zip(payees, _legs(table).transaction_of.tolist(), strict=True)
    return [payee or entries[position].narration or "" for payee, position in pairs]


def _is_flagged(entry: data.Transaction, _: Table) -> bool:
    return entry.flag == "!" or any(posting.flag == "!" for posting in entry.postings)


def stated_period(entry: data.Transaction, context: Context) -> Span:
    """The month or quarter that a narration says the entry is for, or else its day."""
    day = min(max(entry.date, date.min + STATED_WITHIN), date.max - STATED_WITHIN)
    near, soon = Period(day - STATED_WITHIN, day + STATED_WITHIN), day + timedelta(days=45)
    for mention in find_dates(
        normalise(entry.narration or ""), soon, context.books.fiscal_year_end
    ):
        period = mention.period
        if period and period.grain in ("month", "quarter") and period.overlaps(near):
            return Span.of(period, when_of(period).value)
    return context.span(entry.date, "day")


LEG_FIELDS: dict[str, Field] = {
    "date": Field("date", "the transaction's date", _dates),
    "covers": _of_transaction(
        "period",
        "the month or quarter that the narration says it is for, or else its day",
        lambda entry, table: stated_period(entry, table.context),
    ),
    "account": _of_account("account", "the posting's account", lambda name, _: name),
    "root": _of_account(
        "text",
        "assets, liabilities, equity, income or expenses",
        lambda name, table: table.context.books.root(name),
    ),
    "role": _of_account(
        "text",
        "cash, investments, receivable, payable, clearing or tax",
        lambda name, table: table.context.roles.get(name),
    ),
    "payee": Field("payee", "the payee, in its usual spelling", _payees),
    "party": Field("payee", "the payee, or without one the narration", _parties),
    "narration": _of_transaction("text", "the narration", lambda entry, _: entry.narration or ""),
    "text": _of_transaction(
        "text",
        "the payee and the narration as written",
        lambda entry, _: f"{entry.payee or ''} {entry.narration or ''}".strip(),
    ),
    "tag": _of_transaction("names", "its tags", lambda entry, _: frozenset(entry.tags or ())),
    "link": _of_transaction("names", "its links", lambda entry, _: frozenset(entry.links or ())),
    "flag": _of_transaction("text", "the transaction's flag; P is a pad", lambda e, _: e.flag),
    "flagged": _of_transaction("boolean", "whether it or a posting has a !", _is_flagged),
    "documented": _of_transaction(
        "boolean",
        "whether it has a receipt or another document",
        lambda entry, table: is_documented(entry, table.context.books),
    ),
    "posting_flag": Field(
        "text", "the posting's own flag", lambda table: [leg.posting.flag for leg in _legs(table)]
    ),
    "commodity": Field(
        "commodity", "of the posting's units", lambda table: Repeated.of(_legs(table).currencies)
    ),
    "transaction": Field(
        "transaction", "the transaction itself", lambda table: _legs(table).transaction_of.tolist()
    ),
}
