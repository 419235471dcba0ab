"""Two figures side by side: their difference, their ratio, and what made it."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from beancount_rag import money
from beancount_rag.execution.aggregates import Figure, parts, whole
from beancount_rag.execution.groups import FISCAL_YEAR, GRAINS, stretch_of
from beancount_rag.execution.result import Result, Row
from beancount_rag.execution.run import Run
from beancount_rag.planning.plan import Aggregate, Compare, Select
from beancount_rag.planning.wording import describe, listed, sentence

CAUSES_SHOWN = 8


def _period_label(select: Select, run: Run) -> str:
    first, last = select.period.first, select.period.last
    if first and last:
        for group in [*GRAINS, FISCAL_YEAR]:
            name, period = stretch_of(first, group, run.books)
            if period == select.period:
                return name
    return str(select.period).removeprefix("from ")


def _labels(left: Select, right: Select, run: Run) -> list[str]:
    """Names each side by what sets it apart from the other."""
    if replace(left, period=right.period) == right:
        return [_period_label(side, run) for side in (left, right)]

    def name(side: Select, other: Select) -> str:
        own = [condition for condition in side.conditions if condition not in other.conditions]
        if own and own[0].source in ("payees", "tags", "commodities") and own[0].keys:
            key = str(min(own[0].keys))
            return run.spellings.get(key, key)
        return own[0].words if own else listed(run.books.abridged(side.accounts))

    return [name(left, right), name(right, left)]


def _percent(part: Decimal, of: Decimal) -> Decimal | None:
    return (100 * part / abs(of)).quantize(Decimal("0.01")) if of else None


def _causes(plan: Compare, run: Run) -> tuple[list[Row], Result]:
    """The accounts that moved most, and the entries in them."""
    one_account = len(plan.left.select.accounts) == 1
    group = "payee" if one_account else "account"
    now, before = (
        {part.label: figure for part, figure in parts(replace(side, group=group), run)}
        for side in (plan.left, plan.right)
    )
    none = Figure({}, Decimal(0), [])
    moves = {name: now.get(name, none).size - before.get(name, none).size for name in now | before}
    toward = -1 if sum(moves.values()) < 0 else 1
    names = sorted((n for n in moves if moves[n]), key=lambda n: -toward * moves[n])[:CAUSES_SHOWN]
    changes = [money.difference(now.get(n, none).amounts, before.get(n, none).amounts) for n in names]
    rows = [Row(name, run.rounded(change)) for name, change in zip(names, changes, strict=True)]
    legs = [leg for name in names[:3] for leg in (now if toward > 0 else before).get(name, none).legs]
    causes = listed([f"{row.label} ({money.spoken(row.amounts)})" for row in rows[:3]])
    text = f" Most of that is {causes}." if rows else ""
    return rows, Result(text, name=names[0] if names else None, evidence=run.evidence(legs))


def compare(plan: Compare, run: Run) -> Result:
    sides = plan.left, plan.right
    used = {leg.currency for side in sides for leg in run.tally(side.select).legs}
    target = run.target(used)
    left, right = (whole(side, run, target) for side in sides)
    counted, averaged = plan.left.measure == "count", plan.left.measure == "average"

    def shown(figure: Figure) -> money.Amounts:
        return {} if counted else run.rounded(figure.amounts, quotient=averaged)

    def said(figure: Figure) -> str:
        return str(figure.size) if counted else money.spoken(shown(figure))

    def side_text(side: Aggregate, figure: Figure) -> str:
        return f"{describe(side, run.books)} ({said(figure)})"

    labels = _labels(plan.left.select, plan.right.select, run)
    rows = [
        Row(name, shown(figure), int(figure.size) if counted else None)
        for name, figure in zip(labels, (left, right), strict=True)
    ]
    first, second = side_text(plan.left, left), side_text(plan.right, right)
    evidence = run.evidence([*left.legs, *right.legs])
    if plan.how == "share":
        share = _percent(left.size, right.size)
        verdict = "cannot be given as a share of" if share is None else f"is {share}% of"
        text = sentence(f"{first} {verdict} {second}.")
        return Result(text, shown(left) or None, percent=share, rows=rows, evidence=run.evidence(left.legs))

    gap = Figure(money.difference(left.amounts, right.amounts), left.size - right.size, [])
    change = _percent(gap.size, right.size)
    toward = -1 if gap.size < 0 else 1
    distance = said(Figure(money.scaled(gap.amounts, toward), abs(gap.size), []))
    relative = f" ({abs(change)}%)" if change is not None else ""
    verdict = f"{distance}{relative} {'more' if toward > 0 else 'less'} than" if gap.size else "the same as"
    text = f"{first} is {verdict} {second}."
    yes = {"more": gap.size > 0, "less": gap.size < 0}.get(plan.how)
    result = Result(
        sentence(text) if yes is None else f"{'Yes' if yes else 'No'}: {text}",
        shown(gap) or None,
        int(gap.size) if counted else None,
        change,
        yes=yes,
        name=labels[gap.size < 0] if gap.size and plan.how != "less" else None,
        rows=rows,
        evidence=evidence,
    )
    if plan.how != "why":
        return result
    rows, why = _causes(plan, run)
    return replace(result, text=result.text + why.text, name=why.name, rows=rows, evidence=why.evidence)
