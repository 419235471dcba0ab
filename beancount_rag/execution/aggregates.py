"""Sums, balances, counts, averages and rankings."""

from __future__ import annotations

from dataclasses import replace

from beancount_rag.execution.figures import Figure, parts, target_of, whole
from beancount_rag.execution.groups import Group, is_time
from beancount_rag.execution.result import Result, Row
from beancount_rag.execution.run import Run
from beancount_rag.execution.shortlist import shortlisted
from beancount_rag.planning.plan import HELD, Aggregate, Rank
from beancount_rag.planning.wording import describe
from beancount_rag.text import money
from beancount_rag.text.phrasing import counted, listed, sentence

RANKED_BY_DEFAULT = 10

Part = tuple[Group, Figure]


def _row(plan: Aggregate, part: Part, run: Run) -> Row:
    group, figure = part
    day = group.legs[0].date if plan.group in ("entry", "day") else None
    amounts = {} if plan.measure == "count" else run.rounded(figure.amounts)
    return Row(group.label, amounts, group.count, day)


def _named(row: Row) -> str:
    return f"{row.label} on {row.date}" if row.date and row.label != str(row.date) else row.label


def _said(row: Row) -> str:
    figure = money.spoken(row.amounts) if row.amounts else counted(row.count or 0, "transaction")
    return f"{_named(row)} ({figure})"


def aggregate(plan: Aggregate, run: Run) -> Result:
    reading, target = sentence(describe(plan, run.books)), target_of([plan], run)
    split = parts(plan, target, run) if plan.group and plan.measure != "average" else []
    if not is_time(plan.group):
        split.sort(key=lambda part: -part[1].size)
    rows = [_row(plan, part, run) for part in split]
    figure = whole(plan, target, run)
    evidence = run.evidence(figure.legs)
    if plan.measure == "count":
        count, said = len(evidence), f"{len(evidence):,}"
        if plan.group and plan.group != "entry" and not is_time(plan.group):
            count, said = len(rows), f"{said}, across {counted(len(rows), plan.group)}"
        return Result(f"{reading}: {said}.", count=count, rows=rows, evidence=evidence)
    if not evidence:
        return Result(f"{reading}: nothing is recorded.", run.rounded({}))
    if plan.measure == "gain" and not figure.amounts:
        return Result(f"{reading}: no holding has both a cost and a price.", evidence=evidence)

    amounts = run.rounded(figure.amounts, quotient=plan.measure == "average")
    running = plan.measure in HELD and is_time(plan.group)
    ending = "" if len(rows) < 2 else " at the end" if running else " in all"
    result = Result(
        f"{reading}: {money.spoken(amounts)}{ending}.", amounts, rows=rows, evidence=evidence
    )
    if len(evidence) == 1 and plan.measure == "sum" and not rows:
        return replace(result, date=evidence[0].date, name=run.party(evidence[0]))
    return result


def _with_payees(split: list[Part], run: Run) -> list[Part]:
    """Without a payee, the narration stands in only where that is the ledger's habit."""
    named = [part for part in split if any(leg.transaction.payee for leg in part[0].legs)]
    usual = 2 * sum(group.count for group, _ in named) > sum(group.count for group, _ in split)
    if not usual or len(named) == len(split):
        return split
    run.note("Transactions without a payee are not ranked.")
    return named


def _contenders(plan: Rank, run: Run) -> list[Part]:
    target = target_of([plan.of], run)
    ranked = plan.of
    if ranked.measure == "sum" and ranked.group in ("entry", "payee") and not plan.lowest:
        count = plan.limit or RANKED_BY_DEFAULT
        ranked = replace(
            ranked, select=shortlisted(ranked.select, ranked.group, count, target, run)
        )
    split = parts(ranked, target, run)
    if plan.of.measure not in HELD:
        split = [part for part in split if part[0].legs]
    if plan.of.group == "payee":
        split = _with_payees(split, run)
    if plan.lowest and plan.of.measure == "sum":
        # What has no price is not therefore the cheapest, and a refund is no purchase.
        split = [part for part in split if target is None or target in part[1].amounts] or split
        if plan.of.group == "entry":
            split = [part for part in split if part[1].size > 0]
    return sorted(split, key=lambda part: part[1].size if plan.lowest else -part[1].size)


def rank(plan: Rank, run: Run) -> Result:
    reading, ranked = sentence(describe(plan, run.books)), _contenders(plan, run)
    if not ranked:
        return Result(f"{reading}: nothing is recorded.", count=0)
    winner, top = ranked[0]
    tied = [_named(_row(plan.of, part, run)) for part in ranked if part[1].size == top.size]
    if len(tied) > 1:
        run.note(f"{listed(tied)} are tied.")
    if plan.lowest and winner.period and run.today < (winner.period.last or run.today):
        run.note(f"{winner.label} is not over yet.")
    shown = ranked[: plan.limit or RANKED_BY_DEFAULT]
    rows = [_row(plan.of, part, run) for part in shown]
    cited = shown if plan.limit or plan.of.group == "entry" else shown[:1]
    evidence = {id(entry): entry for group, _ in cited for entry in run.evidence(group.legs)}
    best = rows[0]
    return Result(
        f"{reading}: {listed([_said(row) for row in rows[: plan.limit or 1]])}.",
        best.amounts or None,
        best.count if plan.of.measure == "count" else None,
        date=best.date,
        name=best.label,
        rows=rows,
        evidence=list(evidence.values()),
    )
