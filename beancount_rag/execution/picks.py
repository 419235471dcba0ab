"""Answers that are entries: the first, the latest, whether there is one, and which."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from beancount.core import data

from beancount_rag import money
from beancount_rag.execution.groups import Group, grouped
from beancount_rag.execution.result import Result
from beancount_rag.execution.run import Run
from beancount_rag.ledger.books import Books, Leg
from beancount_rag.periods import Period
from beancount_rag.planning.plan import Pick, Select
from beancount_rag.planning.wording import counted, describe, describe_entries, sentence
from beancount_rag.reading.dates import find_dates
from beancount_rag.reading.normalise import normalise
from router.query import Cell

#: How far from its date an entry may be "for" a period: a bill is paid early or late.
_SLACK = timedelta(days=120)
_MAX_READ = 200


def headline(legs: list[Leg], select: Select, books: Books) -> list[Cell]:
    """What a transaction "was for": its selected postings, or one side if they span both."""
    roots = {books.root(leg.account) for leg in legs}
    if select.noun != "amount":
        chosen, sign = legs, select.sign
    elif "expenses" in roots or "income" in roots:
        sides = {
            root: [leg for leg in legs if books.root(leg.account) == root]
            for root in ("expenses", "income")
        }
        sizes = {root: sum((leg.number for leg in own), Decimal(0)) for root, own in sides.items()}
        root = "income" if abs(sizes["income"]) > abs(sizes["expenses"]) else "expenses"
        chosen, sign = sides[root], -1 if root == "income" else 1
    else:
        debits = [leg for leg in legs if leg.number > 0]
        chosen, sign = (debits, 1) if debits else (legs, -1)
    return [Cell(None, leg.date, leg.currency, sign * leg.number) for leg in chosen]


def _stated_period(entry: data.Transaction, books: Books) -> Period | None:
    """The month or quarter that a narration says the entry is for."""
    near = Period(entry.date - _SLACK, entry.date + _SLACK)
    soon = entry.date + timedelta(days=45)
    for mention in find_dates(normalise(entry.narration or ""), soon, books.fiscal_year_end):
        period = mention.period
        if period and period.grain in ("month", "quarter") and period.overlaps(near):
            return period
    return None


def _for_period(select: Select, run: Run) -> list[Group]:
    """A "bill for Q1", paid in April, belongs to Q1 and is no evidence of a bill for Q2."""
    period = select.period
    dated = grouped(select, "entry", run)
    if period.grain not in ("month", "quarter") or not period.first or not period.last:
        return dated
    last = max(period.last, min(period.last + _SLACK, run.today))
    nearby = grouped(replace(select, period=Period(period.first - _SLACK, last)), "entry", run)
    if len(nearby) > _MAX_READ:
        return dated
    found = []
    for group in nearby:
        entry = group.legs[0].transaction
        stated = _stated_period(entry, run.books)
        belongs = entry.date in period
        if stated and stated.grain in (period.grain, "month"):
            belongs = stated.overlaps(period)
        if belongs:
            found.append(group)
        if belongs != (entry.date in period):
            verdict, whose = ("Counted", "that") if belongs else ("Left out", "another")
            run.note(f"{verdict} “{entry.narration}” of {entry.date}: it is for {whose} period.")
    return found


def _told(entry: data.Transaction, amounts: money.Amounts) -> str:
    words = [str(entry.date), entry.payee, entry.narration and f"“{entry.narration}”"]
    return ", ".join(filter(None, [*words, money.spoken(amounts)]))


def _amounts(groups: list[Group], select: Select, run: Run) -> money.Amounts:
    cells = [cell for group in groups for cell in headline(group.legs, select, run.books)]
    return run.rounded(run.value(cells, run.target(cell.currency for cell in cells)))


def _listing(plan: Pick, groups: list[Group], run: Run) -> Result:
    evidence = run.evidence(leg for group in groups for leg in group.legs)
    if not run.relevance:
        evidence.sort(key=lambda entry: entry.date, reverse=True)
    amounts, best = _amounts(groups, plan.select, run), evidence[0]
    exists = plan.which == "exists"
    text = f"{'Yes' if exists else 'Found one'}: {_told(best, amounts)}."
    if len(groups) > 1:
        which = describe_entries(counted(len(groups), "transaction"), plan.select, run.books)
        first, last = groups[0].legs[0].date, groups[-1].legs[0].date
        span = f"dated {first}" if first == last else f"dated {first} to {last}"
        text = f"{'Yes:' if exists else 'Found'} {which}, {span}, {money.spoken(amounts)} in all."
    return Result(
        text,
        amounts,
        len(groups),
        date=best.date,
        yes=exists or None,
        name=run.party(best),
        evidence=evidence,
    )


def _largest(groups: list[Group], select: Select, run: Run) -> Group:
    cells = [headline(group.legs, select, run.books) for group in groups]
    target = run.target(cell.currency for own in cells for cell in own)
    sizes = [run.size(run.value(own, target), target) for own in cells]
    return groups[sizes.index(max(sizes))]


def pick(plan: Pick, run: Run) -> Result:
    select, exists = plan.select, plan.which == "exists"
    groups = _for_period(select, run) if exists else grouped(select, "entry", run)
    if not groups:
        text = describe_entries("there is no transaction", select, run.books)
        return Result(
            f"No: {text}." if exists else sentence(f"{text}."),
            count=0,
            yes=False if exists else None,
        )
    if plan.which in ("exists", "find"):
        return _listing(plan, groups, run)
    group = groups[-1] if plan.which == "last" else groups[0]
    if plan.which == "largest":
        group = _largest(groups, select, run)
    best, amounts = group.legs[0].transaction, _amounts([group], select, run)
    text = sentence(f"{describe(plan, run.books)}: {_told(best, amounts)}.")
    return Result(text, amounts, date=best.date, name=run.party(best), evidence=[best])
