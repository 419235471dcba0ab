"""Two figures side by side: their difference, their ratio, and what made it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from decimal import Decimal

from beancount_rag.execution.figures import Figure, parts, target_of, whole
from beancount_rag.execution.groups import stretch_of
from beancount_rag.execution.result import Result, Row
from beancount_rag.execution.run import Run
from beancount_rag.planning.plan import TIME_GROUPS, Compare, Select
from beancount_rag.planning.wording import describe, describe_period
from beancount_rag.text import money
from beancount_rag.text.phrasing import joined, listed, sentence

CAUSES_SHOWN = 8


def _period_label(select: Select, run: Run) -> str:
    first, last = select.period.first, select.period.last
    if first and last:
        for group in TIME_GROUPS:
            name, period = stretch_of(first, group, run.books)
            if period == select.period:
                return name
    return str(select.period).removeprefix("from ").removeprefix("up to ")


def _labels(left: Select, right: Select, run: Run) -> list[str]:
    """Names each side by what sets it apart from the other."""
    if replace(left, period=right.period) == right:
        return [_period_label(side, run) for side in (left, right)]

    def name(side: Select, other: Select) -> str:
        own = [condition for condition in side.conditions if condition not in other.conditions]
        if not own:
            return listed(run.books.abridged(side.accounts))
        label = own[0].words
        if own[0].source in ("payees", "tags", "commodities") and own[0].keys:
            key = str(min(own[0].keys))
            label = run.spellings.get(key, key)
        return f"not {label}" if own[0].negated else label

    return [name(left, right), name(right, left)]


@dataclass(frozen=True)
class _Sides:
    """Both figures of a comparison, in one currency."""

    plan: Compare
    run: Run
    target: str | None
    left: Figure
    right: Figure

    @property
    def counted(self) -> bool:
        return self.plan.left.measure == "count"

    def shown(self, amounts: money.Amounts) -> money.Amounts:
        averaged = self.plan.left.measure == "average"
        return {} if self.counted else self.run.rounded(amounts, quotient=averaged)

    def said(self, figure: Figure) -> str:
        return f"{figure.size:,}" if self.counted else money.spoken(self.shown(figure.amounts))

    def row(self, label: str, figure: Figure) -> Row:
        return Row(label, self.shown(figure.amounts), int(figure.size) if self.counted else None)

    def rows(self) -> list[Row]:
        labels = _labels(self.plan.left.select, self.plan.right.select, self.run)
        return [self.row(labels[0], self.left), self.row(labels[1], self.right)]

    def sentence(self, verdict: str) -> str:
        left, right, books = self.plan.left, self.plan.right, self.run.books
        same_topic = replace(left.select, period=right.select.period) == right.select
        other = (
            describe_period(right)
            if same_topic and self.plan.how != "share"
            else describe(right, books)
        )
        first = f"{describe(left, books)} ({self.said(self.left)})"
        return f"{first} {verdict} {other} ({self.said(self.right)})."

    def has_unpriced_side(self) -> bool:
        if self.target is None or self.plan.left.measure == "units":
            return False
        sides = self.left.amounts, self.right.amounts
        return any(any(amounts.values()) and self.target not in amounts for amounts in sides)


def _gap(left: Figure, right: Figure) -> Figure:
    return Figure(
        money.difference(left.amounts, right.amounts), left.size - right.size, left.legs[:0]
    )


def _explained(sides: _Sides, result: Result) -> Result:
    """Adds the accounts that moved most, and the entries in them."""
    plan, run = sides.plan, sides.run
    used = sides.left.legs.accounts.used() | sides.right.legs.accounts.used()
    group = "payee" if len(used) == 1 else "account"
    now, before = (
        {
            part.label: figure
            for part, figure in parts(replace(side, group=group), sides.target, run)
        }
        for side in (plan.left, plan.right)
    )
    none = Figure({}, Decimal(0), sides.left.legs[:0])
    moves = {name: _gap(now.get(name, none), before.get(name, none)) for name in now | before}
    toward = -1 if sides.left.size < sides.right.size else 1
    names = sorted((n for n in moves if moves[n].size), key=lambda n: -toward * moves[n].size)
    causes = [name for name in names[:3] if toward * moves[name].size > 0]
    if not causes:
        return result
    larger = now if toward > 0 else before
    told = listed([f"{name} ({sides.said(moves[name])})" for name in causes])
    return replace(
        result,
        text=f"{result.text} The largest {'changes are' if causes[1:] else 'change is'} {told}.",
        name=causes[0],
        rows=[sides.row(name, moves[name]) for name in names[:CAUSES_SHOWN]],
        evidence=run.evidence(*(larger.get(name, none).legs for name in causes)),
    )


def _share(sides: _Sides) -> Result:
    share = money.percent(sides.left.size, sides.right.size)
    verdict = "cannot be given as a share of" if share is None else f"is {share}% of"
    return Result(
        sentence(sides.sentence(verdict)),
        sides.shown(sides.left.amounts) or None,
        percent=share,
        rows=sides.rows(),
        evidence=sides.run.evidence(sides.left.legs),
    )


def _difference(sides: _Sides) -> Result:
    left, right, how = sides.left, sides.right, sides.plan.how
    gap = _gap(left, right)
    change = money.percent(gap.size, right.size)
    verdict = "is the same as"
    if gap.size:
        distance = sides.said(gap if gap.size > 0 else _gap(right, left))
        relative = "" if change is None else f"({abs(change)}%)"
        verdict = joined("is", distance, relative, "more than" if gap.size > 0 else "less than")
    text, rows = sides.sentence(verdict), sides.rows()
    yes = {"more": gap.size > 0, "less": gap.size < 0}.get(how)
    return Result(
        sentence(text) if yes is None else f"{'Yes' if yes else 'No'}: {text}",
        sides.shown(gap.amounts) or None,
        int(gap.size) if sides.counted else None,
        change,
        yes=yes,
        name=rows[(gap.size < 0) != (how == "less")].label if gap.size else None,
        rows=rows,
        evidence=sides.run.evidence(left.legs, right.legs),
    )


def compare(plan: Compare, run: Run) -> Result:
    target = target_of([plan.left, plan.right], run)
    left, right = whole(plan.left, target, run), whole(plan.right, target, run)
    sides = _Sides(plan, run, target, left, right)
    if sides.has_unpriced_side():
        text = sentence(sides.sentence("cannot be compared, for lack of a price, with"))
        return Result(text, rows=sides.rows(), evidence=run.evidence(left.legs, right.legs))
    if plan.how == "share":
        return _share(sides)
    result = _difference(sides)
    return _explained(sides, result) if plan.how == "why" else result
