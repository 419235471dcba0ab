"""Answers that are read off the ledger: prices, metadata, notes, documents and events."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from beancount.core import data
from beancount.core.amount import Amount

from beancount_rag.execution.result import Result, Row
from beancount_rag.execution.run import Run
from beancount_rag.ledger.legs import Leg, user_metadata
from beancount_rag.planning.plan import Report, Select
from beancount_rag.planning.wording import describe_entries
from beancount_rag.text import money
from beancount_rag.text.phrasing import counted, listed
from beancount_rag.text.words import terms


def _quotes(plan: Report, day: datetime.date, run: Run) -> list[data.Price]:
    """The latest price of each commodity asked about; of one day's, that in the usual currency."""
    conditions = [c for c in plan.select.conditions if c.source == "commodities" and not c.negated]
    wanted = {str(key) for condition in conditions for key in condition.keys}
    if not conditions:
        wanted = {leg.currency for leg in run.tally(plan.select).legs} - {run.books.currency}
    known = [e for e in run.books.of_type(data.Price) if e.date <= day and e.currency in wanted]
    known.sort(
        key=lambda e: (
            e.amount.currency == run.conversion,
            e.date,
            e.amount.currency == run.books.currency,
        )
    )
    return [entry for _, entry in sorted({entry.currency: entry for entry in known}.items())]


def price(plan: Report, run: Run) -> Result:
    day = plan.select.period.last or run.today
    quotes = _quotes(plan, day, run)
    if not quotes:
        return Result(f"The ledger has no such price on or before {day}.", count=0)
    rows = [
        Row(
            e.currency, {e.amount.currency: money.plain(e.amount.number or Decimal(0))}, date=e.date
        )
        for e in quotes
    ]
    text = listed([f"{row.label} was {money.spoken(row.amounts)} on {row.date}" for row in rows])
    if len(rows) > 1:
        return Result(f"{text}.", rows=rows, evidence=quotes)
    return Result(
        f"{text}.", rows[0].amounts, date=rows[0].date, name=rows[0].label, evidence=quotes
    )


def field(plan: Report, run: Run) -> Result:
    key = plan.detail or ""
    legs: dict[int, Leg] = {}
    for selected in run.tally(plan.select).legs:
        if key in selected.metadata:
            legs.setdefault(selected.transaction_id, selected)
    # A selected posting's own value comes before that of another posting of its transaction.
    for selected in run.tally(plan.select).legs:
        for leg in run.books.legs_of[selected.transaction_id]:
            if key in leg.metadata:
                legs.setdefault(leg.transaction_id, leg)
    if not legs:
        none = describe_entries("No transaction", plan.select, run.books)
        return Result(f"{none} has “{key}”.", count=0)
    found = sorted(legs.values(), key=lambda leg: -leg.id)
    evidence = [leg.transaction for leg in found]
    value = found[0].metadata[key]
    if len(found) > 1:
        run.note(f"{len(found)} matching transactions have “{key}”. This is the latest.")
    rows = [Row(str(leg.metadata[key]), {}, date=leg.date) for leg in found]
    return Result(
        f"“{key}” is {value} on the entry of {found[0].date}, {run.party(evidence[0])}.",
        {value.currency: value.number} if isinstance(value, Amount) and value.number else None,
        int(value) if isinstance(value, Decimal) and value == int(value) else None,
        date=value if isinstance(value, datetime.date) else None,
        name=str(value),
        rows=rows if rows[1:] else (),
        evidence=evidence,
    )


def _mentioning(select: Select, texts: list[str]) -> list[bool]:
    """Which texts share the most words with the phrases that named no account."""
    wanted = {term for c in select.conditions if not c.negated for term in terms(c.words)}
    shared = [len(wanted.intersection(terms(text))) for text in texts]
    most = max(shared, default=0)
    return [not wanted or 0 < count == most for count in shared]


def _found(text: str, best: Row, rows: list[Row], evidence: Sequence[object]) -> Result:
    return Result(
        text,
        count=len(rows),
        date=best.date,
        yes=True,
        name=best.label,
        rows=rows,
        evidence=evidence,
    )


def attached(plan: Report, run: Run) -> Result:
    """Notes or documents, on the selected accounts."""
    select, books = plan.select, run.books
    every: Sequence[data.Note | data.Document] = (
        books.of_type(data.Note) if plan.subject == "notes" else books.of_type(data.Document)
    )
    entries = [
        e for e in reversed(every) if e.account in select.accounts and e.date in select.period
    ]
    texts = [e.comment if isinstance(e, data.Note) else Path(e.filename).name for e in entries]
    kept = _mentioning(select, [f"{e.account} {t}" for e, t in zip(entries, texts, strict=True)])
    found = [(e, text) for e, text, keep in zip(entries, texts, kept, strict=True) if keep]
    if not found:
        return Result(f"There are no such {plan.subject}.", count=0, yes=False)
    rows = [Row(text, {}, date=entry.date) for entry, text in found]
    told = listed([f"“{text}” ({entry.account}, {entry.date})" for entry, text in found], 3)
    text = f"{counted(len(rows), plan.subject.removesuffix('s'))}: {told}."
    return _found(text, rows[0], rows, [entry for entry, _ in found])


def events(plan: Report, run: Run) -> Result:
    select = plan.select
    every = [
        entry
        for entry in run.books.of_type(data.Event)
        if plan.detail in (None, entry.type) and entry.date <= (select.period.last or run.today)
    ]
    first = select.period.first or datetime.date.min
    in_force = {entry.type: entry for entry in every if entry.date <= first}
    found = [entry for entry in every if entry.date > first or in_force[entry.type] is entry]
    kept = _mentioning(select, [f"{e.description} {user_metadata(e.meta)}" for e in found])
    found = [entry for entry, keep in zip(found, kept, strict=True) if keep]
    if not found:
        return Result("There is no such event.", count=0, yes=False)
    # Over a period, what happened in it matters more than how things stood when it began.
    began = [entry for entry in found if entry.date >= first]
    best = began[0] if select.period.first and began else found[-1]
    rows = [Row(entry.description, {}, date=entry.date) for entry in found]
    others = f" {len(found)} events match in all." if found[1:] else ""
    text = f"The {best.type} was {best.description} from {best.date}.{others}"
    evidence = [best, *(entry for entry in reversed(found) if entry is not best)]
    return _found(text, Row(best.description, {}, date=best.date), rows, evidence)
