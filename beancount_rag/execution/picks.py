"""Answers that are entries: the first, the latest, whether there is one, and which."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from beancount.core import data

from beancount_rag.execution.evidence import Evidence
from beancount_rag.execution.groups import Group, grouped
from beancount_rag.execution.result import Result
from beancount_rag.execution.run import Run
from beancount_rag.execution.shortlist import MANY, shortlisted
from beancount_rag.ledger.books import Books, Root
from beancount_rag.ledger.legs import Leg, Legs
from beancount_rag.planning.plan import Pick, Select
from beancount_rag.planning.wording import describe, describe_entries
from beancount_rag.text import money
from beancount_rag.text.dates import find_dates
from beancount_rag.text.normalise import normalise
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import counted, sentence
from router.query import Cell, Condition, Key

#: How far from its date an entry may be "for" a period: a bill is paid early or late.
_SLACK = timedelta(days=120)
_MAX_READ = 200


def _flow(legs: Sequence[Leg], books: Books) -> Root | None:
    """Whether a transaction mostly spends or mostly earns. None for a transfer."""
    sizes: dict[Root, Decimal] = {
        root: abs(sum(own, Decimal(0)))
        for root in ("expenses", "income")
        if (own := [leg.number for leg in legs if books.root(leg.account) == root])
    }
    return max(sizes, key=sizes.__getitem__, default=None)


def headline(legs: Sequence[Leg], select: Select, books: Books) -> list[Cell]:
    """What a transaction "was for": its selected postings, or one side if they span both."""
    if select.noun != "amount":
        chosen, sign = legs, select.sign
    elif root := _flow(legs, books):
        chosen = [leg for leg in legs if books.root(leg.account) == root]
        sign = -1 if root == "income" else 1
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


def _for_period(select: Select, run: Run) -> Select:
    """A "bill for Q1", paid in April, belongs to Q1 and is no evidence of a bill for Q2."""
    period = select.period
    if period.grain not in ("month", "quarter") or not period.first or not period.last:
        return select
    last = max(period.last, min(period.last + _SLACK, run.today))
    around = replace(select, period=Period(period.first - _SLACK, last))
    nearby = run.tally(around).legs.transaction_ids.tolist()
    if len(nearby) > _MAX_READ:
        return select
    found = []
    for position in nearby:
        entry = run.books.transactions[position]
        stated = _stated_period(entry, run.books)
        belongs = entry.date in period
        if stated and stated.grain in (period.grain, "month"):
            belongs = stated.overlaps(period)
        if belongs:
            found.append(position)
        if belongs != (entry.date in period):
            verdict, whose = ("Counted", "that") if belongs else ("Left out", "another")
            run.note(f"{verdict} “{entry.narration}” of {entry.date}: it is for {whose} period.")
    those = Condition("transactions", frozenset[Key](found))
    return replace(around, conditions=(*select.conditions, those))


def _told(entry: data.Transaction, amounts: money.Amounts) -> str:
    words = [str(entry.date), entry.payee, entry.narration and f"“{entry.narration}”"]
    return ", ".join(filter(None, [*words, money.spoken(amounts)]))


def _amounts(groups: list[Group], select: Select, run: Run) -> money.Amounts:
    cells = [cell for group in groups for cell in headline(group.legs, select, run.books)]
    return run.rounded(run.value(cells, run.target(cell.currency for cell in cells)))


def _side(legs: Legs, books: Books) -> Root | None:
    """Where every one of these transactions spends, or every one earns, and none does both."""
    sides: dict[Root, int] = {
        root: len(legs.where(legs.accounts.among(books.under(root))).transaction_ids)
        for root in ("expenses", "income")
    }
    whole = (root for root, count in sides.items() if count == len(legs.transaction_ids))
    return next(whole, None) if 0 in sides.values() else None


def _sort(legs: Legs, books: Books) -> Root | bool:
    """Spending or income; or for a transfer, whether it is seen only from where the money left."""
    return _flow(legs, books) or all(leg.number <= 0 for leg in legs)


def _in_all(select: Select, legs: Legs, run: Run) -> money.Amounts | None:
    """None where the entries are of unlike sorts: an invoice and its payment are one sum twice."""
    sign = select.sign
    if select.noun == "amount":
        if (side := _side(legs, run.books)) is None:
            groups = grouped(select, "entry", run) if len(legs) <= MANY else []
            is_alike = len({_sort(group.legs, run.books) for group in groups}) == 1
            return _amounts(groups, select, run) if is_alike else None
        # A threshold applies to the postings selected, so the selection itself must not change.
        cells = run.tally(select, "accounts").cells
        cells = [cell for cell in cells if run.books.root(str(cell.key)) == side]
        sign = -1 if side == "income" else 1
    else:
        cells = run.tally(select).cells
    total = run.value(cells, run.target(cell.currency for cell in cells))
    return run.rounded(money.scaled(total, sign))


def _listing(plan: Pick, select: Select, legs: Legs, run: Run) -> Result:
    evidence = Evidence(legs, run.relevance, by_date=not run.relevance)
    amounts, best, exists = _in_all(select, legs, run), evidence[0], plan.which == "exists"
    text = f"{'Yes' if exists else 'Found one'}: {_told(best, amounts or {})}."
    if len(evidence) > 1:
        which = describe_entries(counted(len(evidence), "transaction"), plan.select, run.books)
        first, last = legs[0].date, legs[-1].date
        span = f"dated {first}" if first == last else f"dated {first} to {last}"
        total = f", {money.spoken(amounts)} in all" if amounts else ""
        text = f"{'Yes:' if exists else 'Found'} {which}, {span}{total}."
    return Result(
        text,
        amounts,
        len(evidence),
        date=best.date,
        yes=exists or None,
        name=run.party(best),
        evidence=evidence,
    )


def _contenders(plan: Pick, legs: Legs, run: Run) -> Select:
    """The selection, without most of the entries that cannot be the one picked."""
    select = plan.select
    if plan.which == "first":
        return replace(select, period=Period(select.period.first, legs[0].date))
    if plan.which == "last":
        return replace(select, period=Period(legs[-1].date, select.period.last))
    if select.noun == "amount":
        return select
    return shortlisted(select, "entry", 1, run.target(legs.currencies.used()), run)


def _largest(groups: list[Group], select: Select, run: Run) -> Group:
    cells = [headline(group.legs, select, run.books) for group in groups]
    target = run.target(cell.currency for own in cells for cell in own)
    sizes = [run.size(run.value(own, target), target) for own in cells]
    return groups[sizes.index(max(sizes))]


def pick(plan: Pick, run: Run) -> Result:
    select, exists = plan.select, plan.which == "exists"
    found = _for_period(select, run) if exists else select
    legs = run.tally(found).legs
    is_listing = plan.which in ("exists", "find")
    groups = grouped(_contenders(plan, legs, run), "entry", run) if legs and not is_listing else []
    if not (legs if is_listing else groups):
        text = describe_entries("there is no transaction", select, run.books)
        return Result(
            f"No: {text}." if exists else sentence(f"{text}."),
            count=0,
            yes=False if exists else None,
        )
    if is_listing:
        return _listing(plan, found, legs, run)
    group = groups[-1] if plan.which == "last" else groups[0]
    if plan.which == "largest":
        group = _largest(groups, select, run)
    best, amounts = group.legs[0].transaction, _amounts([group], select, run)
    text = sentence(f"{describe(plan, run.books)}: {_told(best, amounts)}.")
    return Result(text, amounts, date=best.date, name=run.party(best), evidence=[best])
