"""Answers that are entries: the first, the latest, whether there is one, and which."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta

from beancount.core import data

from beancount_rag import money
from beancount_rag.execution.groups import Group, grouped
from beancount_rag.execution.result import Result
from beancount_rag.execution.run import Run
from beancount_rag.ledger.books import Books, Leg
from beancount_rag.periods import Period
from beancount_rag.planning.plan import Pick, Select
from beancount_rag.planning.wording import describe_select, sentence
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
        root = max(sides, key=lambda name: abs(sum(leg.number for leg in sides[name])))
        chosen, sign = sides[root], -1 if root == "income" else 1
    else:
        debits = [leg for leg in legs if leg.number > 0]
        chosen, sign = (debits, 1) if debits else (legs, -1)
    return [Cell(None, leg.date, leg.currency, sign * leg.number) for leg in chosen]


def _stated_period(entry: data.Transaction, books: Books) -> Period | None:
    """The month or quarter that a narration says the entry is for."""
    soon = entry.date + timedelta(days=45)
    for mention in find_dates(normalise(entry.narration or ""), soon, books.fiscal_year_end):
        if mention.period and mention.period.grain in ("month", "quarter"):
            return mention.period
    return None


def _for_period(select: Select, run: Run) -> list[Group]:
    """ "Bill for Q1", paid in April, belongs to Q1 and is no evidence of a bill for Q2."""
    period = select.period
    dated = grouped(select, "entry", run)
    if period.grain not in ("month", "quarter") or not period.first or not period.last:
        return dated
    around = Period(period.first - _SLACK, min(period.last + _SLACK, run.today))
    nearby = grouped(replace(select, period=around), "entry", run)
    if len(nearby) > _MAX_READ:
        return dated
    found = []
    for group in nearby:
        entry = group.legs[0].transaction
        stated = _stated_period(entry, run.books)
        alike = stated is not None and (stated.grain == period.grain or stated.grain == "month")
        belongs = stated.overlaps(period) if stated and alike else entry.date in period
        if belongs:
            found.append(group)
        elif entry.date in period:
            run.note(f"Left out the entry of {entry.date}, “{entry.narration}”: it is for another period.")
    return found


def _told(entry: data.Transaction, amounts: money.Amounts) -> str:
    words = ", ".join(filter(None, [entry.payee, entry.narration and f"“{entry.narration}”"]))
    return ", ".join(filter(None, [str(entry.date), words, money.spoken(amounts)]))


def pick(plan: Pick, run: Run) -> Result:
    select, listing = plan.select, plan.which in ("exists", "find")
    groups = _for_period(select, run) if plan.which == "exists" else grouped(select, "entry", run)
    which = describe_select("", select, run.books).removesuffix(" over all time")
    if not groups:
        opening = "No: there is" if plan.which == "exists" else "There is"
        yes = False if plan.which == "exists" else None
        return Result(f"{opening} no transaction {which}.", count=0, yes=yes)

    def amounts_of(chosen: list[Group]) -> money.Amounts:
        cells = [cell for group in chosen for cell in headline(group.legs, select, run.books)]
        return run.rounded(run.value(cells, run.target(cell.currency for cell in cells)))

    if listing:
        evidence = run.evidence(leg for group in groups for leg in group.legs)
        if not run.relevance:
            evidence.sort(key=lambda entry: entry.date, reverse=True)
        amounts, best = amounts_of(groups), evidence[0]
        text = _told(best, amounts)
        if len(groups) > 1:
            span = f"{groups[0].legs[0].date} to {groups[-1].legs[0].date}"
            text = f"{len(groups)} transactions {which}, dated {span}, for {money.spoken(amounts)} in all"
        exists = plan.which == "exists"
        text = f"Yes: {text}." if exists else f"Found {text}."
        return Result(text, amounts, len(groups), None, best.date, exists or None, run.party(best), evidence=evidence)

    if plan.which == "largest":
        groups.sort(key=lambda group: -run.size(amounts_of([group]), None))
    elif plan.which == "last":
        groups.reverse()
    best, amounts = groups[0].legs[0].transaction, amounts_of(groups[:1])
    which_one = "latest" if plan.which == "last" else plan.which
    text = sentence(f"the {which_one} transaction {which}: {_told(best, amounts)}.")
    return Result(text, amounts, date=best.date, name=run.party(best), evidence=[best])
