"""Answers that are read off the ledger: prices, open invoices, metadata, notes and events."""

from __future__ import annotations

import datetime
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from beancount.core import data
from beancount.core.amount import Amount

from beancount_rag import money
from beancount_rag.execution.result import Result, Row
from beancount_rag.execution.run import Run
from beancount_rag.ledger.books import Leg, user_metadata
from beancount_rag.periods import Period
from beancount_rag.planning.plan import Report, Select
from beancount_rag.planning.wording import describe_topic, listed
from beancount_rag.reading.words import terms
from router.query import Cell


def price(plan: Report, run: Run) -> Result:
    day = plan.select.period.last or run.today
    named = {key for c in plan.select.conditions if c.source == "commodities" for key in c.keys}
    held = {leg.currency for leg in run.tally(plan.select).legs} - {run.books.currency}
    known = [entry for entry in run.books.of_type(data.Price) if entry.date <= day]
    latest = {entry.currency: entry for entry in known if entry.currency in (named or held)}
    if not latest:
        return Result(f"The ledger has no such price on or before {day}.", count=0)
    rows = [
        Row(name, {e.amount.currency: money.plain(e.amount.number or Decimal(0))}, date=e.date)
        for name, e in sorted(latest.items())
    ]
    text = listed([f"{row.label} was {money.spoken(row.amounts)} on {row.date}" for row in rows])
    if len(rows) > 1:
        return Result(f"{text}.", rows=rows, evidence=list(latest.values()))
    row = rows[0]
    return Result(f"{text}.", row.amounts, date=row.date, name=row.label, evidence=list(latest.values()))


def unpaid(plan: Report, run: Run) -> Result:
    """An invoice is open while the postings that share its link do not cancel out."""
    select = replace(plan.select, period=Period(None, plan.select.period.last))
    tally = run.tally(select, "links")
    by_link, legs = defaultdict(list), defaultdict(list)
    for cell in tally.cells:
        by_link[str(cell.key)].append(cell)
    for leg in tally.legs:
        for link in leg.transaction.links or ():
            legs[link].append(leg)
    if not by_link:
        run.note("No links tie these invoices to their payments, so whole accounts are listed.")
        for cell in run.tally(select, "accounts").cells:
            by_link[str(cell.key)].append(cell)
        for leg in tally.legs:
            legs[leg.account].append(leg)
    still_open = {
        name: cells
        for name, cells in by_link.items()
        if any(run.value(cells, None).values()) and legs[name][0].date >= (plan.select.period.first or datetime.date.min)
    }
    if not still_open:
        return Result("Nothing is unpaid.", run.rounded({}), count=0, yes=False)
    cells = [cell for group in still_open.values() for cell in group]
    target, day = run.target(cell.currency for cell in cells), select.period.last or run.today

    def owed(group: list[Cell]) -> money.Amounts:
        return run.rounded(money.scaled(run.value(group, target, day), select.sign))

    rows = [Row(name, owed(group), date=legs[name][0].date) for name, group in still_open.items()]
    evidence = [legs[name][0].transaction for name in still_open]
    told = listed([f"{row.label} ({run.party(entry)}, {money.spoken(row.amounts)})" for row, entry in zip(rows, evidence, strict=True)])
    amounts = owed(cells)
    text = f"{len(rows)} unpaid, {money.spoken(amounts)} in all: {told}."
    return Result(text, amounts, len(rows), yes=True, name=rows[0].label, rows=rows, evidence=evidence)


def field(plan: Report, run: Run) -> Result:
    key = plan.detail or ""
    legs: dict[int, Leg] = {}
    for selected in run.tally(plan.select).legs:
        for leg in run.books.legs_of[selected.transaction_id]:
            if key in leg.metadata:
                legs.setdefault(leg.transaction_id, leg)
    if not legs:
        return Result(f"No transaction {describe_topic(plan.select, run.books)} has “{key}”.", count=0)
    found = list(legs.values())[::-1]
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
    wanted = {term for condition in select.conditions for term in terms(condition.words)}
    shared = [len(wanted.intersection(terms(text))) for text in texts]
    return [not wanted or 0 < count == max(shared) for count in shared]


def attached(plan: Report, run: Run) -> Result:
    """Notes or documents, on the selected accounts."""
    select, books = plan.select, run.books
    every = books.of_type(data.Note) if plan.subject == "notes" else books.of_type(data.Document)
    entries = [e for e in reversed(every) if e.account in select.accounts and e.date in select.period]
    texts = [e.comment if isinstance(e, data.Note) else Path(e.filename).name for e in entries]
    kept = _mentioning(select, [f"{e.account} {t}" for e, t in zip(entries, texts, strict=True)])
    found = [(e, text) for e, text, keep in zip(entries, texts, kept, strict=True) if keep]
    if not found:
        return Result(f"There are no such {plan.subject}.", count=0, yes=False)
    rows = [Row(text, {}, date=entry.date) for entry, text in found]
    told = listed([f"“{text}” ({entry.account}, {entry.date})" for entry, text in found], 3)
    noun = plan.subject if rows[1:] else plan.subject.removesuffix("s")
    evidence = [entry for entry, _ in found]
    return Result(f"{len(rows)} {noun}: {told}.", None, len(rows), None, rows[0].date, True, rows[0].label, rows, evidence)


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
    return Result(text, None, len(found), None, best.date, True, best.description, rows, evidence)
