"""Invoices and bills that are still open."""

from __future__ import annotations

from dataclasses import replace

from beancount_rag.execution.groups import Group, grouped
from beancount_rag.execution.result import Result, Row
from beancount_rag.execution.run import Run
from beancount_rag.ledger.legs import Legs
from beancount_rag.planning.plan import Report, Select
from beancount_rag.text import money
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import listed


def _by_link(entries: list[Group]) -> list[Group]:
    """Entries that links tie together. One payment may settle several invoices."""
    tied: dict[str, set[str]] = {}
    for entry in entries:
        links = entry.legs[0].transaction.links or ()
        together = set(links).union(*(tied.get(link, ()) for link in links))
        tied |= dict.fromkeys(together, together)
    groups: dict[str, Group] = {}
    for entry in entries:
        if links := entry.legs[0].transaction.links:
            names = sorted(tied[min(links)])
            group = groups.setdefault(names[0], Group(entry.legs[:0], listed(names)))
            group.cells += entry.cells
            group.legs = Legs.joined(entry.legs.columns, [group.legs, entry.legs])
    return list(groups.values())


def _dealings(select: Select, run: Run) -> list[Group]:
    """The selected invoices with their payments, which may name another payee or none."""
    selected = {leg.id for leg in run.tally(select).legs}
    entries = grouped(Select(select.accounts, period=select.period), "entry", run)
    linked = [group for group in _by_link(entries) if any(leg.id in selected for leg in group.legs)]
    if not linked:
        if selected:
            run.note("No links tie these invoices to their payments, so whole accounts are listed.")
        return grouped(select, "account", run)
    loose = money.total(
        {leg.currency: leg.number * select.sign}
        for leg in run.tally(select).legs
        if not leg.transaction.links
    )
    if any(loose.values()):
        run.note(f"Entries without a link come to {money.spoken(run.rounded(loose))}, left out.")
    return linked


def _is_open(group: Group, run: Run) -> bool:
    rest = run.value(group.cells, None)
    owed = -1 if run.books.root(group.legs[0].account) == "liabilities" else 1
    if any(number * owed > 0 for number in rest.values()):
        return True
    if any(rest.values()):
        excess = money.spoken(run.rounded(money.scaled(rest, -owed)))
        run.note(f"{group.label} is overpaid by {excess}.")
    return False


def unpaid(plan: Report, run: Run) -> Result:
    """An invoice is open while the postings that share its link do not cancel out."""
    period = plan.select.period
    select = replace(plan.select, period=Period(None, period.last))
    dealings = [group for group in _dealings(select, run) if group.legs[0].date in period]
    still_open = [group for group in dealings if _is_open(group, run)]
    if not still_open:
        return Result("Nothing is unpaid.", run.rounded({}), count=0, yes=False)
    target = run.target(cell.currency for group in still_open for cell in group.cells)

    def owed(groups: list[Group]) -> money.Amounts:
        rest = run.value((cell for group in groups for cell in group.cells), None)
        worth = run.worth(rest, target, period.last or run.today)
        return run.rounded(money.scaled(worth, select.sign))

    rows = [Row(group.label, owed([group]), date=group.legs[0].date) for group in still_open]
    evidence = [group.legs[0].transaction for group in still_open]
    told = [
        f"{row.label} ({run.party(entry)}, {money.spoken(row.amounts)})"
        for row, entry in zip(rows, evidence, strict=True)
    ]
    amounts = owed(still_open)
    opening = f"{len(rows)} are unpaid, {money.spoken(amounts)} in all" if rows[1:] else "Unpaid"
    text = f"{opening}: {listed(told)}."
    return Result(
        text, amounts, len(rows), yes=True, name=rows[0].label, rows=rows, evidence=evidence
    )
