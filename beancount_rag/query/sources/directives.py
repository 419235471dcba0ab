"""The sources that are read off directives: prices, assertions, accounts, notes and so on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from beancount.core import data

from beancount_rag.query.context import Context
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.intervals import Span
from beancount_rag.query.sources.register import Register
from beancount_rag.query.table import Field, Items, Source, each
from beancount_rag.query.valuation import valued
from beancount_rag.query.values import Money, Type
from beancount_rag.text.periods import ONE_DAY, Period


@dataclass(frozen=True)
class Directive:
    """A row for an entry that is no transaction."""

    entry: Any
    context: Context
    #: The directive that ends it: an account's close, or the next event of its type.
    ending: Any = None

    @property
    def evidence(self) -> Evidence:
        """The entry, and an account's close."""
        is_close = isinstance(self.ending, data.Close)
        return Evidence(directives=(self.entry, self.ending)[: 1 + is_close])

    @property
    def amount(self) -> Money:
        """The price or the asserted balance, valued on its day."""
        number, currency = self.entry.amount
        return valued(
            {currency: number}, self.entry.date, self.context.currency, self.context.books
        )

    @property
    def span(self) -> Span:
        """An event's days within the query's period: up to the next event, or to today."""
        first, context = self.entry.date, self.context
        last = max(first, self.ending.date - ONE_DAY if self.ending else context.today)
        return Span.of(Period(first, last).within(context.period or Period()))


def _of_entry(kind: Type, meaning: str, name: str) -> Field:
    return each(kind, meaning, lambda row: getattr(row.entry, name))


def _table(source: Source, context: Context, rows: Iterable[Directive]) -> Items:
    return Items(source=source, context=context, items=[r for r in rows if context.passes(r.entry)])


def _dated(kind: type) -> Callable[[Source, Context], Items]:
    def open_(source: Source, context: Context) -> Items:
        period = context.period or Period()
        days = (
            period
            if period.first and period.first > context.today
            else period.within(Period(None, context.today))
        )
        entries: list[Any] = context.books.of_type(kind)
        return _table(source, context, (Directive(e, context) for e in entries if e.date in days))

    return open_


def _prices(source: Source, context: Context) -> Items:
    """Of one day's prices, the one in the query's currency comes last."""
    period = context.period or Period()
    first = None if period.first == period.last else period.first
    entries = [
        e for e in context.books.of_type(data.Price) if e.date in Period(first, context.as_of)
    ]
    entries.sort(key=lambda entry: (entry.date, entry.amount.currency == context.currency))
    return _table(source, context, (Directive(entry, context) for entry in entries))


def _accounts(source: Source, context: Context) -> Items:
    books, day = context.books, context.as_of
    closes = {entry.account: entry for entry in books.of_type(data.Close) if entry.date <= day}
    opens = (entry for entry in books.of_type(data.Open) if entry.date <= day)
    return _table(source, context, (Directive(e, context, closes.get(e.account)) for e in opens))


def _events(source: Source, context: Context) -> Items:
    """Those in force at some time in the period."""
    following: dict[str, data.Event] = {}
    rows, period = [], context.period or Period()
    for entry in reversed(context.books.of_type(data.Event)):
        ending = following.get(entry.type)
        has_ended = ending and entry.date < ending.date <= (period.first or date.min)
        if entry.date <= context.as_of and not has_ended:
            rows.append(Directive(entry, context, ending))
        following[entry.type] = entry
    return _table(source, context, reversed(rows))


_DATE = {"date": _of_entry("date", "the directive's date", "date")}
_ON_ACCOUNT = _DATE | {"account": _of_entry("account", "its account", "account")}


def _on_account(row: Directive, _: object) -> str:
    return f"{row.entry.account}, {row.entry.date}"


SOURCES = {
    "prices": Register(
        meaning="price directives in a period, or up to a day",
        noun="price",
        row="price",
        fields=_DATE
        | {
            "commodity": _of_entry("commodity", "what it is the price of", "currency"),
            "price": each("money", "of one unit", lambda row: row.amount),
            "currency": each(
                "commodity", "in which it is quoted", lambda r: r.entry.amount.currency
            ),
        },
        main="price",
        label="commodity",
        open=_prices,
        kind_of=lambda row, _: id(row),
        unlike="This adds up prices.",
    ),
    "assertions": Register(
        meaning="balance assertions",
        noun="asserted balance",
        row="balance assertion",
        preposition="of",
        fields=_ON_ACCOUNT
        | {
            "amount": each("money", "the asserted balance", lambda row: row.amount),
            "failed": each(
                "boolean", "whether it fails", lambda r: r.entry.diff_amount is not None
            ),
        },
        main="amount",
        label="account",
        open=_dated(data.Balance),
        kind_of=lambda row, _: row.entry.date,
        unlike="This adds up balances of different days.",
    ),
    "accounts": Source(
        meaning="the accounts opened by a day",
        noun="account",
        row="account",
        fields=_ON_ACCOUNT
        | {
            "root": each(
                "text", "as for a posting", lambda r: r.context.books.root(r.entry.account)
            ),
            "role": each(
                "text", "as for a posting", lambda r: r.context.roles.get(r.entry.account)
            ),
            "closed": each("date", "its close", lambda row: row.ending and row.ending.date),
        },
        main=None,
        label="account",
        open=_accounts,
        is_state=True,
        detail=lambda row, _: (
            f"opened {row.entry.date}" + (f", closed {row.ending.date}" if row.ending else "")
        ),
    ),
    "notes": Source(
        meaning="notes",
        noun="note",
        row="note",
        preposition="on",
        fields=_ON_ACCOUNT | {"text": _of_entry("text", "what it says", "comment")},
        main=None,
        label="text",
        open=_dated(data.Note),
        detail=_on_account,
    ),
    "documents": Source(
        meaning="documents",
        noun="document",
        row="document",
        preposition="of",
        fields=_ON_ACCOUNT
        | {"text": each("text", "its file's name", lambda r: Path(r.entry.filename).name)},
        main=None,
        label="text",
        open=_dated(data.Document),
        detail=_on_account,
    ),
    "events": Source(
        meaning="the events in force in a period",
        noun="event",
        row="event",
        fields=_DATE
        | {
            "type": _of_entry("text", "such as location", "type"),
            "text": _of_entry("text", "its value", "description"),
            "period": each("period", "its days, until the next of its type", lambda row: row.span),
        },
        main=None,
        label="text",
        open=_events,
        detail=lambda row, _: f"{row.entry.type} from {row.entry.date}",
    ),
}
